"""Where formats 1 and 2 put a peak. The middle of a wide complex, and so its columns, depend on that."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Positions
from ecgsig.detection.candidates import Candidates
from ecgsig.jit import kernel
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.templates.alignment import vertex
from ecgsig.templates.placement import r_waves

_HALF = 12  # A shape is 0.2 s long.
_SLIDE = 13  # The crests of a notched complex can lie 0.1 s apart.
_MARGIN = _HALF + _SLIDE
_LANES = 32  # The shifts, rounded up to whole SIMD vectors.
_SAME_SHAPE = 0.8  # The least correlation. Breathing changes a shape by far less.
_MOST_SHAPES = 12


def released_peaks(
    leads: Leads, found: Candidates, at: Positions, weight: Floats, *, by_shape: bool
) -> Floats:
    """In working samples, for crests ``at``. Format 1 took a beat's own tip, and format 2 its shape's."""
    shape, anchors = np.full(len(at), -1), np.zeros(len(at))
    if by_shape:
        padded = np.zeros((len(leads), found.band.shape[1] + 2 * _HALF + _LANES), np.float32)
        padded[:, _MARGIN : _MARGIN + found.band.shape[1]] = found.band
        sums = np.zeros((_MOST_SHAPES, len(leads), 2 * _HALF), np.float32)
        _line_up(padded, weight.T.copy(), at, sums, np.zeros(_MOST_SHAPES, np.int64), shape, anchors)
    tips = r_waves(leads.signal, at, weight, found.envelope.take(at, axis=1), anchors, shape)
    return np.rint(tips * (leads.fs / WORK_HZ)) * (WORK_HZ / leads.fs)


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
                        anchors[beat] = first + top + vertex(fits[top - 1], fits[top], fits[top + 1])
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
