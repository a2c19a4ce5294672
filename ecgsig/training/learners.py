"""Fitting one yes-or-no classifier to many more rows than it needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ecgsig import tabular
from ecgsig.arrays import Floats, Mask
from ecgsig.models import forest
from ecgsig.models.estimators import Estimator
from ecgsig.models.model import Classifier, chance_of

_PILOT_ROWS = 20_000
_TABULAR_ROWS = 5_000  # What the slowest classifiers, such as a kernel SVM, fit in about a minute.
_LEAST_SHARE = 0.02  # Of the easiest rows, this many are still kept.
_LEAST_EXAMPLES = 5
_CERTAIN = 12.0  # Log odds of an answer that the rows never contradict.


@dataclass(frozen=True)
class Rows:
    """A ``(columns, rows)`` matrix, with each row's answer and its weight; zero leaves it out.

    The built-in XGBoost does not split on the columns marked ``hidden``.
    """

    matrix: Floats
    yes: Mask
    weights: Floats
    hidden: Mask

    def drawn(self, chance: Floats, rng: np.random.Generator) -> "Rows":
        """A random subset, reweighted so that it stands for all the rows."""
        kept = np.flatnonzero(rng.random(len(chance)) < chance)
        return Rows(self.matrix[:, kept], self.yes[kept], self.weights[kept] / chance[kept], self.hidden)

    def balanced_chance(self, count: int) -> Floats:
        """Chances of being drawn that give about ``count`` rows, and more of them to the rarer answer."""
        totals = np.bincount(self.yes, self.weights, 2)
        need = self.weights / totals[self.yes.astype(int)] ** 0.75
        return np.minimum(need * count / need.sum(), 1)


Learner = Callable[[Rows], Classifier]


def fit(learner: Learner, rows: Rows) -> Classifier:
    """What ``learner`` makes of the rows, or a fixed answer if they hardly ever give the other."""
    no, yes = np.bincount(rows.yes[rows.weights > 0], minlength=2)
    if min(no, yes) < _LEAST_EXAMPLES:
        return forest.constant(_CERTAIN if yes > no + _LEAST_EXAMPLES else -_CERTAIN)
    return learner(rows)


@dataclass(frozen=True)
class Boosting:
    """XGBoost on about ``rows`` rows. Most beats are easy, so a small pilot forest picks out the others."""

    rounds: int
    leaves: int
    rows: int
    rate: float = 0.15
    column_share: float = 0.4
    yes_weight: float = 1.0

    def __call__(self, rows: Rows) -> forest.Forest:
        rng = np.random.default_rng(0)
        rows = replace(rows, weights=np.where(rows.yes, self.yes_weight * rows.weights, rows.weights))
        chance = (rows.weights > 0).astype(float)
        if chance.sum() > self.rows:
            pilot = self._grow(rows.drawn(rows.balanced_chance(_PILOT_ROWS), rng), rounds=14, rate=0.5)
            need = np.sqrt(np.abs(rows.yes - chance_of(pilot.log_odds(rows.matrix)))) * rows.weights
            chance *= np.clip(need * self.rows / need.sum(), _LEAST_SHARE, 1)
        return self._grow(rows.drawn(chance, rng), rounds=self.rounds, rate=self.rate)

    def _grow(self, rows: Rows, *, rounds: int, rate: float) -> forest.Forest:
        return forest.grow(
            np.where(rows.hidden[:, None], np.float32(0), rows.matrix),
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
        )


def named_learner(name: str | None) -> Learner | None:
    """A learner for one of the tabular classifiers, or None for the built-in XGBoost."""
    if name is None or name.lower() == "xgboost":
        return None
    tabular.make_classifier(name)  # An unknown name is refused now, and not after the earlier stages.

    def learn(rows: Rows) -> Estimator:
        # Not all take weights. Calibration later undoes the boost that drawing gives to the rarer answer.
        some = rows.drawn(rows.balanced_chance(_TABULAR_ROWS), np.random.default_rng(0))
        return Estimator(tabular.make_classifier(name).fit(some.matrix.T, some.yes.astype(int)))

    return learn
