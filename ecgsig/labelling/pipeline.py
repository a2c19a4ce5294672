"""From a recording to its labelled beats."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Positions
from ecgsig.beats import CLASSES, Beats
from ecgsig.features.traits import TRAIT_COUNT
from ecgsig.labelling.af_spans import af_spans
from ecgsig.labelling.arguments import ModelLike, as_model, as_positions, as_record
from ecgsig.labelling.beat_table import columns_of
from ecgsig.labelling.classes import af_chance, class_odds, decide, probabilities
from ecgsig.labelling.pieces import Detection, detect, pieces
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
    """
    true_record, model = as_record(recording, fs), as_model(model)
    record = at_human_pace(true_record, time_scale)
    decisions = model.settings.decisions
    found = detect(record, model, columns_of(model), None if at is None else as_positions(at, record))
    chances, in_af, traits, quality = _classify(found, model)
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
) -> Positions:
    """The sample positions of the R peaks: those of `label`, without the work of classifying them."""
    record = at_human_pace(as_record(recording, fs), time_scale)
    return np.concatenate([piece.samples for piece in pieces(record, as_model(model))])


def _classify(found: Detection, model: Model) -> tuple[Floats, Floats, Floats, Floats]:
    """Class probabilities, chances of atrial fibrillation, traits and quality. A beat with no signal is Q."""
    count, decisions = len(found.samples), model.settings.decisions
    chances = np.tile((np.array(CLASSES) == "Q").astype(np.float32), (count, 1))
    in_af, traits = np.zeros(count, np.float32), np.zeros((count, TRAIT_COUNT), np.float32)
    quality, waiting = np.zeros(count, np.float32), np.flatnonzero(found.measured)
    for block, own in found.table.blocks():
        model.judge("beats", block)
        rows, waiting = np.split(waiting, [own.stop - own.start])
        chances[rows] = probabilities(class_odds(block, decisions), model.calibration).T[own]
        in_af[rows], traits[rows] = af_chance(block, decisions)[own], block["traits"].T[own]
        quality[rows] = block["quality"][own]
    return chances, in_af, traits, quality
