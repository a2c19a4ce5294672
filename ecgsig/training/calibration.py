"""Making probabilities mean what they say on patients that the classifier has not seen."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.labelling.classes import classify
from ecgsig.models.model import Model
from ecgsig.odds import chance_of
from ecgsig.training.cache import Entry
from ecgsig.training.fitting import Tables, in_parallel
from ecgsig.training.folds import FOLDS
from ecgsig.training.tables import load_tables
from ecgsig.training.targets import UNKNOWN, beat_classes, class_bits, marked_classes, settled
from ecgsig.training.tasks import STAGE_TASKS

_UNCHANGED = np.array([1.0, 0.0])
# Where fewer records than folds have this many beats of a class, each fold's model hardly knows it, and calls
# for an offset that the whole model does not need.
_MANY_BEATS = 30
_PRIOR_BEATS = 10.0  # Pulls towards no correction, which decides where there are few beats.


def calibrate(tables: Tables, models: Mapping[int, Model]) -> Floats:
    """``(tasks, 2)``, from the beats of the undistorted records, each judged out of fold."""
    found = [
        x for some in in_parallel(_held_out, [(entry, models[fold]) for fold, entry in tables]) for x in some
    ]
    targets, odds = (np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))
    record, lines = np.repeat(np.arange(len(found)), [len(x) for x, _ in found]), []
    for task, task_odds in zip(STAGE_TASKS["beats"].tasks, odds, strict=True):
        usable, yes = settled(targets, task.yes, task.no)
        is_rare = np.sum(np.bincount(record, usable & yes) >= _MANY_BEATS) < FOLDS
        lines.append(fit_calibration(task_odds[usable], yes[usable], most_offset=0 if is_rare else np.inf))
    return np.array(lines)


def _held_out(entry: Entry, model: Model) -> list[tuple[Ints, Floats]]:
    """Few patients are paced, so a diagnosis that rules pacing out counts too, for that task alone."""
    found = []
    for example in load_tables(entry, "beats", model, real=True):
        classified, targets = classify(example.table, model), marked_classes(example)
        # An early beat in atrial fibrillation is never S, so it says nothing of that task.
        targets[classified.in_af & (targets & class_bits("NS") > 0)] = class_bits("NS")
        targets[(targets == UNKNOWN) & (beat_classes(example)[0] & class_bits("Q") == 0)] = class_bits("NSVF")
        found.append((targets, classified.odds))
    return found


def fit_calibration(log_odds: Floats, yes: Mask, *, most_offset: float = np.inf) -> Floats:
    """The slope and offset that best fit out-of-fold log odds to the truth (Platt, 1999)."""
    inputs = np.array([log_odds, np.ones(len(log_odds))], np.float64)

    def loss(line: Floats) -> tuple[float, Floats]:
        corrected, change = line @ inputs, line - _UNCHANGED
        surprise = np.logaddexp(0, np.where(yes, -corrected, corrected)).sum()
        return surprise + _PRIOR_BEATS * change @ change, inputs @ (
            chance_of(corrected) - yes
        ) + 2 * _PRIOR_BEATS * change

    return minimize(loss, _UNCHANGED, jac=True, bounds=[(0.2, 5), (None, most_offset)]).x.astype(np.float32)
