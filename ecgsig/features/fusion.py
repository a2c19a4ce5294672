"""From a value in each lead to one for the beat."""

from functools import cache

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns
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


def by_quality(columns: Columns, quality: Floats) -> Columns:
    """Each ``(leads, rows)`` column in the best lead and the next best, so that lead order cannot matter.

    ``quality`` is NaN where a lead is dead. With one live lead, the ``other_`` columns are missing.
    """
    leads, rows = quality.shape
    if leads == 1:
        missing = np.full(rows, np.nan, np.float32)
        pairs = [x for column in columns.values() for x in (column[0], missing)]
        return dict(zip(ranked_names(tuple(columns)), pairs, strict=True))
    order = (-quality).argsort(axis=0, kind="stable") * rows + np.arange(rows)
    stacked = np.array(list(columns.values()), np.float32).reshape(len(columns), -1)
    ranked = stacked.take(order[:2], axis=1)
    ranked[:, 1, (quality == quality).sum(axis=0) < 2] = np.nan
    return dict(zip(ranked_names(tuple(columns)), ranked.reshape(-1, rows), strict=True))
