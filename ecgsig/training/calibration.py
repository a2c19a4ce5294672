"""Making probabilities mean what they say on patients that the classifier has not seen."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.labelling.af_spans import af_chance
from ecgsig.labelling.classes import class_odds
from ecgsig.models.model import Model
from ecgsig.odds import chance_of
from ecgsig.training.cache import Entry
from ecgsig.training.fitting import Tables, in_parallel
from ecgsig.training.tables import load_tables
from ecgsig.training.targets import marked_classes, settled
from ecgsig.training.tasks import STAGE_TASKS

_UNCHANGED = np.array([1.0, 0.0])
_PRIOR_BEATS = 10.0  # Pulls towards no correction, which decides where there are few beats.


def calibrate(tables: Tables, models: Mapping[int, Model]) -> Floats:
    """``(tasks, 2)``, from the marked beats of the undistorted records, each judged out of fold."""
    found = [
        x for some in in_parallel(_held_out, [(entry, models[fold]) for fold, entry in tables]) for x in some
    ]
    targets, odds = (np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))
    lines = []
    for task, task_odds in zip(STAGE_TASKS["beats"].tasks, odds, strict=True):
        usable, yes = settled(targets, task.yes, task.no)
        lines.append(fit_calibration(task_odds[usable], yes[usable]))
    return np.array(lines)


def _held_out(entry: Entry, model: Model) -> list[tuple[Ints, Floats]]:
    found, decisions = [], model.settings.decisions
    for example in load_tables(entry, "beats", model, real=True):
        if len(example.truth.positions):
            table = model.judge("beats", example.table)
            found.append((marked_classes(example), class_odds(table, af_chance(table, decisions), decisions)))
    return found


def fit_calibration(log_odds: Floats, yes: Mask) -> Floats:
    """The slope and offset that best fit out-of-fold log odds to the truth (Platt, 1999)."""
    inputs = np.array([log_odds, np.ones(len(log_odds))], np.float64)

    def loss(line: Floats) -> tuple[float, Floats]:
        corrected, change = line @ inputs, line - _UNCHANGED
        surprise = np.logaddexp(0, np.where(yes, -corrected, corrected)).sum()
        return surprise + _PRIOR_BEATS * change @ change, inputs @ (
            chance_of(corrected) - yes
        ) + 2 * _PRIOR_BEATS * change

    return minimize(loss, _UNCHANGED, jac=True, bounds=[(0.2, 5), (None, None)]).x.astype(np.float32)
