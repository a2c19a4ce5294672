"""What the atria are known to do in the interval before each beat."""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.atria import ATRIAL_RHYTHMS
from ecgsig.beats import ASYSTOLE_S
from ecgsig.training.tables import Tabulated
from ecgsig.training.targets import UNKNOWN, class_bits, marked_classes

NONE = 1
"""The bit of an interval with none of `ATRIAL_RHYTHMS`. Theirs follow."""

_FULL_WEIGHT_BEATS = 40  # One strip's beats are much alike, so beyond this many each weighs less.
_REAL_WEIGHT = 4.0  # Made-up rhythms are far commoner here than in life, and tidier.
_HIDDEN_S, _STEADY = 1.3, 0.15
_UNSTATED = ("takeover", "asystole", "vt", "vf")  # These examples do not say what their atria do.


def atrial_targets(example: Tabulated) -> tuple[Ints, Floats]:
    """Where the beats are marked or the rhythm is stated, the rare rhythms are absent unless they are too."""
    truth, at = example.truth, example.table["position"]
    known = truth.marked.holds(at) | truth.rhythms.of_kind("normal", "af", "other", "noise").holds(at)
    targets = np.where(known & (example.kind not in _UNSTATED), NONE, UNKNOWN)
    # A false beat may lie where one was dropped, and a missed one leaves an interval that only looks blocked.
    classes = marked_classes(example)
    is_real = (classes != UNKNOWN) | ~truth.marked.holds(at)
    for number, kind in enumerate(ATRIAL_RHYTHMS, 1):
        inside = truth.rhythms.of_kind(kind).holds(at - round(0.1 * example.fs))
        targets[inside] = np.where(is_real, NONE << number, UNKNOWN)[inside]
    rr_s = example.table["rr_s"]
    # In a quick, steady 2:1 block the blocked P wave is one with the T wave, and teaches that any T wave is.
    is_hidden = (rr_s < _HIDDEN_S) & (np.abs(example.table["rr_vs_local"]) < _STEADY)
    targets[(rr_s > ASYSTOLE_S) | (is_hidden & (targets == NONE << 1))] = UNKNOWN
    alike = 2 * targets + (
        classes == class_bits("S")
    )  # An atrial tachycardia is what most resembles flutter.
    share = np.minimum(1, np.sqrt(_FULL_WEIGHT_BEATS / np.bincount(alike)[alike]))
    return targets, share * (_REAL_WEIGHT if example.kind == "real" else 1)
