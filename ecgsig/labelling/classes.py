"""From a piece's table of beats to their rhythm and their classes."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Labels, Mask
from ecgsig.beats import CLASSES
from ecgsig.columns import ColumnTable
from ecgsig.features.fusion import across_leads
from ecgsig.features.network import NETWORK
from ecgsig.features.similarity import TEMPLATE_TASKS
from ecgsig.models.decoder import RHYTHM
from ecgsig.models.model import Model
from ecgsig.models.stages import CLASS_TASKS
from ecgsig.odds import chance_of
from ecgsig.spans import Spans

_AF, _RUN = RHYTHM.index("af"), RHYTHM.index("ventricular")
_V, _Q = map(CLASSES.index, "VQ")
# By the number of their task, in the order of the shares in `Decisions`.
_OTHER_ODDS = (
    *enumerate(f"similar_{task}" for task in TEMPLATE_TASKS[:3]),
    *enumerate(NETWORK[:3], 1),
    (3, "timing_atrial_odds"),
)
_SUREST = 8.0  # Of those, so that they cannot give a class that the beat's own trees never saw.
_LEAST_CHANCE = np.float32(1e-6)  # What 32 bits can tell from none.
# With less, more brief attacks were missed in training patients. With more, more V beats were false.
_RUN_SHARE = 2
_NEVER = -30.0  # The log odds of a rhythm that the model does not look for.


@dataclass(frozen=True)
class Classified:
    """Each beat's label and rhythm, ``(classes, beats)`` probabilities and ``(tasks, beats)`` log odds."""

    labels: Labels
    in_af: Mask
    probabilities: Floats
    odds: Floats


def classify(table: ColumnTable, model: Model) -> Classified:
    """No beat in atrial fibrillation is S, and a ventricular rhythm raises the odds of its beats being V."""
    model.judge("templates", table["patient_templates"])
    model.judge("beats", table)
    rhythm = model.decoders["rhythm"].chances(rhythm_odds(table, model)).astype(np.float32)
    states = rhythm.argmax(axis=1)
    in_af = _lasting(states == _AF, states == _RUN, model.settings.decisions.af_shortest)
    odds = class_odds(table, model, rhythm[:, _AF])

    calibrated = odds * model.calibration[:, :1] + model.calibration[:, 1:]
    calibrated[1] -= _RUN_SHARE * np.log(np.maximum(1 - rhythm[:, _RUN], _LEAST_CHANCE))
    paced, ventricular, fusion, atrial = chance_of(calibrated)
    atrial = atrial * ~in_af
    above, below = (1 - paced) * (1 - ventricular), (1 - paced) * ventricular
    chances = np.array([above * (1 - atrial), above * atrial, below * (1 - fusion), below * fusion, paced])
    favoured = chances * np.array(model.settings.decisions.class_weights)[:, None]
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
    decisions = model.settings.decisions
    shares = (*decisions.template_shares, *decisions.network_shares, decisions.timing_share)
    for share, (task, column) in zip(shares, _OTHER_ODDS, strict=True):
        if share:
            odds[task] += share * table[column].clip(-_SUREST, _SUREST)
    return model.settings.earlier.blended(odds, table, af_chance) if model.settings.earlier else odds


def _lasting(in_af: Mask, in_run: Mask, shortest: int) -> Mask:
    """Episodes of ``shortest`` beats, or half as many if they are all. A ventricular run ends none."""
    lasting = np.zeros(len(in_af), bool)
    for first, stop in Spans.from_mask("af", in_af | in_run).bounds.tolist():
        beats = first + np.flatnonzero(in_af[first:stop])
        if len(beats) >= min(shortest, max(len(in_af), shortest // 2)):
            lasting[beats[0] : beats[-1] + 1] = True
    return lasting
