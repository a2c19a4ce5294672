"""Moving a detection onto the R wave of the original signal."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Positions
from ecgsig.detection.candidates import TICK, Candidates
from ecgsig.jit import kernel
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ

_REACH = 9  # 75 ms to each side of the crest.
_BASELINE_REACH = 24  # 0.2 s
_TIP_REACH = 3  # 25 ms to each side of a wave's tip, over which its sharpness is measured.
# The first lead sets the position unless its share of the weight, or of the beat, beside the best of the
# others is below these.
_LEAST_WEIGHT, _LEAST_SHARE = 0.16, 0.08
_USUAL_SIDE = 1.6  # Where R and S are about equal, staying on the patient's usual side keeps RR steady.


def place_on_r_waves(leads: Leads, found: Candidates, at: Positions) -> Positions:
    """For crests ``at``, the recording's sample at the tip of the QRS complex's main wave, up or down."""
    weight = found.weight[:, at // TICK]
    shown, lead = weight * found.envelope[:, at], np.zeros(len(at), np.int64)
    if len(leads) > 1:
        rival, beat = 1 + np.lexsort((weight[1:], shown[1:]), axis=0)[-1], np.arange(len(at))
        clean = weight[0] >= _LEAST_WEIGHT * (weight[0] + weight[rival, beat])
        lead = np.where(clean & (shown[0] >= _LEAST_SHARE * (shown[0] + shown[rival, beat])), 0, rival)
    where, size = _deflections(leads.signal, lead, at)
    placed = np.empty(len(at), np.int64)
    for number, original in enumerate(leads.original):
        beats = np.flatnonzero(lead == number)
        up, down = size[:, beats]
        bias = _USUAL_SIDE if 2 * np.count_nonzero(up > down) > len(beats) else 1 / _USUAL_SIDE
        is_up = up * bias > down
        near = np.where(is_up, where[0, beats], where[1, beats]) * (leads.fs / WORK_HZ)
        reach = max(1, round(leads.fs / WORK_HZ))
        around = np.clip(
            np.rint(near).astype(int)[:, None] + np.arange(-reach, reach + 1), 0, len(original) - 1
        )
        extreme = np.argmax(original[around] * np.where(is_up, 1, -1)[:, None], axis=1)
        placed[beats] = around[np.arange(len(beats)), extreme]
    return placed


@kernel
def _deflections(signal: Floats, lead: Ints, at: Positions) -> tuple[Positions, Floats]:
    """``(2, beats)`` positions and sizes of the highest and the lowest point near each crest.

    A size is the geometric mean of height and sharpness, so that a slurred S does not outweigh the R.
    """
    where, size = np.empty((2, len(at)), np.int64), np.empty((2, len(at)), np.float32)
    for beat in range(len(at)):
        x = signal[lead[beat]]
        around = x[max(at[beat] - _BASELINE_REACH, 0) : at[beat] + _BASELINE_REACH + 1 : 3]
        baseline = around[0]
        for value in around:  # The median, by counting. numpy's would make every start-up import scipy.
            below = 0
            for other in around:
                below += other < value
            baseline = value if below == len(around) // 2 else baseline
        highest = lowest = at[beat]
        for i in range(max(at[beat] - _REACH, 0), min(at[beat] + _REACH + 1, len(x))):
            highest, lowest = (i if x[i] > x[highest] else highest), (i if x[i] < x[lowest] else lowest)
        where[0, beat], where[1, beat] = highest, lowest
        for side, tip, sign in ((0, highest, 1), (1, lowest, -1)):
            flanks = (x[max(tip - _TIP_REACH, 0)] + x[min(tip + _TIP_REACH, len(x) - 1)]) / 2
            size[side, beat] = np.sqrt(max(sign * (x[tip] - baseline), 0) * max(sign * (x[tip] - flanks), 0))
    return where, size
