"""From a piece's table of beats to their rhythm and their classes."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Labels, Mask
from ecgsig.beats import CLASSES
from ecgsig.columns import ColumnTable
from ecgsig.features.fusion import across_leads
from ecgsig.features.network import NETWORK
from ecgsig.models.decoder import RHYTHM
from ecgsig.models.model import Model
from ecgsig.models.stages import CLASS_TASKS
from ecgsig.odds import chance_of
from ecgsig.spans import Spans

_AF, _RUN = RHYTHM.index("af"), RHYTHM.index("ventricular")
_V, _Q = map(CLASSES.index, "VQ")
_SUREST = 8.0  # Of the network's log odds, so that it cannot give a class that the trees never saw.
_NEVER = -30.0  # The log odds of a rhythm that the model does not look for.


@dataclass(frozen=True)
class Classified:
    """Each beat's label and rhythm, ``(classes, beats)`` probabilities and ``(tasks, beats)`` log odds."""

    labels: Labels
    in_af: Mask
    probabilities: Floats
    odds: Floats


def classify(table: ColumnTable, model: Model) -> Classified:
    """No beat in atrial fibrillation is S, and no beat in a ventricular rhythm is N or S."""
    model.judge("templates", table["patient_templates"])
    model.judge("beats", table)
    rhythm = model.decoders["rhythm"].chances(rhythm_odds(table, model)).astype(np.float32)
    states = rhythm.argmax(axis=1)
    in_af = _lasting(states == _AF, states == _RUN, model.settings.decisions.af_shortest)
    odds = class_odds(table, model, rhythm[:, _AF])

    paced, ventricular, fusion, atrial = chance_of(odds * model.calibration[:, :1] + model.calibration[:, 1:])
    ventricular = np.where(states == _RUN, np.maximum(ventricular, rhythm[:, _RUN]), ventricular)
    atrial = atrial * ~in_af * (1 if model.settings.earlier else 1 - rhythm[:, _AF])
    above, below = (1 - paced) * (1 - ventricular), (1 - paced) * ventricular
    chances = np.array([above * (1 - atrial), above * atrial, below * (1 - fusion), below * fusion, paced])
    favoured = chances * np.array(model.settings.decisions.class_weights)[:, None]
    favoured[:_V, states == _RUN] = 0
    if earlier := model.settings.earlier:
        favoured[_Q] *= chances[_V] <= earlier.most_v_over_q * chances[_Q]
    return Classified(np.array(CLASSES)[favoured.argmax(axis=0)], in_af, chances, odds)


def rhythm_odds(table: ColumnTable, model: Model) -> Floats:
    """``(2, beats)``: of a ventricular rhythm, and otherwise of atrial fibrillation."""
    odds = np.full((2, len(table)), _NEVER)
    for row, name in enumerate(("ventricular_rhythm_odds", "af_odds")):
        odds[row] = table.values.get(name, _NEVER)
    if model.settings.earlier:
        odds[1] = model.settings.earlier.af_odds(odds[1])
    return odds


def class_odds(table: ColumnTable, model: Model, af_chance: Floats) -> Floats:
    """``(tasks, beats)`` log odds over all leads, before calibration."""
    odds = across_leads(table.stack(CLASS_TASKS), table["weight"]) / table["weight"].sum(axis=0)
    for task, share in enumerate(model.settings.decisions.network_shares):
        if share:
            odds[task + 1] += share * table[NETWORK[task]].clip(-_SUREST, _SUREST)
    return model.settings.earlier.blended(odds, table, af_chance) if model.settings.earlier else odds


def _lasting(in_af: Mask, in_run: Mask, shortest: int) -> Mask:
    """Episodes of ``shortest`` beats, or half as many if they are all. A ventricular run ends none."""
    lasting = np.zeros(len(in_af), bool)
    for first, stop in Spans.from_mask("af", in_af | in_run).bounds.tolist():
        beats = first + np.flatnonzero(in_af[first:stop])
        if len(beats) >= min(shortest, max(len(in_af), shortest // 2)):
            lasting[beats[0] : beats[-1] + 1] = True
    return lasting
