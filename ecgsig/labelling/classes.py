"""From a piece's table of beats to their rhythm and their classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Labels, Mask
from ecgsig.atria import FLUTTER
from ecgsig.beats import CLASSES
from ecgsig.columns import ColumnTable
from ecgsig.features.atrial_ectopy import ATRIAL_ECTOPY
from ecgsig.features.fusion import across_leads
from ecgsig.features.network import NETWORK
from ecgsig.features.similarity import TEMPLATE_TASKS
from ecgsig.labelling.atria import atrial_rhythms
from ecgsig.leads.running import filled, running_mean
from ecgsig.models.decoder import RHYTHM
from ecgsig.models.model import Model
from ecgsig.models.stages import CLASS_TASKS
from ecgsig.odds import chance_of
from ecgsig.spans import Spans

_AF, _RUN = RHYTHM.index("af"), RHYTHM.index("ventricular")
_VENTRICULAR, _ATRIAL = map(list(CLASS_TASKS).index, ("ventricular_odds", "atrial_odds"))
_N, _S, _V, _Q = map(CLASSES.index, "NSVQ")
_SUREST = 8.0  # Of added log odds, so that they cannot give a class that the beat's own trees never saw.
_FAR = 1e6  # A beat with no lookalike at all is infinitely far from one.
_NEVER = -30.0  # The log odds of a rhythm that the model does not look for.


@dataclass(frozen=True)
class Classified:
    """Each beat's label and rhythm, ``(classes, beats)`` probabilities and ``(tasks, beats)`` log odds.

    ``atria`` and ``premature`` are those of `Beats`.
    """

    labels: Labels
    in_af: Mask
    probabilities: Floats
    odds: Floats
    atria: Ints
    premature: Mask


def classify(table: ColumnTable, model: Model) -> Classified:
    """No beat in atrial fibrillation is S, and a ventricular rhythm makes its beats ventricular."""
    model.judge("templates", table["patient_templates"])
    model.judge("beats", table)
    rhythm = model.decoders["rhythm"].chances(rhythm_odds(table, model)).astype(np.float32)
    states = rhythm.argmax(axis=1)
    atria, decisions = atrial_rhythms(table), model.settings.decisions
    in_af = _lasting((states == _AF) | (atria == FLUTTER), states == _RUN, decisions.af_shortest)
    in_run = rhythm[:, _RUN] * (states == _RUN)

    odds, weights = class_odds(table, model), np.array(decisions.class_weights)[:, None]
    chances = _chances(odds, model, in_run)
    premature = in_af & (weights[_S] * chances[_S] > weights[_N] * chances[_N])
    favoured = weights * _without_s(chances, in_af)
    if earlier := model.settings.earlier:
        favoured[_Q] *= chances[_V] <= earlier.most_v_over_q * chances[_Q]

    # The atrial context chooses between N and S. It says nothing of whether a beat is conducted.
    odds[_ATRIAL] += _atrial_context(table, model, rhythm[:, _AF])
    chances, best = _without_s(_chances(odds, model, in_run), in_af), favoured.argmax(axis=0)
    best = np.where(best < _V, (weights * chances)[:_V].argmax(axis=0), best)
    return Classified(np.array(CLASSES)[best], in_af, chances, odds, atria, premature)


def _chances(odds: Floats, model: Model, in_run: Floats) -> Floats:
    """``(classes, beats)`` from the log odds of the tasks, and the chance of being in a ventricular run."""
    paced, ventricular, fusion, atrial = chance_of(odds * model.calibration[:, :1] + model.calibration[:, 1:])
    ventricular = np.maximum(ventricular, in_run)
    above, below = (1 - paced) * (1 - ventricular), (1 - paced) * ventricular
    return np.array([above * (1 - atrial), above * atrial, below * (1 - fusion), below * fusion, paced])


def _without_s(chances: Floats, in_af: Mask) -> Floats:
    moved = chances[_S] * in_af
    return np.vstack((chances[_N] + moved, chances[_S] - moved, chances[_V:]))


def rhythm_odds(table: ColumnTable, model: Model) -> Floats:
    """``(2, beats)``: of a ventricular rhythm, and otherwise of atrial fibrillation."""
    odds = np.full((2, len(table)), _NEVER)
    for row, name in enumerate(("ventricular_rhythm_odds", "af_odds")):
        odds[row] = table.values.get(name, _NEVER)
    if model.settings.earlier:
        odds[1] = model.settings.earlier.af_odds(odds[1])
    return odds


def class_odds(table: ColumnTable, model: Model) -> Floats:
    """``(tasks, beats)`` log odds over all leads, before calibration and the atrial context."""
    odds = across_leads(table.stack(CLASS_TASKS), table["weight"]) / table["weight"].sum(axis=0)
    decisions = model.settings.decisions
    _add(odds[1:], decisions.network_shares, NETWORK, table)
    sure = running_mean(table["quality"] * table["beat_chance"], 1, 1) ** decisions.doubt_power
    for task, share in enumerate(decisions.lookalike_shares):
        if share:
            alike = table["same_timing" if task == _ATRIAL else "same_shape"]
            distance = np.minimum(alike.distance[:, 0], _FAR) * decisions.lookalike_falloff[task] * sure
            odds[task] += share * filled(alike.mean(odds[task]) - odds[task]) / (1 + distance**2)
    _add(odds, decisions.template_shares, [f"similar_{task}" for task in TEMPLATE_TASKS], table)
    if decisions.artefact_against_v:
        odds[_VENTRICULAR] -= decisions.artefact_against_v * np.logaddexp(0, table["similar_artefact_odds"])
    return odds


def _atrial_context(table: ColumnTable, model: Model, decoded_af: Floats) -> Floats:
    """``(beats,)`` that the other beats add to the log odds of S."""
    if model.settings.earlier:
        return -model.settings.earlier.af_against_s * decoded_af
    shares = np.array(model.settings.decisions.atrial_shares, np.float32)
    return shares @ table.stack(ATRIAL_ECTOPY) if shares.any() else np.zeros(len(table), np.float32)


def _add(odds: Floats, shares: Sequence[float], columns: Sequence[str], table: ColumnTable) -> None:
    for own, share, column in zip(odds, shares, columns, strict=False):
        if share:
            own += share * table[column].clip(-_SUREST, _SUREST)


def _lasting(in_af: Mask, in_run: Mask, shortest: int) -> Mask:
    """Episodes of ``shortest`` beats, or half as many if they are all. A ventricular run ends none."""
    lasting = np.zeros(len(in_af), bool)
    for first, stop in Spans.from_mask("af", in_af | in_run).bounds.tolist():
        beats = first + np.flatnonzero(in_af[first:stop])
        if len(beats) >= min(shortest, max(len(in_af), shortest // 2)):
            lasting[beats[0] : beats[-1] + 1] = True
    return lasting
