"""Training the two stages that reject false candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Positions
from ecgsig.detection.candidates import Candidates
from ecgsig.features.peak_context import peak_context_columns
from ecgsig.features.peaks import peak_columns
from ecgsig.features.table import Table
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.model import Stage, chance_of
from ecgsig.training.examples import Example
from ecgsig.training.folds import Answers, Task, cross_fit
from ecgsig.training.learners import Boosting
from ecgsig.training.strips import UNKNOWN, Strip

_SAME_BEAT_S = 0.13
_REAL_WEIGHT = 3.0  # Most odd shapes in the noisy examples are noise; in real records most are beats.
_ALONE = Boosting(rounds=150, leaves=24, rows=130_000)
_IN_CONTEXT = Boosting(rounds=70, leaves=20, rows=70_000)


@dataclass(frozen=True)
class PeakLesson:
    """The candidates of one example."""

    positions: Positions
    columns: Table
    answers: Answers


def peak_lesson(example: Example, fold: int, leads: Leads, found: Candidates) -> PeakLesson:
    targets = _targets(example.strip, found.positions, found.fused[found.positions])
    weights = np.full(
        len(targets), example.weight * (_REAL_WEIGHT if example.kind == "real" else 1), np.float32
    )
    return PeakLesson(found.positions, peak_columns(leads, found), Answers(fold, targets, weights))


def fit_peak_stages(lessons: Sequence[PeakLesson]) -> tuple[dict[str, Stage], list[Floats]]:
    """The stages, and for each lesson its candidates' out-of-fold chances of being beats."""
    answers = [lesson.answers for lesson in lessons]
    alone, first = cross_fit(lambda _: [lesson.columns for lesson in lessons], answers, [Task(_ALONE)])
    pairs = zip(lessons, first, strict=True)
    context = [peak_context_columns(x.positions, chance_of(odds[0]), x.columns) for x, odds in pairs]
    in_context, second = cross_fit(lambda _: context, answers, [Task(_IN_CONTEXT)])
    return {"peaks": alone, "peaks_in_context": in_context}, [chance_of(odds[0]) for odds in second]


def _targets(strip: Strip, at: Positions, height: Floats) -> Ints:
    """1 for the candidate that best stands for each reference beat. Others as near teach nothing."""
    targets = np.zeros(len(at), np.int64)
    times_s, beats_s = at / WORK_HZ, strip.positions / strip.fs
    if len(beats_s):
        beat = np.searchsorted((beats_s[:-1] + beats_s[1:]) / 2, times_s)
        off_s = np.abs(times_s - beats_s[beat])
        near = np.flatnonzero(off_s <= _SAME_BEAT_S)
        ranked = near[np.argsort(-height[near] * (1 - off_s[near] / (1.2 * _SAME_BEAT_S)), kind="stable")]
        targets[near] = UNKNOWN
        targets[ranked[np.unique(beat[ranked], return_index=True)[1]]] = 1
    targets[strip.unmarked[np.minimum((times_s * strip.fs).astype(int), len(strip.unmarked) - 1)]] = UNKNOWN
    return targets
