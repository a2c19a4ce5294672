"""Moving a detection onto the R wave, and all the beats of one shape onto the same point of it."""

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
_USUAL_SIDE = 1.6  # Where R and S are about equal, the patient's usual side is taken.

_HALF = 12  # A shape is 0.2 s long.
_SLIDE = 13  # The crests of a notched complex can lie 0.1 s apart.
_MARGIN = _HALF + _SLIDE
_LANES = 32  # The shifts, rounded up to whole SIMD vectors.
_SAME_SHAPE = 0.8  # The least correlation. Breathing changes a shape by far less.
_MOST_SHAPES = 12


def place_on_r_waves(leads: Leads, found: Candidates, at: Positions) -> Floats:
    """For crests ``at``, the place between the recording's samples of the tip of the QRS complex's main wave.

    A beat's own tip hops with noise, and between notches of about equal height. So each beat is lined up
    with the others of its shape, and takes the point at which the median one of them has its tip.
    """
    weight = found.weight.take(at // TICK, axis=1)
    tips = _own_tips(leads.signal, weight, found.envelope.take(at, axis=1), at)
    padded = np.zeros((len(leads), found.band.shape[1] + 2 * _HALF + _LANES), np.float32)
    padded[:, _MARGIN : _MARGIN + found.band.shape[1]] = found.band
    shape, anchors = np.empty(len(at), np.int64), np.zeros(len(at))
    sums = np.zeros((_MOST_SHAPES, len(leads), 2 * _HALF), np.float32)
    counts = np.zeros(_MOST_SHAPES, np.int64)
    _line_up(padded, np.ascontiguousarray(weight.T), at, sums, counts, shape, anchors)
    for number in range(shape.max(initial=-1) + 1):
        if len(beats := (shape == number).nonzero()[0]):
            tips[beats] = anchors[beats] + np.sort((tips - anchors)[beats])[len(beats) // 2]
    midway = (at[1:] + at[:-1]) / 2  # Two near beats must not change places.
    tips[1:] = np.maximum(tips[1:], midway + 1)
    tips[:-1] = np.minimum(tips[:-1], midway - 1)
    return (tips * (leads.fs / WORK_HZ)).clip(0, leads.length - 1)


def _own_tips(signal: Floats, weight: Floats, height: Floats, at: Positions) -> Floats:
    """In working samples, where there is no hum."""
    shown, lead, beat = weight * height, np.zeros(len(at), np.int64), np.arange(len(at))
    if len(signal) > 1:
        rival = 1 + np.lexsort((weight[1:], shown[1:]), axis=0)[-1]
        clean = weight[0] >= _LEAST_WEIGHT * (weight[0] + weight[rival, beat])
        lead = np.where(clean & (shown[0] >= _LEAST_SHARE * (shown[0] + shown[rival, beat])), 0, rival)
    where, (up, down) = _deflections(signal, lead, at)
    mostly_up = np.bincount(lead, np.where(up > down, 1, -1))[lead] > 0
    return np.where(up * np.where(mostly_up, _USUAL_SIDE, 1 / _USUAL_SIDE) > down, where[0], where[1])


@kernel
def _vertex(before: float, middle: float, after: float) -> float:
    """From the middle of three samples to the top or bottom of the parabola through them."""
    bend = before + after - 2 * middle
    return min(max((before - after) / (2 * bend), -0.5), 0.5) if bend else 0.0


@kernel
def _deflections(signal: Floats, lead: Ints, at: Positions) -> tuple[Floats, Floats]:
    """``(2, beats)`` positions and sizes of the highest and the lowest point near each crest.

    A size is the geometric mean of height and sharpness, so that a slurred S does not outweigh the R.
    """
    where, size = np.empty((2, len(at))), np.empty((2, len(at)))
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
            where[side, beat] = tip + _vertex(x[max(tip - 1, 0)], x[tip], x[min(tip + 1, last)])
            flanks = (x[max(tip - _TIP_REACH, 0)] + x[min(tip + _TIP_REACH, last)]) / 2
            size[side, beat] = np.sqrt(max(sign * (x[tip] - baseline), 0) * max(sign * (x[tip] - flanks), 0))
    return where, size


@kernel
def _line_up(
    band: Floats, weight: Floats, at: Positions, sums: Floats, counts: Ints, shape: Ints, anchors: Floats
) -> None:
    """Fill in each beat's ``shape``, or -1, and the working sample at which it fits that shape's mean best.

    The first round collects the shapes, and the second matches every beat against the finished ones. A beat
    takes the commonest shape that it fits, so that a shape found twice is used once. ``band`` starts
    `_MARGIN` early.
    """
    room = np.empty((3, _LANES), np.float32)
    fits = room[0]
    for finished in range(2):
        for beat in range(len(at)):
            first, number, best = at[beat], -1, _SLIDE
            for other in range(_MOST_SHAPES):
                if counts[other] and (number < 0 or counts[other] > counts[number]):
                    top = _correlate(band, first, weight[beat], sums[other], room)
                    if 0 < top < 2 * _SLIDE and fits[top] > _SAME_SHAPE:
                        number, best = other, top
                        anchors[beat] = first + top + _vertex(fits[top - 1], fits[top], fits[top + 1])
            if finished:
                shape[beat] = number
                continue
            is_new = number < 0
            if is_new:  # It takes the place of the rarest.
                for other in range(_MOST_SHAPES):
                    number = other if number < 0 or counts[other] < counts[number] else number
                counts[number] = 0
            counts[number] += 1
            for lead in range(len(band)):
                for i in range(2 * _HALF):
                    before = 0 if is_new else sums[number, lead, i]
                    sums[number, lead, i] = before + weight[beat, lead] * band[lead, first + best + i]


@kernel
def _correlate(band: Floats, first: int, weight: Floats, template: Floats, room: Floats) -> int:
    """Fill ``room[0]`` with the correlation of all leads at each shift from ``first``. Returns the best."""
    fits, product, energy = room[0], room[1], room[2]
    for lead in range(len(band)):
        size = np.float32(0)
        for shift in range(_LANES):
            product[shift] = energy[shift] = 0
        for i in range(2 * _HALF):
            x, value = band[lead, first + i :], template[lead, i]
            size += value * value
            for shift in range(_LANES):
                product[shift] += x[shift] * value
                energy[shift] += x[shift] * x[shift]
        for shift in range(_LANES):
            own = weight[lead] * product[shift] / np.sqrt(energy[shift] * size + np.float32(1e-20))
            fits[shift] = fits[shift] + own if lead else own
    best = 0
    for shift in range(2 * _SLIDE + 1):
        best = shift if fits[shift] > fits[best] else best
    return best
