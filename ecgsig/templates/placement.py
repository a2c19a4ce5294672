"""Moving a detection onto the R wave, and all the beats of one shape onto the same point of it."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Positions
from ecgsig.jit import kernel
from ecgsig.templates.alignment import vertex

_REACH = 9  # 75 ms to each side of the crest.
_BASELINE_REACH = 24  # 0.2 s
_TIP_REACH = 3  # 25 ms to each side of a wave's tip, over which its sharpness is measured.
# The first lead sets the position unless its share of the weight, or of the beat, beside the best of the
# others is below these.
_LEAST_WEIGHT, _LEAST_SHARE = 0.16, 0.08
_USUAL_SIDE = 1.6  # Where R and S are about equal, the patient's usual side is taken.


def r_waves(
    signal: Floats, at: Positions, weight: Floats, height: Floats, centres: Floats, shape: Ints
) -> Floats:
    """For crests ``at``, the working sample at the tip of the QRS complex's main wave, up or down.

    A beat's own tip hops with noise, and between notches of about equal height. So the beats that were lined
    up with one ``shape`` all take the point, from their ``centres``, at which the median one has its tip.
    """
    tips = _own_tips(signal, weight, height, at)
    for number in range(shape.max(initial=-1) + 1):
        if len(beats := (shape == number).nonzero()[0]):
            tips[beats] = centres[beats] + np.sort((tips - centres)[beats])[len(beats) // 2]
    return tips


def _own_tips(signal: Floats, weight: Floats, height: Floats, at: Positions) -> Floats:
    """In working samples, where there is no hum."""
    shown, lead, beat = weight * height, np.zeros(len(at), np.int64), np.arange(len(at))
    if len(signal) > 1:
        rival = 1 + np.lexsort((weight[1:], shown[1:]), axis=0)[-1]
        clean = weight[0] >= _LEAST_WEIGHT * (weight[0] + weight[rival, beat])
        lead = np.where(clean & (shown[0] >= _LEAST_SHARE * (shown[0] + shown[rival, beat])), 0, rival)
    where, size = np.empty((2, 2, len(at)))
    _deflections(signal, lead, at, where, size)
    up, down = size
    mostly_up = np.bincount(lead, np.where(up > down, 1, -1))[lead] > 0
    return np.where(up * np.where(mostly_up, _USUAL_SIDE, 1 / _USUAL_SIDE) > down, where[0], where[1])


@kernel
def _deflections(signal: Floats, lead: Ints, at: Positions, where: Floats, size: Floats) -> None:
    """``(2, beats)`` positions and sizes of the highest and the lowest point near each crest.

    A size is the geometric mean of height and sharpness, so that a slurred S does not outweigh the R.
    """
    last = signal.shape[1] - 1
    for beat in range(len(at)):
        x = signal[lead[beat]]
        around = x[max(at[beat] - _BASELINE_REACH, 0) : at[beat] + _BASELINE_REACH + 1 : 3]
        baseline = around[0]
        for value in around:  # The median, by counting. numpy's would make every start-up import scipy.
            below = 0
            for other in around:
                below += other < value
            baseline = value if below == len(around) // 2 else baseline
        for side in range(2):
            tip, sign = at[beat], 1 - 2 * side
            for i in range(max(at[beat] - _REACH, 0), min(at[beat] + _REACH, last) + 1):
                tip = i if sign * x[i] > sign * x[tip] else tip
            where[side, beat] = tip + vertex(x[max(tip - 1, 0)], x[tip], x[min(tip + 1, last)])
            flanks = (x[max(tip - _TIP_REACH, 0)] + x[min(tip + _TIP_REACH, last)]) / 2
            size[side, beat] = np.sqrt(max(sign * (x[tip] - baseline), 0) * max(sign * (x[tip] - flanks), 0))
