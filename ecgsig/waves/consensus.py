"""From what the network reads in each lead to one set of marks."""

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


def agree(reading: Reading, live: Mask, p_unlikely: Mask) -> Floats:
    """``(beats, marks)`` in order of time, NaN where a wave is absent.

    ``live`` is ``(leads, beats)``. ``p_unlikely`` marks ventricular beats and those in atrial fibrillation.
    """
    return _agree(*reading, live, p_unlikely)


@kernel
def _agree(times_s: Floats, spreads_s: Floats, odds: Floats, live: Mask, p_unlikely: Mask) -> Floats:
    leads, count = live.shape
    marks_s, weights = np.full((count, len(MARKS)), np.nan), np.empty(leads)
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
        row[QRS_ONSET], row[QRS_OFFSET] = (
            min(row[QRS_ONSET], row[QRS_OFFSET]),
            max(row[QRS_ONSET], row[QRS_OFFSET]),
        )
        if for_p / total < _LEAST_ODDS + _DOUBT * p_unlikely[beat]:
            row[:QRS_ONSET] = np.nan
        if for_t < 0:
            row[T_PEAK:] = np.nan
    put_in_order(marks_s)
    return marks_s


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
