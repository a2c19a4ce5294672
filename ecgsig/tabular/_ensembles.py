"""Ensembles that divide the rows or learn to combine their members."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state

from ecgsig.arrays import Floats, Ints

from ._base import (
    Seed,
    SklearnEstimator,
    TableClassifier,
    allows_nan,
    fit_member,
    member_proba,
    out_of_fold_proba,
)
from ._bayes import NaiveBayesClassifier
from ._c45 import C45Classifier
from ._folds import stratified_folds


class DaggingClassifier(TableClassifier):
    """Ting and Witten's dagging: the mean of members trained on disjoint stratified parts of the rows.

    Parameters
    ----------
    estimator
        The member; C4.5 by default.
    n_estimators
        The number of parts. There are fewer if a part would have under ten rows.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.DaggingClassifier(n_estimators=3, random_state=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self, estimator: SklearnEstimator = None, *, n_estimators: int = 10, random_state: Seed = None
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _allows_nan(self) -> bool:
        return self.estimator is None or allows_nan(self.estimator)

    def _fit(self, X: Floats, y: Ints) -> None:
        rng = check_random_state(self.random_state)
        member = C45Classifier() if self.estimator is None else self.estimator
        parts = stratified_folds(y, max(1, min(self.n_estimators, len(y) // 10)), rng)
        self.estimators_ = [fit_member(member, X[part], y[part], rng) for _, part in parts]

    def _proba(self, X: Floats) -> Floats:
        return np.mean([member_proba(member, X, len(self.classes_)) for member in self.estimators_], axis=0)


class _Combiner(TableClassifier):
    """Learns from its members' out-of-fold answers how to combine them."""

    def __init__(
        self,
        estimators: Sequence[SklearnEstimator] | None = None,
        *,
        judge: SklearnEstimator = None,
        folds: int = 5,
        random_state: Seed = None,
    ) -> None:
        self.estimators = estimators
        self.judge = judge
        self.folds = folds
        self.random_state = random_state

    def _members(self) -> Sequence[SklearnEstimator]:
        return self.estimators or (C45Classifier(), NaiveBayesClassifier())

    def _allows_nan(self) -> bool:
        return all(map(allows_nan, self._members()))

    def _fit_members(self, X: Floats, y: Ints, rng: np.random.RandomState) -> list[Floats]:
        """Fit the members on all rows, and give their out-of-fold probabilities."""
        splits = stratified_folds(y, self.folds, rng)
        self.estimators_ = [fit_member(member, X, y, rng) for member in self._members()]
        return [out_of_fold_proba(member, X, y, splits, rng) for member in self._members()]


class StackingClassifier(_Combiner):
    """Wolpert's stacking. Unlike scikit-learn's, it accepts classes too small to appear in every fold.

    Parameters
    ----------
    estimators
        The members; C4.5 and naive Bayes by default.
    judge
        Learns the class from the members' probabilities; logistic regression by default.
    folds
        The folds that give the judge its training rows.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.StackingClassifier(random_state=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def _fit(self, X: Floats, y: Ints) -> None:
        rng = check_random_state(self.random_state)
        judge = LogisticRegression(max_iter=300) if self.judge is None else self.judge
        self.judge_ = fit_member(judge, np.hstack(self._fit_members(X, y, rng)), y, rng)

    def _proba(self, X: Floats) -> Floats:
        return self.judge_.predict_proba(np.hstack([member.predict_proba(X) for member in self.estimators_]))


class GradingClassifier(_Combiner):
    """Seewald and Fuernkranz's grading: for each member, a judge learns on which rows it is right.

    Members judged right vote with their judge's confidence; if none is, all do. A lone member therefore keeps
    its own answers.

    Parameters
    ----------
    estimators, folds
        As in `StackingClassifier`.
    judge
        Learns from the table's columns whether a member is right; C4.5 by default.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.GradingClassifier(random_state=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def _allows_nan(self) -> bool:
        return super()._allows_nan() and (self.judge is None or allows_nan(self.judge))

    def _fit(self, X: Floats, y: Ints) -> None:
        rng = check_random_state(self.random_state)
        judge = C45Classifier() if self.judge is None else self.judge
        grades = [(proba.argmax(axis=1) == y).astype(int) for proba in self._fit_members(X, y, rng)]
        self.judges_ = [fit_member(judge, X, right, rng) for right in grades]

    def _proba(self, X: Floats) -> Floats:
        trust = np.column_stack([member_proba(judge, X, 2)[:, 1] for judge in self.judges_])
        passed = trust >= 0.5
        votes = np.where(passed.any(axis=1, keepdims=True), trust * passed, trust + 1e-9)
        tally = np.zeros((len(X), len(self.classes_)))
        for member, vote in zip(self.estimators_, votes.T, strict=True):
            tally[np.arange(len(X)), member.predict(X)] += vote
        return tally / tally.sum(axis=1, keepdims=True)
