"""From what the network reads in each lead to one set of marks."""

from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.jit import kernel
from ecgsig.waves.marks import MARKS, P_OFFSET, P_ONSET, P_PEAK, QRS_OFFSET, QRS_ONSET, T_OFFSET, T_PEAK
from ecgsig.waves.network import Reading

# A wave starts in the first lead that shows it and ends in the last. The very first and last are often
# mistakes, so these quantiles over the leads stand for them.
_QUANTILES = (0.15, 0.5, 0.8, 0.1, 0.9, 0.5, 0.9)
# The log odds that a P wave needs, and how much more where the beat's class or rhythm implies none. Inventing
# a PR interval is worse than missing one.
_LEAST_ODDS, _DOUBT = 1.0, 2.0
_SUREST = 6.0  # Log odds. One lead must not outvote all the others.
_LEAST_WAVE_S = 0.02
# Beyond this, QT was off by over 40 ms in LUDB. A P wave on a T wave is as unsure, and its long PR matters.
_MOST_T_SPREAD_S, _MOST_P_SPREAD_S = 0.04, 0.05


class Agreed(NamedTuple):
    """``(beats, marks)`` in order of time, and their standard deviations.

    Both are NaN where a wave is absent, and the mark alone where it is too unsure.
    """

    marks_s: Floats
    spreads_s: Floats


def agree(reading: Reading, live: Mask, p_unlikely: Mask) -> Agreed:
    """``live`` is ``(leads, beats)``. ``p_unlikely`` marks ventricular beats and those in fibrillation."""
    return Agreed(*_agree(*reading, live, p_unlikely))


@kernel
def _agree(
    times_s: Floats, spreads_s: Floats, odds: Floats, live: Mask, p_unlikely: Mask
) -> tuple[Floats, Floats]:
    leads, count = live.shape
    marks_s, weights = np.full((count, len(MARKS)), np.nan), np.empty(leads)
    agreed_spreads_s = marks_s.copy()
    for beat in range(count):
        row, for_p, for_t, total = marks_s[beat], 0.0, 0.0, 0.0
        for lead in range(leads):
            if live[lead, beat]:  # A lead counts by how sharply it shows the QRS complex.
                weight = 1 / (spreads_s[lead, beat, QRS_ONSET] + spreads_s[lead, beat, QRS_OFFSET]) ** 2
                for_p += weight * min(max(odds[lead, beat, 0], -_SUREST), _SUREST)
                for_t += weight * min(max(odds[lead, beat, 1], -_SUREST), _SUREST)
                total += weight
        if not total:
            continue
        for mark in range(len(MARKS)):
            for lead in range(leads):
                weights[lead] = live[lead, beat] / spreads_s[lead, beat, mark] ** 2
                if mark < QRS_ONSET or mark > QRS_OFFSET:
                    weights[lead] /= 1 + np.exp(-max(odds[lead, beat, int(mark > QRS_OFFSET)], -30))
            row[mark] = _quantile(times_s[:, beat, mark], weights, _QUANTILES[mark])
            agreed_spreads_s[beat, mark] = _spread(times_s[:, beat, mark], spreads_s[:, beat, mark], weights)
        row[QRS_ONSET], row[QRS_OFFSET] = (
            min(row[QRS_ONSET], row[QRS_OFFSET]),
            max(row[QRS_ONSET], row[QRS_OFFSET]),
        )
        if for_p / total < _LEAST_ODDS + _DOUBT * p_unlikely[beat]:
            row[:QRS_ONSET] = np.nan
        if for_t < 0:
            row[T_PEAK:] = np.nan
    put_in_order(marks_s)
    for beat, row in enumerate(marks_s):
        for mark in range(len(MARKS)):
            if np.isnan(row[mark]):
                agreed_spreads_s[beat, mark] = np.nan
        if agreed_spreads_s[beat, P_ONSET] > _MOST_P_SPREAD_S:
            row[:QRS_ONSET] = np.nan
        if agreed_spreads_s[beat, T_OFFSET] > _MOST_T_SPREAD_S:
            row[T_PEAK:] = np.nan
    return marks_s, agreed_spreads_s


@kernel
def _spread(times_s: Floats, own_s: Floats, weights: Floats) -> float:
    """Of the leads' mixture: their own doubt, and their disagreement."""
    total = mean = squares = 0.0
    for lead, weight in enumerate(weights):
        total, mean = total + weight, mean + weight * times_s[lead]
        squares += weight * (own_s[lead] ** 2 + times_s[lead] ** 2)
    return np.sqrt(squares / total - (mean / total) ** 2)


@kernel
def put_in_order(marks_s: Floats) -> None:
    """In place: no wave reaches into the QRS complex, and one whose own marks are out of order is absent."""
    for row in marks_s:
        if row[P_OFFSET] > row[QRS_ONSET]:
            row[P_OFFSET] = row[QRS_ONSET]
        if not (row[P_ONSET] < row[P_PEAK] < row[P_OFFSET] and row[P_OFFSET] - row[P_ONSET] > _LEAST_WAVE_S):
            row[:QRS_ONSET] = np.nan
        if not row[QRS_OFFSET] < row[T_PEAK] < row[T_OFFSET]:
            row[T_PEAK:] = np.nan


@kernel
def _quantile(values: Floats, weights: Floats, share: float) -> float:
    """The mean of the values that lie within a tenth of the total weight of that quantile."""
    total, result = weights.sum(), 0.0
    low, high = (share - 0.1) * total, (share + 0.1) * total
    for i, value in enumerate(values):
        below = 0.0
        for j, other in enumerate(values):
            below += weights[j] * (other < value or (other == value and j < i))
        result += value * max(min(below + weights[i], high) - max(below, low), 0.0)
    return result / (high - low)
