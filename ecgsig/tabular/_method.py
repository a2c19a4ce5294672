"""A whole method: steps that prepare the table, then a model; and the choice among methods."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.utils import check_random_state

from ecgsig.arrays import Floats, Ints

from ._base import (
    Seed,
    SklearnEstimator,
    TableClassifier,
    allows_nan,
    few_rows_expected,
    fit_member,
    member_proba,
    out_of_fold_proba,
)
from ._c45 import C45Classifier
from ._folds import stratified_folds

BLEND_PARTS = 10
"""A blend is built from this many equal parts, each given to one candidate."""


class Prepared(NamedTuple):
    """Training rows after some steps, and those of the fitted steps that new rows must pass through."""

    X: Floats
    y: Ints
    transformers: list[SklearnEstimator]


def prepare(steps: Sequence[SklearnEstimator], X: Floats, y: Ints) -> Prepared:
    """Fit copies of `steps` in turn. Resamplers act on these rows and are then forgotten."""
    transformers = []
    with few_rows_expected(), warnings.catch_warnings():
        # Scalers warn of a column with no values, and PCA of a table with no variance. Both cope.
        warnings.filterwarnings("ignore", "invalid value encountered|All-NaN", RuntimeWarning)
        for step in map(clone, steps):
            if hasattr(step, "fit_resample"):
                X, y = step.fit_resample(X, y)
            else:
                X = step.fit_transform(X, y)
                transformers.append(step)
    return Prepared(X, y, transformers)


def transform(transformers: Sequence[SklearnEstimator], X: Floats) -> Floats:
    for step in transformers:
        X = step.transform(X)
    return X


class Method(TableClassifier):
    """A pipeline that accepts missing values and any classes, whatever its parts accept.

    Gaps that remain are filled with the training mean just before the first part that cannot take them.

    Parameters
    ----------
    model
        The classifier; C4.5 by default.
    preparation
        Transformers and resamplers, in order. Resamplers act only in `fit`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.Method(tabular.C45Classifier(), preparation=[tabular.PerClassSMOTE()])
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self, model: SklearnEstimator = None, *, preparation: Sequence[SklearnEstimator] = ()
    ) -> None:
        self.model = model
        self.preparation = preparation

    def plan(self) -> tuple[list[SklearnEstimator], SklearnEstimator]:
        """The steps as they will run, and the model."""
        parts = [*self.preparation, C45Classifier() if self.model is None else self.model]
        for position, part in enumerate(parts):
            if not allows_nan(part):
                parts.insert(position, SimpleImputer(keep_empty_features=True))
                break
        return parts[:-1], parts[-1]

    def _fit(self, X: Floats, y: Ints) -> None:
        steps, model = self.plan()
        X, y, self.transformers_ = prepare(steps, X, y)
        self.model_ = fit_member(model, X, y)

    def _proba(self, X: Floats) -> Floats:
        return member_proba(self.model_, transform(self.transformers_, X), len(self.classes_))


class NestedChoiceClassifier(TableClassifier):
    """Chooses among candidates by cross-validation within the training rows, so its own test score is honest.

    With few rows the single best candidate is largely luck, so it chooses a blend, by Caruana's ensemble
    selection: each tenth of the vote goes to the candidate that most lowers the out-of-fold Brier score.
    ``shares_`` holds the outcome, and only candidates with a share are refitted.

    Parameters
    ----------
    candidates
        Classifiers or whole methods; only C4.5 by default.
    folds
        The inner folds.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.NestedChoiceClassifier([tabular.C45Classifier(), tabular.NaiveBayesClassifier()])
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self,
        candidates: Sequence[SklearnEstimator] | None = None,
        *,
        folds: int = 3,
        random_state: Seed = None,
    ) -> None:
        self.candidates = candidates
        self.folds = folds
        self.random_state = random_state

    def _allows_nan(self) -> bool:
        return all(map(allows_nan, self.candidates or ()))

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose and refit. The inner folds keep each of the `groups` whole, if there are at least two."""
        table, codes, self.classes_ = self._coded(X, y)
        if len(self.classes_) == 1:
            return self
        rng = check_random_state(self.random_state)
        candidates = self.candidates or [C45Classifier()]
        units = None if groups is None else np.unique(groups, return_inverse=True)[1]
        splits = stratified_folds(
            codes, self.folds, rng, units if units is not None and units.any() else None
        )
        answers = np.array(
            [out_of_fold_proba(candidate, table, codes, splits, rng) for candidate in candidates]
        )
        misses = answers - np.eye(len(self.classes_))[codes]
        chosen: list[int] = []
        for _ in range(BLEND_PARTS):
            chosen.append(int(((misses[chosen].sum(axis=0) + misses) ** 2).sum(axis=(1, 2)).argmin()))
        self.shares_ = np.bincount(chosen, minlength=len(candidates)) / BLEND_PARTS
        self.estimators_ = {
            number: fit_member(candidates[number], table, codes, rng) for number in sorted(set(chosen))
        }
        return self

    def _proba(self, X: Floats) -> Floats:
        parts = [
            self.shares_[number] * member.predict_proba(X) for number, member in self.estimators_.items()
        ]
        return np.sum(parts, axis=0)
