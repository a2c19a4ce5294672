"""From each beat's log odds of atrial fibrillation to episodes."""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.columns import ColumnTable
from ecgsig.jit import kernel
from ecgsig.leads.running import running_mean
from ecgsig.models.settings import Decisions
from ecgsig.odds import chance_of
from ecgsig.spans import Spans

_SUREST = 1e-7


def af_chance(table: ColumnTable, decisions: Decisions) -> Floats:
    """Each beat's chance of lying in atrial fibrillation; zero if the model does not look for it.

    A Markov chain holds an episode together and, unlike a moving mean, leaves its edges sharp.
    """
    if "af_odds" not in table.values:
        return np.zeros(len(table), np.float32)
    own = running_mean(chance_of(table["af_odds"]), decisions.af_reach, decisions.af_reach)
    return _posterior(own, decisions.af_evidence, decisions.af_switch_chance)


@kernel
def _posterior(own: Floats, evidence: float, switch: float) -> Floats:
    """The forward-backward algorithm for two states, in odds."""
    odds, forward = np.empty(len(own)), np.empty(len(own))
    posterior, prior = np.empty(len(own), np.float32), 1.0
    for beat in range(len(own)):
        odds[beat] = ((own[beat] + _SUREST) / (1 + _SUREST - own[beat])) ** evidence
        forward[beat] = prior * odds[beat]
        prior = _next_odds(forward[beat], switch)
    prior = 1.0
    for beat in range(len(own) - 1, -1, -1):
        posterior[beat] = 1 - 1 / (1 + forward[beat] * prior)
        prior = _next_odds(prior * odds[beat], switch)
    return posterior


@kernel
def _next_odds(odds: float, switch: float) -> float:
    return (odds * (1 - switch) + switch) / (odds * switch + 1 - switch)


def af_spans(samples: Positions, chance: Floats, others: Spans, length: int, *, shortest: int) -> Spans:
    """Runs of ``shortest`` beats or more, from midway between two beats, across unreadable time.

    Half as many beats will do if they are the whole record.
    """
    if not len(runs := Spans.from_mask("af", chance > 0.5).bounds):
        return Spans()
    edges = np.concatenate(([0], (samples[:-1] + samples[1:]) // 2, [length]))
    long_enough = runs[:, 1] - runs[:, 0] >= min(shortest, max(len(samples), shortest // 2))
    episodes = Spans.from_bounds("af", edges[runs[long_enough]])
    within = Spans.from_bounds("af", samples[runs[long_enough] - np.array([0, 1])])
    return episodes - (x for x in others if x.kind != "unreadable" or not within.holds(x.start))
