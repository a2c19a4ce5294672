"""Training the templates and the stages that classify beats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ecgsig import scoring
from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.beats import CLASSES
from ecgsig.features.context import context_columns, fuse
from ecgsig.features.description import Description
from ecgsig.features.table import Table
from ecgsig.features.templates import TEMPLATE_CLASSES, Templates, learn_templates
from ecgsig.labelling.classes import lead_columns, with_af
from ecgsig.labelling.model import Stage
from ecgsig.labelling.peaks import Peaks
from ecgsig.labelling.settings import Settings
from ecgsig.labelling.training.calibration import fit_calibration
from ecgsig.labelling.training.examples import Example
from ecgsig.labelling.training.folds import EVERYTHING, Answers, cross_fit
from ecgsig.labelling.training.learners import Boosting, Learner
from ecgsig.labelling.training.references import Source
from ecgsig.labelling.training.strips import UNKNOWN
from ecgsig.scoring.comparison import WINDOW_S

_TEMPLATE_BEATS = 60  # Of each class from each record, so that no patient shapes the templates alone.
_LEADS = Boosting(rounds=60, leaves=24, rows=90_000, rate=0.2)
_AF = Boosting(rounds=40, leaves=12, rows=30_000, rate=0.2)
_BEATS = Boosting(rounds=60, leaves=16, rows=70_000)


@dataclass(frozen=True)
class ClassLesson:
    """The detected beats of one example. ``is_beat`` is false for those that the reference lacks."""

    source: str
    kind: str
    peaks: Peaks
    beats: Description
    answers: Answers
    is_beat: Mask
    in_af: Ints


@dataclass(frozen=True)
class ClassStages:
    """What was learnt, and each lesson's uncalibrated out-of-fold probabilities and chance of atrial fibrillation."""

    templates: Templates
    stages: dict[str, Stage]
    calibration: Floats
    held_out: list[Floats]
    held_out_af: list[Floats]


def class_lesson(example: Example, source: Source, peaks: Peaks, beats: Description) -> ClassLesson:
    strip = example.strip
    pairs = scoring.match(strip.positions, peaks.samples, window=round(WINDOW_S * strip.fs))
    # A false detection that got this far does least harm as N, so the classifiers learn to call it that.
    targets, in_af = np.zeros(len(peaks.samples), np.int64), np.full(len(peaks.samples), UNKNOWN)
    targets[pairs.test] = (strip.labels[pairs.reference, None] == np.array(CLASSES)).argmax(axis=1)
    targets[strip.unmarked[peaks.samples]] = UNKNOWN
    in_af[pairs.test] = strip.in_af[pairs.reference]
    weights = np.full(len(targets), example.weight, np.float32)
    is_beat = np.isin(np.arange(len(targets)), pairs.test)
    return ClassLesson(
        source.name, example.kind, peaks, beats, Answers(source.fold, targets, weights), is_beat, in_af
    )


def fit_class_stages(
    lessons: Sequence[ClassLesson],
    settings: Settings,
    *,
    templates: Templates | None = None,
    last: Learner | None = None,
    keep: Callable[[str], bool] = lambda _: True,
) -> ClassStages:
    """Fit every stage in turn, each on the out-of-fold answers of the one before.

    ``templates`` replaces the learnt ones, ``last`` the learner of the deciding stage, and ``keep`` says
    which columns may be used.
    """
    banks: dict[int, Templates] = {}

    def lead_tables(fold: int) -> list[Table]:
        banks[fold] = templates or _templates([x for x in lessons if x.answers.fold != fold], settings)
        return [lead_columns(lesson.beats, banks[fold], settings) for lesson in lessons]

    answers = [lesson.answers for lesson in lessons]
    per_lead = [_for_each_lead(lesson) for lesson in lessons]
    learner = _LEADS if settings.context else last or _LEADS
    stages = {}
    stages["leads"], first = cross_fit(lead_tables, per_lead, learner, classes=len(CLASSES), keep=keep)
    if not settings.context:
        fused = [fuse(lesson.beats, p) for lesson, p in zip(lessons, first, strict=True)]
        return ClassStages(
            banks[EVERYTHING], stages, _calibration(lessons, fused), fused, [0 * p[0] for p in fused]
        )

    context = [context_columns(lesson.beats, p) for lesson, p in zip(lessons, first, strict=True)]
    rhythms = [replace(lesson.answers, targets=lesson.in_af) for lesson in lessons]
    stages["af"], af = cross_fit(lambda _: context, rhythms, _AF, classes=2, keep=keep)
    context = [with_af(table, p[1]) for table, p in zip(context, af, strict=True)]
    stages["beats"], held_out = cross_fit(
        lambda _: context, answers, last or _BEATS, classes=len(CLASSES), keep=keep
    )
    return ClassStages(
        banks[EVERYTHING],
        stages,
        _calibration(lessons, held_out),
        held_out,
        [table["af_chance"] for table in context],
    )


def _calibration(lessons: Sequence[ClassLesson], held_out: Sequence[Floats]) -> Floats:
    """From the true beats of the undistorted records."""
    real = [(lesson, p) for lesson, p in zip(lessons, held_out, strict=True) if lesson.kind == "real"]
    targets = np.concatenate([np.where(x.is_beat, x.answers.targets, UNKNOWN) for x, _ in real])
    known = targets != UNKNOWN
    return fit_calibration(np.concatenate([p for _, p in real], axis=1)[:, known], targets[known])


def _for_each_lead(lesson: ClassLesson) -> Answers:
    """A lead teaches as much as it has say, so that one lost in noise teaches little."""
    say = lesson.beats.weight
    return Answers(
        lesson.answers.fold,
        np.broadcast_to(lesson.answers.targets, say.shape),
        lesson.answers.weights * np.minimum(2 * say, 1) * (0.5 if len(say) == 2 else 1),
    )


def _templates(lessons: Sequence[ClassLesson], settings: Settings) -> Templates:
    windows, labels = [], []
    for lesson in (lesson for lesson in lessons if lesson.kind == "real"):
        for label in TEMPLATE_CLASSES:
            of_class = lesson.is_beat & (lesson.answers.targets == CLASSES.index(label))
            leads, beats = np.nonzero(of_class & (lesson.beats.weight > 0))
            step = 1 + len(beats) // _TEMPLATE_BEATS
            windows.append(lesson.beats.windows[leads[::step], :, beats[::step]])
            labels += [label] * len(windows[-1])
    return learn_templates(np.concatenate(windows), np.array(labels), settings.templates)
