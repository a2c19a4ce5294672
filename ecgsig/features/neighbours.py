"""Which other beats look most like each one. What is true of them is likely true of it."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel

_COUNT = 10
_REACH = 384  # Beats to each side: about five minutes, and it keeps the search linear.


@dataclass(frozen=True)
class Lookalikes:
    """``(beats, k)`` indices of the most similar beats nearby, their distances, and the say of each."""

    index: Ints
    distance: Floats
    say: Floats

    def mean(self, column: Floats) -> Floats:
        """A ``(beats,)`` column averaged over each beat's lookalikes, ignoring NaN."""
        return _weighted_mean(np.asarray(column, np.float32), self.index, self.say)


def find_lookalikes(coordinates: Floats) -> Lookalikes:
    """The nearest other beats in ``(dimensions, beats)`` coordinates."""
    index, squared = _nearest(np.ascontiguousarray(coordinates, np.float32))
    # A rare shape has few true lookalikes; the rest, much further off, get little say.
    say = np.exp(-squared / (2 * squared[:, :1].clip(1e-9, 1e9)))
    return Lookalikes(index, np.sqrt(squared), say)


@kernel
def _nearest(points: Floats) -> tuple[Ints, Floats]:
    dimensions, beats = points.shape
    index, best = np.zeros((beats, _COUNT), np.int32), np.full((beats, _COUNT), np.inf, np.float32)
    squared = np.empty(2 * _REACH, np.float32)
    for beat in range(beats):
        first = max(0, min(beat - _REACH, beats - 2 * _REACH))
        count = min(2 * _REACH, beats - first)
        squared[:] = 0
        for dimension in range(dimensions):
            own, others = points[dimension, beat], points[dimension, first : first + count]
            for other in range(count):
                squared[other] += (others[other] - own) ** 2
        squared[beat - first] = np.inf
        found, distances = index[beat], best[beat]
        worst = distances[-1]
        for other in range(count):
            if squared[other] < worst:
                at = _COUNT - 1
                while at > 0 and distances[at - 1] > squared[other]:
                    found[at], distances[at] = found[at - 1], distances[at - 1]
                    at -= 1
                found[at], distances[at] = first + other, squared[other]
                worst = distances[-1]
    return index, best


@kernel
def _weighted_mean(column: Floats, index: Ints, say: Floats) -> Floats:
    mean = np.empty(len(index), np.float32)
    for beat in range(len(index)):
        total = weight = np.float32(0)
        for k in range(index.shape[1]):
            if not np.isnan(column[index[beat, k]]):
                total += say[beat, k] * column[index[beat, k]]
                weight += say[beat, k]
        mean[beat] = total / weight
    return mean
