"""From the measurements of beats to their classes, and to spans of atrial fibrillation."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.beats import Span
from ecgsig.detection.running import running_mean
from ecgsig.detection.stretches import runs, without
from ecgsig.features.context import context_columns, fuse
from ecgsig.features.description import Description
from ecgsig.features.table import Table
from ecgsig.features.templates import Templates, similarity_columns
from ecgsig.labelling.model import Model, calibrated
from ecgsig.labelling.peaks import Peaks
from ecgsig.labelling.settings import Settings

_AF_REACH = 16  # Beats to each side over which the evidence for atrial fibrillation is averaged.
_SHORTEST_AF = 12  # Beats. Fewer cannot be told from a burst of atrial ectopy.


def lead_columns(beats: Description, templates: Templates, settings: Settings) -> Table:
    """The columns of the first look, which sees one lead at a time."""
    similarities = similarity_columns(beats.windows, templates, settings.templates)
    if not settings.context:
        return {name: column for name, column in similarities.items() if name.startswith("matches_")}
    return similarities | beats.per_lead | beats.per_beat


def with_af(context: Table, af_chance: Floats) -> Table:
    return context | {"af_chance": running_mean(af_chance, _AF_REACH, _AF_REACH)}


def classify(beats: Description, model: Model) -> tuple[Floats, Floats]:
    """``(classes, beats)`` calibrated probabilities, and each beat's chance of lying in atrial fibrillation."""
    shape = beats.weight.shape
    first = model.stages["leads"].predict(lead_columns(beats, model.templates, model.settings), shape)
    if not model.settings.context:
        return calibrated(fuse(beats, first), model.calibration), np.zeros(shape[1:], np.float32)
    context = context_columns(beats, first)
    context = with_af(context, model.stages["af"].predict(context, shape[1:])[1])
    return calibrated(model.stages["beats"].predict(context, shape[1:]), model.calibration), context[
        "af_chance"
    ]


def af_spans(peaks: Peaks, af_chance: Floats, length: int) -> list[Span]:
    """Runs of beats in atrial fibrillation, from midway between two beats, and never across another span."""
    samples = peaks.samples
    edges = np.concatenate(([0], (samples[:-1] + samples[1:]) // 2, [length]))
    shortest = min(_SHORTEST_AF, max(len(samples), _SHORTEST_AF // 2))
    episodes = runs(af_chance > 0.5)
    stretches = edges[episodes[episodes[:, 1] - episodes[:, 0] >= shortest]]
    others = np.array([(span.start, span.stop) for span in peaks.spans], np.int64).reshape(-1, 2)
    return [Span("af", start, stop) for start, stop in without(stretches, others).tolist()]
