"""Intervals of time, in samples."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Ints, Mask, Positions

_START = attrgetter("start")
_LEAST_LAST = 0.1


@dataclass(frozen=True)
class Span:
    """A stretch of a recording, and what it holds.

    Attributes
    ----------
    kind
        What it holds, such as ``af`` or ``unreadable``.
    start, stop
        Its first sample, and the one after its last.

    Examples
    --------
    >>> import ecgsig
    >>> ecgsig.Span("af", 3600, 7200)
    Span(kind='af', start=3600, stop=7200)
    """

    kind: str
    start: int
    stop: int


class Spans(tuple[Span, ...]):
    """A tuple of `Span` in order of their start, none of them empty. They may overlap.

    ``a | b`` is the union, in which spans of one kind that touch become one. ``a - b`` is what is left of
    ``a`` outside every span of ``b``, and ``a & b`` what lies inside one.

    Parameters
    ----------
    spans
        Any spans, in any order.

    Examples
    --------
    >>> import ecgsig
    >>> spans = ecgsig.Spans([ecgsig.Span("af", 100, 500)])
    >>> spans.holds([50, 200]).tolist()
    [False, True]
    >>> (spans - ecgsig.Spans([ecgsig.Span("unreadable", 200, 300)])).covered
    300
    """

    def __new__(cls, spans: Iterable[Span] = ()) -> Self:
        return super().__new__(cls, sorted([x for x in spans if x.start < x.stop], key=_START))

    @classmethod
    def from_bounds(cls, kind: str, bounds: ArrayLike) -> Self:
        """Spans of one kind, from ``(spans, 2)`` starts and stops."""
        return cls(Span(kind, *pair) for pair in np.asarray(bounds, np.int64).reshape(-1, 2).tolist())

    @classmethod
    def from_mask(cls, kind: str, mask: Mask) -> Self:
        """The runs of true values."""
        if not np.count_nonzero(mask):
            return cls()
        padded = np.zeros(len(mask) + 2, bool)
        padded[1:-1] = mask
        return cls.from_bounds(kind, (padded[1:] != padded[:-1]).nonzero()[0])

    @cached_property
    def bounds(self) -> Positions:
        """``(spans, 2)`` starts and stops, read-only."""
        bounds = np.array([(x.start, x.stop) for x in self], np.int64).reshape(-1, 2)
        bounds.flags.writeable = False
        return bounds

    @property
    def covered(self) -> int:
        """The number of samples that lie in some span."""
        return sum(x.stop - x.start for x in self.renamed("").merged()) if self else 0

    def of_kind(self, *kinds: str) -> "Spans":
        """The spans of these kinds."""
        return Spans(x for x in self if x.kind in kinds) if self else self

    def renamed(self, kind: str) -> "Spans":
        """The same stretches, all of this kind."""
        return Spans.from_bounds(kind, self.bounds)

    def crop(self, start: int, stop: int) -> "Spans":
        """The parts that lie from sample ``start`` to just before ``stop``."""
        return Spans(Span(x.kind, max(x.start, start), min(x.stop, stop)) for x in self)

    def shift(self, by: int) -> "Spans":
        """The spans moved later by so many samples."""
        return Spans(Span(x.kind, x.start + by, x.stop + by) for x in self)

    def scale(self, factor: float) -> "Spans":
        """The same times at ``factor`` times the sampling rate."""
        return Spans(Span(x.kind, round(x.start * factor), round(x.stop * factor)) for x in self)

    def merged(self, gap: float = 0) -> "Spans":
        """With spans of one kind made one where at most ``gap`` samples lie between them."""
        joined: list[Span] = []
        for span in sorted(self, key=lambda x: x.kind):
            if joined and joined[-1].kind == span.kind and span.start <= joined[-1].stop + gap:
                joined[-1] = Span(span.kind, joined[-1].start, max(span.stop, joined[-1].stop))
            else:
                joined.append(span)
        return Spans(joined) if len(self) > 1 else self

    def __or__(self, other: Iterable[Span]) -> "Spans":
        return Spans((*self, *other)).merged()

    def __and__(self, other: Iterable[Span]) -> "Spans":
        return self - (self - other)

    def __sub__(self, other: Iterable[Span]) -> "Spans":
        if not self or not (other := Spans(other)):
            return self
        removed = other.renamed("").merged().bounds.ravel()
        left: list[Span] = []
        for span in self:
            first, last = removed.searchsorted((span.start, span.stop), side="right")
            edges = [span.start, *removed[first:last].tolist(), span.stop][first % 2 :]
            left += (Span(span.kind, *pair) for pair in zip(edges[::2], edges[1::2], strict=False))
        return Spans(left)

    def holds(self, first: ArrayLike, last: ArrayLike | None = None) -> Mask:
        """Whether each position, or any sample of each range ``first..last``, lies in a span."""
        if not self:
            return np.zeros(np.asarray(first).shape, bool)
        starts, stops = np.sort(self.bounds, axis=0).T
        opened = np.searchsorted(starts, np.asarray(first if last is None else last), side="right")
        return opened > np.searchsorted(stops, np.asarray(first), side="right")

    def index_bounds(self, positions: Positions) -> Ints:
        """``(spans, 2)``: each span holds ``positions[first:stop]``, which must be rising."""
        return positions.searchsorted(self.bounds)


def periods(length: int, period: float) -> list[tuple[int, int]]:
    """Starts and stops that tile ``length`` samples. A last part under a tenth joins the one before."""
    period = min(length, period)
    starts = (
        np.arange(0, length - _LEAST_LAST * period, period).round().astype(int).tolist() if length else []
    )
    return list(pairwise([*starts, length]))
