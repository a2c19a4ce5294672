"""Coordinates in which beats that deserve one label lie close, for grouping them in a review."""

from collections.abc import Callable

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.fusion import across_leads
from ecgsig.leads.running import filled

# Each is scaled to a spread of about 1 on the training records.
_SCALED: dict[str, Callable[[Floats], Floats]] = {
    "qrs_change": lambda x: 3 * x,
    "qrs_residue_vs_usual": np.log1p,
    "qrs_steepness_vs_usual": lambda x: 4 * (x - 1),
    "qrs_size_vs_usual": lambda x: 2 * np.log(x + 0.01),
    "t_residue_vs_usual": np.log1p,
    "p_fit": lambda x: x,
    "peers_p_change": lambda x: 2 * x,
    "rr_vs_ordinary": lambda x: 5 * x,
    "rr_vs_longer": lambda x: 5 * x,
    "rr_vs_next": lambda x: 3 * x,
    "rr_jitter": lambda x: 8 * x,
}
_PER_LEAD = tuple(name for name in _SCALED if not name.startswith("rr_"))
_SHAPE_SCALE = 3
_SHAPE_LEADS, _SHAPE_TRAITS = 2, 7  # The coarsest shape coordinates of the leads with most weight.
_FARTHEST = 8  # An outlier must not claim a group.

TRAIT_COUNT = len(_SCALED) + _SHAPE_LEADS * _SHAPE_TRAITS


@column_group(["traits"], needs=[*_SCALED, "shape_coordinates", "weight"])
def traits(table: ColumnTable) -> Columns:
    """``(TRAIT_COUNT, beats)``: the scaled columns, then the coarse shape."""
    rows, weight = np.zeros((TRAIT_COUNT, len(table)), np.float32), table["weight"]
    fused = dict(zip(_PER_LEAD, across_leads(table.stack(_PER_LEAD), weight), strict=True))
    rows[: len(_SCALED)] = [scale(fused.get(name, table[name])) for name, scale in _SCALED.items()]
    shape = table["shape_coordinates"][:, :_SHAPE_TRAITS]
    if len(shape) > _SHAPE_LEADS:
        shape = shape[np.sort(np.argsort(-weight.sum(axis=1))[:_SHAPE_LEADS])]
    rows[len(_SCALED) :][: len(shape) * _SHAPE_TRAITS] = _SHAPE_SCALE * shape.reshape(-1, len(table))
    return {"traits": filled(rows).clip(-_FARTHEST, _FARTHEST)}
