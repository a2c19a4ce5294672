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
        """A ``(beats,)`` or ``(leads, beats)`` column averaged over each beat's lookalikes, ignoring NaN."""
        if column.ndim == 2:
            return np.array([self.mean(lead) for lead in column])
        return _weighted_mean(np.asarray(column, np.float32), self.index, self.weight)


def find_lookalikes(coordinates: Floats) -> Lookalikes:
    """Near neighbours in ``(dimensions, beats)`` coordinates.

    The other beats are dealt into 16 hands, and the nearest of each hand is taken. That is close to the 16
    nearest, and it needs no sorting.
    """
    dimensions, beats = coordinates.shape
    points = np.zeros((dimensions + -dimensions % 4, beats + -beats % _COUNT), np.float32)
    points[:dimensions, :beats], points[0, beats:] = coordinates, np.inf
    index, squared = _nearest(points, beats)
    ordered = np.sort(squared, axis=1)
    # A rare shape has few true lookalikes; the rest, much further off, weigh little.
    weight = np.exp(-squared / (2 * ordered[:, :1].clip(1e-9, 1e9)))
    return Lookalikes(index, np.sqrt(ordered), weight)


@kernel
def _nearest(points: Floats, beats: int) -> tuple[Ints, Floats]:
    index, best = np.zeros((beats, _COUNT), np.int32), np.full((beats, _COUNT), np.inf, np.float32)
    count = min(2 * _REACH, points.shape[1])
    squared = np.empty(count, np.float32)
    for beat in range(beats):
        first = max(0, min(beat - _REACH, points.shape[1] - count))
        squared[:] = 0
        for k in range(0, len(points), 4):
            a, b, c, d = (
                points[k, first:],
                points[k + 1, first:],
                points[k + 2, first:],
                points[k + 3, first:],
            )
            a0, b0, c0, d0 = points[k, beat], points[k + 1, beat], points[k + 2, beat], points[k + 3, beat]
            for i in range(count):
                squared[i] += (a[i] - a0) ** 2 + (b[i] - b0) ** 2 + (c[i] - c0) ** 2 + (d[i] - d0) ** 2
        squared[beat - first] = np.inf
        for hand in range(_COUNT):
            least, where = np.float32(np.inf), 0
            for i in range(hand, count, _COUNT):
                nearer = squared[np.uint64(i)] < least
                least, where = (squared[np.uint64(i)] if nearer else least), (i if nearer else where)
            best[beat, hand], index[beat, hand] = least, first + where
    return index, best


@kernel
def _weighted_mean(column: Floats, index: Ints, weight: Floats) -> Floats:
    mean = np.empty(len(index), np.float32)
    for beat in range(len(index)):
        total = weights = np.float32(0)
        for k in range(index.shape[1]):
            if not np.isnan(column[index[beat, k]]):
                total += weight[beat, k] * column[index[beat, k]]
                weights += weight[beat, k]
        mean[beat] = total / weights
    return mean
