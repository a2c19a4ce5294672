"""What each second of each lead is known to hold."""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.beats import ASYSTOLE_S
from ecgsig.features.timeline import AFTER_BEAT_S
from ecgsig.leads.running import running_mean
from ecgsig.spans import Spans
from ecgsig.training.rhythm_labels import FAULTS, RHYTHMS, Held
from ecgsig.training.tables import Tabulated
from ecgsig.training.targets import VT_RR_S, ventricular_runs

_WINDOW_REACH_S = 1.0  # A second's window shows this much to each side of its middle.
_FULL_WEIGHT_S = 200  # One patient's seconds in one state are much alike, so beyond these each weighs less.
_BRIEF_S = 20  # A record's lethal seconds weigh more if they are fewer, or long attacks would drown them.
# In one filtered window these look like fibrillation or asystole, which more weight would cost.
# Later stages tell them apart by their size, their hum and the beats that run through them.
_LIKE_ARREST = dict.fromkeys(("humming", "handled", "swinging", "drowned", "jolted"), 0.01)
_LIKE_ARREST |= {"trembling": 0.2}


def lead_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """``(leads, seconds)`` sets of `Held`."""
    table, middles = example.table, _middles(example)
    targets = np.tile(_heart_states(example), (len(table.leads), 1))
    for states, number in zip(targets, table.leads, strict=True):
        faults = example.truth.faults[number] if example.truth.faults else Spans()
        for kind, held in FAULTS.items():
            inside = faults.of_kind(kind).holds(middles)
            states[inside] = (
                held
                if Held.NO_ECG in held
                else np.where(
                    states[inside] & Held.CLEAN, states[inside] & ~Held.CLEAN | held, states[inside]
                )
            )
    weights = _weights(example, targets) * _LIKE_ARREST.get(example.kind, 1)
    return targets, weights * table["live"] / max(len(table.leads) / 2, 1)


def heart_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """``(seconds,)`` what any lead may hold."""
    targets = np.bitwise_or.reduce(lead_targets(example)[0], axis=0)
    return targets, _weights(example, targets) * example.table["live"].any(axis=0)


def _middles(example: Tabulated) -> Floats:
    return (np.arange(len(example.table)) + 0.5) * example.fs


def _heart_states(example: Tabulated) -> Ints:
    truth, fs, middles = example.truth, example.fs, _middles(example)
    states, reach = np.full(len(middles), int(Held.ANYTHING)), _WINDOW_REACH_S * fs
    for kind, rhythm in RHYTHMS.items():
        states[truth.rhythms.of_kind(kind).holds(middles)] &= rhythm.holds
    for span in truth.rhythms.of_kind("vt_within"):
        # The two seconds with the least level signal are the likeliest to be the tachycardia.
        level = running_mean(np.fmax.reduce(example.table["level_share"]), 0, 1)
        inside = np.flatnonzero(Spans([span]).holds(middles) & (level == level))
        if len(inside) > 1:
            states[inside[level[inside].argmin()] :][:2] = Held.TACHYCARDIA | Held.VF
    if not len(truth.positions):
        return states

    # Marked beats tell more than a rhythm does.
    marked = truth.marked.holds(middles) & ~truth.rhythms.of_kind("asystole").holds(middles)
    classified = np.all(np.char.str_len(truth.labels) == 1)
    states[marked] = Held.CLEAN if classified else Held.CLEAN | Held.NOISY | Held.TACHYCARDIA
    runs = ventricular_runs(truth)
    at = truth.positions
    fast = Spans.from_bounds(
        "vt", np.column_stack((at[:-1], at[1:]))[runs[:-1] & runs[1:] & (np.diff(at) < VT_RR_S * fs)]
    ).merged()
    states[marked & fast.holds(middles - reach, middles + reach)] |= Held.TACHYCARDIA
    states[marked & fast.holds(middles - reach / 2) & fast.holds(middles + reach / 2)] = Held.TACHYCARDIA
    beats = Spans.from_bounds("beat", at[:, None] + [0, round(AFTER_BEAT_S * fs)])
    states[marked & ~beats.holds(middles - reach, middles + reach)] |= Held.STANDSTILL
    made = truth.rhythms.of_kind("asystole") & truth.marked
    if made.covered > ASYSTOLE_S * fs / 2:
        states[made.holds(middles)] = Held.STANDSTILL | Held.CLEAN
        states[made.holds(middles) & ~beats.holds(middles - reach, middles + reach)] = Held.STANDSTILL
    return states


def _weights(example: Tabulated, targets: Ints) -> Floats:
    seconds = np.bincount(targets.ravel())[targets] * targets.shape[-1] / targets.size
    lethal = (targets & ~(Held.TACHYCARDIA | Held.VF) == 0) & (example.kind in ("real", "lethal"))
    brief = np.where(lethal, np.sqrt(_BRIEF_S / seconds).clip(min=1), 1)
    return example.weight * np.minimum(1, np.sqrt(_FULL_WEIGHT_S / seconds)) * brief
