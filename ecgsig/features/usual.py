"""The patient's ordinary beats, and what is usual among those nearby."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.jit import kernel
from ecgsig.leads.running import median_among

QRS_LENGTH = 27
"""0.22 s around the middle of a complex holds the widest."""

USUAL_REACH = 12
"""Ordinary beats to each side whose median is a column's usual value: a few breaths."""

_NEARBY = 6  # Ordinary beats to each side that make up the local mean.


def usual(column: Floats, ordinary: Mask, reach: int = USUAL_REACH) -> Floats:
    """The median of ``(..., leads, beats)`` columns over the ordinary beats nearby."""
    out = np.empty(column.shape, np.float32)
    for lead in range(len(ordinary)):
        out[..., lead, :] = median_among(column[..., lead, :], ordinary[lead], reach)
    return out


def or_else(chosen: Mask, fallback: Mask | bool) -> Mask:
    """``(leads, beats)`` chosen beats, with ``fallback`` in a lead that has none."""
    if all(np.count_nonzero(chosen[lead]) for lead in range(len(chosen))):
        return chosen
    return np.where(chosen.any(axis=1, keepdims=True), chosen, fallback)


@column_group(["ordinary"], needs=["dominant_shape"])
def ordinary_beats(table: ColumnTable) -> Columns:
    """``(leads, beats)`` the beats that set each lead's standard. No row is empty."""
    return {"ordinary": or_else(table["dominant_shape"], True)}


def local_mean(windows: Floats, chosen: Mask, reach: int = _NEARBY) -> Floats:
    """For every beat, the mean window of the nearest ``(leads, beats)`` chosen beats other than itself."""
    means, beats = np.empty(windows.shape, np.float32), windows.shape[2]
    room = np.empty((3, beats), np.uint64), np.empty((3, beats + 1))
    _local_means(np.ascontiguousarray(windows, np.float32), np.ascontiguousarray(chosen), reach, *room, means)
    return means


@kernel
def _local_means(windows: Floats, chosen: Mask, reach: int, ranks: Ints, room: Floats, out: Floats) -> None:
    leads, length, beats = windows.shape
    members, start, stop, sums, itself, share = ranks[0], ranks[1], ranks[2], room[0], room[1], room[2]
    for lead in range(leads):
        count = passed = 0
        for beat in range(beats):
            members[count] = beat
            count += chosen[lead, beat]
        for beat in range(beats):
            passed += chosen[lead, beat]
            first = max(min(passed - 1 - reach, count - 2 * reach - 1), 0)
            size = min(2 * reach + 1, count)
            start[beat], stop[beat], itself[beat] = first, first + size, chosen[lead, beat] & (count > 1)
            share[beat] = 1 / (size - itself[beat]) if size else 0
        for sample in range(length):
            row, total = windows[lead, sample], 0.0
            sums[0] = 0
            for rank in range(count):
                total += row[members[rank]]
                sums[rank + 1] = total
            for beat in range(beats):
                between = sums[stop[beat]] - sums[start[beat]]
                out[lead, sample, beat] = (between - row[beat] * itself[beat]) * share[beat]
