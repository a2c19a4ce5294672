"""Cutting a long record into overlapping pieces, and joining their beats."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.io.kinds import surely_ecg
from ecgsig.labelling.analysis import Analysis
from ecgsig.labelling.beat_table import BeatTable, measured_columns
from ecgsig.labelling.notices import Notices
from ecgsig.labelling.steps import Steps, finished, is_short
from ecgsig.labelling.threads import in_order
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.model import Model
from ecgsig.record import Record
from ecgsig.spans import Spans

PIECE_S = 1860.0
"""Long enough to learn a patient's beat shapes from, short enough to follow their slow changes."""

OVERLAP_S = 40.0
"""Read beyond each end of a piece, so that beats at a seam have their rhythm context."""

_MOST_VALUES = 12_000_000  # Of all leads together: 100 MB. Many leads at a high rate get shorter pieces.
_SHORTEST_S = 120.0
_SAME_BEAT_S = 0.15


@dataclass(frozen=True)
class Piece:
    """The analysis of the samples from ``offset`` on.

    Of its beats, those marked ``own`` belong to the piece, and of its time, ``start`` to ``stop``. The rest
    is overlap.
    """

    offset: int
    start: int
    stop: int
    analysis: Analysis
    own: Mask

    @property
    def samples(self) -> Positions:
        return self.analysis.peaks.samples[self.own] + self.offset


@dataclass(frozen=True)
class Detection:
    """A whole record's beats before they are classified. ``table`` has a row for each ``measured`` one."""

    samples: Positions
    offsets: Floats
    chance: Floats
    measured: Mask
    table: BeatTable
    spans: Spans
    notices: tuple[str, ...]


def detect(record: Record, model: Model, columns: Sequence[str], given: Positions | None = None) -> Detection:
    """Find the beats piece by piece, and measure what the table needs to give ``columns``."""
    return finished(detect_in_steps(record, model, columns, given, 1))


def detect_in_steps(
    record: Record, model: Model, columns: Sequence[str], given: Positions | None, threads: int
) -> Steps[Detection]:
    needed, table, spans, parts = measured_columns(columns), BeatTable(), Spans(), []
    notices, analyses = Notices(record), _read(record, model, given)
    if is_short(record):
        analyses = list(analyses)
        for analysis in analyses:
            yield from analysis.steps(needed)
    for piece in _analysed(record, analyses, needed, threads):
        notices.add(piece.analysis)
        peaks, rows = piece.analysis.peaks, piece.analysis.beats
        if rows is not None:
            # With no seam, the columns that the piece computed on its way need not be computed again.
            kept = rows.values.keys() & columns if piece.stop - piece.start == record.length else ()
            table.add(rows.detached(needed.union(kept)), piece.own, piece.offset)
        offsets = np.zeros(len(peaks.samples)) if peaks.offsets is None else peaks.offsets
        parts.append(
            (
                piece.samples,
                offsets[piece.own],
                peaks.chance[piece.own],
                np.full(piece.own.sum(), rows is not None),
            )
        )
        spans |= _own_spans(piece, spans)
        del piece, rows  # Or two pieces' samples would be held at once.
    samples, offsets, chance, measured = map(np.concatenate, zip(*parts, strict=True))
    if given is None and spans:  # Two pieces may disagree about a beat at their seam.
        spans -= Spans.from_bounds("beat", samples[spans.holds(samples), None] + [0, 1])
    return Detection(samples, offsets, chance, measured, table, spans, notices.sentences(spans))


def _own_spans(piece: Piece, earlier: Spans) -> Spans:
    """A piece without beats cannot measure a silence, so an asystole goes on in it while a lead is live."""
    analysis = piece.analysis
    spans = analysis.peaks.spans
    if not len(analysis.peaks.samples) and earlier.of_kind("asystole").holds(piece.start - 1):
        live = Spans.from_mask("asystole", analysis.all_leads.any_valid).scale(analysis.fs / WORK_HZ)
        going_on = [x for x in live - spans.of_kind("vf") if x.start <= piece.start - piece.offset]
        spans = (spans - going_on) | going_on
    return spans.shift(piece.offset).crop(piece.start, piece.stop)


def pieces(
    record: Record, model: Model, given: Positions | None = None, *, threads: int = 1
) -> Iterator[Piece]:
    """Read a record piece by piece, and find the peaks of each."""
    return _analysed(record, _read(record, model, given), (), threads)


def _read(record: Record, model: Model, given: Positions | None) -> Iterable[Analysis]:
    named = tuple(i for i, name in enumerate(record.leads) if surely_ecg(name))
    for bounds in piece_bounds(record):
        offset, end = with_overlap(record, *bounds)
        here = None if given is None else given[slice(*np.searchsorted(given, (offset, end)))] - offset
        yield Analysis(record.read(offset, end), record.fs, model, here, named)


def _analysed(
    record: Record, read: Iterable[Analysis], measured: Collection[str], threads: int
) -> Iterator[Piece]:
    """The pieces with their peaks, and with the ``measured`` columns of their beats."""

    def analyse(analysis: Analysis) -> Analysis:
        if len(analysis.peaks.samples) and measured and analysis.beats is not None:
            analysis.beats.detached(measured)  # The table keeps what it has computed.
        return analysis

    last, bounds = None, list(piece_bounds(record))
    analyses = in_order(analyse, read, min(threads, len(bounds)))
    for start, stop in bounds:
        analysis, (offset, _) = next(analyses), with_overlap(record, start, stop)
        samples = analysis.peaks.samples + offset
        own = (
            own_beats(samples, start, stop, last, record.fs)
            if analysis.given is None
            else (samples >= start) & (samples < stop)
        )
        last = samples[own][-1] if np.count_nonzero(own) else last
        yield Piece(offset, start, stop, analysis, own)
        del analysis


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
    slack = _SAME_BEAT_S * fs
    first = start - slack if last is None else max(start - slack, last + slack)
    return (samples >= first) & (samples < stop)
