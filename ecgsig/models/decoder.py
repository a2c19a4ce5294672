"""From log odds, row by row, to the states of a sequence: a conditional random field with learnt costs.

The states form a chain of binary tasks. The first task is the last state against all the others, the second
is the last but one against the rest, and so on. State 0 is what remains.
"""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.jit import kernel

ACTIVITY = ("beating", "silent", "unreadable", "vf")
"""The states of the timeline."""

RHYTHM = ("sinus", "af", "ventricular")
"""The states of the beats. ``sinus`` is any rhythm that is neither of the others."""

_SUREST = 30.0  # Of a log chance, so that no state's weight rounds to zero.


@dataclass(frozen=True)
class Decoder:
    """The costs of one kind of sequence.

    Attributes
    ----------
    evidence
        ``(tasks,)`` what each task's log chance counts for. Neighbours are not independent, so it is under 1.
    costs
        ``(states, states)`` of going from one row's state to the next's.
    """

    evidence: Floats
    costs: Floats

    def is_sound(self, states: int) -> bool:
        shapes = self.evidence.shape == (states - 1,) and self.costs.shape == (states, states)
        return shapes and bool(np.all(np.abs(np.append(self.evidence, self.costs)) < 10 * _SUREST))

    def chances(self, odds: Floats, allowed: Mask | bool = True) -> Floats:
        """``(rows, states)`` from ``(tasks, rows)`` log odds, among the states ``allowed`` in each row."""
        evidence = self.evidence @ log_chances(odds).reshape(len(odds), -1)
        weights = np.exp(evidence).reshape(-1, len(odds) + 1) * allowed
        return posterior(weights, np.exp(-self.costs), np.zeros(len(weights), bool))[0]


def log_chances(odds: Floats) -> Floats:
    """``(tasks, rows, states)``: what each task says of each state."""
    odds = odds.clip(-_SUREST, _SUREST).astype(np.float64)
    no, out = -np.log1p(np.exp(odds)), np.zeros((*odds.shape, len(odds) + 1))
    for task, state in enumerate(range(len(odds), 0, -1)):
        out[task, :, :state], out[task, :, state] = no[task, :, None], no[task] + odds[task]
    return out


def posterior(weights: Floats, steps: Floats, starts: Mask) -> tuple[Floats, Floats, float]:
    """The forward-backward algorithm, over sequences that begin at the first row and at the ``starts``.

    Gives each row's chances, the expected number of each step, and the log of the weight of all paths.
    """
    rows, states = weights.shape
    chances, scale, taken = np.zeros((rows, states)), np.zeros(rows), np.zeros((states, states))
    _forward_backward(weights, steps, starts, np.empty((2, states)), chances, scale, taken)
    return chances, taken, float(np.log(scale).sum())


@kernel
def _forward_backward(
    weights: Floats, steps: Floats, starts: Mask, room: Floats, chances: Floats, scale: Floats, taken: Floats
) -> None:
    (rows, states), ahead, later = weights.shape, room[0], room[1]
    for row in range(rows):
        for state in range(states):
            reached = 1.0 if row == 0 or starts[row] else 0.0
            for before in range(0 if reached else states):
                reached += chances[row - 1, before] * steps[before, state]
            chances[row, state] = reached * weights[row, state]
            scale[row] += chances[row, state]
        for state in range(states):
            chances[row, state] /= scale[row]
    for state in range(states):
        ahead[state] = 1
    for row in range(rows - 1, -1, -1):
        for state in range(states):
            chances[row, state] *= ahead[state]
            later[state] = ahead[state] * weights[row, state] / scale[row]
        for before in range(states):
            ahead[before] = 1.0 if row == 0 or starts[row] else 0.0
            for state in range(0 if ahead[before] else states):
                ahead[before] += steps[before, state] * later[state]
                taken[before, state] += chances[row - 1, before] * steps[before, state] * later[state]
