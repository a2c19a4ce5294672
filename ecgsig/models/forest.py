"""Boosted trees: grown by XGBoost, kept as plain arrays, and evaluated with beats in SIMD lanes.

Labelling thus never imports XGBoost, which takes longer than labelling thirty records, and a stored model
does not depend on any library's file format.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.models.descent import SPLIT, sum_trees

_LEAF = -1
_BINS = 128


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees as ``(trees, nodes)`` arrays, in which a node's children follow it and are neighbours.

    Attributes
    ----------
    column
        What a node tests, or -1 at a leaf.
    value
        A node's threshold, below which a row goes left; at a leaf, what is added to the log odds.
    left
        The left child.
    missing_left
        1 where NaN goes left.
    """

    column: Ints
    value: Floats
    left: Ints
    missing_left: Ints

    def log_odds(self, matrix: Floats) -> Floats:
        """``(rows,)`` sums over the trees, for a float32 ``(columns, rows)`` matrix."""
        return log_odds_of((self,), matrix)[0]

    def _splits(self) -> tuple[Ints, Ints, Ints]:
        """The `SPLIT` records, and each tree's first place and number of them.

        NaN fails every test, so one that sends it left is negated.
        """
        inner, nodes = self.column != _LEAF, np.arange(self.column.shape[1])
        # A leaf's value names it, so equal ones are moved apart in their last bits.
        place = np.where(inner, 0, self.value.view(np.int32))
        trees, order = np.arange(len(place))[:, None], place.argsort(axis=1)
        place[trees, order] = np.maximum.accumulate(place[trees, order] - nodes, axis=1) + nodes
        failing = np.where(inner, self.left + (self.missing_left == 0), nodes)
        for _ in range(len(nodes).bit_length()):
            failing = failing[trees, failing]
        place = place[trees, failing]

        tree, negated, threshold = np.nonzero(inner)[0], self.missing_left[inner] != 0, self.value[inner]
        splits = np.empty(len(tree), SPLIT)
        splits["column"] = 2 * self.column[inner] + negated
        splits["limit"] = np.where(negated, np.nextafter(-threshold, np.inf), threshold)
        splits["here"], splits["passed"] = place[inner], place[tree, self.left[inner] + negated]
        return splits.view(np.int32), place[:, 0], inner.sum(axis=1)

    def reading(self, columns: Ints) -> "Forest":
        """The same trees for a wider matrix, of which they were grown on these ``columns``."""
        return replace(
            self, column=np.where(self.column == _LEAF, _LEAF, columns[self.column]).astype(np.int32)
        )

    def is_sound(self, columns: int) -> bool:
        """Whether evaluation stays within its arrays. The kernel does not check bounds."""
        indices = (self.column, self.left, self.missing_left)
        return bool(
            self.value.ndim == 2
            and self.value.size
            and self.value.dtype == np.float32
            and all(array.shape == self.value.shape and array.dtype == np.int32 for array in indices)
            and np.all((self.column >= _LEAF) & (self.column < columns))
            and np.all((self.left >= 0) & (self.left < self.value.shape[1] - 1) | (self.column == _LEAF))
        )


def log_odds_of(forests: tuple[Forest, ...], matrix: Floats) -> Floats:
    """``(forests, rows)``, in one pass over the matrix."""
    return sum_trees(matrix, *_laid_out(forests))


@lru_cache(maxsize=64)  # Kept apart, so that a forest that is copied or pickled is only its fields.
def _laid_out(forests: tuple[Forest, ...]) -> tuple[Ints, Ints]:
    splits, roots, counts = map(np.concatenate, zip(*(x._splits() for x in forests), strict=True))
    forest = np.repeat(np.arange(len(forests)), [len(x.column) for x in forests])
    return splits, np.column_stack((forest, roots, counts.cumsum()))


def constant(log_odds: float) -> Forest:
    """One tree of one leaf."""
    leaf = np.full((1, 1), _LEAF, np.int32)
    return Forest(leaf, np.full((1, 1), log_odds, np.float32), leaf, leaf)


def mean_of(forests: Sequence[Forest]) -> Forest:
    return weighted_sum(forests, [1 / len(forests)] * len(forests))


def weighted_sum(forests: Sequence[Forest], factors: Sequence[float]) -> Forest:
    """One whose log odds are the sum of theirs, each times its factor."""
    nodes = max(x.column.shape[1] for x in forests)

    def joined(name: str, fill: int) -> Any:
        parts = (getattr(x, name) for x in forests)
        return np.vstack([np.pad(x, ((0, 0), (0, nodes - x.shape[1])), constant_values=fill) for x in parts])

    column, value = joined("column", _LEAF), joined("value", 0)
    factor = np.repeat(np.array(factors, np.float32), [len(x.column) for x in forests])[:, None]
    value = np.where(column == _LEAF, factor * value, value)
    return Forest(column, value, joined("left", _LEAF), joined("missing_left", 0))


def grow(matrix: Floats, yes: Mask, weights: Floats, *, rounds: int, **options: Any) -> Forest:
    """Fit XGBoost to a ``(columns, rows)`` matrix. One thread makes the result repeatable."""
    import xgboost

    data = xgboost.QuantileDMatrix(matrix.T, yes, weight=weights, max_bin=_BINS, nthread=1)
    fixed = {"objective": "binary:logistic", "base_score": 0.5, "nthread": 1, "max_bin": _BINS}
    return from_xgboost(xgboost.train(fixed | options, data, rounds))


def from_xgboost(booster: Any) -> Forest:
    """The trees of a binary booster whose log odds start at zero."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees = model["trees"]

    def padded(key: str, dtype: type, fill: int) -> Any:
        out: Any = np.full((len(trees), max(len(tree[key]) for tree in trees)), fill, dtype)
        for row, tree in zip(out, trees, strict=True):
            row[: len(tree[key])] = tree[key]
        return out

    left = padded("left_children", np.int32, _LEAF)
    return Forest(
        column=np.where(left == _LEAF, np.int32(_LEAF), padded("split_indices", np.int32, 0)),
        value=padded("split_conditions", np.float32, 0),
        left=left,
        missing_left=padded("default_left", np.int32, 0),
    )
