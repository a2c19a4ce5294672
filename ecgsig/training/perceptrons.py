"""Fitting a perceptron to a stage's rows, some of whose labels are wrong."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from ecgsig.arrays import Floats
from ecgsig.models.perceptron import Perceptron, standardised
from ecgsig.training.rows import Rows

# These were chosen by cross-validation over the training patients.
_JITTER, _DROPOUT = 0.12, 0.15  # Of the standardised columns, so that none is relied on alone.
_MISLABELLED = 0.02
_RATE, _DECAY = 4e-3, 0.1
_BATCH, _ROUND = 512, 8192  # Rows in a step, and between two estimates of which labels are wrong.
_AVERAGED = 0.4  # The share of the rounds, at the end, whose weights are averaged.
_LEAST_ROUNDS, _MOST_PASSES = 3, 24  # Over the rows, which stops a small table sooner.


@dataclass(frozen=True)
class Descent:
    """The mean of ``bags`` of scikit-learn's perceptrons, each after ``rounds`` draws from ``rows`` rows."""

    rounds: int
    width: int
    rows: int = 300_000
    yes_weight: float = 1.0
    bags: int = 1

    def __call__(self, rows: Rows) -> Perceptron:
        rows = replace(rows, weights=np.where(rows.yes, self.yes_weight * rows.weights, rows.weights))
        rows = rows.drawn(rows.balanced_chance(self.rows), np.random.default_rng(0))
        table = np.ascontiguousarray(rows.matrix())
        scaling = _scaling(table)
        table = standardised(table, np.arange(len(table), dtype=np.int32), scaling).T.copy()
        first, second, output = zip(*(self._bag(table, rows, x) for x in range(self.bags)), strict=True)
        return Perceptron(
            rows.columns.astype(np.int32),
            scaling,
            np.vstack(first),
            np.hstack((block_diag(*(x[:, :-1] for x in second)), np.vstack(second)[:, -1:])),
            np.hstack((*(x[:, :-1] for x in output), sum(x[:, -1:] for x in output))) / self.bags,
        )

    def _bag(self, table: Floats, rows: Rows, seed: int) -> list[Floats]:
        """The layers, as `Perceptron` holds them, for a standardised ``(rows, columns)`` table."""
        from sklearn.neural_network import MLPClassifier

        rng, widths = np.random.default_rng(seed), (self.width, self.width // 2)
        network = MLPClassifier(
            widths,
            alpha=_DECAY,
            batch_size=_BATCH,
            learning_rate_init=_RATE,
            random_state=seed,
            shuffle=False,
        )
        jitter = rng.normal(0, _JITTER, (2 * _ROUND, table.shape[1])).astype(np.float32)
        kept = (rng.random(jitter.shape) > _DROPOUT) / np.float32(1 - _DROPOUT)
        # Halfway between drawing a heavy row more often, and weighing it more when it is drawn.
        need = np.sqrt(rows.weights, dtype=float) * (1 + rows.yes)
        rounds, history = min(self.rounds, _LEAST_ROUNDS + _MOST_PASSES * len(rows) // _ROUND), list[Any]()
        for drawn in rng.choice(len(rows), (rounds, _ROUND), p=need / need.sum()):
            some, yes, weights = table[drawn], rows.yes[drawn], rows.weights[drawn] / need[drawn]
            if history:
                weights *= _trust(network.predict_proba(some)[np.arange(_ROUND), yes.astype(int)])
            some += jitter[rng.integers(_ROUND) :][:_ROUND]
            some *= kept[rng.integers(_ROUND) :][:_ROUND]
            network.partial_fit(some, yes, weights, classes=[False, True])
            history.append([np.vstack(x).T for x in zip(network.coefs_, network.intercepts_, strict=True)])
        last = history[-round(_AVERAGED * rounds) :]
        return [np.mean(x, axis=0, dtype=np.float32) for x in zip(*last, strict=True)]


def _scaling(matrix: Floats) -> Floats:
    """The median and the spread of each column. One that is mostly constant is scaled by its rare values."""
    scaling = np.tile(np.array([0, 1], np.float32), (len(matrix), 1))
    for row, column in zip(scaling, matrix, strict=True):
        if len(known := column[column == column]):
            low, middle, high = np.percentile(known, (15, 50, 85))
            row[:] = middle, max((high - low) / 2, known.std() / 20) or 1
    return scaling


def _trust(chance: Floats) -> Floats:
    """That a label is right, given the ``chance`` that the perceptron gives it."""
    right = (1 - 2 * _MISLABELLED) * chance
    return right / (right + _MISLABELLED)
