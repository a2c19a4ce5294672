"""Further trees that are fitted to what a model gets wrong, and add nothing where no review speaks.

Reviewed beats pull the model's own log odds towards their labels. Anchors, which are rows unlike any that was
reviewed, pull the addition towards zero. So a class that the review lacks stays as it was.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from ecgsig.arrays import Floats, Labels, Mask
from ecgsig.models.forest import Forest, from_xgboost, weighted_sum
from ecgsig.models.model import Model
from ecgsig.models.stages import CLASS_TASKS
from ecgsig.odds import chance_of

# Chosen with the simulated reviewer of benchmarks/adaptation.py, on training patients held out of the model.
_ROUNDS = 80
_TREES = {"eta": 0.3, "max_depth": 3, "reg_lambda": 3, "min_child_weight": 0, "colsample_bytree": 0.15}
_RARER_WEIGHT = 2.0  # Of the positive class of each task.
_ANCHOR_WEIGHT = 2.0  # Of each kind of anchor together, in a short review.
_SHORT_REVIEW = 400  # Beats. Beyond this, the anchors' weight grows with the root of the number.
_MIXTURES = 400
_LEAST_ERROR = 0.25  # A task is left alone unless a changed beat is further than this chance from its label.


class Reviewed(NamedTuple):
    """A row for each beat and lead, with the rows innermost.

    Attributes
    ----------
    matrix, odds
        The columns of the stage ``beats``, and the model's final log odds for each task.
    labels, automatic
        The reviewer's class or ``""``, and the model's.
    weights
        The lead's share in the beat.
    """

    matrix: Floats
    odds: Floats
    labels: Labels
    automatic: Labels
    weights: Floats


def with_residuals(model: Model, parts: Sequence[Reviewed]) -> Model:
    """The model, whose stage ``beats`` must hold trees, with more trees for each task that it got wrong."""
    rows = Reviewed(*(np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True)))
    stage = model.stages["beats"]
    anchors, anchor_weights = _anchors(rows, stage.probe)
    classifiers = list(stage.classifiers)
    for task, (positive, negative) in enumerate(CLASS_TASKS.values()):
        used = np.isin(rows.labels, [*positive, *negative])
        slope, offset = model.calibration[task]
        yes, odds = np.isin(rows.labels[used], [*positive]), slope * rows.odds[task, used] + offset
        if np.any((np.abs(chance_of(odds) - yes) > _LEAST_ERROR) & (rows.labels != rows.automatic)[used]):
            weights = rows.weights[used] * np.where(yes, _RARER_WEIGHT, 1)
            added = _fit(np.hstack([rows.matrix[:, used], anchors]), odds, yes, weights, anchor_weights)
            classifiers[task] = weighted_sum([cast(Forest, classifiers[task]), added], [1, 1 / slope])
    return replace(model, stages={**model.stages, "beats": replace(stage, classifiers=tuple(classifiers))})


def _anchors(rows: Reviewed, probe: Floats) -> tuple[Floats, Floats]:
    """The model's own rows, mixtures of those column by column, and the beats that nobody reviewed.

    The last count as much as the review is made of changes. If it confirms nothing, they are all that shows
    where the model was right. Those of a class that the review neither gives nor overrules count in full.
    """
    rng, seen = np.random.default_rng(0), rows.labels != ""
    some = rows.matrix[:, rng.integers(len(seen), size=_MIXTURES // 4)]
    pool = np.hstack([np.tile(probe, 4), some])
    mixtures = np.take_along_axis(pool, rng.integers(pool.shape[1], size=(len(pool), _MIXTURES)), axis=1)
    unmentioned = ~np.isin(rows.automatic, [rows.labels[seen], rows.automatic[seen]])
    groups = [
        *((matrix, _ANCHOR_WEIGHT) for matrix in (probe, mixtures, rows.matrix[:, unmentioned])),
        (rows.matrix[:, ~seen], np.mean((rows.labels != rows.automatic)[seen])),
    ]
    growth = np.sqrt(max(1, rows.weights[seen].sum() / _SHORT_REVIEW))
    weights = [np.full(matrix.shape[1], growth * total / max(matrix.shape[1], 1)) for matrix, total in groups]
    return np.hstack([matrix for matrix, _ in groups]), np.concatenate(weights)


def _fit(matrix: Floats, odds: Floats, yes: Mask, weights: Floats, anchor_weights: Floats) -> Forest:
    """Logistic loss on the first rows, starting from their ``odds``, and squared loss on the anchors."""
    import xgboost

    def loss(added: Floats, _: object) -> tuple[Floats, Floats]:
        chance = chance_of(odds + added[: len(odds)])
        slopes = np.append((chance - yes) * weights, added[len(odds) :] * anchor_weights)
        return slopes, np.append(chance * (1 - chance) * weights, anchor_weights)

    options = _TREES | {"base_score": 0, "max_delta_step": 2, "max_bin": 64, "nthread": 1}
    return from_xgboost(xgboost.train(options, xgboost.DMatrix(matrix.T, nthread=1), _ROUNDS, obj=loss))
