"""Filling missing values from a row's other values, and marking outliers as missing."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.ensemble import AdaBoostRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ecgsig.arrays import Floats, Ints

from ._base import Seed, SklearnEstimator, TableEstimator
from ._partition import column_quantiles

MAX_DONORS = 3000
"""A column's model learns from at most this many rows, which bounds its time and its size."""


class ColumnImputer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Predicts each incomplete column from the others, z-scored and with their own gaps at the mean.

    The mean stands in where the prediction is outside the column's observed range, and in columns that had no
    gap in training. Labels are never used.
    """

    random_state: Seed

    def _model(
        self, others: Floats, values: Floats, rng: np.random.RandomState
    ) -> tuple[Ints, SklearnEstimator]:
        """Which of the other columns to use, and a regressor fitted on them."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn a model for each column that has gaps."""
        table = self._checked(X, reset=True)
        rng = check_random_state(self.random_state)
        missing = np.isnan(table)
        table = np.where(missing.all(axis=0), 0, table)
        self.mean_, spread = np.nanmean(table, axis=0), np.nanstd(table, axis=0)
        self.low_, self.high_ = np.nanmin(table, axis=0), np.nanmax(table, axis=0)
        varies = self.high_ > self.low_
        self.scale_ = np.where(varies, spread, 1)
        scores = self._z_scores(table)
        self.models_ = []
        for column in np.flatnonzero(missing.any(axis=0) & varies):
            others = np.setdiff1d(np.flatnonzero(varies), column)
            donors = rng.permutation(np.flatnonzero(~missing[:, column]))[:MAX_DONORS]
            if len(others):
                used, model = self._model(scores[np.ix_(donors, others)], table[donors, column], rng)
                self.models_.append((int(column), others[used], model))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """A copy of `X` with no gaps."""
        check_is_fitted(self)
        table = self._checked(X, reset=False)
        missing, scores = np.isnan(table), self._z_scores(table)
        filled = np.where(missing, self.mean_, table)
        for column, used, model in self.models_:
            if len(rows := np.flatnonzero(missing[:, column])):
                guess = model.predict(scores[np.ix_(rows, used)])
                plausible = (guess >= self.low_[column]) & (guess <= self.high_[column])
                filled[rows[plausible], column] = guess[plausible]
        return filled

    def _z_scores(self, table: Floats) -> Floats:
        return np.nan_to_num((table - self.mean_) / self.scale_)


class RegressionImputer(ColumnImputer):
    """Linear regression on the other columns, or the mean where that lands outside the observed range."""

    def __init__(self, *, random_state: Seed = None) -> None:
        self.random_state = random_state

    def _model(
        self, others: Floats, values: Floats, rng: np.random.RandomState
    ) -> tuple[Ints, SklearnEstimator]:
        return np.arange(others.shape[1]), LinearRegression().fit(others, values)


class BoostedKNNImputer(ColumnImputer):
    """Boosted nearest neighbours.

    The paper says only that k-NN is boosted by AdaBoost. The values are numbers, so this is Drucker's
    AdaBoost.R2 over k-NN regression. Distances use the columns most correlated with the one being filled,
    since among hundreds of columns every row is about equally far from every other.

    Parameters
    ----------
    n_neighbors, n_estimators, n_columns
        Neighbours to average, rounds of boosting, and columns to measure distance in.
    """

    def __init__(
        self, *, n_neighbors: int = 5, n_estimators: int = 10, n_columns: int = 10, random_state: Seed = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_estimators = n_estimators
        self.n_columns = n_columns
        self.random_state = random_state

    def _model(
        self, others: Floats, values: Floats, rng: np.random.RandomState
    ) -> tuple[Ints, SklearnEstimator]:
        used = np.argsort(-np.abs(correlations(others, values[:, None])[:, 0]), kind="stable")[
            : self.n_columns
        ]
        neighbours = KNeighborsRegressor(min(self.n_neighbors, len(values)), algorithm="brute")
        boosted = AdaBoostRegressor(
            neighbours, n_estimators=self.n_estimators, random_state=rng.randint(2**31 - 1)
        )
        return used, boosted.fit(others[:, used], values)


def correlations(X: Floats, Y: Floats) -> Floats:
    """Pearson's r for each column of `X` with each of `Y`; zero where either is constant."""
    X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
    norms = np.outer(np.linalg.norm(X, axis=0), np.linalg.norm(Y, axis=0))
    return X.T @ Y / np.where(norms > 0, norms, 1)


class OutlierMasker(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Turns outlying values into missing ones, for an imputer to fill.

    The paper takes its limits from medical knowledge. These are Tukey's fences, `width` interquartile ranges
    beyond the training quartiles. A column whose quartiles are equal has no outliers.
    """

    def __init__(self, *, width: float = 3.0) -> None:
        self.width = width

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find each column's fences."""
        first, third = column_quantiles(self._checked(X, reset=True), (0.25, 0.75))
        reach = np.where(third > first, self.width * (third - first), np.inf)
        self.low_, self.high_ = first - reach, third + reach
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """A copy of `X` with NaN for its outliers."""
        check_is_fitted(self)
        table = self._checked(X, reset=False)
        return np.where((table < self.low_) | (table > self.high_), np.nan, table)
