"""Cutting a long record into overlapping pieces, and joining their beats."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ecgsig.beats import Span
from ecgsig.record import Record

PIECE_S = 1860.0
"""Long enough to learn a patient's beat shapes from, short enough to follow their slow changes."""

OVERLAP_S = 40.0
"""Read beyond each end of a piece, so that beats at a seam have their rhythm context."""

_MOST_VALUES = 12_000_000  # Of all leads together: 100 MB. Many leads at a high rate get shorter pieces.
_SHORTEST_S = 120.0
_SAME_BEAT_S = 0.15


def piece_bounds(record: Record) -> Iterator[tuple[int, int]]:
    """Equal spans that tile the record."""
    longest = np.clip(_MOST_VALUES / len(record.leads), _SHORTEST_S * record.fs, PIECE_S * record.fs)
    count = max(1, math.ceil(record.length / longest))
    return ((record.length * i // count, record.length * (i + 1) // count) for i in range(count))


def with_overlap(record: Record, start: int, stop: int) -> tuple[int, int]:
    overlap = round(OVERLAP_S * record.fs)
    return max(start - overlap, 0), min(stop + overlap, record.length)


def own_beats(samples: np.ndarray, start: int, stop: int, last: int | None, fs: float) -> np.ndarray:
    """Which of a piece's ``samples`` it contributes, given the ``last`` beat that the pieces before did.

    Two pieces may place one beat a few samples apart, on either side of their seam. So a piece takes
    over just after the last beat, and not exactly at the seam.
    """
    slack = _SAME_BEAT_S * fs
    first = start - slack if last is None else max(start - slack, last + slack)
    return (samples >= first) & (samples < stop)


def join_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Spans in order of their start, with those of one kind that touch made one."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.kind, span.start)):
        if joined and joined[-1].kind == span.kind and span.start <= joined[-1].stop:
            joined[-1] = Span(span.kind, joined[-1].start, max(span.stop, joined[-1].stop))
        elif span.start < span.stop:
            joined.append(span)
    return tuple(sorted(joined, key=lambda span: span.start))
