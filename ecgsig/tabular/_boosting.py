"""AdaBoost.M1 and MultiBoost, over any classifier."""

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import has_fit_parameter

from ecgsig.arrays import Floats, Ints

from ._base import Seed, SklearnEstimator, TableClassifier, allows_nan, fit_member
from ._c45 import C45Classifier


class AdaBoostM1Classifier(TableClassifier):
    """Freund and Schapire's AdaBoost.M1. Probabilities are shares of the weighted vote.

    scikit-learn's AdaBoost needs a member that takes weights, and stops at the first that makes no training
    error, as a forest usually does. This one then draws rows by their weights instead, so any classifier or
    ensemble can be boosted. A member that errs on half the weight is dropped, and boosting restarts from
    random weights.

    Parameters
    ----------
    estimator
        The member to boost; C4.5 by default.
    n_estimators
        Rounds of boosting.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.AdaBoostM1Classifier(random_state=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self, estimator: SklearnEstimator = None, *, n_estimators: int = 10, random_state: Seed = None
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _member(self) -> SklearnEstimator:
        return C45Classifier() if self.estimator is None else self.estimator

    def _allows_nan(self) -> bool:
        return allows_nan(self._member())

    def _restarts(self) -> set[int]:
        """The rounds that begin with fresh random weights."""
        return set()

    def _fit(self, X: Floats, y: Ints) -> None:
        rng = check_random_state(self.random_state)
        by_weight = has_fit_parameter(self._member(), "sample_weight")
        weights, restart = np.ones(len(y)), False
        self.estimators_, self.votes_ = [], []
        for number in range(self.n_estimators):
            if restart or number in self._restarts():
                weights = rng.exponential(size=len(y))  # wagging's continuous stand-in for a bootstrap
            weights *= len(y) / weights.sum()
            if by_weight:
                member = fit_member(self._member(), X, y, rng, sample_weight=weights)
            else:
                drawn = rng.choice(len(y), len(y), p=weights / len(y))
                member = fit_member(self._member(), X[drawn], y[drawn], rng)
            wrong = member.predict(X) != y
            error = weights[wrong].sum() / len(y)
            restart = error >= 0.5 or not wrong.any()
            by_weight &= bool(wrong.any())
            if error < 0.5:
                # Crediting a flawless member with half a row of error keeps it from outvoting all the others.
                error = error if wrong.any() else 0.5 / len(y)
                self.estimators_.append(member)
                self.votes_.append(float(np.log((1 - error) / error)))
                weights = np.maximum(weights / np.where(wrong, error, 1 - error), 1e-8)
        if not self.estimators_:
            self.estimators_, self.votes_ = [fit_member(self._member(), X, y, rng)], [1.0]

    def _proba(self, X: Floats) -> Floats:
        tally = np.zeros((len(X), len(self.classes_)))
        for member, vote in zip(self.estimators_, self.votes_, strict=True):
            tally[np.arange(len(X)), member.predict(X)] += vote
        return tally / sum(self.votes_)


class MultiBoostClassifier(AdaBoostM1Classifier):
    """Webb's MultiBoost: AdaBoost in about sqrt(`n_estimators`) committees, each from random weights.

    Parameters
    ----------
    estimator, n_estimators, random_state
        As in `AdaBoostM1Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.MultiBoostClassifier(random_state=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def _restarts(self) -> set[int]:
        committees = int(np.sqrt(self.n_estimators))
        return {int(np.ceil(i * self.n_estimators / committees)) for i in range(1, committees)}
