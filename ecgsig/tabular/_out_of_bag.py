"""Breiman's permutation importance, measured on the rows that each tree of a forest did not see."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import check_random_state

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel

from ._base import Seed


class OutOfBagForest(BaseEstimator):
    """A random forest that rates its columns. Classes must be numbered from 0, and no value may be missing.

    Attributes
    ----------
    losses_
        ``(trees, columns)`` accuracy that each tree loses when a column is shuffled among its out-of-bag
        rows.
    feature_importances_
        The mean loss over its standard error: the z-score that Boruta compares with its shadows'.
    accuracy_
        The forest's out-of-bag accuracy.
    """

    def __init__(self, *, n_estimators: int = 100, random_state: Seed = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Floats, y: Ints) -> Self:
        rng = check_random_state(self.random_state)
        table = np.array(X, dtype=np.float32, order="C")  # as the trees see it
        self.forest_ = RandomForestClassifier(self.n_estimators, random_state=rng.randint(2**31 - 1)).fit(
            table, y
        )
        self.losses_ = np.zeros((self.n_estimators, table.shape[1]))
        votes = np.zeros((len(y), y.max() + 1))
        for number, drawn in enumerate(self.forest_.estimators_samples_):
            unseen = np.flatnonzero(np.bincount(drawn, minlength=len(y)) == 0)
            tree = self.forest_.estimators_[number].tree_
            nodes = (tree.feature, tree.threshold, tree.children_left, tree.children_right)
            answers = tree.value[:, 0].argmax(axis=1)
            self.losses_[number] = _losses(
                nodes, answers, table[unseen], y[unseen], rng.permutation(len(unseen))
            )
            votes[unseen, answers[tree.apply(table[unseen])]] += 1
        self.accuracy_ = float(np.mean((votes.argmax(axis=1) == y) & votes.any(axis=1)))
        error = self.losses_.std(axis=0) / np.sqrt(self.n_estimators)
        self.feature_importances_ = self.losses_.mean(axis=0) / np.where(error > 0, error, 1)
        return self


@kernel
def _losses(
    nodes: tuple[Ints, Floats, Ints, Ints], answers: Ints, X: Floats, y: Ints, donors: Ints
) -> Floats:
    """Accuracy lost for each column when row i takes that column from row ``donors[i]``."""
    column, threshold, left, right = nodes
    losses = np.zeros(X.shape[1])
    # Only a column that is tested on a row's own path can change its answer.
    last_row = np.full(X.shape[1], -1)
    on_path = np.empty(X.shape[1], dtype=np.int64)
    for row in range(len(X)):
        node, n_tested = 0, 0
        while left[node] >= 0:
            if last_row[column[node]] != row:
                last_row[column[node]], on_path[n_tested] = row, column[node]
                n_tested += 1
            node = left[node] if X[row, column[node]] <= threshold[node] else right[node]
        was_right = answers[node] == y[row]
        for shuffled in on_path[:n_tested]:
            node = 0
            while left[node] >= 0:
                value = X[donors[row] if column[node] == shuffled else row, column[node]]
                node = left[node] if value <= threshold[node] else right[node]
            losses[shuffled] += (int(was_right) - int(answers[node] == y[row])) / len(X)
    return losses
