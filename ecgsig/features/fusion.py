"""From a value in each lead to one for the beat."""

from functools import cache

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.leads.running import filled

RANKS = ("best", "other")
"""The prefixes that `by_quality` gives."""


def across_leads(column: Floats, weight: Floats) -> Floats:
    """The mean of ``(..., leads, rows)`` by lead weights that sum to one. A missing value counts as zero."""
    weighted = filled(column * weight)
    return weighted[..., 0, :] if len(weight) == 1 else weighted.sum(axis=-2)


@cache
def ranked_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{rank}_{name}" for name in names for rank in RANKS)


def by_quality(columns: Floats, quality: Floats) -> Floats:
    """``(k, leads, rows)`` columns in the best lead and the next best, so that lead order cannot matter.

    They are in the order of `ranked_names`. ``quality`` is NaN where a lead is dead. With one live lead, the
    ``other_`` columns are missing.
    """
    leads, rows = quality.shape
    if leads == 1:
        return np.concatenate((columns, columns * np.float32(np.nan)), axis=1).reshape(-1, rows)
    order = (-quality).argsort(axis=0, kind="stable") * rows + np.arange(rows)
    ranked = columns.reshape(len(columns), -1).take(order[:2], axis=1)
    ranked[:, 1, (quality == quality).sum(axis=0) < 2] = np.nan
    return ranked.reshape(-1, rows)
