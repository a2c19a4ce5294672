"""What every classifier here shares: checked input, coded classes, and members that saw only some classes."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ecgsig.arrays import Floats, Ints

SklearnEstimator: TypeAlias = Any
"""Anything with scikit-learn's estimator interface."""
Seed: TypeAlias = int | np.random.RandomState | None
Split: TypeAlias = tuple[Ints, Ints]
"""Training rows and test rows."""


def allows_nan(estimator: SklearnEstimator) -> bool:
    return bool(get_tags(estimator).input_tags.allow_nan)


class TableEstimator(BaseEstimator):
    """Checks tables as scikit-learn's own estimators do."""

    def _allows_nan(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._allows_nan()
        return tags

    def _checked(self, X: ArrayLike, y: Any = "no_validation", *, reset: bool) -> Any:
        finite = "allow-nan" if self._allows_nan() else True
        return validate_data(self, X, y, reset=reset, dtype=np.float64, ensure_all_finite=finite)

    def _coded(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints, np.ndarray]:
        """The training table, each row's class as a number from 0, and the classes."""
        table, labels = self._checked(X, y, reset=True)
        with few_rows_expected():
            check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        return table, codes, classes


class TableClassifier(ClassifierMixin, TableEstimator):
    """Subclasses give `_fit` and `_proba`, and see classes 0, 1, ..., of which there are at least two."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from ``(rows, columns)`` values and ``(rows,)`` labels."""
        table, codes, self.classes_ = self._coded(X, y)
        if len(self.classes_) > 1:
            self._fit(table, codes)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """``(rows, classes)`` probabilities, in the order of ``classes_``."""
        check_is_fitted(self)
        table = self._checked(X, reset=False)
        return self._proba(table) if len(self.classes_) > 1 else np.ones((len(table), 1))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _fit(self, X: Floats, y: Ints) -> None:
        raise NotImplementedError

    def _proba(self, X: Floats) -> Floats:
        raise NotImplementedError


@contextmanager
def few_rows_expected() -> Iterator[None]:
    """Silence scikit-learn's remarks on tiny classes and iteration limits, which every fold would repeat."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        yield


def fit_member(
    estimator: SklearnEstimator, X: Floats, y: Ints, rng: np.random.RandomState | None = None, **options: Any
) -> SklearnEstimator:
    """Fit a copy of `estimator`, reseeded from `rng` if given. Rows of one class give a constant model."""
    if y.min() == y.max():
        return DummyClassifier().fit(X, y)
    member = clone(estimator)
    if rng is not None:
        seeds = sorted(name for name in member.get_params() if name.endswith("random_state"))
        member.set_params(**{name: int(rng.randint(2**31 - 1)) for name in seeds})
    with few_rows_expected():
        return member.fit(X, y, **options)


def member_proba(member: SklearnEstimator, X: Floats, n_classes: int) -> Floats:
    """``(rows, n_classes)`` probabilities, zero for the classes that `member` never saw."""
    proba = np.zeros((len(X), n_classes))
    proba[:, member.classes_] = member.predict_proba(X)
    return proba


def out_of_fold_proba(
    estimator: SklearnEstimator, X: Floats, y: Ints, splits: Iterable[Split], rng: np.random.RandomState
) -> Floats:
    """Each row's probabilities from a copy of `estimator` that did not train on it."""
    proba = np.zeros((len(y), y.max() + 1))
    for train, test in splits:
        proba[test] = member_proba(fit_member(estimator, X[train], y[train], rng), X[test], proba.shape[1])
    return proba
