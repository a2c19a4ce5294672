"""Adapt a model to reviewed beats, read from an output folder or from annotation files."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ecgsig import io
from ecgsig.arrays import Labels, Positions
from ecgsig.beats import OBSCURED
from ecgsig.errors import InputError, ReadError
from ecgsig.labelling.arguments import ModelLike, as_model
from ecgsig.labelling.classes import classify
from ecgsig.labelling.pieces import PIECE_S, beat_tables, pieces
from ecgsig.labelling.time_scale import at_human_pace
from ecgsig.models.estimators import Estimator
from ecgsig.models.model import Model
from ecgsig.paths import PathLike, Paths, as_path
from ecgsig.record import Record
from ecgsig.review.corrections import Corrections
from ecgsig.review.kept import KEPT_CORRECTIONS, kept_in
from ecgsig.review.span_decisions import BEATLESS, NOT_A_BEAT, SpanDecisions
from ecgsig.training.recordings import Names, Recording, each_recording
from ecgsig.training.residuals import Reviewed, with_residuals

LOG = logging.getLogger("ecgsig")

# Of each piece, which bounds the memory: those whose label changed, was confirmed, or was not seen.
_MOST_CHANGED, _MOST_CONFIRMED, _MOST_UNSEEN = 2000, 2000, 250
_LEAST_SHARE = 0.125  # Of those numbers, in each piece of a long record.


def adapt(
    paths: Paths,
    *,
    model: ModelLike = None,
    labels: PathLike | None = None,
    records: Names = None,
    annotator: str = "atr",
    lead: str | None = None,
    fs: float | None = None,
    progress: Callable[[float, int], None] | None = None,
) -> Model:
    """Do what ``ecgsig train --from`` does: teach a model the classes of reviewed beats, and keep the rest.

    Parameters
    ----------
    paths, records, lead, fs
        The recordings, read as they were when they were reviewed.
    model
        The model to start from, or its file. The shipped one by default.
    labels
        An output folder, whose kept corrections find their recordings by the samples. Without it, the labels
        are those of the annotation files of ``annotator``, which may cover only a part of a recording.
        Nothing is learnt in time that is marked as unreadable or as ventricular fibrillation.
    annotator
        The extension of the annotation files to learn from, if there is no ``labels``.
    progress
        Called with the records done and their total.

    Returns
    -------
    Model
        A new model. The one that it started from is unchanged.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> beats = ecgsig.label(record)
    >>> ecgsig.Corrections.for_record(record).relabel(beats.samples[:20], "N").save("review.json")
    >>> run = ecgsig.label_folder(ecgsig.SAMPLE, "out", corrections="review.json")
    >>> model = ecgsig.adapt(ecgsig.SAMPLE, labels="out")
    """
    base = as_model(model)
    if any(isinstance(classifier, Estimator) for classifier in base.stages["beats"].classifiers):
        raise InputError("a model that was trained with --classifier cannot be adapted; train it again")
    kept = None if labels is None else _kept(as_path(labels))
    rows: list[Reviewed] = []
    learnt = dict(base.training_records)
    for recording in each_recording(paths, records, lead=lead, fs=fs, progress=progress):
        record = recording.record
        review = _annotated(recording, annotator) if kept is None else kept.pop(io.fingerprint(record), None)
        if review is not None and (review or review.spans.added):
            rows += _measured(record, review, base)
            name = f"{recording.folder.name}/{recording.name}"
            is_taken = learnt.get(name, review.fingerprint) != review.fingerprint
            learnt[f"{name} {review.fingerprint}" if is_taken else name] = review.fingerprint
    if not any(np.any(part.labels != "") for part in rows):
        source = f"no .{annotator} file beside them" if labels is None else f"no correction in {labels}"
        raise InputError(
            f"of the recordings given, {source} gives a detected beat a class; give the recordings that were "
            "reviewed, with the same --lead and --fs"
        )
    if kept and records is None:
        names = ", ".join(review.record for review in kept.values())
        LOG.warning(f"{labels} also holds corrections for recordings that were not given: {names}")
    return replace(with_residuals(base, rows), training_records=learnt, digest="")


def _kept(output: Path) -> dict[str, Corrections]:
    """By the fingerprint of their recording."""
    found: dict[str, Corrections] = {}
    for _, review in kept_in(output):
        found[review.fingerprint] = found.get(review.fingerprint, review).merge(review)
    if not found:
        raise ReadError(
            f"{output} holds no {KEPT_CORRECTIONS} file; apply a review to it first, with "
            "`ecgsig label --corrections`"
        )
    return found


def _annotated(recording: Recording, annotator: str) -> Corrections | None:
    if recording.reference(annotator) is None:
        return None
    beats = io.beats_within(recording.record, recording.path, annotator)
    spans = SpanDecisions(added=beats.spans_of(*OBSCURED).merged())
    return replace(
        Corrections.for_record(recording.record), samples=beats.samples, labels=beats.labels, spans=spans
    )


def _measured(record: Record, review: Corrections, model: Model) -> Iterator[Reviewed]:
    """The beats as labelling sees them, a piece at a time, with their decisions."""
    stage, rng = model.stages["beats"], np.random.default_rng(0)
    for piece, table in beat_tables(pieces(at_human_pace(record, review.time_scale), model), model):
        classified = classify(table, model)
        odds, automatic = classified.odds, classified.labels
        labels = _decided(review, table["position"] + piece.offset, automatic)
        order = rng.permutation(np.flatnonzero(piece.own))
        order = order[labels[order] != NOT_A_BEAT]
        limits = [
            ((labels != "") & (labels != automatic), _MOST_CHANGED),
            (labels == automatic, _MOST_CONFIRMED),
            ((labels == "") & (automatic == "N"), _MOST_UNSEEN),
            ((labels == "") & (automatic != "N"), _MOST_UNSEEN // 2),
        ]
        share = min(1, max(PIECE_S * record.fs / record.length, _LEAST_SHARE))
        drawn = np.concatenate([order[kind[order]][: round(share * most)] for kind, most in limits])
        weights = table["weight"] / table["weight"].sum(axis=0)
        lead, beat = np.nonzero(weights[:, drawn] > 0)
        beat = drawn[beat]
        matrix = table.matrix(stage.columns, per_lead=True)[:, lead * len(table) + beat]
        yield Reviewed(matrix, odds[:, beat], labels[beat], automatic[beat], weights[lead, beat])


def _decided(review: Corrections, positions: Positions, automatic: Labels) -> Labels:
    """The class that the review gives each beat, singly or by a span: ``""`` for none, X to leave it out."""
    labels = np.full(len(positions), "")
    decided, beats = review.pair(positions)
    labels[beats] = review.labels[decided]
    shown = np.where(labels == "", automatic, labels)
    implied = review.spans.implied(positions, shown, standing=review.are_single(positions))
    labels = np.where(implied == shown, labels, implied)
    # A beat that the reviewer could still make out in such a span is no fair example of its class either.
    return np.where(review.spans.added.of_kind(*BEATLESS).holds(positions), NOT_A_BEAT, labels)
