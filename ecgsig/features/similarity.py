"""Columns from each beat's thresholded similarity to the patient's templates, once those are classified."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.fusion import across_leads
from ecgsig.features.network import NETWORK
from ecgsig.features.template_columns import similarity_of
from ecgsig.features.waveforms import POINTS, QRS
from ecgsig.leads.running import running_mean, shifted
from ecgsig.odds import chance_of
from ecgsig.templates.windows import centred, dot, ratio, sums_by

TEMPLATE_TASKS = ("paced_odds", "ventricular_odds", "fusion_odds", "artefact_odds")

_LEAST_WEIGHT = np.float32(1e-4)
_NEARBY = 12  # Beats to each side.
_CLASSES = ("conducted", "ventricular", "paced")
SIMILARITY = (
    *(f"{whose}_{task}" for whose in ("template", "similar") for task in TEMPLATE_TASKS),
    *(f"{measure}_{name}" for name in _CLASSES for measure in ("similarity_to", "matches")),
    *("template_similarity", "template_count", "previous_template_odds", "next_template_odds"),
    *("paced_share", "paced_nearby"),
)
SIMILAR_NETWORK = tuple(f"similar_{name}" for name in NETWORK[:2])
FUSION = ("towards_pvc", "beside_fusion", "pvc_change")


@column_group(["similarity", "votes"], needs=["template_distances", "template", "matched_templates"])
def similarity(table: ColumnTable) -> Columns:
    """``(matched templates, beats)``: each beat's thresholded similarity vector, plain and by size."""
    vector, counts = similarity_of(table["template_distances"]), np.bincount(table["template"])
    sizes = np.sqrt(counts[table["matched_templates"], None], dtype=np.float32)
    return {"similarity": vector, "votes": np.square(vector) * sizes}


def _among_similar(values: Floats, table: ColumnTable) -> Floats:
    """For each beat, the mean of ``(k, templates)`` values over the templates that it is similar to.

    A beat that matches none is also similar to its own, of which it is all.
    """
    own, matched, votes = table["template"], table["matched_templates"], table["votes"]
    alone = np.bincount(matched, minlength=values.shape[1])[own] == 0
    return ratio(values[:, matched] @ votes + alone * values[:, own], votes.sum(axis=0) + alone)


@column_group(["template_odds"], needs=["patient_templates"])
def template_odds(table: ColumnTable) -> Columns:
    """``(TEMPLATE_TASKS, templates)`` over all leads."""
    templates = table["patient_templates"]
    return {"template_odds": across_leads(templates.stack(TEMPLATE_TASKS), templates["weight"])}


@column_group(SIMILARITY, needs=["similarity", "template_odds", "template", "matched_templates"])
def similar_templates(table: ColumnTable) -> Columns:
    """``(beats,)`` columns."""
    vector, odds, own, matched = (
        table[x] for x in ("similarity", "template_odds", "template", "matched_templates")
    )
    counts, similar = np.bincount(own).astype(np.float32), _among_similar(odds, table)
    paced, ventricular = chance_of(odds[:2, matched])
    chances = np.array([(1 - paced) * (1 - ventricular), (1 - paced) * ventricular, paced])
    closest = (chances[..., None] * vector).max(axis=1, initial=0)
    matches = (chances * counts[matched]) @ (table["template_distances"] <= 1) / len(own)
    values = (
        *(*odds[:, own], *similar),
        *(x for pair in zip(closest, matches, strict=True) for x in pair),
        *(vector.max(axis=0, initial=0), counts[own], shifted(similar[1], -1), shifted(similar[1], 1)),
        *(running_mean(chance_of(similar[0]), reach, reach) for reach in (len(own), _NEARBY)),
    )
    return dict(zip(SIMILARITY, values, strict=True))


@column_group(SIMILAR_NETWORK, needs=["votes", *NETWORK])
def similar_network(table: ColumnTable) -> Columns:
    """``(beats,)`` the beat network's log odds, averaged over each template and then the similar ones."""
    own = table["template"]
    counts: Floats = np.bincount(own).astype(np.float32)
    means = sums_by(table.stack(NETWORK[: len(SIMILAR_NETWORK)]), own, len(counts)) / counts
    return dict(zip(SIMILAR_NETWORK, _among_similar(means, table), strict=True))


@column_group(FUSION, needs=["waveforms", "waveform_weight", "template_odds", "template"])
def fusion(table: ColumnTable) -> Columns:
    """``(beats,)`` a beat's place on the line from the usual beat to the commonest PVC, where fusions lie."""
    own, (_, ventricular, fused, _) = table["template"], chance_of(table["template_odds"])
    pvcs = np.bincount(own) * (ventricular > 0.5) * (1 - fused)
    if not pvcs.any():
        return dict.fromkeys(FUSION, np.full(len(own), np.nan, np.float32))
    points, weight = table["waveforms"], table["waveform_weight"] + _LEAST_WEIGHT
    change = centred(points[:, QRS].astype(np.float32) - points[:, POINTS:][:, QRS])
    line = change[..., own == pvcs.argmax()].mean(axis=2, keepdims=True)
    products = (dot(change, line), dot(line, line), dot(change, change))
    along, length, size = ((weight * x).sum(axis=0) / weight.sum(axis=0) for x in products)
    along = ratio(along, length)
    beside = np.sqrt(np.maximum(ratio(size, length) - np.square(along), 0))
    return dict(zip(FUSION, (along, beside, np.sqrt(length)), strict=True))
