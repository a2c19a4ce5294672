"""Library classifiers, adapted to any set of classes and rows."""

from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import check_random_state

from ecgsig.arrays import Floats, Ints

from ._base import Seed, TableClassifier


class XGBoostClassifier(TableClassifier):
    """XGBoost for labels of any kind, stored in the format that XGBoost keeps readable across its releases.

    The defaults are XGBoost's own, but for the single thread.

    Parameters
    ----------
    n_estimators, learning_rate, max_depth
        As in XGBoost.
    column_share
        The share of the columns that each tree may use.
    threads
        The threads to fit with.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.XGBoostClassifier(n_estimators=10)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        learning_rate: float = 0.3,
        max_depth: int = 6,
        column_share: float = 1.0,
        threads: int = 1,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.column_share = column_share
        self.threads = threads
        self.random_state = random_state

    def _fit(self, X: Floats, y: Ints) -> None:
        import xgboost

        model = xgboost.XGBClassifier(
            n_estimators=self.n_estimators,
            learning_rate=self.learning_rate,
            max_depth=self.max_depth,
            colsample_bytree=self.column_share,
            n_jobs=self.threads,
            random_state=check_random_state(self.random_state).randint(2**31 - 1),
        ).fit(X, y)
        self.booster_ = model.get_booster()
        gains = self.booster_.get_score(importance_type="total_gain")
        scores = np.array([gains.get(f"f{column}", 0.0) for column in range(X.shape[1])])
        self.feature_importances_ = scores / (scores.sum() or 1)

    def _proba(self, X: Floats) -> Floats:
        proba = self.booster_.inplace_predict(X).astype(float)
        return np.c_[1 - proba, proba] if proba.ndim == 1 else proba / proba.sum(axis=1, keepdims=True)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "booster_" in state:
            state["booster_"] = np.frombuffer(self.booster_.save_raw("ubj"), dtype=np.uint8)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        import xgboost

        super().__setstate__(state)
        if "booster_" in state:
            self.booster_ = xgboost.Booster(
                {"nthread": self.threads}, model_file=bytearray(state["booster_"])
            )


class NeighboursClassifier(TableClassifier):
    """k-NN with votes weighted by inverse distance, which also works with fewer than k rows.

    The default of seven neighbours is the wrapper-selection paper's. Scale the columns first.

    Parameters
    ----------
    n_neighbors
        How many rows vote.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.NeighboursClassifier(n_neighbors=3)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(self, *, n_neighbors: int = 7) -> None:
        self.n_neighbors = n_neighbors

    def _allows_nan(self) -> bool:
        return False

    def _fit(self, X: Floats, y: Ints) -> None:
        k = min(self.n_neighbors, len(y))
        self.model_ = KNeighborsClassifier(k, weights="distance", algorithm="brute").fit(X, y)

    def _proba(self, X: Floats) -> Floats:
        return self.model_.predict_proba(X)
