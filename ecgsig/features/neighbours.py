"""Which other beats look most like each one. What is true of them is likely true of it."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel

_COUNT = 16  # Enough to average out noise, and one SIMD vector.
_REACH = 384  # Beats to each side: about five minutes, and it keeps the search linear.


@dataclass(frozen=True)
class Lookalikes:
    """``(beats, k)`` indices of similar beats nearby, their distances in rising order, and their weights."""

    index: Ints
    distance: Floats
    weight: Floats

    def mean(self, column: Floats) -> Floats:
        """``(..., beats)`` columns averaged over each beat's lookalikes, ignoring NaN."""
        out = np.empty(column.shape, np.float32)
        rows = np.ascontiguousarray(column, np.float32).reshape(-1, len(self.index))
        _weighted_means(rows, self.index, self.weight, out.reshape(rows.shape))
        return out


def find_lookalikes(coordinates: Floats) -> Lookalikes:
    """Near neighbours in ``(dimensions, beats)`` coordinates.

    The other beats are dealt into 16 hands, and the nearest of each hand is taken. That is close to the 16
    nearest, and it needs no sorting.
    """
    dimensions, beats = coordinates.shape
    points = np.zeros((dimensions + -dimensions % 4, beats), np.float32)
    points[:dimensions] = coordinates
    index, best = np.zeros((_COUNT, beats), np.int32), np.full((_COUNT, beats), np.inf, np.float32)
    _nearest(points, np.empty(beats, np.float32), best, index)
    squared = best.T.copy()
    ordered = np.sort(squared, axis=1)
    # A rare shape has few true lookalikes; the rest, much further off, weigh little.
    weight = np.exp(-squared / (2 * ordered[:, :1].clip(1e-9, 1e9)))
    return Lookalikes(index.T.copy(), np.sqrt(ordered), weight)


@kernel
def _nearest(points: Floats, squared: Floats, best: Floats, index: Ints) -> None:
    """Go through the pairs by how many beats lie between them, so that one distance serves both."""
    beats = points.shape[1]
    for apart in range(1, min(2 * _REACH, beats)):
        for step in (apart, -apart):
            # The pairs whose earlier beat is in first:stop. A beat near an end looks further the other way.
            first, stop = 0, beats - apart
            if step >= _REACH:
                stop = min(beats, 2 * _REACH) - apart
            if step < -_REACH:
                first = max(beats + -beats % _COUNT - 2 * _REACH, 0)
            if step > 0 or apart >= _REACH:
                _distances(points, first, apart, squared[: max(stop - first, 0)])
            start = first if step > 0 else first + apart
            least, where = best[step % _COUNT, start:], index[step % _COUNT, start:]
            for i in range(stop - first):
                # In a tie, the earlier beat wins.
                nearer = (squared[i] < least[i]) | ((squared[i] == least[i]) & (step < 0))
                where[i] = np.int32(start + step + i) if nearer else where[i]
                least[i] = min(least[i], squared[i])


@kernel
def _distances(points: Floats, first: int, apart: int, squared: Floats) -> None:
    for i in range(len(squared)):
        squared[i] = 0
    for k in range(0, len(points), 4):
        for i in range(len(squared)):
            own, other, total = np.uint64(first + i), np.uint64(first + apart + i), squared[i]
            for j in range(4):
                total += (points[k + j, own] - points[k + j, other]) ** 2
            squared[i] = total


@kernel
def _weighted_means(rows: Floats, index: Ints, weight: Floats, out: Floats) -> None:
    for row in range(len(rows)):
        for beat in range(len(index)):
            total = weights = np.float32(0)
            for k in range(_COUNT):
                value = rows[row, np.uint32(index[beat, k])]
                if not np.isnan(value):
                    total += weight[beat, k] * value
                    weights += weight[beat, k]
            out[row, beat] = total / weights
