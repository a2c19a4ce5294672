"""Annotated records as strips to learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ecgsig import io
from ecgsig.arrays import Positions
from ecgsig.beats import Beats
from ecgsig.errors import ReadError
from ecgsig.labelling.pieces import piece_bounds
from ecgsig.leads.running import running_mean
from ecgsig.record import Record
from ecgsig.training.folds import FOLDS, deal
from ecgsig.training.recordings import Recording
from ecgsig.training.strips import UNKNOWN, Strip

LEAST_BEATS = 100
"""In all the training records together."""

_ATRIAL_CHAOS = ("(AFIB", "(AFL")
_S_REACH = 12
_LABELLED_REACH_S = 2.0
_LONGEST_UNLABELLED_S = 15.0


@dataclass(frozen=True)
class Source:
    """One piece of a training record. ``read`` gives its strip; the pieces of one patient share a fold."""

    name: str
    fold: int
    read: Callable[[], Strip]


def training_sources(recordings: Sequence[Recording], annotator: str) -> list[Source]:
    """The pieces that hold reference beats. A lone record is split in time, for want of other patients."""
    references = [_reference(recording, annotator) for recording in recordings]
    if sum(len(beats) for beats, _ in references) < LEAST_BEATS:
        raise ReadError(
            f"the .{annotator} files mark fewer than {LEAST_BEATS} beats in all, too few to learn from"
        )
    folds = deal([int(np.sum(beats.labels != "N")) for beats, _ in references])
    sources = []
    for recording, fold, (beats, in_af) in zip(recordings, folds, references, strict=True):
        record = recording.record
        pieces = [(start, stop, fold) for start, stop in piece_bounds(record)]
        if len(recordings) == 1:
            seams = beats.samples[len(beats) * np.arange(1, FOLDS) // FOLDS]
            edges = np.union1d(seams, [edge for piece in pieces for edge in piece[:2]])
            pieces = list(
                zip(edges[:-1], edges[1:], np.searchsorted(seams, edges[:-1], side="right"), strict=True)
            )
        sources += [
            Source(f"{record.name}@{start}", int(part), partial(_strip, record, beats, in_af, start, stop))
            for start, stop, part in pieces
            if np.any((beats.samples >= start) & (beats.samples < stop))
        ]
    return sources


def _reference(recording: Recording, annotator: str) -> tuple[Beats, Positions]:
    annotations, record = recording.reference(annotator), recording.record
    if annotations is None:
        raise ReadError(
            f"{recording.path} has no .{annotator} labels beside it; "
            "pass --annotator, or choose with --records"
        )
    beats = io.annotations_to_beats(annotations, fs=record.fs, length=record.length)
    if not np.any(beats.samples < record.length):
        raise ReadError(
            f"{recording.path}: its .{annotator} file marks no beats; leave it out with --records"
        )
    return beats, _in_af(annotations, beats)


def _strip(record: Record, reference: Beats, in_af: Positions, start: int, stop: int) -> Strip:
    inside = (reference.samples >= start) & (reference.samples < stop)
    positions = reference.samples[inside] - start
    unmarked = np.zeros(stop - start, bool)
    for span in reference.spans_of("vf", "unreadable"):
        unmarked[max(span.start - start, 0) : max(span.stop - start, 0)] = True
    # Labels may cover only parts of a recording, and the beats in the rest are not false ones.
    reach, longest = round(_LABELLED_REACH_S * record.fs), _LONGEST_UNLABELLED_S * record.fs
    edges = np.concatenate(([-longest], positions, [len(unmarked) + longest])).astype(int)
    for gap in np.flatnonzero(np.diff(edges) > longest):
        unmarked[max(edges[gap] + reach, 0) : max(edges[gap + 1] - reach, 0)] = True
    return Strip(
        record.read(start, stop)[:, :2],
        record.fs,
        positions,
        reference.labels[inside],
        in_af[inside],
        unmarked,
    )


def _in_af(annotations: io.Annotations, reference: Beats) -> Positions:
    """From the rhythm annotations. Without any, an S label nearby is the only proof that there is no AF."""
    changes = annotations.symbols == "+"
    known = np.where(running_mean(reference.labels == "S", _S_REACH, _S_REACH) > 0, 0, UNKNOWN)
    rhythms = np.array(
        [note.strip() in _ATRIAL_CHAOS for note in annotations.notes[changes]] + [False], np.int64
    )
    latest = np.searchsorted(annotations.samples[changes], reference.samples, side="right") - 1
    return np.where(latest >= 0, rhythms[latest], known)
