"""Boosted trees: grown by XGBoost, kept as plain arrays, and evaluated with beats in SIMD lanes.

Labelling thus never imports XGBoost, which takes longer than labelling thirty records, and a stored model
does not depend on any library's file format.
"""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.jit import kernel

_BLOCK = 256  # Rows whose columns stay in cache while every tree visits them.
_LEAF = -1
_BINS = 128


@dataclass(frozen=True)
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
        return _sum_trees(matrix, self.column, self.value, self.left, self.missing_left)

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


def constant(log_odds: float) -> Forest:
    """One tree of one leaf."""
    leaf = np.full((1, 1), _LEAF, np.int32)
    return Forest(leaf, np.full((1, 1), log_odds, np.float32), leaf, leaf)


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


@kernel
def _sum_trees(matrix: Floats, column: Ints, value: Floats, left: Ints, missing_left: Ints) -> Floats:
    """Visit every node with every row. That is more work than walking down, but it needs no branch."""
    place, sums = np.empty(_BLOCK, np.int32), np.zeros(matrix.shape[1], np.float32)
    for start in range(0, matrix.shape[1], _BLOCK):
        block = np.ascontiguousarray(matrix[:, start : start + _BLOCK])
        rows = block.shape[1]
        for tree in range(len(column)):
            place[:] = 0
            for node in range(column.shape[1]):
                tested = column[tree, node]
                if tested == _LEAF:
                    continue
                here, threshold = np.int32(node), value[tree, node]
                to_left, to_right = left[tree, node], np.int32(left[tree, node] + 1)
                to_missing = to_left if missing_left[tree, node] else to_right
                for row in range(rows):
                    x = block[np.uint64(tested), row]
                    child = to_left if x < threshold else (to_right if x >= threshold else to_missing)
                    place[row] = child if place[row] == here else place[row]
            leaves, total = value[tree], sums[start : start + rows]
            for row in range(rows):
                total[row] += leaves[np.uint32(place[row])]
    return sums
