"""The EC57 beat-by-beat matrix and the statistics that are read from it."""

from dataclasses import dataclass, field

import numpy as np

from ecgsig.arrays import Ints
from ecgsig.beats import CLASSES
from ecgsig.errors import InputError
from ecgsig.scoring.score import Score

ROWS = (*CLASSES, "O", "X")
"""The beat classes, then no beat (O) and no beat in an unreadable span (X)."""
COLUMNS = tuple(row.lower() for row in ROWS)
KINDS = ("QRS", "V", "S", "F", "Q")
"""What `Confusion.score` can score, in the order of printed tables."""

# EC57 holds neither a fusion beat called V, nor an unclassifiable beat called V or S, against the test.
_EXCUSED = {"V": "FQ", "S": "Q"}


@dataclass(frozen=True, eq=False)
class Confusion:
    """Beat counts by reference class (`ROWS`) and test class (`COLUMNS`).

    ``sum(matrices, Confusion())`` is the gross matrix of several records.

    Attributes
    ----------
    counts
        ``(7, 7)``. The rows and columns are N, S, V, F and Q, then no beat, and no beat in unreadable time.

    Examples
    --------
    >>> import ecgsig
    >>> reference = ecgsig.Beats([360, 720], ["N", "V"], [1, 1], fs=360, length=1080)
    >>> test = ecgsig.Beats([360, 720], ["V", "V"], [1, 1], fs=360, length=1080)
    >>> ecgsig.scoring.compare(reference, test, from_start=True).score("V")
    Score(hits=1, actual=1, claimed=2)
    """

    counts: Ints = field(default_factory=lambda: np.zeros((len(ROWS), len(COLUMNS)), np.int64))

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(self.counts + other.counts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Confusion) and np.array_equal(self.counts, other.counts)

    def score(self, kind: str) -> Score:
        """Detection of beats of any class (``"QRS"``), or of one class."""
        if kind == "QRS":
            beats = slice(len(CLASSES))
            hits, actual, claimed = self.counts[beats, beats], self.counts[beats], self.counts[:, beats]
            return Score(int(hits.sum()), int(actual.sum()), int(claimed.sum()))
        if kind not in CLASSES:
            raise InputError(f"there is no score for {kind!r}; choose QRS or one of {' '.join(CLASSES)}")
        index = ROWS.index(kind)
        counted = [row not in _EXCUSED.get(kind, "") for row in ROWS]
        row, column = self.counts[index], self.counts[counted, index]
        return Score(int(row[index]), int(row.sum()), int(column.sum()))

    def missed_in_shutdown(self, kind: str) -> Score:
        """Its ``se`` is the share of all beats (``"QRS"``), or of a class, lost in unreadable time."""
        rows = self.counts[slice(len(CLASSES)) if kind == "QRS" else [ROWS.index(kind)]]
        return Score(int(rows[:, -1].sum()), int(rows.sum()))

    def to_dict(self) -> dict[str, dict[str, int]]:
        """``{reference class: {test class: count}}``."""
        rows = zip(ROWS, self.counts.tolist(), strict=True)
        return {row: dict(zip(COLUMNS, counts, strict=True)) for row, counts in rows}
