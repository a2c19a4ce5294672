"""A stage's training rows, which stay on disk until a learner draws some."""

from dataclasses import dataclass, replace

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.models.model import Classifier

_CHUNK = 4096  # Rows that are transposed at a time, within the processor's cache.


@dataclass(frozen=True)
class Rows:
    """The examples of one binary task.

    Attributes
    ----------
    parts
        ``(rows, columns)`` matrices that stand side by side.
    index, columns
        Which of their rows and columns the task uses.
    yes, weights
        For each row of ``index``.
    """

    parts: tuple[Floats, ...]
    index: Ints
    columns: Ints
    yes: Mask
    weights: Floats

    def __len__(self) -> int:
        return len(self.index)

    def matrix(self, rows: slice = slice(None)) -> Floats:
        """``(columns, rows)``, in memory."""
        return np.hstack([part[self.index[rows]] for part in self.parts]).T[self.columns]

    def log_odds(self, classifier: Classifier) -> Floats:
        chunks = (slice(start, start + _CHUNK) for start in range(0, len(self), _CHUNK))
        return np.concatenate([classifier.log_odds(np.ascontiguousarray(self.matrix(x))) for x in chunks])

    def drawn(self, chance: Floats, rng: np.random.Generator) -> "Rows":
        """A random subset, reweighted so that it stands for all the rows."""
        kept = rng.random(len(chance)) < chance
        return replace(
            self, index=self.index[kept], yes=self.yes[kept], weights=self.weights[kept] / chance[kept]
        )

    def balanced_chance(self, count: int) -> Floats:
        """Chances of being drawn that give about ``count`` rows, and more of them to the rarer class."""
        totals = np.bincount(self.yes, self.weights, 2)
        need = self.weights / totals[self.yes.astype(int)] ** 0.75
        return np.minimum(need * count / need.sum(), 1)
