"""A scikit-learn classifier that votes among the nearest series."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ecgsig.arrays import Floats
from ecgsig.dtw._inputs import SeriesSet, as_batch, as_count, as_radius, as_threads
from ecgsig.dtw._neighbours import k_nearest
from ecgsig.dtw._scale import exponents
from ecgsig.errors import InputError


class DTWNeighboursClassifier(ClassifierMixin, BaseEstimator):
    """Gives a series the commonest class among its nearest training series under DTW.

    `X` is any set that `distance_matrix` takes. A model fitted on series of one length expects that length in
    an array, as other scikit-learn models do; a list of series of different lengths is always accepted.

    Parameters
    ----------
    n_neighbors
        How many neighbours vote.
    radius, threads
        As for `distance_matrix`.
    weights
        ``"uniform"``, or ``"distance"`` to weight a vote by the inverse of its distance. Neighbours at
        distance 0 then decide alone.

    Examples
    --------
    >>> from ecgsig import dtw
    >>> model = dtw.DTWNeighboursClassifier(radius=2).fit([[0, 5, 0, 0], [0, 2, 2, 0]], ["narrow", "wide"])
    >>> model.predict([[0, 0, 5, 0]]).tolist()
    ['narrow']
    """

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        radius: int | None = None,
        weights: str = "uniform",
        threads: int | None = 1,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.weights = weights
        self.threads = threads

    def fit(self, X: SeriesSet, y: ArrayLike) -> Self:
        """Keep the series and their ``(series,)`` labels."""
        as_radius(self.radius)
        as_threads(self.threads)
        if self.weights not in ("uniform", "distance"):
            raise InputError(f"weights must be 'uniform' or 'distance', not {self.weights!r}")
        series, labels = self._checked(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(series, labels)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        if as_count(self.n_neighbors, "n_neighbors", least=1) > len(labels):
            raise InputError(f"n_neighbors is {self.n_neighbors}, but n_samples = {len(labels)}")
        self.series_ = series
        self.classes_, self.codes_ = np.unique(labels, return_inverse=True)
        return self

    def predict_proba(self, X: SeriesSet) -> Floats:
        """``(series, classes)`` shares of the vote, in the order of ``classes_``."""
        check_is_fitted(self)
        series = self._checked(X, reset=False)
        indices, distances = k_nearest(
            series, self.series_, self.n_neighbors, radius=self.radius, threads=self.threads
        )
        votes = np.ones(distances.shape)
        if self.weights == "distance":  # Relative to the nearest's, so that none is infinite.
            np.divide(distances[:, :1], distances, out=votes, where=distances > distances[:, :1])
        shares = np.zeros((len(votes), len(self.classes_)))
        np.add.at(shares, (np.arange(len(votes))[:, None], self.codes_[indices]), votes)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: SeriesSet) -> np.ndarray:
        """The class with the largest share, and the first of ``classes_`` in a tie."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _checked(self, X: Any, *, reset: bool) -> Any:
        listed = isinstance(X, list | tuple) or (getattr(X, "dtype", None) == np.object_ and X.ndim == 1)
        if listed or np.ma.is_masked(X):  # scikit-learn would refuse different lengths, and drop a mask.
            batch = as_batch(X, "X")
            exponents(batch.values, batch.bounds, "X")  # Refuses NaN.
            X = [np.asarray(series) for series in X]
            if batch.ragged:
                for learnt in ("n_features_in_", "feature_names_in_") if reset else ():
                    self.__dict__.pop(learnt, None)
                return X
        X = validate_data(self, X, reset=reset, allow_nd=True)
        as_batch(X, "X")  # Refuses a lone channel that comes first.
        return X
