"""Fitting a stage once per fold, so that the next stage learns from answers on unseen patients."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.features.class_templates import NEAREST
from ecgsig.models.model import Model, Stage
from ecgsig.models.stages import STAGE_KINDS
from ecgsig.training.cache import Entry
from ecgsig.training.learners import NEVER, fit
from ecgsig.training.rows import Rows
from ecgsig.training.tables import load_tables
from ecgsig.training.targets import settled
from ecgsig.training.tasks import BinaryTask, StageTasks

EVERYTHING = -1
"""The fold that holds out nothing: its model is the one that is kept."""

_PROBE_ROWS = 16
_BUNDLES_FOR_PROCESSES = 24  # Fewer do not repay starting them.
_MOST_JOBS = 6  # Each needs about 1 GB.

Tables = Sequence[tuple[int, Entry]]
"""Each bundle's fold and cached tables."""


def in_parallel(
    function: Callable[..., Any], arguments: Sequence[tuple], *, prefer: str = "", jobs: int = 0
) -> Iterator[Any]:
    """The results in order. Short examples spend their time in Python, so many get worker processes."""
    prefer = prefer or ("threads" if len(arguments) < _BUNDLES_FOR_PROCESSES else "processes")
    jobs = jobs or min(joblib.cpu_count(), _MOST_JOBS)
    # joblib's sharing of large arrays prints tracebacks once loky has been imported too.
    run = joblib.Parallel(jobs, prefer=prefer, return_as="generator", batch_size=1, max_nbytes=None)
    return run(joblib.delayed(function)(*each) for each in arguments)


@dataclass(frozen=True)
class _Gathered:
    """Labelled rows. ``matrices`` has the columns that all folds share, and then each fold's own."""

    matrices: Sequence[Floats]
    targets: Ints
    weights: Floats
    folds: Ints


def cross_fit(
    name: str,
    tasks: StageTasks,
    tables: Tables,
    models: Mapping[int, Model],
    without: Sequence[str],
    scratch: Path,
) -> dict[int, Stage]:
    """The stage ``name`` for each of the folds' ``models``, fitted on the other folds' rows.

    The columns ``without`` are left out.
    """
    kind = STAGE_KINDS[name]
    shared = tuple(x for x in kind.columns if x not in (*without, *NEAREST))
    nearest = tuple(x for x in NEAREST if x in kind.columns)
    own = {  # These depend on the fold's normal and PVC templates.
        fold: tuple(
            x for x in (model.templates.match_columns * (name == "beats") + nearest) if x not in without
        )
        for fold, model in models.items()
    }
    gather = partial(_gather, name, tasks, models, shared, own)
    with ExitStack() as files:
        rows = _on_disk(
            in_parallel(gather, tables), lambda: files.enter_context(tempfile.TemporaryFile(dir=scratch))
        )
        if rows is None:  # The labels say nothing of it, as of atrial fibrillation without rhythms.
            probe = np.zeros((len(shared), _PROBE_ROWS), np.float32)
            return dict.fromkeys(models, Stage(shared, (NEVER,) * len(tasks.tasks), probe))
        parts = {fold: (own, rows.matrices[0]) for fold, own in zip(models, rows.matrices[1:], strict=True)}

        def fit_without(fold: int, task: BinaryTask) -> Any:
            usable, yes = settled(rows.targets, task.yes, task.no)
            index = np.flatnonzero(usable & (rows.folds != fold))
            columns = np.flatnonzero([x not in task.hidden for x in own[fold] + shared])
            return fit(task.learner, Rows(parts[fold], index, columns, yes[index], rows.weights[index]))

        fitted = in_parallel(fit_without, list(product(models, tasks.tasks)), prefer="threads")
        classifiers, count = list(fitted), len(tasks.tasks)
        return {
            fold: Stage(
                own[fold] + shared,
                tuple(classifiers[number * count : (number + 1) * count]),
                probe_of(parts[fold]),
            )
            for number, fold in enumerate(models)
        }


def probe_of(parts: Sequence[Floats]) -> Floats:
    """A few ``(columns, rows)`` of ``(rows, columns)`` matrices that stand side by side."""
    some = np.linspace(0, len(parts[0]) - 1, _PROBE_ROWS).astype(int)
    return np.hstack([part[some] for part in parts]).T.copy()


def _gather(
    name: str,
    tasks: StageTasks,
    models: Mapping[int, Model],
    shared: tuple[str, ...],
    own: Mapping[int, tuple[str, ...]],
    fold: int,
    entry: Entry,
) -> _Gathered | None:
    """A bundle's rows, with the earlier stages' log odds from the model that has not seen it."""
    kind, found = STAGE_KINDS[name], []
    for example in load_tables(entry, kind.table, models[fold]):
        targets, weights = tasks.targets(example)
        targets, weights = targets.ravel(), weights.ravel()
        labelled = np.any([settled(targets, x.yes, x.no)[0] for x in tasks.tasks], axis=0) & (weights > 0)
        if not labelled.any():
            continue
        table = models[fold].judge(kind.table, example.table)
        matrices = [table.matrix(shared, per_lead=kind.per_lead)]
        if own[fold]:
            table["windows"]  # Once, for every fold's templates.
        for other, model in models.items():
            with_its_templates = replace(table, values=table.values | {"templates": model.templates})
            matrices.append(with_its_templates.matrix(own[other], per_lead=kind.per_lead))
        found.append((targets[labelled], weights[labelled], *(x.T[labelled] for x in matrices)))
    if not found:
        return None
    targets, weights, *matrices = map(np.concatenate, zip(*found, strict=True))
    return _Gathered(
        matrices, targets.astype(np.uint8), weights.astype(np.float32), np.full(len(targets), fold, np.int8)
    )


def _on_disk(blocks: Iterable[_Gathered | None], new_file: Callable[[], Any]) -> _Gathered | None:
    """All the blocks, with their matrices mapped from files."""
    files: list[tuple[Any, int]] = []
    labels = []
    for block in filter(None, blocks):
        files = files or [(new_file(), matrix.shape[1]) for matrix in block.matrices]
        for (file, _), matrix in zip(files, block.matrices, strict=True):
            np.ascontiguousarray(matrix).tofile(file)
        labels.append((block.targets, block.weights, block.folds))
    if not labels:
        return None
    targets, weights, folds = map(np.concatenate, zip(*labels, strict=True))
    matrices = [
        np.asarray(np.memmap(file, np.float32, "r", shape=(len(targets), width)))
        if width
        else np.empty((len(targets), 0), np.float32)
        for file, width in files
    ]
    return _Gathered(matrices, targets, weights, folds)
