"""Quinlan's C4.5 decision tree."""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import _check_sample_weight, check_is_fitted

from ecgsig.arrays import Floats, Ints
from ecgsig.errors import InputError
from ecgsig.jit import kernel

from ._base import TableClassifier
from ._entropy import class_weights, rate_splits, restrict, sorted_columns

LEAF = -1
PRUNING_SLACK = 0.1
"""The smaller tree wins unless the larger saves more than this many errors, as in Quinlan's program."""


class _Nodes(NamedTuple):
    """A tree as arrays with an entry a node. Rows at or below the threshold go to the first child."""

    column: Ints
    threshold: Floats
    children: Ints
    counts: Floats


class _Rows(NamedTuple):
    """The training rows that reach a node, and how much of each does."""

    number: Ints
    weight: Floats


class C45Classifier(TableClassifier):
    """C4.5, release 8, on numeric columns.

    It splits by gain ratio among the columns of at least average gain, sends a row with a missing value down
    both branches in proportion, and prunes by a pessimistic error estimate, with subtree raising. A threshold
    lies midway between two training values, where Quinlan's program moves it down to the nearest value in the
    table.

    Parameters
    ----------
    confidence
        Lower values prune more. ``None`` does not prune.
    min_leaf
        The least weight on each side of a split.
    max_depth
        The most tests on a path, or ``None`` for any number.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.C45Classifier(max_depth=3)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self, *, confidence: float | None = 0.25, min_leaf: float = 2, max_depth: int | None = None
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.max_depth = max_depth

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow and prune the tree. A weight of 2 counts as two rows."""
        if self.confidence is not None and not 0 < self.confidence <= 0.5:
            raise InputError(f"confidence must be above 0 and at most 0.5, not {self.confidence}")
        table, codes, self.classes_ = self._coded(X, y)
        weights = _check_sample_weight(sample_weight, table, dtype=np.float64, ensure_non_negative=True)
        if not weights.any():
            raise InputError("sample weights are all zero; at least one row must count")
        used = weights > 0
        columns, order = sorted_columns(table[used])
        codes, root = codes[used], _Rows(np.arange(used.sum(), dtype=np.int32), weights[used])
        nodes = self._grow(columns, order, codes, root)
        if self.confidence is not None:
            _prune(nodes, columns, codes, root, self.confidence)
        self.column_, self.threshold_, self.children_, self.counts_ = _reachable(nodes)
        return self

    def apply(self, X: ArrayLike) -> Ints:
        """The leaf that each row reaches. A missing value follows the heavier branch."""
        check_is_fitted(self)
        rows, leaves, shares = self._descend(self._checked(X, reset=False))
        heaviest_first = np.lexsort((-shares, rows))
        return leaves[heaviest_first][np.unique(rows[heaviest_first], return_index=True)[1]]

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the training weight that passes through tests."""
        tests = self.column_ != LEAF
        passing = np.bincount(self.column_[tests], self.counts_[tests].sum(axis=1), self.n_features_in_)
        return passing / (passing.sum() or 1)

    def _grow(self, columns: Floats, order: Ints, y: Ints, root: _Rows) -> _Nodes:
        n_classes = len(self.classes_)
        weights = np.zeros(len(y))
        grown = {}
        pending, n_nodes = [(0, 0, root, order)], 1
        while pending:
            node, depth, rows, order = pending.pop()
            weights[rows.number] = rows.weight
            counts = class_weights(rows.number, y, weights, n_classes)
            grown[node] = (LEAF, 0.0, (LEAF, LEAF), counts)
            if depth == self.max_depth or np.count_nonzero(counts) < 2:
                continue
            thresholds, gains, ratios = rate_splits(
                columns, order, y, weights, n_classes, float(self.min_leaf)
            )
            if not gains.any():
                continue
            good = gains >= gains[gains > 0].mean() - 1e-3
            column = int(np.argmax(np.where(good, ratios, 0).round(9)))
            grown[node] = (column, thresholds[column], (n_nodes, n_nodes + 1), counts)
            for side in _divide(columns[column], thresholds[column], rows):
                pending.append((n_nodes, depth + 1, side, restrict(order, side.number, len(y))))
                n_nodes += 1
        return _Nodes(*map(np.array, zip(*(grown[node] for node in range(n_nodes)), strict=True)))

    def _descend(self, X: Floats) -> tuple[Ints, Ints, Floats]:
        """Every (row, leaf, share of the row), found a level at a time."""
        size = self.counts_.sum(axis=1)
        rows, nodes, shares = np.arange(len(X)), np.zeros(len(X), dtype=int), np.ones(len(X))
        arrived = []
        for _ in range(len(size)):
            done = self.column_[nodes] == LEAF
            arrived.append((rows[done], nodes[done], shares[done]))
            if done.all():
                break
            rows, nodes, shares = rows[~done], nodes[~done], shares[~done]
            values, children = X[rows, self.column_[nodes]], self.children_[nodes]
            above = values > self.threshold_[nodes]
            parts = np.where(
                np.isnan(values)[:, None], size[children] / size[nodes, None], np.c_[~above, above]
            )
            entry, side = np.nonzero(parts)
            rows, nodes, shares = rows[entry], children[entry, side], shares[entry] * parts[entry, side]
        rows, nodes, shares = map(np.concatenate, zip(*arrived, strict=True))
        return rows, nodes, shares

    def _proba(self, X: Floats) -> Floats:
        proba = np.zeros((len(X), len(self.classes_)))
        block = 4096  # rows with many missing values reach many leaves each
        for start in range(0, len(X), block):
            rows, leaves, shares = self._descend(X[start : start + block])
            counts = self.counts_[leaves]
            np.add.at(proba, start + rows, counts * (shares / counts.sum(axis=1))[:, None])
        return proba


@kernel
def _divide(column: Floats, threshold: float, rows: _Rows) -> tuple[_Rows, _Rows]:
    """Rows for each branch. Those with no value go to both, in the proportion of the others."""
    values = column[rows.number]
    low, high = values <= threshold, values > threshold
    share = rows.weight[low].sum() / rows.weight[low | high].sum()
    return (
        _Rows(rows.number[~high], np.where(low, rows.weight, rows.weight * share)[~high]),
        _Rows(rows.number[~low], np.where(high, rows.weight, rows.weight * (1 - share))[~low]),
    )


@kernel
def _count(rows: _Rows, y: Ints, n_classes: int) -> Floats:
    counts = np.zeros(n_classes)
    for i in range(len(rows.number)):
        counts[y[rows.number[i]]] += rows.weight[i]
    return counts


@kernel
def _upper_errors(total: float, errors: float, z: float) -> float:
    """The upper end of the Wilson interval on a count of errors, with a continuity correction."""
    if errors + 0.5 >= total:
        return total
    rate = (errors + 0.5) / total
    spread = z * np.sqrt(rate * (1 - rate) / total + z * z / (4 * total * total))
    return total * (rate + z * z / (2 * total) + spread) / (1 + z * z / total)


@kernel
def _leaf_errors(counts: Floats, confidence: float, z: float) -> float:
    """The pessimistic number of errors of a leaf."""
    total = counts.sum()
    errors = total - counts.max()
    if errors >= 1:
        return _upper_errors(total, errors, z)
    # The normal approximation fails below one error, so interpolate from the exact bound for none.
    flawless = total * (1 - confidence ** (1 / total))
    return flawless + errors * (_upper_errors(total, 1.0, z) - flawless)


@kernel
def _branch_errors(
    nodes: _Nodes, top: int, columns: Floats, y: Ints, rows: _Rows, confidence: float, z: float
) -> float:
    """The pessimistic errors of the subtree at `top`, were it given `rows`."""
    errors = 0.0
    pending = [(top, rows)]
    while pending:
        node, here = pending.pop()
        if nodes.column[node] == LEAF:
            errors += _leaf_errors(_count(here, y, nodes.counts.shape[1]), confidence, z)
        else:
            low, high = _divide(columns[nodes.column[node]], nodes.threshold[node], here)
            pending.append((nodes.children[node, 0], low))
            pending.append((nodes.children[node, 1], high))
    return errors


def _prune(nodes: _Nodes, columns: Floats, y: Ints, root: _Rows, confidence: float) -> None:
    """From the leaves up, replace each subtree by a leaf or by its larger branch where that errs no more."""
    z = NormalDist().inv_cdf(1 - confidence)
    errors = np.zeros(len(nodes.column))
    pending = [(0, root, False)]
    while pending:
        node, rows, children_done = pending.pop()
        nodes.counts[node] = _count(rows, y, nodes.counts.shape[1])
        errors[node] = _leaf_errors(nodes.counts[node], confidence, z)
        if nodes.column[node] == LEAF:
            continue
        children = nodes.children[node]
        if not children_done:
            sides = _divide(columns[nodes.column[node]], nodes.threshold[node], rows)
            pending += [(node, rows, True), (children[0], sides[0], False), (children[1], sides[1], False)]
            continue
        larger = children[nodes.counts[children].sum(axis=1).argmax()]
        kept, raised = errors[children].sum(), _branch_errors(nodes, larger, columns, y, rows, confidence, z)
        if errors[node] <= min(kept, raised) + PRUNING_SLACK:
            nodes.column[node] = LEAF
        elif raised <= kept + PRUNING_SLACK:
            for field in nodes:
                field[node] = field[larger]
            pending.append((node, rows, False))
        else:
            errors[node] = kept


def _reachable(nodes: _Nodes) -> _Nodes:
    """The tree without the nodes that pruning cut off."""
    kept = [0]
    for node in kept:
        if nodes.column[node] != LEAF:
            kept.extend(nodes.children[node])
    number = np.zeros(len(nodes.column), dtype=int)
    number[kept] = np.arange(len(kept))
    column = nodes.column[kept]
    children = np.where(column[:, None] == LEAF, LEAF, number[nodes.children[kept]])
    return _Nodes(column, nodes.threshold[kept], children, nodes.counts[kept])
