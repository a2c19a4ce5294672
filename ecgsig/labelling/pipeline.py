"""From a recording to its labelled beats."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.beats import CLASSES, Beats, Span
from ecgsig.detection.candidates import Candidates, find_candidates
from ecgsig.errors import InputError
from ecgsig.features.description import TRAIT_COUNT, Description, describe
from ecgsig.labelling.af_spans import af_spans
from ecgsig.labelling.classes import classify, decide
from ecgsig.labelling.peaks import Peaks, given_peaks, judge_candidates, select_peaks
from ecgsig.labelling.pieces import join_spans, own_beats, piece_bounds, with_overlap
from ecgsig.leads.conditioning import Leads, prepare
from ecgsig.models.model import Model
from ecgsig.models.model_file import load_model
from ecgsig.record import Record
from ecgsig.spans import Spans

ModelLike = Model | str | os.PathLike[str] | None


@dataclass(frozen=True)
class Piece:
    """The peaks of one piece of a record, counted from its sample ``offset``.

    Of the beats, those marked ``own`` belong to the piece, and of the time, ``start`` to ``stop``. The rest
    is overlap. ``found`` is None where every lead is dead.
    """

    offset: int
    start: int
    stop: int
    leads: Leads
    found: Candidates | None
    peaks: Peaks
    own: Mask

    @property
    def samples(self) -> Positions:
        return self.peaks.samples[self.own] + self.offset

    def describe(self, model: Model) -> Description | None:
        """The measurements of all its beats, or None if it has no beats or no signal."""
        if self.found is None or not len(self.own):
            return None
        peaks = self.peaks
        return describe(
            self.leads, self.found, peaks.samples, peaks.chance, peaks.broken, model.settings.templates
        )

    def own_part(self, span: Span) -> Span:
        return Span(
            span.kind, max(span.start + self.offset, self.start), min(span.stop + self.offset, self.stop)
        )


def label(
    recording: Record | ArrayLike,
    fs: float | None = None,
    *,
    model: ModelLike = None,
    at: ArrayLike | None = None,
) -> Beats:
    """Find and classify every beat.

    Parameters
    ----------
    recording
        A `Record`, or a ``(samples,)`` or ``(samples, leads)`` array in any unit, with NaN for gaps.
    fs
        The array's sampling rate in hertz.
    model
        A model or its file. The shipped one by default.
    at
        Sample positions to label, in time order, in place of the detected ones.
    """
    record, model = as_record(recording, fs), as_model(model)
    samples, probabilities, chances, traits = [], [], [], []
    spans: list[Span] = []
    for piece in detect(record, model, at):
        beats = piece.describe(model)
        classes, af_chance, piece_traits = _unclassifiable(len(piece.own))
        if beats is not None:
            (classes, af_chance), piece_traits = classify(beats, model), beats.traits()
        samples.append(piece.samples)
        probabilities.append(classes.T[piece.own])
        chances.append(piece.peaks.chance[piece.own])
        traits.append(piece_traits[piece.own])
        spans += map(
            piece.own_part, (*piece.peaks.spans, *af_spans(piece.peaks, af_chance, piece.leads.length))
        )
    joined = np.concatenate(probabilities)
    labels, label_chance = decide(joined.T)
    return Beats(
        samples=np.concatenate(samples),
        labels=labels,
        confidence=label_chance * np.concatenate(chances),
        fs=record.fs,
        length=record.length,
        spans=Spans(join_spans(spans)),
        probabilities=joined,
        traits=np.concatenate(traits),
    )


def detect_peaks(
    recording: Record | ArrayLike, fs: float | None = None, *, model: ModelLike = None
) -> Positions:
    """The sample positions of the R peaks: those of `label`, without the work of classifying them."""
    return np.concatenate([piece.samples for piece in detect(as_record(recording, fs), as_model(model))])


def detect(record: Record, model: Model, at: ArrayLike | None = None) -> Iterator[Piece]:
    """Read a record piece by piece and find the peaks of each."""
    given = None if at is None else _positions(at, record)
    last = None
    for start, stop in piece_bounds(record):
        offset, end = with_overlap(record, start, stop)
        leads = prepare(record.read(offset, end), record.fs)
        here = None if given is None else given[slice(*np.searchsorted(given, (offset, end)))] - offset
        found, peaks = _find_peaks(leads, model, here)
        samples = peaks.samples + offset
        own = (
            own_beats(samples, start, stop, last, record.fs)
            if given is None
            else (samples >= start) & (samples < stop)
        )
        last = samples[own][-1] if own.any() else last
        yield Piece(offset, start, stop, leads, found, peaks, own)


def as_record(recording: Record | ArrayLike, fs: float | None) -> Record:
    if isinstance(recording, Record):
        if fs is not None and fs != recording.fs:
            raise InputError(f"{recording.name} is sampled at {recording.fs:g} Hz; leave out fs={fs}")
        return recording
    if isinstance(recording, str | os.PathLike):
        raise InputError(f"{recording} is a path; pass ecgsig.read(path) instead")
    if fs is None:
        raise InputError("an array states no sampling rate; pass fs, in hertz")
    return Record.from_array(recording, fs=fs)


def as_model(model: ModelLike) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def _find_peaks(leads: Leads, model: Model, given: Positions | None) -> tuple[Candidates | None, Peaks]:
    if not len(leads):
        samples = np.empty(0, np.int64) if given is None else given
        return None, Peaks(
            samples, np.zeros(len(samples), np.float32), (Span("unreadable", 0, leads.length),)
        )
    found = find_candidates(leads, model.settings.peaks)
    if given is not None:
        return found, given_peaks(leads, found, given)
    return found, select_peaks(leads, found, judge_candidates(leads, found, model))


def _unclassifiable(count: int) -> tuple[Floats, Floats, Floats]:
    """Probabilities, chances of atrial fibrillation and traits for beats given where there is no signal."""
    only_q = np.tile(np.array(CLASSES)[:, None] == "Q", count).astype(np.float32)
    return only_q, np.zeros(count, np.float32), np.zeros((count, TRAIT_COUNT), np.float32)


def _positions(at: ArrayLike, record: Record) -> Positions:
    given = np.asarray(at)
    if given.ndim != 1 or given.dtype.kind not in "iuf" or np.any(given != np.floor(given)):
        raise InputError(f"{record.name}: at must be a list of whole sample positions")
    if np.any(given[1:] < given[:-1]) or np.any((given < 0) | (given >= record.length)):
        raise InputError(f"{record.name}: at must be in time order, and within its {record.length} samples")
    return given.astype(np.int64)
