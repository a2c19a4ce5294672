"""Cutting a long record into overlapping pieces, each of which answers for its own part."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.beats import ASYSTOLE_S
from ecgsig.columns import ColumnTable
from ecgsig.io.kinds import surely_ecg
from ecgsig.labelling.analysis import Analysis, find_beats, match_beats
from ecgsig.labelling.peaks import SAME_BEAT_S
from ecgsig.labelling.threads import in_order
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.model import Model
from ecgsig.record import Record
from ecgsig.spans import Spans
from ecgsig.templates.bank import Bank

PIECE_S = 1860.0
"""Long enough to learn a patient's beat shapes from, short enough to follow their slow changes."""

OVERLAP_S = 40.0
"""Read beyond each end of a piece, so that beats at a seam have their rhythm context."""

_MOST_VALUES = 12_000_000  # Of all leads together: 100 MB. Many leads at a high rate get shorter pieces.
_SHORTEST_S = 120.0


@dataclass(frozen=True)
class Piece:
    """The analysis of the samples from ``offset`` on.

    Of its beats, those marked ``own`` belong to the piece, and of its time, ``start`` to ``stop``. The rest
    is overlap. Its ``spans`` lie in its own time, and count from the start of the record.
    """

    offset: int
    start: int
    stop: int
    analysis: Analysis
    own: Mask
    spans: Spans

    @property
    def samples(self) -> Positions:
        return self.analysis.peaks.samples[self.own] + self.offset


def pieces(
    record: Record, model: Model, given: Positions | None = None, *, threads: int = 1
) -> Iterator[Piece]:
    """Read a record piece by piece, and find the beats of each."""
    named = tuple(i for i, name in enumerate(record.leads) if surely_ecg(name))

    def read(bounds: tuple[int, int]) -> tuple[Floats, Positions | None]:
        offset, end = with_overlap(record, *bounds)
        here = None if given is None else given[slice(*np.searchsorted(given, (offset, end)))] - offset
        return record.read(offset, end), here

    def analyse(part: tuple[Floats, Positions | None]) -> Analysis:
        return find_beats(part[0], record.fs, model, given=part[1], named=named)

    last, silent, before, bounds = None, False, Spans(), list(piece_bounds(record))
    analyses = in_order(analyse, map(read, bounds), min(threads, len(bounds)))
    for start, stop in bounds:
        analysis, (offset, _) = next(analyses), with_overlap(record, start, stop)
        samples, spans = analysis.peaks.samples + offset, analysis.peaks.spans
        if silent and not len(samples):
            spans = _silence_going_on(analysis, start - offset)
        own = (samples >= start) & (samples < stop)
        if given is None:  # Before its start, only what the piece before took for readable can hold a beat.
            own = own_beats(samples, start, stop, last, record.fs) & ~before.holds(samples)
        last = samples[own][-1] if np.count_nonzero(own) else last
        before = spans.shift(offset).crop(start, stop)
        silent = not before.holds(stop - 1) and stop - (last or 0) > ASYSTOLE_S * record.fs
        yield Piece(offset, start, stop, analysis, own, before)
        del analysis  # Or two pieces' samples would be held at once.


def beat_tables(found: Iterable[Piece], model: Model) -> Iterator[tuple[Piece, ColumnTable]]:
    """Each piece that has beats in a live lead, with their table, as labelling measures it."""
    bank = Bank()
    for piece in found:
        bank, table = match_beats(bank, piece.analysis, model)
        if table is not None:
            yield piece, table


def _silence_going_on(analysis: Analysis, start: int) -> Spans:
    """A piece without beats cannot measure a silence, so an asystole goes on in it while a lead is live."""
    leads, spans = analysis.all_leads, analysis.peaks.spans
    live = Spans.from_mask("live", leads.any_valid).scale(leads.fs / WORK_HZ) - spans.of_kind("vf")
    return spans - (x for x in live if x.start <= start)


def piece_bounds(record: Record) -> Iterator[tuple[int, int]]:
    """Equal spans that tile the record."""
    longest = min(max(_MOST_VALUES / len(record.leads), _SHORTEST_S * record.fs), PIECE_S * record.fs)
    count = max(1, math.ceil(record.length / longest))
    return ((record.length * i // count, record.length * (i + 1) // count) for i in range(count))


def with_overlap(record: Record, start: int, stop: int) -> tuple[int, int]:
    overlap = round(OVERLAP_S * record.fs)
    return max(start - overlap, 0), min(stop + overlap, record.length)


def own_beats(samples: Positions, start: int, stop: int, last: int | None, fs: float) -> Mask:
    """Which of a piece's ``samples`` it contributes, given the ``last`` beat that the pieces before did.

    Two pieces may place one beat a few samples apart, on either side of their seam. So a piece takes
    over just after the last beat, and not exactly at the seam.
    """
    slack = SAME_BEAT_S * fs + 1
    first = start - slack if last is None else max(start - slack, last + slack)
    return (samples >= first) & (samples < stop)
