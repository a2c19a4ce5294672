"""Named columns, and how they become a matrix."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecgsig.arrays import Floats

Table: TypeAlias = dict[str, NDArray[Any]]
"""Columns by name. Each is ``(beats,)``, ``(leads, beats)`` or broadcasts to that; NaN is a missing value."""

_LARGEST = 1e6


def to_matrix(table: Table, columns: Sequence[str], shape: tuple[int, ...]) -> Floats:
    """``(columns, rows)`` float32. With a ``(leads, beats)`` shape, each lead of each beat is one row."""
    matrix = np.empty((len(columns), *shape), np.float32)
    for row, name in zip(matrix, columns, strict=True):
        row[...] = table[name]
    return np.clip(matrix, -_LARGEST, _LARGEST, out=matrix).reshape(len(columns), -1)


def by_quality(table: Table, quality: Floats) -> Table:
    """Split ``(leads, beats)`` columns into ``best_`` and ``other_`` lead, so that lead order cannot matter.

    ``quality`` is NaN where a lead is dead. The other lead's columns are then missing, as for a single lead.
    """
    live = ~np.isnan(quality)
    second_is_best = np.nan_to_num(quality[-1], nan=-np.inf) > np.nan_to_num(quality[0], nan=-np.inf)
    other_is_missing = np.where(live.sum(axis=0) == 2, np.float32(0), np.float32(np.nan))
    split: Table = {}
    for name, column in table.items():
        split[f"best_{name}"] = np.where(second_is_best, column[-1], column[0])
        split[f"other_{name}"] = np.where(second_is_best, column[0], column[-1]) + other_is_missing
    return split


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A quotient of magnitudes that stays finite when the denominator is zero."""
    return numerator / (denominator + np.float32(1e-9))
