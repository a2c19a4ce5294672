"""Fitting a stage once per fold, so that the next stage learns from answers on unseen patients."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
from loky import cpu_count

from ecgsig.arrays import Floats, Ints
from ecgsig.features.table import Table, to_matrix
from ecgsig.models.model import Stage
from ecgsig.training.learners import Learner, Rows, fit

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


@dataclass(frozen=True)
class Task:
    """Learning to tell the targets ``yes`` from the targets ``no``. Rows with any other are left out.

    ``blind_to`` hides the columns whose names contain it.
    """

    learner: Learner
    yes: tuple[int, ...] = (1,)
    no: tuple[int, ...] = (0,)
    blind_to: str | None = None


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
    tables: Callable[[int], Iterable[Table]],
    answers: Sequence[Answers],
    tasks: Sequence[Task],
    *,
    keep: Callable[[str], bool] = lambda _: True,
) -> tuple[Stage, list[Floats]]:
    """The stage fitted on everything, and each example's ``(tasks, ...)`` out-of-fold log odds.

    ``tables(fold)`` gives every example's columns, with whatever they learn from labels refitted without
    that fold. Columns whose names ``keep`` rejects are left out.
    """
    sizes = [answer.targets.size for answer in answers]
    folds = np.repeat([answer.fold for answer in answers], sizes)
    targets = np.concatenate([answer.targets.ravel() for answer in answers])
    weights = np.concatenate([answer.weights.ravel() for answer in answers])
    held_out = np.empty((len(tasks), len(targets)), np.float32)

    def fit_without(fold: int) -> Stage:
        columns, matrix = _stacked(tables(fold), answers, keep)
        classifiers = []
        for task in tasks:
            asked = np.isin(targets, (*task.yes, *task.no)) & (folds != fold)
            hidden = np.array([task.blind_to is not None and task.blind_to in name for name in columns])
            rows = Rows(matrix, np.isin(targets, task.yes), weights * asked, hidden)
            classifiers.append(fit(task.learner, rows))
        probe = np.linspace(0, len(targets) - 1, _PROBE_ROWS).astype(int)
        stage = Stage(columns, tuple(classifiers), np.take(matrix, probe, axis=1))
        if fold != EVERYTHING:
            held_out[:, folds == fold] = stage.log_odds(np.compress(folds == fold, matrix, axis=1))
        return stage

    stage = in_threads(fit_without, [EVERYTHING, *np.unique(folds).tolist()])[0]
    parts = np.split(held_out, np.cumsum(sizes)[:-1], axis=1)
    return stage, [part.reshape(len(tasks), *a.targets.shape) for part, a in zip(parts, answers, strict=True)]


def _stacked(
    tables: Iterable[Table], answers: Sequence[Answers], keep: Callable[[str], bool]
) -> tuple[tuple[str, ...], Floats]:
    rest = iter(tables)
    first = next(rest)
    columns, start = tuple(filter(keep, first)), 0
    matrix = np.empty((len(columns), sum(answer.targets.size for answer in answers)), np.float32)
    for table, answer in zip(chain([first], rest), answers, strict=True):
        matrix[:, start : start + answer.targets.size] = to_matrix(table, columns, answer.targets.shape)
        start += answer.targets.size
    return columns, matrix
