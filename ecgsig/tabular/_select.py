"""Choosing columns."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin, mutual_info_classif
from sklearn.linear_model import MultiTaskLasso, MultiTaskLassoCV
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from ecgsig.arrays import Floats, Ints, Mask

from ._base import Seed, TableEstimator, few_rows_expected
from ._entropy import information_gain
from ._folds import stratified_folds, stratified_sample
from ._impute import correlations
from ._out_of_bag import OutOfBagForest


class Selector(SelectorMixin, TableEstimator):
    """Subclasses give `_select`. If no column stands out, all are kept, so a model can still be fitted."""

    def _select(self, X: Floats, y: Ints) -> Mask:
        raise NotImplementedError

    def _allows_nan(self) -> bool:
        return False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose among the columns of `X`."""
        table, codes, classes = self._coded(X, y)
        self.support_ = np.ones(table.shape[1], dtype=bool)
        if len(classes) > 1:
            with few_rows_expected():
                chosen = self._select(table, codes)
            if chosen.any():
                self.support_ = chosen
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_


class NonBinarySelector(Selector):
    """Drops the columns that have at most two distinct values."""

    def _allows_nan(self) -> bool:
        return True

    def _select(self, X: Floats, y: Ints) -> Mask:
        return np.array([len(np.unique(values[~np.isnan(values)])) > 2 for values in X.T])


class InformationGainSelector(Selector):
    """Keeps the columns whose `information_gain`, left in ``scores_``, exceeds `threshold` bits."""

    def __init__(self, *, threshold: float = 0.01) -> None:
        self.threshold = threshold

    def _allows_nan(self) -> bool:
        return True

    def _select(self, X: Floats, y: Ints) -> Mask:
        self.scores_ = information_gain(X, y)
        return self.scores_ > self.threshold


class CorrelationSelector(Selector):
    """Keeps the columns whose correlation with the class, left in ``scores_``, exceeds `threshold`.

    Classes have no order, so the score is the absolute Pearson correlation with each class against the rest,
    averaged by class size.
    """

    def __init__(self, *, threshold: float = 0.09) -> None:
        self.threshold = threshold

    def _select(self, X: Floats, y: Ints) -> Mask:
        members = np.eye(y.max() + 1)[y]
        self.scores_ = np.abs(correlations(X, members)) @ members.mean(axis=0)
        return self.scores_ > self.threshold


class MutualInformationSelector(Selector):
    """Keeps the `share` of columns with the most mutual information. The paper kept 65 of 279."""

    def __init__(self, *, share: float = 0.23, random_state: Seed = None) -> None:
        self.share = share
        self.random_state = random_state

    def _select(self, X: Floats, y: Ints) -> Mask:
        if np.bincount(y).max() < 2:  # the estimate needs a neighbour of the same class
            return np.ones(X.shape[1], dtype=bool)
        self.scores_ = mutual_info_classif(X, y, random_state=self.random_state)
        return np.argsort(np.argsort(-self.scores_, kind="stable")) < np.ceil(self.share * X.shape[1])


class BorutaSelector(Selector):
    """Keeps the columns that a forest rates above shuffled copies of all columns, by the Boruta package.

    Columns are rated by the z-score of their out-of-bag permutation importance, as in the paper. Those still
    undecided after `max_iter` forests of `n_estimators` trees are kept if their median beats the shadows'.
    """

    def __init__(self, *, n_estimators: int = 100, max_iter: int = 20, random_state: Seed = None) -> None:
        self.n_estimators = n_estimators
        self.max_iter = max_iter
        self.random_state = random_state

    def _select(self, X: Floats, y: Ints) -> Mask:
        from boruta import BorutaPy

        boruta = BorutaPy(
            OutOfBagForest(),
            n_estimators=self.n_estimators,
            max_iter=self.max_iter,
            random_state=self.random_state,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # it ranks the rejected columns by medians of NaN
            boruta.fit(X, y)
        self.n_iter_ = len(boruta.importance_history_) - 1
        return boruta.support_ | boruta.support_weak_


class KPartLassoSelector(Selector):
    """Lasso on each of `n_parts` random parts of the columns, then once more on all that survive.

    The paper regresses on the class's number, which depends on how classes happen to be numbered. This
    regresses on an indicator for each class, with a group penalty that keeps or drops a column for all of
    them. The penalty is the largest whose cross-validated error is within one standard error of the best. At
    most `max_rows` are used.
    """

    def __init__(self, *, n_parts: int = 4, max_rows: int = 1000, random_state: Seed = None) -> None:
        self.n_parts = n_parts
        self.max_rows = max_rows
        self.random_state = random_state

    def _select(self, X: Floats, y: Ints) -> Mask:
        rng = check_random_state(self.random_state)
        rows = stratified_sample(y, self.max_rows, rng)
        X, y = StandardScaler().fit_transform(X[rows]), y[rows]
        members, splits = np.eye(y.max() + 1)[y], stratified_folds(y, 3, rng)

        def survivors(columns: Ints) -> Ints:
            if not len(columns):
                return columns
            search = MultiTaskLassoCV(alphas=8, eps=0.02, cv=splits, tol=1e-2).fit(X[:, columns], members)
            errors = search.mse_path_.mean(axis=1)
            allowed = errors.min() + search.mse_path_[errors.argmin()].std() / np.sqrt(len(splits))
            alpha = search.alphas_[errors <= allowed].max()
            return columns[MultiTaskLasso(alpha, tol=1e-3).fit(X[:, columns], members).coef_.any(axis=0)]

        parts = np.array_split(rng.permutation(np.flatnonzero(np.ptp(X, axis=0))), self.n_parts)
        return np.isin(np.arange(X.shape[1]), survivors(np.concatenate([survivors(part) for part in parts])))


class ForestEliminationSelector(Selector):
    """Recursive elimination by a forest's out-of-bag permutation importance.

    Each round grows a forest and drops the least important columns. The smallest set with the best out-of-bag
    accuracy is kept, and ``history_`` lists each round's (columns, accuracy).

    Parameters
    ----------
    step
        The share of the remaining columns to drop each round. Zero drops one at a time, as the paper does.
    n_estimators
        Trees in each forest.
    """

    def __init__(self, *, step: float = 0.2, n_estimators: int = 60, random_state: Seed = None) -> None:
        self.step = step
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _select(self, X: Floats, y: Ints) -> Mask:
        forest = OutOfBagForest(
            n_estimators=self.n_estimators, random_state=check_random_state(self.random_state)
        )
        columns = best = np.arange(X.shape[1])
        self.history_: list[tuple[int, float]] = []
        while len(columns):
            forest.fit(X[:, columns], y)
            if all(forest.accuracy_ >= accuracy for _, accuracy in self.history_):
                best = columns
            self.history_.append((len(columns), forest.accuracy_))
            weakest_first = np.argsort(forest.losses_.mean(axis=0), kind="stable")
            columns = np.sort(columns[weakest_first[max(1, int(self.step * len(columns))) :]])
        return np.isin(np.arange(X.shape[1]), best)
