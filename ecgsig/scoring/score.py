"""Sensitivity, positive predictivity and F1."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Score:
    """How well one kind of event was found, in beats or in seconds. Add scores to get gross figures.

    The three ratios are fractions of one, and NaN where there is nothing to divide by.

    Attributes
    ----------
    hits
        Events in both the reference and the test.
    actual
        Events in the reference.
    claimed
        Events in the test that count for or against it.

    Examples
    --------
    >>> from ecgsig.scoring import Score
    >>> score = Score(hits=90, actual=100, claimed=120)
    >>> score.se, score.ppv
    (0.9, 0.75)
    """

    hits: float = 0
    actual: float = 0
    claimed: float = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.hits + other.hits, self.actual + other.actual, self.claimed + other.claimed)

    @property
    def se(self) -> float:
        """Sensitivity."""
        return _ratio(self.hits, self.actual)

    @property
    def ppv(self) -> float:
        """Positive predictivity, written +P."""
        return _ratio(self.hits, self.claimed)

    @property
    def f1(self) -> float:
        """The harmonic mean of the two."""
        return _ratio(2 * self.hits, self.actual + self.claimed)


@dataclass(frozen=True)
class Events:
    """Runs or episodes, which do not pair off: the reference's found or missed, the test's true or false."""

    found: int = 0
    missed: int = 0
    true: int = 0
    false: int = 0

    @classmethod
    def of(cls, found: Sequence[bool], true: Sequence[bool]) -> "Events":
        """From whether each event of the reference, and each of the test, is a hit."""
        return cls(sum(found), len(found) - sum(found), sum(true), len(true) - sum(true))

    def __add__(self, other: "Events") -> "Events":
        return Events(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def se(self) -> float:
        return _ratio(self.found, self.found + self.missed)

    @property
    def ppv(self) -> float:
        return _ratio(self.true, self.true + self.false)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
