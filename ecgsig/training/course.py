"""Training a whole model, stage by stage."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ecgsig import io
from ecgsig.arrays import Floats
from ecgsig.detection.candidates import Candidates, find_candidates
from ecgsig.errors import InputError, ReadError
from ecgsig.features.description import describe
from ecgsig.labelling.peaks import select_peaks
from ecgsig.leads.conditioning import Leads, prepare
from ecgsig.models.model import Model, Stage
from ecgsig.models.settings import RECIPES, Settings
from ecgsig.training.class_stages import ClassLesson, class_lesson, fit_class_stages
from ecgsig.training.examples import Example, examples
from ecgsig.training.folds import in_threads
from ecgsig.training.learners import named_learner
from ecgsig.training.noise import Recorded, read_noise
from ecgsig.training.own_templates import OwnTemplates, own_templates
from ecgsig.training.peak_stages import PeakLesson, fit_peak_stages, peak_lesson
from ecgsig.training.recordings import Names, PathLike, Paths, find_recordings
from ecgsig.training.references import Source, training_sources

Progress = Callable[[float, int], None]


def train(
    paths: Paths,
    *,
    records: Names = None,
    recipe: str | Settings = "default",
    classifier: str | None = None,
    templates: OwnTemplates | None = None,
    annotator: str = "atr",
    noise: Sequence[PathLike] = (),
    lead: str | None = None,
    fs: float | None = None,
    progress: Progress | None = None,
) -> Model:
    """Learn a model from the annotated recordings in ``paths``.

    Parameters
    ----------
    records
        Only these: names, or a list as ``--records`` takes it.
    recipe
        ``default``, ``paper``, or settings of your own.
    classifier
        One of `ecgsig.tabular.classifier_names`, to classify the beats in place of XGBoost.
    templates
        Your own, in place of learnt ones: ``{"N": beats, "V": beats}``, or an ``.npz`` file of those arrays.
        Each row is one beat, an RR interval long, with the R peak in the middle.
    annotator
        The extension of the WFDB annotation files that hold the labels.
    noise
        WFDB records of noise alone, to be mixed into the training beats beside made-up noise.
    lead, fs
        As for `ecgsig.read`.
    progress
        Called with the steps done and their total.
    """
    settings = recipe if isinstance(recipe, Settings) else RECIPES.get(recipe)
    if settings is None:
        raise InputError(f"there is no recipe {recipe!r}; choose from {', '.join(RECIPES)}")
    learner = named_learner(classifier)
    bank = None if templates is None else own_templates(templates, settings.templates.length)
    recordings = find_recordings(paths, records, lead=lead, fs=fs)
    course = Course(
        training_sources(recordings, annotator), settings, [read_noise(path) for path in noise], progress
    )

    peak_stages, lessons = course.detect()
    learnt = fit_class_stages(lessons, settings, templates=bank, learner=learner)
    course.advance(len(course.sources))
    seen = {f"{x.path.absolute().parent.name}/{x.record.name}": io.fingerprint(x.record) for x in recordings}
    return Model(settings, learnt.templates, peak_stages | learnt.stages, learnt.calibration, seen)


@dataclass
class Course:
    """The training examples, made anew each time they are needed so that their samples are never all held."""

    sources: Sequence[Source]
    settings: Settings
    noise: Recorded
    progress: Progress | None = None
    done: int = 0

    def detect(self) -> tuple[dict[str, Stage], list[ClassLesson]]:
        """Fit the stages that find beats, and measure the beats that they find in unseen patients."""
        stages: dict[str, Stage] = {}
        chances: list[list[Floats] | None] = [None] * len(self.sources)
        if self.settings.context:
            candidates = in_threads(self._peak_lessons, self.sources)
            stages, held_out = fit_peak_stages(list(chain(*candidates)))
            each = iter(held_out)
            chances = [[next(each) for _ in lessons] for lessons in candidates]
            del candidates
        self.advance(len(self.sources) * (1 if self.settings.context else 2))
        lessons = list(
            chain(
                *in_threads(
                    lambda pair: self._class_lessons(*pair), list(zip(self.sources, chances, strict=True))
                )
            )
        )
        if len({lesson.answers.fold for lesson in lessons if lesson.kind == "real"}) < 2:
            raise ReadError("too few beats were found in the training records; check their leads and rates")
        return stages, lessons

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if self.progress:
            self.progress(self.done, 4 * len(self.sources))

    def _examples(self, source: Source) -> Iterator[tuple[Example, Leads, Candidates]]:
        for example in examples(source.read(), source.name, self.noise, augment=self.settings.context):
            leads = prepare(example.strip.samples, example.strip.fs)
            if len(leads) and len((found := find_candidates(leads, self.settings.peaks)).positions):
                yield example, leads, found
        self.advance()

    def _peak_lessons(self, source: Source) -> list[PeakLesson]:
        return [
            peak_lesson(example, source.fold, leads, found)
            for example, leads, found in self._examples(source)
        ]

    def _class_lessons(self, source: Source, chances: list[Floats] | None) -> list[ClassLesson]:
        lessons = []
        for number, (example, leads, found) in enumerate(self._examples(source)):
            peaks = select_peaks(leads, found, None if chances is None else chances[number])
            if len(peaks.samples):
                beats = describe(
                    leads, found, peaks.samples, peaks.chance, peaks.broken, self.settings.templates
                )
                lessons.append(class_lesson(example, source, peaks, beats))
        return lessons
