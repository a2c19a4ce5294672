"""Means over the beats of a piece that come equally early. An atrial focus repeats its coupling interval."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import ColumnTable
from ecgsig.templates.windows import ratio

_STEP = np.float32(0.05)  # In log RR. Coupling intervals of one focus agree to about 5%.
_RR_REACH, _CHANGE_REACH = 1.4, 1.0  # From 0.25 to 4 s, and to 2.7 times the interval before.


def among_equally_early(values: Floats, weights: Floats, table: ColumnTable) -> Floats:
    """``(beats,)`` weighted means over the beats with the same two last intervals. Without those, its own."""
    rr, change = (
        _on_a_grid(np.log(table["rr_s"]), _RR_REACH),
        _on_a_grid(table["rr_vs_previous"], _CHANGE_REACH),
    )
    total, weight = (((rr * x) @ change.T @ change * rr).sum(axis=0) for x in (weights * values, weights))
    return np.where(weight > 0, ratio(total, weight), values)


def _on_a_grid(values: Floats, reach: float) -> Floats:
    """``(points, beats)``: each beat's shares in the two nearest points, or none if its value is missing."""
    points = np.arange(-reach, reach + _STEP / 2, _STEP, dtype=np.float32)[:, None]
    return np.fmax(1 - np.abs(values.clip(-reach, reach) - points) / _STEP, 0)
