"""What each row of a table is known to be, and how much it weighs.

A target is the set of a row's possible values, as bits. That lets a weak label, such as "not S", teach the
binary tasks that it settles, and no others.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ecgsig import scoring
from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.beats import CLASSES
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import running_mean, running_quantile, shifted
from ecgsig.rhythm.lethal import VT_BEATS, VT_RATE_BPM
from ecgsig.scoring.comparison import WINDOW_S
from ecgsig.spans import Spans
from ecgsig.templates.history import RHYTHM_REACH
from ecgsig.training.rhythm_labels import RHYTHMS
from ecgsig.training.strips import Truth
from ecgsig.training.tables import Tabulated

UNKNOWN, NO, YES = 0, 1, 2
ARTEFACT = 1 << len(CLASSES)
"""Beside the bits of the classes: a template of false detections."""
VT_RR_S = 60 / VT_RATE_BPM

_SAME_BEAT_S = 0.13  # From a crest to the reference mark of its beat. A pacemaker's spike may lie further.
_REAL_WEIGHT = 3.0  # Most odd shapes in the noisy examples are noise; in real records most are beats.
# The jolts of a loose electrode are too much like a run of odd PVCs; it is the timeline that rejects them.
# Racing beats fill the places of each other's P and T waves, and must not be taken for those.
_PEAK_WEIGHTS = {"real": _REAL_WEIGHT, "drowned": 0.3, "racing": 4.0}
_PEAK_WEIGHTS |= dict.fromkeys(("detached", "handled", "swinging"), 0.1)
_FULL_WEIGHT_BEATS = 120  # A patient's ectopic beats are much alike, so beyond this many each weighs less.
# Of a beat whose class follows only from its rhythm. Sinus rhythm says most, and shows other devices' noise.
_WEAK_WEIGHT, _SINUS_WEIGHT = 0.2, 0.7
_UNALTERED_WEIGHT = 2.0  # Of a record as it is, or one with a diagnosis alone, which is another patient.
_ALARM_BEATS = 4  # A true alarm has five or more, of which the first may be a fusion.
_ALARM_WEIGHT = 4.0  # They are the only short runs from bedside monitors.
# Few real patients have a ventricular rhythm with nothing else, and a brief attack has few beats to show.
_RUN_WEIGHTS = {"sustained": 2.0, "alone": 2.0, "vf": 8.0, "vt": 4.0}
# At an ordinary rate and in a tachycardia. Complete block is played only for its P waves.
_LONE_WIDE_WEIGHTS = {"complete_block": (0.1, 0.1), "block": (1, 0.25), "alone": (1, 3), "sustained": (1, 2)}
_TACHYCARDIA_RR_S = 0.52
_BRIEF_BEATS, _BRIEFEST_BEATS = 60, 10  # Of atrial fibrillation. Chosen by cross-validation.
_AF_WEIGHTS = {"real": _REAL_WEIGHT, "wenckebach": 4.0}
_FULL_TEMPLATE_BEATS = 64
_PVC_FIT, _PVC_RR = (
    0.7,
    0.85,
)  # At most: its correlation with the dominant beat, and its interval over the next.
_S_REACH = 12  # Beats to each side of a marked S, which atrial fibrillation cannot hold.


def class_bits(classes: Iterable[str]) -> int:
    return sum(1 << CLASSES.index(label) for label in classes)


def settled(targets: Ints, yes: int, no: int) -> tuple[Mask, Mask]:
    """The rows that settle a binary task, and those that could be positive."""
    positive, negative = targets & yes > 0, targets & no > 0
    return positive != negative, positive


def peak_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """Yes for the candidate that best stands for each reference beat. Others as near are unknown."""
    truth, times_s = example.truth, example.table["position"] / WORK_HZ
    known = truth.marked
    targets = np.full(len(times_s), NO)
    if len(beats_s := truth.positions / example.fs):
        beat = np.searchsorted((beats_s[:-1] + beats_s[1:]) / 2, times_s)
        off_s = np.abs(times_s - beats_s[beat])
        near = np.flatnonzero(off_s <= np.where(truth.labels[beat] == "Q", WINDOW_S, _SAME_BEAT_S))
        # The tallest wins, unless it lies much further off than another.
        merit = example.table["height"][near] * (1 - off_s[near] / (1.2 * _SAME_BEAT_S))
        ranked = near[np.argsort(-merit, kind="stable")]
        targets[near] = UNKNOWN
        targets[ranked[np.unique(beat[ranked], return_index=True)[1]]] = YES
    targets[~known.holds(times_s * example.fs)] = UNKNOWN
    return targets, np.full(len(targets), example.weight * _PEAK_WEIGHTS.get(example.kind, 1))


def doubtful_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """Those of the candidates in doubt. Which one stands for a beat is decided among them all."""
    table = example.table
    every = {name: table[f"every_{name}"] for name in ("position", "height")}
    targets, weights = peak_targets(replace(example, table=replace(table, values=every)))
    return targets[table["row"]], weights[table["row"]]


def marked_classes(example: Tabulated) -> Ints:
    """The classes of the reference beat that each detected one matches; unknown where there is none."""
    truth, at = example.truth, example.table["position"]
    pairs = scoring.match(truth.positions, at, window=round(WINDOW_S * example.fs))
    labels, inverse = np.unique(truth.labels[pairs.reference], return_inverse=True)
    targets = np.full(len(at), UNKNOWN)
    targets[pairs.test] = np.array([class_bits(x) for x in labels], int)[inverse]
    return targets


def beat_classes(example: Tabulated) -> tuple[Ints, Floats]:
    """``(beats,)`` from the marks, and elsewhere from the rhythm."""
    truth, at = example.truth, example.table["position"]
    targets, weak = marked_classes(example), ~truth.marked.holds(at)
    # A false detection that got this far does least harm as N, so the classifiers learn to call it that.
    targets[(targets == UNKNOWN) & ~weak] = class_bits("N")
    targets[weak] = _diagnosed_classes(example)[weak]
    share = np.minimum(1, np.sqrt(_FULL_WEIGHT_BEATS / np.bincount(targets)[targets]))
    normal = targets == class_bits("N")
    weights = np.where(normal, np.where(weak, _SINUS_WEIGHT, 1), share * np.where(weak, _WEAK_WEIGHT, 1))
    return targets, _class_weight(example) * weights


def _class_weight(example: Tabulated) -> Floats:
    """``(beats,)`` that make a lone wide rhythm a conducted one if it is slow, and ventricular if it is fast.

    Either can be either. But the first is far commoner, and the second must not pass for normal.
    """
    rr_s = running_quantile(example.table["rr_s"], RHYTHM_REACH, RHYTHM_REACH)
    usual, fast = _LONE_WIDE_WEIGHTS.get(example.kind, (1, 1))
    return example.weight * np.where(rr_s < _TACHYCARDIA_RR_S, fast, usual)


def _diagnosed_classes(example: Tabulated) -> Ints:
    """What the rhythms leave possible. Where they state a PVC, the early beats of another shape are V."""
    table, rhythms = example.table, example.truth.rhythms
    at, targets = table["position"], np.full(len(table), class_bits(CLASSES))
    dominant = table["dominant_shape"].any(axis=0)
    for kind in {span.kind for span in rhythms}:
        inside, rhythm = rhythms.of_kind(kind).holds(at), RHYTHMS[kind]
        targets[inside] &= class_bits(rhythm.classes)
        targets[inside & dominant] &= class_bits(rhythm.dominant)
    if (within := rhythms.of_kind("pvc_within").holds(at)).any():
        unlike = table["fit_dominant"] < _PVC_FIT
        early = table["rr_s"] < _PVC_RR * shifted(table["rr_s"], 1)
        targets[within & unlike & early & ~dominant] = class_bits("V")
    return targets


def template_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """``(leads, templates)`` that of most of its beats. More beats weigh more, up to a point."""
    assert example.beats is not None
    beats, own = replace(example, table=example.beats), example.beats["template"]
    targets, weights = beat_classes(beats)
    marked = example.truth.marked.holds(example.beats["position"])
    targets[marked & (marked_classes(beats) == UNKNOWN)] = ARTEFACT
    targets[~marked & (targets & class_bits("N") > 0)] |= ARTEFACT
    targets, agreeing = _commonest(targets, own)
    counts, lead_weight = np.bincount(own), example.table["weight"]
    weights = (
        np.bincount(own, weights) / counts * agreeing * np.sqrt(np.minimum(counts, _FULL_TEMPLATE_BEATS))
    )
    weights *= _REAL_WEIGHT if example.kind == "real" else 1
    return np.broadcast_to(targets, lead_weight.shape), weights * np.sqrt(np.minimum(lead_weight, 0.5))


def _commonest(targets: Ints, template: Ints) -> tuple[Ints, Floats]:
    """Each template's commonest target, and the share of its beats that have it."""
    votes = np.zeros((template.max() + 1, 2 * ARTEFACT))
    np.add.at(votes, (template, targets), 1)
    return votes.argmax(axis=1), votes.max(axis=1) / votes.sum(axis=1)


