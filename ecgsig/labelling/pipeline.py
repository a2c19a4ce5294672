"""From a recording to its labelled beats."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Positions
from ecgsig.beats import CLASSES, Beats
from ecgsig.columns import ColumnTable
from ecgsig.features.traits import TRAIT_COUNT
from ecgsig.labelling.af_spans import af_chance, af_spans
from ecgsig.labelling.arguments import ModelLike, as_model, as_positions, as_record
from ecgsig.labelling.beat_table import columns_of
from ecgsig.labelling.classes import class_odds, decide, probabilities
from ecgsig.labelling.heartbeats import screened
from ecgsig.labelling.pieces import Detection, detect_in_steps, pieces
from ecgsig.labelling.steps import Steps, finished, is_short
from ecgsig.labelling.threads import check_threads, in_order
from ecgsig.labelling.time_scale import at_human_pace
from ecgsig.models.model import Model
from ecgsig.record import Record
from ecgsig.rhythm import vt_spans, with_morphology


def label(
    recording: Record | ArrayLike,
    fs: float | None = None,
    *,
    model: ModelLike = None,
    at: ArrayLike | None = None,
    time_scale: float = 1.0,
    threads: int = 1,
) -> Beats:
    """Find and classify every beat.

    Parameters
    ----------
    recording
        A `Record`, or a ``(samples,)`` or ``(samples, leads)`` array in any unit, with NaN for gaps.
        The column names of a data frame choose its leads, as a file's do.
    fs
        The array's sampling rate in hertz.
    model
        A model or its file. The shipped one by default.
    at
        Sample positions to label, in time order, in place of the detected ones.
    time_scale
        How many times as fast as a human heart this one runs. The result is in true time all the same.
    threads
        The most threads among which a long record's half hours are shared. The result does not depend on it.

    Returns
    -------
    Beats
        The beats in time order, with the spans and warnings. It is empty if the signal has no beats.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> beats = ecgsig.label(record)
    >>> ventricular = beats[beats.labels == "V"]
    >>> again = ecgsig.label(record.read(), fs=360)  # The same, from an array.
    >>> len(again) == len(beats)
    True
    """
    check_threads(threads)
    return finished(label_in_steps(as_record(recording, fs), as_model(model), at, time_scale, threads))


def label_in_steps(
    true_record: Record, model: Model, at: ArrayLike | None, time_scale: float, threads: int
) -> Steps[Beats]:
    true_record = screened(true_record, model, time_scale)
    record = at_human_pace(true_record, time_scale)
    decisions = model.settings.decisions
    given = None if at is None else as_positions(at, record)
    found = yield from detect_in_steps(record, model, columns_of(model), given, threads)
    chances, in_af, traits, quality = yield from _classify(found, model, threads, is_short(record))
    labels, label_chance = decide(chances.T, decisions)
    beats = Beats(
        samples=found.samples,
        labels=labels,
        confidence=label_chance * found.chance,
        fs=record.fs,
        length=record.length,
        spans=found.spans,
        probabilities=chances,
        traits=traits,
        quality=quality,
        notices=found.notices,
        offsets=found.offsets,
    )
    spans = found.spans | vt_spans(beats)
    af = af_spans(found.samples, in_af, found.spans, record.length, shortest=decisions.af_shortest)
    beats = replace(beats, spans=spans | af, fs=true_record.fs, time_scale=float(time_scale))
    return with_morphology(beats, true_record)


def detect_peaks(
    recording: Record | ArrayLike,
    fs: float | None = None,
    *,
    model: ModelLike = None,
    time_scale: float = 1.0,
    threads: int = 1,
) -> Positions:
    """Find the R peaks as `label` does, without the work of classifying them.

    Parameters
    ----------
    recording, fs, model, time_scale, threads
        As for `label`.

    Returns
    -------
    numpy.ndarray
        ``(beats,)`` rising positions, in samples.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> times_s = ecgsig.detect_peaks(record) / record.fs
    """
    check_threads(threads)
    model = as_model(model)
    record = at_human_pace(screened(as_record(recording, fs), model, time_scale), time_scale)
    return np.concatenate([piece.samples for piece in pieces(record, model, threads=threads)])


def _classify(found: Detection, model: Model, threads: int, short: bool) -> Steps[tuple[Floats, ...]]:
    """Class probabilities, chances of atrial fibrillation, traits and quality. A beat with no signal is Q."""
    count, decisions = len(found.samples), model.settings.decisions
    chances = np.array([[name == "Q" for name in CLASSES]], np.float32).repeat(count, axis=0)
    in_af, traits = np.zeros(count, np.float32), np.zeros((count, TRAIT_COUNT), np.float32)
    quality, waiting = np.zeros(count, np.float32), found.measured.nonzero()[0]

    def judge(part: tuple[ColumnTable, slice]) -> list[Floats]:
        block, own = part
        fibrillating = af_chance(model.judge("beats", block), decisions)
        classes = probabilities(class_odds(block, fibrillating, decisions), model.calibration).T
        return [x[own] for x in (classes, fibrillating, block["traits"].T, block["quality"])]

    blocks: Iterable[tuple[ColumnTable, slice]] = found.table.blocks()
    if short:
        blocks = list(blocks)
        for block, _ in blocks:
            yield from block.computing(model.stages["beats"].columns)
    for judged in in_order(judge, blocks, threads):
        rows, waiting = waiting[: len(judged[0])], waiting[len(judged[0]) :]
        chances[rows], in_af[rows], traits[rows], quality[rows] = judged
    if short:
        yield
    return chances, in_af, traits, quality
