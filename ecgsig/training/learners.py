"""Fitting one binary classifier to more rows than fit in memory."""

import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ecgsig.errors import InputError
from ecgsig.models import forest
from ecgsig.models.estimators import Estimator
from ecgsig.models.model import Classifier
from ecgsig.odds import chance_of
from ecgsig.training.rows import Rows

_LEAST_EXAMPLES = 5
_CERTAIN = 12.0  # Log odds of an answer that the rows never contradict.

_PILOT_ROWS = 20_000
_USED_SHARE = 0.08  # Of a large table. Most rows are easy, and more of them teach nothing.
_LEAST_SHARE = 0.02  # Of the easiest rows, this many are still kept.

_FIRST_ROWS, _GROWTH = 4_000, 4
_MOST_FIT_S = 60.0  # A training needs twenty fits.
_MOST_FITTED_BYTES = 200 << 20  # A model holds four, and at most 1 GB.

Learner = Callable[[Rows], Classifier]
NEVER = forest.constant(-_CERTAIN)


def fit(learner: Learner, rows: Rows) -> Classifier:
    """What ``learner`` makes of the rows, or a fixed answer if they hardly ever give the other."""
    no, yes = np.bincount(rows.yes, minlength=2)
    if min(no, yes) < _LEAST_EXAMPLES:
        return forest.constant(_CERTAIN) if yes > no + _LEAST_EXAMPLES else NEVER
    return learner(rows)


@dataclass(frozen=True)
class Boosting:
    """XGBoost on ``rows`` rows, or more of a large table. A small pilot forest picks out the hard ones.

    The log odds are the mean over ``bags`` forests, each from its own draw of the rows and columns.
    """

    rounds: int
    leaves: int
    rows: int
    rate: float = 0.15
    column_share: float = 0.4
    yes_weight: float = 1.0
    bags: int = 1

    def __call__(self, rows: Rows) -> forest.Forest:
        return forest.mean_of([self._bag(rows, seed) for seed in range(self.bags)]).reading(rows.columns)

    def _bag(self, rows: Rows, seed: int) -> forest.Forest:
        rng, count = np.random.default_rng(seed), max(self.rows, _USED_SHARE * len(rows))
        rows = replace(rows, weights=np.where(rows.yes, self.yes_weight * rows.weights, rows.weights))
        if len(rows) > count:
            pilot = self._grow(rows.drawn(rows.balanced_chance(_PILOT_ROWS), rng), rounds=14, rate=0.5)
            need = np.sqrt(np.abs(rows.yes - chance_of(rows.log_odds(pilot)))) * rows.weights
            rows = rows.drawn(np.clip(need * count / need.sum(), _LEAST_SHARE, 1), rng)
        return self._grow(rows, rounds=self.rounds, rate=self.rate, seed=seed)

    def _grow(self, rows: Rows, *, rounds: int, rate: float, seed: int = 0) -> forest.Forest:
        return forest.grow(
            rows.matrix(),
            rows.yes,
            rows.weights,
            rounds=rounds,
            eta=rate,
            grow_policy="lossguide",
            max_leaves=self.leaves,
            max_depth=7,
            colsample_bytree=self.column_share,
            # A few records' worth of beats could not be split at all under the full restraint.
            min_child_weight=min(8.0, rows.weights.sum() / 5000),
            reg_lambda=min(20.0, rows.weights.sum() / 2000),
            max_delta_step=2,
            seed=seed,
        )


@dataclass(frozen=True)
class AnyEstimator:
    """A scikit-learn classifier on ``rows`` rows, or by default on as many as it can take.

    That is found by fitting ever more, until the next fit would take too long or grow too large.
    """

    estimator: Any
    rows: int | None = None

    def __call__(self, rows: Rows) -> Estimator:
        from sklearn.base import clone

        count, spent_before = self.rows or _FIRST_ROWS, np.inf
        while True:
            # Not all take weights. Calibration later undoes the boost that drawing gives the rarer class.
            chance = rows.balanced_chance(count) if count < len(rows) else np.ones(len(rows))
            some, started = rows.drawn(chance, np.random.default_rng(0)), time.perf_counter()
            matrix = some.matrix().T
            fitted = clone(self.estimator).fit(matrix, some.yes.astype(int))
            fitted.predict_proba(matrix)  # Neighbours and kernels spend their time here.
            spent = time.perf_counter() - started
            if (
                self.rows
                or count >= len(rows)
                or spent * max(_GROWTH, spent / spent_before) > _MOST_FIT_S
                or len(pickle.dumps(fitted)) * _GROWTH > _MOST_FITTED_BYTES
            ):
                return Estimator(fitted, rows.columns)
            count, spent_before = count * _GROWTH, spent


def learner_for(classifier: Any, rows: int | None) -> Learner | None:
    """For a name of `ecgsig.tabular` or a scikit-learn estimator. None stands for the built-in XGBoost."""
    if classifier is None or (isinstance(classifier, str) and classifier.lower() == "xgboost"):
        return None
    if rows is not None and not (isinstance(rows, int) and rows >= 100):
        raise InputError(f"rows must be a whole number of at least 100, not {rows!r}")
    from sklearn.base import clone
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.utils import get_tags

    from ecgsig import tabular

    if isinstance(classifier, str):
        return AnyEstimator(tabular.make_classifier(classifier), rows)
    if isinstance(classifier, type) or not all(
        hasattr(classifier, x) for x in ("get_params", "predict_proba")
    ):
        raise InputError(
            f"classifier must be a name, or a scikit-learn estimator with predict_proba, not {classifier!r}"
        )
    estimator = clone(classifier)
    unseeded = [key for key, value in estimator.get_params().items() if value is None]
    estimator.set_params(**{key: 0 for key in unseeded if key.endswith("random_state")})
    if not get_tags(estimator).input_tags.allow_nan:
        estimator = make_pipeline(SimpleImputer(keep_empty_features=True), estimator)
    return AnyEstimator(estimator, rows)
