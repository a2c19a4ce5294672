"""Fitting one classifier to many more rows than it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecgsig import tabular
from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.labelling import forest
from ecgsig.labelling.estimators import Estimator
from ecgsig.labelling.model import Classifier

_PILOT_ROWS = 20_000
_TABULAR_ROWS = 8_000  # What the slowest classifiers, such as a kernel SVM, fit in minutes.
_LEAST_SHARE = 0.02  # Of the easiest rows, this many are still kept.


@dataclass(frozen=True)
class Rows:
    """A ``(columns, rows)`` matrix, with each row's class and its weight; zero leaves it out."""

    matrix: Floats
    targets: Ints
    weights: Floats
    classes: int

    def only(self, chosen: Mask) -> "Rows":
        return Rows(self.matrix, self.targets, self.weights * chosen, self.classes)

    def drawn(self, chance: Floats, rng: np.random.Generator) -> "Rows":
        """A random subset, reweighted so that it stands for all the rows."""
        kept = np.flatnonzero(rng.random(len(chance)) < chance)
        return Rows(self.matrix[:, kept], self.targets[kept], self.weights[kept] / chance[kept], self.classes)

    def balanced_chance(self, count: int) -> Floats:
        """Chances of being drawn that give about ``count`` rows, and more of them to the rare classes."""
        totals = np.bincount(self.targets, self.weights, self.classes)
        need = self.weights / np.sqrt(totals[self.targets] + 1e-9)
        return np.minimum(need * count / (need.sum() + 1e-9), 1)


Learner = Callable[[Rows], Classifier]


@dataclass(frozen=True)
class Boosting:
    """XGBoost on about ``rows`` rows. Most beats are easy, so a small pilot forest picks out the others."""

    rounds: int
    leaves: int
    rows: int
    rate: float = 0.15

    def __call__(self, rows: Rows) -> forest.Forest:
        rng = np.random.default_rng(0)
        chance = (rows.weights > 0).astype(float)
        if chance.sum() > self.rows:
            pilot = self._grow(rows.drawn(rows.balanced_chance(_PILOT_ROWS), rng), rounds=14, eta=0.5)
            error = 1 - pilot.predict(rows.matrix)[rows.targets, np.arange(len(chance))]
            need = np.sqrt(error.clip(0)) * rows.weights
            chance *= np.clip(need * self.rows / need.sum(), _LEAST_SHARE, 1)
        return self._grow(rows.drawn(chance, rng), rounds=self.rounds, eta=self.rate)

    def _grow(self, rows: Rows, **options: Any) -> forest.Forest:
        return forest.grow(
            rows.matrix,
            rows.targets,
            rows.weights,
            classes=rows.classes,
            grow_policy="lossguide",
            max_leaves=self.leaves,
            max_depth=7,
            colsample_bytree=0.4,
            min_child_weight=min(8.0, rows.weights.sum() / 5000),
            reg_lambda=min(20.0, rows.weights.sum() / 2000),
            max_delta_step=2,
            **options,
        )


def named_learner(name: str | None) -> Learner | None:
    """A learner for one of the tabular classifiers, or None for the built-in XGBoost."""
    if name is None or name.lower() == "xgboost":
        return None
    tabular.make_classifier(name)  # An unknown name is refused now, and not after the earlier stages.

    def learn(rows: Rows) -> Estimator:
        # Not all take weights. Calibration later undoes the boost that drawing gives to the rare classes.
        some = rows.drawn(rows.balanced_chance(_TABULAR_ROWS), np.random.default_rng(0))
        return Estimator(tabular.make_classifier(name).fit(some.matrix.T, some.targets))

    return learn
