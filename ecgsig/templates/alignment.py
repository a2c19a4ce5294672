"""Lining up the beats of one shape, to a fraction of a sample."""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel
from ecgsig.templates.matching import (
    SHAPE_BEFORE,
    SHAPE_LENGTH,
    UNMATCHED,
    MatchSettings,
    commonest,
    shapes_at,
    spread,
)
from ecgsig.templates.windows import cut, cut_one, taper

# From 0.3 s, which reaches across any complex, to what keeps P and T out.
_BELLS = tuple(taper(length).ravel() for length in (36, 30, 26))
_TINY = 1e-9
_SHIFTS = 16  # 60 ms to each side.
_LEAST_FIT = 0.8  # The correlation of two beats that are lined up alike. Breathing changes a shape far less.


def line_up(signal: Floats, peaks: Floats, weight: Floats, settings: MatchSettings) -> tuple[Floats, Ints]:
    """The middle of each QRS complex, and the common shape that it was lined up with, or `UNMATCHED`.

    A beat takes the commonest shape that it fits, so that two near shapes do not make the intervals jump.
    """
    centres = energy_centres(signal, peaks, weight, _BELLS)
    sample = spread(np.arange(len(peaks)))
    shapes, _ = commonest(shapes_at(signal, centres[sample]), weight[:, sample], settings)
    whole, shape = np.rint(centres), np.full(len(peaks), UNMATCHED)
    around = cut(signal, whole - SHAPE_BEFORE - _SHIFTS // 2, SHAPE_LENGTH + _SHIFTS)
    shifts = centres - whole
    around, shapes = (x.transpose(2, 0, 1).copy() for x in (around, shapes))
    _slide(around, weight.T.copy(), shapes, np.empty((len(signal) + 1, _SHIFTS), np.float32), shape, shifts)
    return whole + shifts, shape


def energy_centres(signal: Floats, peaks: Floats, weight: Floats, bells: tuple[Floats, ...]) -> Floats:
    """The centroid of the squared slope near each peak, which does not jump between the R and the S wave.

    It is sought under each of the ``bells`` in turn.
    """
    signal, weight, centres = np.ascontiguousarray(signal), np.ascontiguousarray(weight), peaks.astype(float)
    for bell in bells:
        _move_to_centroids(signal, weight, bell, np.empty(len(bell) + 1, np.float32), centres)
    return centres


@kernel
def _move_to_centroids(signal: Floats, weight: Floats, bell: Floats, window: Floats, centres: Floats) -> None:
    for beat in range(len(centres)):
        shift, weights = 0.0, _TINY
        for lead in range(len(signal)):
            cut_one(signal[lead], centres[beat] - len(bell) / 2, 1.0, window)
            total = moment = np.float32(0)
            for i in range(len(bell)):
                energy = bell[i] * (window[i + 1] - window[i]) ** 2
                total, moment = total + energy, moment + energy * np.float32(i - (len(bell) - 1) / 2)
            shift += weight[lead, beat] * moment / (total + _TINY)
            weights += weight[lead, beat]
        centres[beat] += shift / weights


@kernel
def vertex(before: float, middle: float, after: float) -> float:
    """From the middle of three samples to the top or bottom of the parabola through them."""
    bend = before + after - 2 * middle
    return min(max((before - after) / (2 * bend), -0.5), 0.5) if 0 < abs(bend) < np.inf else 0.0


@kernel
def _slide(
    around: Floats, weight: Floats, shapes: Floats, gains: Floats, shape: Ints, shifts: Floats
) -> None:
    """Fill in the first of the ``shapes`` that each beat fits, and the shift at which it fits best."""
    leads, fits = around.shape[1], gains[-1]
    for beat in range(len(around)):
        for lead in range(leads):
            x, total, energy = around[beat, lead], 0.0, 0.0
            for i in range(SHAPE_LENGTH):
                total, energy = total + x[i], energy + np.float64(x[i]) ** 2
            for shift in range(_SHIFTS):
                gains[lead, shift] = weight[beat, lead] / np.sqrt(
                    max(energy - total**2 / SHAPE_LENGTH, 1e-12)
                )
                leaving, entering = np.float64(x[shift]), np.float64(x[shift + SHAPE_LENGTH])
                total, energy = total + entering - leaving, energy + entering**2 - leaving**2
        for number in range(len(shapes)):
            for shift in range(_SHIFTS):
                fits[shift] = 0
                for lead in range(leads):
                    product = np.float32(0)
                    for i in range(SHAPE_LENGTH):
                        product += around[beat, lead, np.uint64(shift + i)] * shapes[number, lead, i]
                    fits[shift] += product * gains[lead, shift]
            best = 0
            for shift in range(_SHIFTS):  # numpy's argmax would make every start-up import scipy.
                best = shift if fits[shift] > fits[best] else best
            if 0 < best < _SHIFTS - 1 and fits[best] > _LEAST_FIT:
                shape[beat] = number
                shifts[beat] = best - _SHIFTS // 2 + vertex(fits[best - 1], fits[best], fits[best + 1])
                break
