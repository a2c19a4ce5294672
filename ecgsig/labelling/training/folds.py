"""Fitting a stage once per fold, so that the next stage learns from answers on unseen patients."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from loky import cpu_count

from ecgsig.arrays import Floats, Ints
from ecgsig.features.table import Table, to_matrix
from ecgsig.labelling.model import Stage
from ecgsig.labelling.training.learners import Learner, Rows
from ecgsig.labelling.training.strips import UNKNOWN

FOLDS = 4
EVERYTHING = -1
"""The fold that holds out nothing: its classifier is the one that the model keeps."""

_PROBE_ROWS = 16

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Answers:
    """What one example should teach. ``targets`` and ``weights`` have the shape of its table's rows."""

    fold: int
    targets: Ints
    weights: Floats


def deal(burdens: Sequence[float]) -> list[int]:
    """A fold for each patient, dealt back and forth in order of burden so that the folds are alike."""
    count = min(FOLDS, len(burdens))
    lap, seat = np.divmod(np.argsort(np.argsort(burdens, kind="stable")[::-1]), count)
    return np.where(lap % 2 == 0, seat, count - 1 - seat).tolist()


def in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    pool = ThreadPoolExecutor(min(cpu_count(), FOLDS + 1))
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


def cross_fit(
    tables: Callable[[int], Sequence[Table]],
    answers: Sequence[Answers],
    learner: Learner,
    *,
    classes: int,
    keep: Callable[[str], bool] = lambda _: True,
) -> tuple[Stage, list[Floats]]:
    """The stage fitted on everything, and each example's ``(classes, ...)`` out-of-fold probabilities.

    ``tables(fold)`` gives every example's columns, with whatever they learn from labels refitted without
    that fold. Columns whose names ``keep`` rejects are left out.
    """
    sizes = [answer.targets.size for answer in answers]
    folds = np.repeat([answer.fold for answer in answers], sizes)
    targets = np.concatenate([answer.targets.ravel() for answer in answers])
    weights = np.concatenate([answer.weights.ravel() for answer in answers]) * (targets != UNKNOWN)
    held_out = np.empty((classes, len(targets)), np.float32)

    def fit(fold: int) -> Stage:
        each = tables(fold)
        columns = tuple(filter(keep, each[0]))
        matrix = np.empty((len(columns), len(targets)), np.float32)
        for table, answer, stop in zip(each, answers, np.cumsum(sizes), strict=True):
            matrix[:, stop - answer.targets.size : stop] = to_matrix(table, columns, answer.targets.shape)
        classifier = learner(Rows(matrix, np.maximum(targets, 0), weights, classes).only(folds != fold))
        if fold != EVERYTHING:
            held_out[:, folds == fold] = classifier.predict(np.compress(folds == fold, matrix, axis=1))
        probe = np.linspace(0, len(targets) - 1, _PROBE_ROWS).astype(int)
        return Stage(columns, classifier, np.take(matrix, probe, axis=1))

    stage = in_threads(fit, [EVERYTHING, *np.unique(folds).tolist()])[0]
    parts = np.split(held_out, np.cumsum(sizes)[:-1], axis=1)
    return stage, [part.reshape(classes, *a.targets.shape) for part, a in zip(parts, answers, strict=True)]
