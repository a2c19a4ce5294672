"""From a value in each lead to one for the beat."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns

RANKS = ("best", "other")
"""The prefixes that `by_quality` gives."""


def across_leads(column: Floats, weight: Floats) -> Floats:
    """The mean of ``(leads, rows)`` by lead weights that sum to one. A missing value counts as zero."""
    return np.nansum(column * weight, axis=0)


def ranked_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{rank}_{name}" for name in names for rank in RANKS)


def by_quality(columns: Columns, quality: Floats) -> Columns:
    """Each ``(leads, rows)`` column in the best lead and the next best, so that lead order cannot matter.

    ``quality`` is NaN where a lead is dead. With one live lead, the ``other_`` columns are missing.
    """
    leads, rows = quality.shape
    order = np.argsort(-quality, axis=0, kind="stable") * rows + np.arange(rows)
    best, other = order[0], order[min(1, leads - 1)]
    other_is_missing = np.where((quality == quality).sum(axis=0) > 1, np.float32(0), np.float32(np.nan))
    split: Columns = {}
    for name, column in columns.items():
        split[f"best_{name}"], split[f"other_{name}"] = (
            column.take(best),
            column.take(other) + other_is_missing,
        )
    return split
