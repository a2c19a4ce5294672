"""From the log odds of a judged beat table to classes."""

import numpy as np

from ecgsig.arrays import Floats, Labels
from ecgsig.beats import CLASSES
from ecgsig.columns import ColumnTable
from ecgsig.features.fusion import across_leads
from ecgsig.features.network import NETWORK
from ecgsig.leads.running import filled, running_mean, running_quantile
from ecgsig.models.settings import Decisions
from ecgsig.models.stages import CLASS_TASKS
from ecgsig.odds import chance_of

_PACED, _VENTRICULAR, _FUSION, _ATRIAL = range(len(CLASS_TASKS))
_V, _Q = map(CLASSES.index, "VQ")
_SUREST = 8.0  # Of the network's log odds, so that it cannot give a class that the trees never saw.
_FAR = 1e6  # A beat with no lookalike at all is infinitely far from one.
_STRETCH_REACH = 10
_RUN_REACH = 2  # A median over five beats keeps runs of three.


def class_odds(table: ColumnTable, in_af: Floats, decisions: Decisions) -> Floats:
    """``(tasks, beats)`` log odds over all leads, blended with each beat's lookalikes and its rhythm."""
    weight = table["weight"]
    odds = np.array([across_leads(table[task], weight) for task in CLASS_TASKS]) / weight.sum(axis=0)
    for task, share in enumerate(decisions.network_shares, _VENTRICULAR):
        if share:
            odds[task] += share * table[NETWORK[task - _VENTRICULAR]].clip(-_SUREST, _SUREST)
    sure = running_mean(table["quality"] * table["beat_chance"], 1, 1) ** decisions.doubt_power
    for task, share in enumerate(decisions.lookalike_shares):
        if share:
            alike = table["same_timing" if task == _ATRIAL else "same_shape"]
            distance = np.minimum(alike.distance[:, 0], _FAR) * decisions.lookalike_falloff[task] * sure
            odds[task] += share * filled(alike.mean(odds[task]) - odds[task]) / (1 + distance**2)
    if "ventricular_rhythm_odds" in table.values:
        in_run = _run_odds(table, decisions)
        odds[_VENTRICULAR] = np.where(in_run > 0, np.maximum(odds[_VENTRICULAR], in_run), odds[_VENTRICULAR])
    odds[_ATRIAL] -= decisions.af_against_s * in_af
    return odds


def _run_odds(table: ColumnTable, decisions: Decisions) -> Floats:
    """That a beat is in a ventricular run: the most that its beats, its signal or the clinical rule gives."""
    own = table["ventricular_rhythm_odds"]
    # A run's doubtful beats follow the rest of it, if their lookalikes agree.
    with_its_run = np.minimum(
        table["same_shape"].mean(own), running_mean(own, _STRETCH_REACH, _STRETCH_REACH)
    )
    by_beats = np.fmax(np.minimum(own, running_quantile(own, _RUN_REACH, _RUN_REACH)), with_its_run)
    odds = np.fmax(
        by_beats - decisions.least_rhythm_odds,
        table["tachycardia_odds_here"] - decisions.least_tachycardia_odds,
    )
    most_jitter, least_width, most_steepness = decisions.wide_rhythm
    wide = (table["run_qrs_width"] > least_width) & (table["run_qrs_steepness"] < most_steepness)
    wide &= table["rr_least_jitter"] < most_jitter
    fast = table["stretch_rr_s"] < decisions.tachycardia_rr_s
    wide &= fast | (table["stretch_usual_p_size"] < decisions.most_p_size)
    return np.where(wide, np.fmax(odds, decisions.wide_odds), odds)


def probabilities(odds: Floats, calibration: Floats) -> Floats:
    """``(classes, beats)`` in the order N, S, V, F, Q."""
    paced, ventricular, fusion, atrial = chance_of(odds * calibration[:, :1] + calibration[:, 1:])
    above, below = (1 - paced) * (1 - ventricular), (1 - paced) * ventricular
    return np.array([above * (1 - atrial), above * atrial, below * (1 - fusion), below * fusion, paced])


def decide(chances: Floats, decisions: Decisions) -> tuple[Labels, Floats]:
    """Each beat's label, and the probability of that label, from ``(classes, beats)`` probabilities."""
    favoured = chances * np.array(decisions.class_weights)[:, None]
    favoured[_Q] *= chances[_V] <= decisions.most_v_over_q * chances[_Q]
    chosen = favoured.argmax(axis=0)
    return np.array(CLASSES)[chosen], chances[chosen, np.arange(len(chosen))]
