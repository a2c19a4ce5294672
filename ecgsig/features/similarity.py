"""Columns from each beat's thresholded similarity to the patient's templates, once those are classified."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.fusion import across_leads
from ecgsig.features.template_columns import similarity_of
from ecgsig.leads.running import running_mean, shifted
from ecgsig.odds import chance_of
from ecgsig.templates.windows import ratio

TEMPLATE_TASKS = ("paced_odds", "ventricular_odds", "fusion_odds", "artefact_odds")

_NEARBY = 12  # Beats to each side.
_CLASSES = ("conducted", "ventricular", "paced")
SIMILARITY = (
    *(f"{whose}_{task}" for whose in ("template", "similar") for task in TEMPLATE_TASKS),
    *(f"{measure}_{name}" for name in _CLASSES for measure in ("similarity_to", "matches")),
    *("template_similarity", "template_count", "previous_template_odds", "next_template_odds"),
    *("paced_share", "paced_nearby"),
)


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