def class_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """``(leads, beats)``. A lead's row weighs as the lead does, so that one lost in noise counts little."""
    (targets, weights), lead_weight = beat_classes(example), example.table["weight"]
    weights = weights * (_UNALTERED_WEIGHT if example.kind == "real" or not example.truth.marked else 1)
    most = 1 / min(len(lead_weight), 2)  # A clean lead beside a noisy one is no more evidence than before.
    return np.broadcast_to(targets, lead_weight.shape), weights * np.minimum(lead_weight, most)


def af_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """From the rhythms. Without any, an S label nearby is the only proof that there is no fibrillation."""
    at, is_s = example.table["position"], marked_classes(example) == class_bits("S")
    targets = np.where(running_mean(is_s, _S_REACH, _S_REACH) > 0, NO, UNKNOWN)
    for kind, rhythm in RHYTHMS.items():
        if rhythm.af is not None:
            targets[example.truth.rhythms.of_kind(kind).holds(at)] = YES if rhythm.af else NO
    return targets, np.full(len(at), example.weight)


def af_episode_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """With the beats of a brief attack weighing more. Otherwise they are too few to be worth finding."""
    targets, weights = af_targets(example)
    for first, stop in Spans.from_mask("af", targets == YES).bounds:
        if stop - first < min(len(targets), _BRIEF_BEATS):
            weights[first:stop] *= (_BRIEF_BEATS / max(stop - first, _BRIEFEST_BEATS)) ** 2
    return targets, weights


