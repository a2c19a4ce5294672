"""Fitting the stage that reads timing alone. It needs no signal, so it learns from many more patients."""

from collections.abc import Sequence

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.columns import ColumnTable
from ecgsig.leads.running import running_mean
from ecgsig.models.model import Stage
from ecgsig.models.stages import STAGE_KINDS
from ecgsig.training.fitting import in_parallel, probe_of
from ecgsig.training.learners import Boosting, fit
from ecgsig.training.rows import Rows
from ecgsig.training.sequences import Atria, BeatSequence

_LEARNERS = (
    Boosting(rounds=150, leaves=24, rows=200_000, rate=0.12),
    Boosting(rounds=100, leaves=20, rows=100_000, rate=0.15),
)
_LEAST_PATIENTS = 12  # With S beats, and with atrial fibrillation.
# One patient's beats are much alike, so beyond these each weighs less: of all kinds, and of the positive one.
_FULL_WEIGHT_BEATS, _FULL_WEIGHT_POSITIVES = 1500, 300
_EARLY, _EASY_SHARE = -0.08, 0.06  # A beat that is less early for its rhythm is rarely S, and few are kept.
_EDGE_REACH, _EDGE_WEIGHT = 20, 5.0  # Beats near a change of rhythm, which are few and decide its time.


def can_teach_timing(sequences: Sequence[BeatSequence]) -> bool:
    atrial = sum("S" in x.labels for x in sequences)
    return min(atrial, sum(Atria.FIBRILLATING in x.atria for x in sequences)) >= _LEAST_PATIENTS


def fit_timing(sequences: Sequence[BeatSequence]) -> Stage:
    """Its patients are none of the folds', so all folds share it."""
    drawn = zip(*in_parallel(_drawn, list(enumerate(sequences)), prefer="threads"), strict=True)
    tasks = []
    for learner, parts in zip(_LEARNERS, drawn, strict=True):
        matrix, yes, weights = map(np.concatenate, zip(*parts, strict=True))
        tasks.append(
            (learner, Rows((matrix,), np.arange(len(yes)), np.arange(matrix.shape[1]), yes, weights))
        )
    classifiers = tuple(in_parallel(fit, tasks))
    return Stage(STAGE_KINDS["timing"].columns, classifiers, probe_of([matrix]))


def _drawn(seed: int, sequence: BeatSequence) -> list[tuple[Floats, Mask, Floats]]:
    """For each task, some of a patient's ``(rows, columns)``, their targets and their weights."""
    (rr_s, labels, atria), kind, rng = sequence, STAGE_KINDS["timing"], np.random.default_rng(seed)
    table = ColumnTable(kind.registry, {"rr_s": rr_s, "ordinary": (labels != "V")[None]}, (0,), len(rr_s))
    matrix, in_af = table.matrix(kind.columns, per_lead=False).T, atria >= Atria.FIBRILLATING
    early = np.fmin(table["rr_vs_next"], table["rr_vs_longer"]) < _EARLY
    at_edge = running_mean(in_af != np.roll(in_af, 1), _EDGE_REACH, _EDGE_REACH) > 0
    tasks = (
        (np.isin(labels, ("N", "S")) & (atria == Atria.ORDERLY), labels == "S", early | (labels == "S"), 1),
        (
            atria != Atria.UNKNOWN,
            in_af,
            at_edge | (table["rr_jitter_nearby"] > -_EARLY) ^ in_af,
            _EDGE_WEIGHT,
        ),
    )
    found = []
    for known, yes, hard, edge_weight in tasks:
        weights = known * min(1.0, np.sqrt(_FULL_WEIGHT_BEATS / (1 + known.sum())))
        weights = weights * np.where(yes, min(1, np.sqrt(_FULL_WEIGHT_POSITIVES / (1 + weights @ yes))), 1)
        weights *= np.where(at_edge, edge_weight, 1)
        chance = np.minimum(weights * np.where(hard, 1, _EASY_SHARE), 1)
        kept = rng.random(len(chance)) < chance
        found.append((matrix[kept], yes[kept], weights[kept] / chance[kept]))
    return found
