"""Freund and Mason's alternating decision tree."""

import numpy as np
from scipy.special import expit, log_expit, softmax

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.jit import kernel

from ._base import TableClassifier
from ._entropy import TIE, class_weights, known, midpoint, restrict, sorted_columns


class ADTreeClassifier(TableClassifier):
    """Boosted tests, each hung below the root or below one side of an earlier test.

    A row's score is the sum of the values on every path that it follows, and a missing value ends a path. The
    method knows two classes; with more, one tree is grown for each against the rest.

    Parameters
    ----------
    n_tests
        Rounds of boosting. Each adds one test.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.ADTreeClassifier(n_tests=5)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(self, *, n_tests: int = 10) -> None:
        self.n_tests = n_tests

    def _fit(self, X: Floats, y: Ints) -> None:
        columns, order = sorted_columns(X)
        targets = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        self.trees_ = [_grow(columns, order, (y == target).astype(int), self.n_tests) for target in targets]

    def _proba(self, X: Floats) -> Floats:
        # A boosting score estimates half the log-odds.
        log_odds = 2 * np.column_stack([_score(*tree, X) for tree in self.trees_])
        if len(self.trees_) == 1:
            return expit(np.c_[-log_odds, log_odds])
        return softmax(log_expit(log_odds), axis=1)


def _grow(columns: Floats, order: Ints, y: Ints, n_tests: int) -> tuple[Ints, Floats, Floats]:
    """Each test's (parent, column) and threshold, and each node's value. Test t has nodes 2t+1 and 2t+2."""
    weights = np.ones(len(y))
    orders, values, tests, thresholds = [], [], [], []

    def add_node(rows: Ints, parent_order: Ints) -> None:
        against, favour = class_weights(rows, y, weights, 2) + 1
        values.append(np.log(favour / against) / 2)
        weights[rows] *= np.exp(np.where(y[rows], -values[-1], values[-1]))
        orders.append(restrict(parent_order, rows, len(y)))

    add_node(order[0], order)
    for _ in range(n_tests):
        offers = [_best_test(columns, node_order, y, weights) for node_order in orders]
        parent = int(np.argmin([loss for loss, _, _ in offers]))
        loss, column, threshold = offers[parent]
        if np.isinf(loss):
            break
        tests.append((parent, column))
        thresholds.append(threshold)
        rows = orders[parent][column]
        add_node(rows[columns[column, rows] <= threshold], orders[parent])
        add_node(rows[columns[column, rows] > threshold], orders[parent])
    return np.array(tests, dtype=int).reshape(-1, 2), np.array(thresholds), np.array(values)


@kernel
def _best_test(columns: Floats, order: Ints, y: Ints, weights: Floats) -> tuple[float, int, float]:
    """The least change in the exponential loss that a test at this node gives, its column and threshold."""
    best, best_column, threshold = np.inf, 0, 0.0
    for column in range(len(columns)):
        values = columns[column]
        rows = known(values, order[column])
        against, favour = class_weights(rows, y, weights, 2)
        low_against = low_favour = 0.0
        for i in range(len(rows) - 1):
            low_favour += weights[rows[i]] * y[rows[i]]
            low_against += weights[rows[i]] * (1 - y[rows[i]])
            if values[rows[i]] == values[rows[i + 1]]:
                continue
            low = np.sqrt((low_against + 1) * (low_favour + 1))
            high = np.sqrt((against - low_against + 1) * (favour - low_favour + 1))
            loss = 2 * (low + high) - against - favour
            if loss < best - TIE:
                best, best_column, threshold = loss, column, midpoint(values[rows[i]], values[rows[i + 1]])
    return best, best_column, threshold


def _score(tests: Ints, thresholds: Floats, values: Floats, X: Floats) -> Floats:
    reached: list[Mask] = [np.ones(len(X), dtype=bool)]
    for (parent, column), threshold in zip(tests, thresholds, strict=True):
        reached += [
            reached[parent] & (X[:, column] <= threshold),
            reached[parent] & (X[:, column] > threshold),
        ]
    return values @ np.array(reached)
