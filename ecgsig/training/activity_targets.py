"""What each row of the timeline is known to be, as a set of the bits of its states."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.beats import ASYSTOLE_S
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.decoder import ACTIVITY
from ecgsig.scoring import match
from ecgsig.scoring.comparison import WINDOW_S
from ecgsig.spans import Spans
from ecgsig.training.tables import Tabulated
from ecgsig.training.targets import VT_RR_S, ventricular_runs

BEATING, SILENT, UNREADABLE, VF = (1 << state for state in range(len(ACTIVITY)))
ANY_STATE = BEATING | SILENT | UNREADABLE | VF

_NEAR_S = 1.0  # A beat that was missed this near to a row leaves it unreadable.
_FULL_WEIGHT_ROWS = 100  # One patient's rows in one state are much alike, so beyond these each weighs less.
_DISTINCT_WEIGHT = 8.0  # Of a marked beat that looks like fibrillation. Few do, and each would be lost.
_SURE, _DOUBTFUL_WEIGHT = 0.98, 3.0  # It is the true beats in doubt that show how far noise can be read.
# Added noise may be unreadable once this share of the beats nearby is missed or false, and then it must be.
_DROWNED_REACH_S, _DROWNED_SHARES = 4.0, (0.18, 0.3)
_SILENT_WEIGHT = 3.0  # An asystole that is called unreadable is the worse mistake.
_STEADY_RR_S = 1.25 * VT_RR_S  # A tachycardia with a longer interval has lost a beat.

# What a rhythm leaves possible for a beat, for a second without one, and for that in a long gap.
_CLEAN = (BEATING, SILENT | UNREADABLE, UNREADABLE)
_NOISY = (BEATING | UNREADABLE, SILENT | UNREADABLE, UNREADABLE)
_BY_RHYTHM = {
    "not_vf": (ANY_STATE & ~VF,) * 3,
    **dict.fromkeys(("normal", "af", "other", "conducted", "pvc_within"), _CLEAN),
    **dict.fromkeys(("noise", "not_lethal"), _NOISY),
    "idioventricular": (BEATING, SILENT | VF, SILENT | VF),
    "asystole": (BEATING | SILENT, SILENT | UNREADABLE, SILENT | UNREADABLE),  # Often under compressions.
    "vt": (BEATING | VF, VF, VF),
    "vf": (VF,) * 3,
}


def activity_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """A tachycardia whose beats cannot be made out counts as fibrillation, and not as merely unreadable."""
    table, truth = example.table, example.truth
    at, is_beat = table["position"] * (example.fs / WORK_HZ), table["is_beat"]
    case = np.where(is_beat, 0, np.where(table["longer_interval_s"] <= ASYSTOLE_S, 1, 2))
    targets = np.full(len(table), ANY_STATE)
    for kind, states in _BY_RHYTHM.items():
        inside = truth.rhythms.of_kind(kind).holds(at)
        targets[inside] = np.array(states)[case[inside]]
    targets[truth.rhythms.of_kind("vt").holds(at) & ~(table["longer_interval_s"] < _STEADY_RR_S)] = VF
    if (marked := truth.marked.holds(at)).any():
        targets[marked] = _by_the_marks(example, at)[marked]
    alike = 2 * targets + (table["beat_chance"] > _SURE)
    share = np.minimum(1, np.sqrt(_FULL_WEIGHT_ROWS / np.bincount(alike)[alike]))
    share[marked & (targets == BEATING) & ~(table["beat_chance"] > _SURE)] *= _DOUBTFUL_WEIGHT
    share[marked & (targets == BEATING) & (table["tachycardia_odds"] > 0)] = _DISTINCT_WEIGHT
    share[targets == SILENT] *= _SILENT_WEIGHT
    return targets, example.weight * share * (table["live_share"] > 0.5)


def _by_the_marks(example: Tabulated, at: Floats) -> Ints:
    truth, is_beat, near = example.truth, example.table["is_beat"], _NEAR_S * example.fs
    pairs = match(truth.positions, np.rint(at[is_beat]), window=round(WINDOW_S * example.fs))
    missed = np.isin(np.arange(len(truth.positions)), pairs.missed)

    def beside(beats: Mask) -> Mask:
        return Spans.from_bounds("beat", truth.positions[beats, None] + [0, 1]).holds(at - near, at + near)

    def all_leads(*faults: str) -> Mask:
        if not truth.faults:
            return np.zeros(len(at), bool)
        row = (example.table[x] * (example.fs / WORK_HZ) for x in ("start", "stop"))
        start, stop = np.where(is_beat, at, np.array([*row]))
        return np.all(
            [truth.faults[x].of_kind(*faults).holds(start, stop) for x in example.table.leads], axis=0
        )

    targets = np.where(is_beat & beside(~missed), ANY_STATE & ~VF, SILENT)
    targets[all_leads("noise", "quiet", "off")] |= UNREADABLE
    targets[all_leads("off") | (beside(missed) & ~is_beat)] = UNREADABLE
    targets[beside(missed & (np.char.str_len(truth.labels) > 1)) & ~is_beat] = UNREADABLE | VF
    targets[beside(missed & ventricular_runs(truth)) & ~is_beat & ~all_leads("noise", "off")] = VF
    targets[np.flatnonzero(is_beat)[pairs.test]] = BEATING

    def nearby(positions: Floats | Ints) -> Ints:
        reach = _DROWNED_REACH_S * example.fs
        return np.searchsorted(positions, at + reach) - np.searchsorted(positions, at - reach)

    errors = nearby(truth.positions[missed]) + nearby(at[is_beat][np.sort(pairs.extra)])
    wrong_share = all_leads("noise") * errors / (1 + nearby(truth.positions))
    targets[wrong_share > _DROWNED_SHARES[0]] |= UNREADABLE
    targets[wrong_share > _DROWNED_SHARES[1]] = UNREADABLE
    return targets
