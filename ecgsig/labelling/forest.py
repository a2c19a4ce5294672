"""Boosted trees: grown by XGBoost, kept as plain arrays, and evaluated with beats in SIMD lanes.

Labelling thus never imports XGBoost, which takes longer than labelling thirty records, and a stored model
does not depend on any library's file format.
"""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel

_BLOCK = 256  # Rows whose columns stay in cache while every tree visits them.
_LEAF = -1


@dataclass(frozen=True)
class Forest:
    """Trees as ``(trees, nodes)`` arrays, in which a node's children follow it and are neighbours.

    Attributes
    ----------
    column
        What a node tests, or -1 at a leaf.
    value
        A node's threshold, below which a row goes left; at a leaf, what is added to the score.
    left
        The left child.
    missing_left
        1 where NaN goes left.
    output
        ``(trees,)`` the class that each tree adds to.
    bias
        ``(classes,)`` the scores before any tree. Probabilities are the softmax of the scores.
    """

    column: Ints
    value: Floats
    left: Ints
    missing_left: Ints
    output: Ints
    bias: Floats

    def predict(self, matrix: Floats) -> Floats:
        """``(classes, rows)`` probabilities for a float32 ``(columns, rows)`` matrix."""
        scores = np.repeat(self.bias[:, None], matrix.shape[1], axis=1)
        _add_trees(matrix, self.column, self.value, self.left, self.missing_left, self.output, scores)
        return softmax(scores)

    def is_sound(self, columns: int) -> bool:
        """Whether evaluation stays within its arrays. The kernel does not check bounds."""
        nodes = (self.column, self.value, self.left, self.missing_left)
        if self.column.ndim != 2 or self.bias.ndim != 1 or self.output.shape != self.column.shape[:1]:
            return False
        if any(array.shape != self.column.shape for array in nodes) or not self.column.shape[1]:
            return False
        if any(array.dtype != np.int32 for array in (self.column, self.left, self.missing_left, self.output)):
            return False
        return bool(
            self.value.dtype == self.bias.dtype == np.float32
            and np.all((self.column >= _LEAF) & (self.column < columns))
            and np.all((self.left >= 0) & (self.left < self.column.shape[1] - 1) | (self.column == _LEAF))
            and np.all((self.output >= 0) & (self.output < len(self.bias)))
        )


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=0))
    return weights / weights.sum(axis=0)


def grow(
    matrix: Floats, targets: Ints, weights: Floats, *, classes: int, rounds: int, **options: Any
) -> Forest:
    """Fit XGBoost to a ``(columns, rows)`` matrix. One thread keeps the result the same on every machine."""
    import xgboost

    data = xgboost.QuantileDMatrix(matrix.T, targets, weight=weights, max_bin=128, nthread=1)
    objective = {"objective": "multi:softprob", "num_class": classes, "base_score": 0.0}
    if classes == 2:
        objective = {"objective": "binary:logistic", "base_score": 0.5}
    booster = xgboost.train({"nthread": 1, "max_bin": 128, **objective, **options}, data, rounds)
    return from_xgboost(booster, classes)


def from_xgboost(booster: Any, classes: int) -> Forest:
    """The trees of a booster whose scores start at zero."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees = model["trees"]

    def padded(key: str, dtype: type, fill: int) -> Any:
        out = np.full((len(trees), max(len(tree[key]) for tree in trees)), fill, dtype)
        for row, tree in zip(out, trees, strict=True):
            row[: len(tree[key])] = tree[key]
        return out

    left = padded("left_children", np.int32, _LEAF)
    return Forest(
        column=np.where(left == _LEAF, np.int32(_LEAF), padded("split_indices", np.int32, 0)),
        value=padded("split_conditions", np.float32, 0),
        left=left,
        missing_left=padded("default_left", np.int32, 0),
        output=np.array(model["tree_info"], np.int32) + np.int32(classes == 2),
        bias=np.zeros(classes, np.float32),
    )


@kernel
def _add_trees(
    matrix: Floats, column: Ints, value: Floats, left: Ints, missing_left: Ints, output: Ints, scores: Floats
) -> None:
    """Visit every node with every row. That is more work than walking down, but it needs no branch."""
    place = np.empty(_BLOCK, np.int32)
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
            leaves, total = value[tree], scores[output[tree], start : start + rows]
            for row in range(rows):
                total[row] += leaves[np.uint32(place[row])]
