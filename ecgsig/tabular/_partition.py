"""Classifiers that divide the task: by regions of the table, or into two stages."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ecgsig.arrays import Floats, Ints
from ecgsig.errors import InputError

from ._adapters import XGBoostClassifier
from ._base import Seed, SklearnEstimator, TableClassifier, allows_nan, fit_member, member_proba
from ._c45 import C45Classifier
from ._folds import holdout, stratified_sample

SEARCH_ROWS = 20_000
"""The quantile is chosen on at most this many rows, which keeps the search cheaper than the final fit."""
MIN_REGION_ROWS = 30
MIN_REGION_SHARE = 0.01


class ThresholdPartitionClassifier(TableClassifier):
    """The threshold multi-classifier: a small C4.5 tree makes regions, and each region has its own model.

    The tree sees only whether each value is below its column's quantile q, above quantile 1 - q, or outside
    that range on either side, where a missing value counts as outside. The paper adjusts q by hand. Here each
    candidate is tried on a held-out quarter of the training rows, and the most accurate is refitted on all of
    them.

    Parameters
    ----------
    estimator
        The model for each region; XGBoost by default.
    quantiles
        The candidates for q. With only one there is no search.
    max_depth
        Three levels give up to eight regions.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.ThresholdPartitionClassifier(tabular.C45Classifier(), random_state=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self,
        estimator: SklearnEstimator = None,
        *,
        quantiles: Sequence[float] = (0.05, 0.01, 0.1, 0.25),
        max_depth: int = 3,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.quantiles = quantiles
        self.max_depth = max_depth
        self.random_state = random_state

    def regions(self, X: Floats) -> Ints:
        """The region of each row, as a key of ``estimators_``."""
        return self.tree_.apply(self._flags(self._checked(X, reset=False)))

    @property
    def feature_importances_(self) -> Floats:
        """The regions' own importances, weighted by their training rows."""
        sizes = self.tree_.counts_.sum(axis=1)
        total = np.zeros(self.n_features_in_)
        for region, member in self.estimators_.items():
            if len(member.classes_) > 1:
                total += sizes[region] * member.feature_importances_
        return total / (total.sum() or 1)

    def _allows_nan(self) -> bool:
        return self.estimator is None or allows_nan(self.estimator)

    def _fit(self, X: Floats, y: Ints) -> None:
        if not len(self.quantiles) or not all(0 < quantile < 0.5 for quantile in self.quantiles):
            raise InputError(f"quantiles must lie between 0 and 0.5, not {self.quantiles}")
        rng = check_random_state(self.random_state)
        self.quantile_ = self.quantiles[0]
        if len(self.quantiles) > 1 and len(y) >= 2 * MIN_REGION_ROWS:
            sample = stratified_sample(y, SEARCH_ROWS, rng)
            train, test = (sample[rows] for rows in holdout(y[sample], 0.75, rng))
            hits = []
            for quantile in self.quantiles:
                self._fit_regions(X[train], y[train], quantile, rng)
                hits.append((self._proba(X[test]).argmax(axis=1) == y[test]).sum())
            self.quantile_ = self.quantiles[int(np.argmax(hits))]
        self._fit_regions(X, y, self.quantile_, rng)

    def _fit_regions(self, X: Floats, y: Ints, quantile: float, rng: np.random.RandomState) -> None:
        self.limits_ = column_quantiles(X, (quantile, 1 - quantile))
        flags = self._flags(X)
        least = max(MIN_REGION_ROWS, MIN_REGION_SHARE * len(y))
        # Unpruned: a split can help the regions' models without changing the commonest class.
        self.tree_ = C45Classifier(confidence=None, min_leaf=least, max_depth=self.max_depth).fit(flags, y)
        regions = self.tree_.apply(flags)
        member = XGBoostClassifier() if self.estimator is None else self.estimator
        self.estimators_ = {
            int(region): fit_member(member, X[regions == region], y[regions == region], rng)
            for region in np.unique(regions)
        }

    def _flags(self, X: Floats) -> Floats:
        low, high = self.limits_
        side = (high < X).astype(float) - (low > X)
        return np.hstack([side, (side != 0) | np.isnan(X)])

    def _proba(self, X: Floats) -> Floats:
        regions = self.tree_.apply(self._flags(X))
        proba = np.zeros((len(X), len(self.classes_)))
        for region in np.unique(regions):
            inside = regions == region
            proba[inside] = member_proba(self.estimators_[region], X[inside], proba.shape[1])
        return proba


def column_quantiles(X: Floats, quantiles: Sequence[float]) -> Floats:
    """``(quantiles, columns)`` of the known values; zero for a column that has none."""
    return np.nanquantile(np.where(np.isnan(X).all(axis=0), 0, X), quantiles, axis=0)


class TwoStageClassifier(TableClassifier):
    """First normal or not, then which of the other classes.

    An abnormal class's probability is the product of the two stages', and the most probable class is the
    answer.

    Parameters
    ----------
    estimator
        The model for both stages; XGBoost by default.
    normal
        The label of the normal class; the commonest by default.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.TwoStageClassifier(tabular.C45Classifier(), normal=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self, estimator: SklearnEstimator = None, *, normal: Any = None, random_state: Seed = None
    ) -> None:
        self.estimator = estimator
        self.normal = normal
        self.random_state = random_state

    def _allows_nan(self) -> bool:
        return self.estimator is None or allows_nan(self.estimator)

    def _fit(self, X: Floats, y: Ints) -> None:
        classes = self.classes_.tolist()
        if self.normal is not None and self.normal not in classes:
            raise InputError(f"the normal class {self.normal!r} is not among the classes {classes}")
        self.normal_index_ = (
            int(np.bincount(y).argmax()) if self.normal is None else classes.index(self.normal)
        )
        rng = check_random_state(self.random_state)
        member = XGBoostClassifier() if self.estimator is None else self.estimator
        abnormal = y != self.normal_index_
        self.screen_ = fit_member(member, X, abnormal.astype(int), rng)
        self.sorter_ = fit_member(member, X[abnormal], y[abnormal], rng)

    def _proba(self, X: Floats) -> Floats:
        normal, abnormal = self.screen_.predict_proba(X).T
        proba = abnormal[:, None] * member_proba(self.sorter_, X, len(self.classes_))
        proba[:, self.normal_index_] = normal
        return proba