def af_stage_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """Real fibrillation is less tidy than made, and Wenckebach periods are its closest mimic."""
    targets, weights = af_episode_targets(example)
    return targets, weights * _AF_WEIGHTS.get(example.kind, 1)


def ventricular_runs(truth: Truth) -> Mask:
    """Which reference beats are among three or more V in a row."""
    runs = Spans.from_mask("run", truth.labels == "V")
    return Spans(x for x in runs if x.stop - x.start >= VT_BEATS).holds(np.arange(len(truth.labels)))


def rhythm_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """Yes in a run of ventricular beats, and no for any other beat."""
    truth, at, classes = example.truth, example.table["position"], marked_classes(example)
    targets = np.full(len(at), UNKNOWN)
    for kind, rhythm in RHYTHMS.items():
        if rhythm.ventricular is not None:
            targets[truth.rhythms.of_kind(kind).holds(at)] = YES if rhythm.ventricular else NO
    if (within := truth.rhythms.of_kind("vt_within").holds(at)).any():
        # The fast beats that are least like the dominant one are the likeliest to be the tachycardia.
        table = example.table
        unlike = (1.01 - table["fit_dominant"]) * (within & (table["rr_s"] < VT_RR_S))
        merit = np.min([np.nan_to_num(shifted(unlike, by)) for by in range(_ALARM_BEATS)], axis=0)
        targets[merit.argmax() :][: _ALARM_BEATS * (merit.max() > 0)] = YES
    targets[classes != UNKNOWN] = NO
    targets[classes == class_bits(CLASSES)] = UNKNOWN
    in_runs = replace(example, truth=truth.keeping(ventricular_runs(truth)))
    targets[marked_classes(in_runs) != UNKNOWN] = YES
    share = np.minimum(1, np.sqrt(_FULL_WEIGHT_BEATS / np.bincount(targets)[targets]))
    share *= np.where(within, _ALARM_WEIGHT, 1) * _RUN_WEIGHTS.get(example.kind, 1)
    return targets, _class_weight(example) * share * np.where(
        (targets == NO) & (example.kind == "real"), _REAL_WEIGHT, 1
    )
