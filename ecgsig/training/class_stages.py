"""Training the templates and the stages that classify beats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ecgsig import scoring
from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.beats import CLASSES
from ecgsig.features.description import Description
from ecgsig.features.table import Table
from ecgsig.features.templates import TEMPLATE_CLASSES, Templates, learn_templates
from ecgsig.labelling.classes import QUESTIONS, across_leads, af_columns, beat_columns, in_context
from ecgsig.labelling.peaks import Peaks
from ecgsig.models.model import Stage
from ecgsig.models.settings import Settings
from ecgsig.scoring.comparison import WINDOW_S
from ecgsig.training.calibration import fit_calibration
from ecgsig.training.examples import Example
from ecgsig.training.folds import EVERYTHING, Answers, Task, cross_fit
from ecgsig.training.learners import Boosting, Learner
from ecgsig.training.references import Source
from ecgsig.training.strips import UNKNOWN

_TEMPLATE_BEATS = 60  # Of each class from each record, so that no patient shapes the templates alone.
_FULL_SAY_BEATS = 120  # A patient's ectopic beats are much alike, so beyond this many each one teaches less.
_AF = Boosting(rounds=50, leaves=12, rows=30_000, rate=0.2)
# One for each question. Paced patients are few, so that forest is made to lean on no one column.
_LEARNERS = (
    Boosting(rounds=150, leaves=12, rows=30_000, rate=0.12, column_share=0.15, yes_weight=5),
    Boosting(rounds=130, leaves=20, rows=50_000, rate=0.12, column_share=0.25),
    Boosting(rounds=40, leaves=10, rows=15_000, rate=0.2),
    Boosting(rounds=130, leaves=20, rows=50_000, rate=0.12, column_share=0.25),
)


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
    """What was learnt, and each lesson's out-of-fold log odds."""

    templates: Templates
    stages: dict[str, Stage]
    calibration: Floats
    held_out: list[Floats]


def class_lesson(example: Example, source: Source, peaks: Peaks, beats: Description) -> ClassLesson:
    strip = example.strip
    pairs = scoring.match(strip.positions, peaks.samples, window=round(WINDOW_S * strip.fs))
    # A false detection that got this far does least harm as N, so the classifiers learn to call it that.
    targets, in_af = np.zeros(len(peaks.samples), np.int64), np.full(len(peaks.samples), UNKNOWN)
    targets[pairs.test] = (strip.labels[pairs.reference, None] == np.array(CLASSES)).argmax(axis=1)
    targets[strip.unmarked[peaks.samples]] = UNKNOWN
    in_af[pairs.test] = strip.in_af[pairs.reference]
    of_its_class = np.bincount(targets - UNKNOWN)[targets - UNKNOWN]
    share = np.where(targets == 0, 1, np.minimum(1, np.sqrt(_FULL_SAY_BEATS / of_its_class)))
    weights = (example.weight * share).astype(np.float32)
    is_beat = np.isin(np.arange(len(targets)), pairs.test)
    return ClassLesson(
        source.name, example.kind, peaks, beats, Answers(source.fold, targets, weights), is_beat, in_af
    )


def fit_class_stages(
    lessons: Sequence[ClassLesson],
    settings: Settings,
    *,
    templates: Templates | None = None,
    learner: Learner | None = None,
    keep: Callable[[str], bool] = lambda _: True,
) -> ClassStages:
    """Fit every stage in turn, each on the out-of-fold answers of the one before.

    ``templates`` replaces the learnt ones, ``learner`` XGBoost, and ``keep`` says
    which columns may be used.
    """
    banks: dict[int, Templates] = {}

    def tables(fold: int) -> Iterator[Table]:
        banks[fold] = templates or _templates([x for x in lessons if x.answers.fold != fold], settings)
        return (beat_columns(lesson.beats, banks[fold], settings) for lesson in lessons)

    # The spike columns alone depend on the recorder's rate and on hum, so only pacing may rest on them.
    tasks = [
        Task(learner or own, _indices(yes), _indices(no), blind_to=None if yes == "Q" else "spike_")
        for own, (yes, no) in zip(_LEARNERS, QUESTIONS, strict=True)
    ]
    stages = {}
    stages["beats"], per_lead = cross_fit(
        tables, [_for_each_lead(lesson) for lesson in lessons], tasks, keep=keep
    )
    odds = [across_leads(lesson.beats, each) for lesson, each in zip(lessons, per_lead, strict=True)]
    if settings.context:
        rhythms = [af_columns(lesson.beats, each) for lesson, each in zip(lessons, odds, strict=True)]
        answers = [replace(lesson.answers, targets=lesson.in_af) for lesson in lessons]
        stages["af"], af_odds = cross_fit(lambda _: rhythms, answers, [Task(_AF)])
        for number, lesson in enumerate(lessons):
            odds[number], _ = in_context(lesson.beats, odds[number], af_odds[number][0])
    return ClassStages(banks[EVERYTHING], stages, _calibration(lessons, odds, tasks), odds)


def _indices(labels: str) -> tuple[int, ...]:
    return tuple(map(CLASSES.index, labels))


def _calibration(lessons: Sequence[ClassLesson], held_out: Sequence[Floats], tasks: Sequence[Task]) -> Floats:
    """From the true beats of the undistorted records."""
    real = [(lesson, odds) for lesson, odds in zip(lessons, held_out, strict=True) if lesson.kind == "real"]
    targets = np.concatenate(
        [np.where(lesson.is_beat, lesson.answers.targets, UNKNOWN) for lesson, _ in real]
    )
    lines = []
    for task, odds in zip(tasks, np.concatenate([odds for _, odds in real], axis=1), strict=True):
        asked = np.isin(targets, (*task.yes, *task.no))
        lines.append(fit_calibration(odds[asked], np.isin(targets[asked], task.yes)))
    return np.array(lines)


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
