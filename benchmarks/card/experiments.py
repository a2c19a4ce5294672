"""The parts of the model card that need a model trained for the purpose."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import ecgsig
from benchmarks.card.tallies import Tallies, literature, marked_span, standard, tally
from benchmarks.cross_validation import FOLDERS, NAMES, NOISE, detected, held_out
from benchmarks.databases import DATA, reference_of
from ecgsig.models import Settings
from ecgsig.scoring.splits import DS1, DS2, MITDB, TRAINING
from ecgsig.training.class_stages import fit_class_stages

OUTER_FOLDS = 4
NOISE_STRESS_SOURCES = ("118", "119")
NOISE_STRESS = [
    f"{name}e{level}" for name in NOISE_STRESS_SOURCES for level in ("24", "18", "12", "06", "00", "_6")
]

COLUMN_GROUPS = {
    "the class templates: thresholded vector and nearest distances": r"matches_.*|neare(st|r)_.*",
    "the comparison with the patient's own beat": (
        r"(qrs|t|slope)_.*_vs_usual|(lookalikes_)?qrs_(dtw|change|residue|fit)|.*stroke_.*|early_start"
        r"|(slope|t|previous|next)_residue|t_fit"
    ),
    "the P wave": r"(.*_)?p_.*",
    "the RR intervals": r"(.*_)?rr_.*|compensation|prematurity|run_.*|beats_.*_run|.*_coupling_spread",
    "the lookalikes' columns": r"lookalikes_.*|shape_rarity.*",
    "the pacemaker spike": r".*spike_.*",
}
REAL_KINDS = ("real", "leads", "noise", "faults")


def outer_fold(fold: int) -> dict[str, Tallies]:
    """Train from scratch without a quarter of the training records, and score those.

    The first fold holds the records that the noise stress test was made from, and is scored on that too.
    """
    others = [name for name in NAMES if name not in NOISE_STRESS_SOURCES]
    unseen = others[OUTER_FOLDS - 1 - fold :: OUTER_FOLDS] + list(NOISE_STRESS_SOURCES) * (fold == 0)
    model = ecgsig.train(FOLDERS, records=[name for name in NAMES if name not in unseen], noise=NOISE)
    results = {
        database: {name: standard(DATA / database / name, model) for name in names if name in unseen}
        for database, names in TRAINING.items()
    }
    return results | {
        "nstdb": {name: standard(DATA / "nstdb" / name, model) for name in NOISE_STRESS if fold == 0}
    }


def on_the_literature_terms() -> Tallies:
    model = ecgsig.train(DATA / "mitdb", records=DS1, noise=NOISE)
    return {name: literature(DATA / "mitdb" / name, model) for name in DS2}


def paper_recipe() -> dict[str, Tallies]:
    model = ecgsig.train(FOLDERS, records=NAMES, recipe="paper")
    return {"mitdb": {name: standard(DATA / "mitdb" / name, model) for name in MITDB}}


def ludb() -> Tallies:
    """Every tenth record."""
    return {path.stem: marked_span(path) for path in sorted((DATA / "ludb").rglob("*0.hea"))}


def ablate(settings: Settings, name: str, *, groups: bool = False) -> dict[str, Tallies]:
    """Out-of-fold results on the training records, and with ``groups`` also without each group of columns."""
    recordings, lessons = detected(settings)

    def scored(chosen: list, keep: Callable[[str], bool] = lambda _: True) -> Tallies:
        results = held_out(recordings, chosen, fit_class_stages(chosen, settings, keep=keep))
        return {
            x.name: tally(reference_of(x.path, beats), beats)
            for x, beats in zip(recordings, results, strict=True)
        }

    variants = {name: scored(lessons)}
    if groups:
        for group, pattern in COLUMN_GROUPS.items():
            variants[f"Without {group}"] = scored(
                lessons, lambda column, p=pattern: not re.fullmatch(p, column)
            )
        variants["Without made-up rhythms and short excerpts"] = scored(
            [x for x in lessons if x.kind in REAL_KINDS]
        )
    return variants


_DEFAULT = Settings()
ABLATIONS = {
    "columns": partial(ablate, _DEFAULT, "Everything", groups=True),
    "filter": partial(
        ablate,
        replace(_DEFAULT, peaks=replace(_DEFAULT.peaks, method="filter")),
        "A high-pass filter in place of EMD",
    ),
    "euclidean": partial(
        ablate,
        replace(_DEFAULT, templates=replace(_DEFAULT.templates, radius=0)),
        "Euclidean distance in place of DTW in the beats' columns",
    ),
}
