"""Scores of predicted class probabilities, over several test sets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from ecgsig.arrays import Floats, Ints


class Trial(NamedTuple):
    """What one fitted model said about one test set."""

    truth: Ints
    proba: Floats
    fit_s: float
    n_columns: int
    importances: Floats | None


class Figure(NamedTuple):
    """A score, and its standard deviation between test sets. Either is NaN where it cannot be measured."""

    value: float
    sd: float


@dataclass(frozen=True, eq=False)
class Performance:
    """One model's scores.

    Attributes
    ----------
    figures
        ``accuracy``, ``balanced_accuracy``, ``kappa``, ``mae`` and ``rmse`` over all test rows together; and
        the mean over test sets of ``roc_area``, ``fit_time_s`` (processor time) and ``columns`` (those the
        model saw).
    sensitivity, specificity
        By class, over all test rows together.
    confusion
        ``(true, predicted)`` counts, summed over test sets.
    importances
        ``(columns,)`` mean share of each of the table's columns, where the model rates them.
    """

    figures: dict[str, Figure]
    sensitivity: dict[str, Figure]
    specificity: dict[str, Figure]
    confusion: Ints = field(repr=False)
    importances: dict[str, float] | None = field(repr=False)
    trials: Sequence[Trial] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON: ``accuracy``, ``accuracy_sd`` and so on, with ``None`` for NaN."""
        per_class = {
            name: _flat({"sensitivity": self.sensitivity[name], "specificity": self.specificity[name]})
            for name in self.sensitivity
        }
        return {**_flat(self.figures), "per_class": per_class, "confusion": self.confusion.tolist()}


def _flat(figures: dict[str, Figure]) -> dict[str, float | None]:
    return {
        key: None if np.isnan(number) else number
        for name, figure in figures.items()
        for key, number in ((name, figure.value), (f"{name}_sd", figure.sd))
    }


def summarise(trials: Sequence[Trial], classes: Sequence[str], columns: Sequence[str]) -> Performance:
    """Pool the trials. Most test sets lack the rare classes, so a mean of their scores would flatter."""
    confusions = np.array([_confusion(trial) for trial in trials])
    each = [_from_confusion(confusion) for confusion in confusions]
    pooled = _from_confusion(confusions.sum(axis=0))
    figures = {
        name: _figure([scores[name] for scores in each], pooled[name])
        for name in ("accuracy", "balanced_accuracy", "kappa")
    }
    # Errors of the probabilities are averaged over rows and classes, as Weka does.
    misses = [trial.proba - np.eye(len(classes))[trial.truth] for trial in trials]
    for name, error in (
        ("mae", lambda miss: np.abs(miss).mean()),
        ("rmse", lambda miss: np.sqrt((miss**2).mean())),
    ):
        figures[name] = _figure([error(miss) for miss in misses], error(np.vstack(misses)))
    figures["roc_area"] = _figure([_roc_area(trial) for trial in trials])
    figures["fit_time_s"] = _figure([trial.fit_s for trial in trials])
    figures["columns"] = _figure([trial.n_columns for trial in trials])
    sensitivity, specificity = (
        {
            label: _figure([scores[name][k] for scores in each], pooled[name][k])
            for k, label in enumerate(classes)
        }
        for name in ("sensitivity", "specificity")
    )
    rated = [trial.importances for trial in trials if trial.importances is not None]
    importances = dict(zip(columns, np.mean(rated, axis=0).tolist(), strict=True)) if rated else None
    return Performance(figures, sensitivity, specificity, confusions.sum(axis=0), importances, trials)


def _figure(values: Sequence[float], pooled: float | None = None) -> Figure:
    known = [value for value in values if not np.isnan(value)]
    if pooled is None:
        pooled = float(np.mean(known)) if known else np.nan
    return Figure(float(pooled), float(np.std(known, ddof=1)) if len(known) > 1 else np.nan)


def _confusion(trial: Trial) -> Ints:
    n = trial.proba.shape[1]
    return np.bincount(trial.truth * n + trial.proba.argmax(axis=1), minlength=n * n).reshape(n, n)


def _from_confusion(confusion: Ints) -> dict[str, Any]:
    total, hits = confusion.sum(), confusion.diagonal()
    actual, claimed = confusion.sum(axis=1), confusion.sum(axis=0)
    accuracy, by_chance = hits.sum() / total, (actual / total) @ (claimed / total)
    with np.errstate(invalid="ignore"):
        sensitivity = hits / actual
        return {
            "accuracy": accuracy,
            "balanced_accuracy": np.nanmean(sensitivity),
            "kappa": (accuracy - by_chance) / (1 - by_chance),
            "sensitivity": sensitivity,
            "specificity": 1 - (claimed - hits) / (total - actual),
        }


def _roc_area(trial: Trial) -> float:
    """Each class against the rest, weighted by its test rows."""
    present, sizes = np.unique(trial.truth, return_counts=True)
    if len(present) < 2:
        return np.nan
    return float(
        np.average([roc_auc_score(trial.truth == k, trial.proba[:, k]) for k in present], weights=sizes)
    )
