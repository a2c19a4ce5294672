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
from ecgsig.features.fusion import across_leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import running_mean, shifted
from ecgsig.rhythm.lethal import VT_BEATS, VT_RATE_BPM
from ecgsig.scoring.comparison import WINDOW_S
from ecgsig.spans import Spans
from ecgsig.training.rhythm_labels import RHYTHMS
from ecgsig.training.strips import Truth
from ecgsig.training.tables import Tabulated

UNKNOWN, NO, YES = 0, 1, 2
VT_RR_S = 60 / VT_RATE_BPM

_SAME_BEAT_S = 0.13  # From a crest to the reference mark of its beat. A pacemaker's spike may lie further.
_REAL_WEIGHT = 3.0  # Most odd shapes in the noisy examples are noise; in real records most are beats.
_FULL_WEIGHT_BEATS = 120  # A patient's ectopic beats are much alike, so beyond this many each weighs less.
# Of a beat whose class follows only from its rhythm. Sinus rhythm says most, and shows other devices' noise.
_WEAK_WEIGHT, _SINUS_WEIGHT = 0.2, 0.7
_ALARM_BEATS = 4  # A true alarm has five or more, of which the first may be a fusion.
_ALARM_WEIGHT = 4.0  # They are the only short runs from bedside monitors.
_ALONE_WEIGHT = 2.0  # Few real patients have a ventricular rhythm with distinct beats and nothing else.
_BRIEF_BEATS, _BRIEFEST_BEATS = 60, 10  # Of atrial fibrillation. Chosen by cross-validation.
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
    return targets, np.full(len(targets), example.weight * (_REAL_WEIGHT if example.kind == "real" else 1))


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
    for kind, rhythm in RHYTHMS.items():
        targets[weak & truth.rhythms.of_kind(kind).holds(at)] = class_bits(rhythm.classes)
    share = np.minimum(1, np.sqrt(_FULL_WEIGHT_BEATS / np.bincount(targets)[targets]))
    normal = targets == class_bits("N")
    weights = np.where(normal, np.where(weak, _SINUS_WEIGHT, 1), share * np.where(weak, _WEAK_WEIGHT, 1))
    return targets, example.weight * weights


def class_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """``(leads, beats)``. A lead's row weighs as the lead does, so that one lost in noise counts little."""
    (targets, weights), lead_weight = beat_classes(example), example.table["weight"]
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


def ventricular_runs(truth: Truth) -> Mask:
    """Which reference beats are among three or more V in a row."""
    runs = Spans.from_mask("run", truth.labels == "V")
    return Spans(x for x in runs if x.stop - x.start >= VT_BEATS).holds(np.arange(len(truth.labels)))


def rhythm_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """Yes in a run of ventricular beats, and no for any that is not ventricular. A lone PVC is neither."""
    truth, at, classes = example.truth, example.table["position"], marked_classes(example)
    targets = np.full(len(at), UNKNOWN)
    for kind, rhythm in RHYTHMS.items():
        if rhythm.ventricular is not None:
            targets[truth.rhythms.of_kind(kind).holds(at)] = YES if rhythm.ventricular else NO
    if (within := truth.rhythms.of_kind("vt_within").holds(at)).any():
        # The fast beats that are least like the dominant one are the likeliest to be the tachycardia.
        table = example.table
        unlike = (1.01 - across_leads(table["qrs_fit"], table["weight"])) * (
            within & (table["rr_s"] < VT_RR_S)
        )
        merit = np.min([np.nan_to_num(shifted(unlike, by)) for by in range(_ALARM_BEATS)], axis=0)
        targets[merit.argmax() :][: _ALARM_BEATS * (merit.max() > 0)] = YES
    targets[classes & class_bits("VF") > 0] = UNKNOWN
    targets[(classes != UNKNOWN) & (classes & class_bits("VF") == 0)] = NO
    in_runs = replace(example, truth=truth.keeping(ventricular_runs(truth)))
    targets[marked_classes(in_runs) != UNKNOWN] = YES
    share = np.minimum(1, np.sqrt(_FULL_WEIGHT_BEATS / np.bincount(targets)[targets]))
    share *= np.where(within, _ALARM_WEIGHT, 1) * (
        _ALONE_WEIGHT if example.kind in ("sustained", "alone") else 1
    )
    return targets, example.weight * share
