"""Kohavi's NBTree: a decision tree with naive Bayes at its leaves."""

from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import softmax

from ecgsig.arrays import Floats, Ints, Mask

from ._base import TableClassifier
from ._entropy import discretise, interval_counts, rate_splits, restrict, sorted_columns

MIN_ROWS = 30
MIN_ERROR_CUT = 0.05
"""Kohavi splits a node of at least 30 rows, if that removes more than 5% of its errors."""

Leaf: TypeAlias = tuple[Floats, list[tuple[int, Floats, Floats]]]
"""Log priors, and for each column that matters: its number, cuts and ``(intervals, classes)`` log chances."""


class _Part(NamedTuple):
    """Some training rows, with the naive Bayes model of them and the errors that it makes on unseen rows."""

    order: Ints
    leaf: Leaf
    errors: int


class NBTreeClassifier(TableClassifier):
    """Splits for as long as naive Bayes on each side clearly beats naive Bayes on the whole.

    Leaves discretise their columns by entropy. Two departures from Kohavi make it fast on wide tables: errors
    are counted by leave-one-out, which has a closed form, where he used five folds, and only the most
    informative columns are tried as splits. A missing value follows the larger branch.

    Parameters
    ----------
    n_candidates
        How many columns to try at each node.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.NBTreeClassifier()
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(self, *, n_candidates: int = 20) -> None:
        self.n_candidates = n_candidates

    def _fit(self, X: Floats, y: Ints) -> None:
        columns, order = sorted_columns(X)
        # Nodes are numbered as they are made, so a parent precedes its children.
        self.tests_: dict[int, tuple[int, float, bool, int]] = {}
        self.leaves_: dict[int, Leaf] = {}
        pending, n_nodes = [(0, _fit_part(columns, order, y, len(self.classes_)))], 1
        while pending:
            node, part = pending.pop(0)
            if split := self._best_split(columns, y, part):
                test, sides = split
                self.tests_[node] = (*test, n_nodes)
                pending += enumerate(sides, n_nodes)
                n_nodes += 2
            else:
                self.leaves_[node] = part.leaf

    def _best_split(
        self, columns: Floats, y: Ints, part: _Part
    ) -> tuple[tuple[int, float, bool], list[_Part]] | None:
        rows, n_classes = part.order[0], len(self.classes_)
        if len(rows) < MIN_ROWS or not part.errors:
            return None
        thresholds, gains, _ = rate_splits(columns, part.order, y, np.ones(len(y)), n_classes, 5.0)
        best, to_beat = None, part.errors * (1 - MIN_ERROR_CUT)
        for column in np.argsort(-gains, kind="stable")[: min(self.n_candidates, np.count_nonzero(gains))]:
            values, threshold = columns[column, rows], float(thresholds[column])
            missing_low = bool((values <= threshold).sum() >= (values > threshold).sum())
            low = _goes_low(values, threshold, missing_low)
            sides = [
                _fit_part(columns, restrict(part.order, side, len(y)), y, n_classes)
                for side in (rows[low], rows[~low])
            ]
            if (errors := sides[0].errors + sides[1].errors) < to_beat:
                best, to_beat = ((int(column), threshold, missing_low), sides), errors
        return best

    def _proba(self, X: Floats) -> Floats:
        reaching = {0: np.arange(len(X))}
        for node, (column, threshold, missing_low, child) in self.tests_.items():
            rows = reaching.pop(node)
            low = _goes_low(X[rows, column], threshold, missing_low)
            reaching[child], reaching[child + 1] = rows[low], rows[~low]
        scores = np.zeros((len(X), len(self.classes_)))
        for node, rows in reaching.items():
            scores[rows], tables = self.leaves_[node]
            for column, cuts, log_chances in tables:
                present = rows[~np.isnan(X[rows, column])]
                scores[present] += log_chances[np.searchsorted(cuts, X[present, column])]
        return softmax(scores, axis=1)


def _goes_low(values: Floats, threshold: float, missing_low: bool) -> Mask:
    return ~(values > threshold) if missing_low else values <= threshold


def _fit_part(columns: Floats, order: Ints, y: Ints, n_classes: int) -> _Part:
    rows = order[0]
    labels = y[rows]
    sizes = np.bincount(labels, minlength=n_classes)
    # Laplace's correction throughout. A row is left out by taking one from the counts of its own class.
    scores = np.log(sizes + 1 - np.eye(n_classes)[labels])
    tables = []
    for column, cuts in discretise(columns, order, y, n_classes).items():
        values = columns[column, rows]
        counts = interval_counts(values, cuts, labels, n_classes) + 1
        totals = counts.sum(axis=0)
        log_chances = np.log(counts / totals)
        tables.append((column, cuts, log_chances))
        present = np.flatnonzero(~np.isnan(values))
        interval, own = np.searchsorted(cuts, values[present]), labels[present]
        terms = log_chances[interval]
        terms[np.arange(len(own)), own] = np.log((counts[interval, own] - 1) / (totals[own] - 1))
        scores[present] += terms
    return _Part(order, (np.log(sizes + 1.0), tables), int((scores.argmax(axis=1) != labels).sum()))
