"""The measuring loop: cross-validation by record over the training set, and strips of the worst errors.

    python -m benchmarks.cross_validation [--strips FILE.png]

It scores the out-of-fold answers that training computes anyway, so it costs one training. Later stages and
the calibration have then learnt from the other folds' answers, which makes it slightly less strict than the
nested cross-validation of the model card.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import ecgsig
from benchmarks.databases import DATA, reference_of
from benchmarks.measuring import print_markdown
from ecgsig import Beats, io, scoring
from ecgsig.labelling.classes import decide, probabilities
from ecgsig.models import Settings
from ecgsig.scoring.comparison import WINDOW_S
from ecgsig.scoring.splits import TRAINING
from ecgsig.training.class_stages import ClassLesson, ClassStages, fit_class_stages
from ecgsig.training.course import Course
from ecgsig.training.noise import read_noise
from ecgsig.training.recordings import Recording, find_recordings
from ecgsig.training.references import training_sources

FOLDERS = [DATA / database for database in TRAINING]
NAMES = [name for names in TRAINING.values() for name in names]
NOISE = [DATA / "nstdb" / "bw", DATA / "nstdb" / "ma"]


def detected(settings: Settings) -> tuple[list[Recording], list[ClassLesson]]:
    """The training records, and the beats found in them by stages that had not seen them."""
    recordings = find_recordings(FOLDERS, NAMES)
    course = Course(training_sources(recordings, "atr"), settings, [read_noise(path) for path in NOISE])
    return recordings, course.detect()[1]


def held_out(
    recordings: Sequence[Recording], lessons: Sequence[ClassLesson], learnt: ClassStages
) -> list[Beats]:
    """Each record's out-of-fold labels. Every training record is a single piece."""
    real = [
        (lesson.peaks, odds)
        for lesson, odds in zip(lessons, learnt.held_out, strict=True)
        if lesson.kind == "real"
    ]
    results = []
    for recording, (peaks, odds) in zip(recordings, real, strict=True):
        (labels, chance), record = decide(probabilities(odds, learnt.calibration)), recording.record
        results.append(
            Beats(peaks.samples, labels, chance * peaks.chance, record.fs, record.length, peaks.spans)
        )
    return results


def wrong_times_s(reference: Beats, beats: Beats) -> np.ndarray:
    pairs = scoring.match(reference.samples, beats.samples, window=round(WINDOW_S * beats.fs))
    mislabelled = pairs.reference[reference.labels[pairs.reference] != beats.labels[pairs.test]]
    return np.sort(
        np.concatenate((reference.times_s[[*mislabelled, *pairs.missed]], beats.times_s[pairs.extra]))
    )


def plot_worst(cases: Sequence[tuple[Recording, Beats, Beats]], path: Path, count: int = 10) -> None:
    """Two errors of each of the records that have most."""
    import matplotlib.pyplot as plt

    worst = sorted(((wrong_times_s(*case[1:]), *case) for case in cases), key=lambda row: -len(row[0]))[
        :count
    ]
    figure, axes = plt.subplots(count, 2, figsize=(22, 2.4 * count), layout="constrained")
    for pair, (times_s, recording, reference, beats) in zip(axes, worst, strict=True):
        for ax, at_s in zip(pair, np.quantile(times_s, (0.3, 0.7), method="nearest"), strict=True):
            ecgsig.report.plot_strip(
                recording.record, beats, start_s=max(at_s - 5, 0), reference=reference, ax=ax
            )
            ax.set_title(f"{recording.name}: {len(times_s)} errors", loc="right")
    with io.atomic(path) as partial:
        figure.savefig(partial, format="png", dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--strips", type=Path, default=Path("out/worst-errors.png"))
    options = parser.parse_args()
    recordings, lessons = detected(Settings())
    results = held_out(recordings, lessons, fit_class_stages(lessons, Settings()))
    cases = [(x, reference_of(x.path, beats), beats) for x, beats in zip(recordings, results, strict=True)]
    rows = []
    for database in TRAINING:
        matrices = (scoring.compare(*case[1:]) for case in cases if case[0].path.parent.name == database)
        gross = sum(matrices, scoring.Confusion())
        rows.append([database, *(f"{100 * gross.score(kind).f1:.2f}" for kind in ("QRS", "V", "S"))])
    print_markdown(["Training records of", "QRS F1", "V F1", "S F1"], rows)
    plot_worst(cases, options.strips)
    print(f"The worst records' errors are drawn in {options.strips}.")


if __name__ == "__main__":
    main()
