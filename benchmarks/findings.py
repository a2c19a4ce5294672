"""Fit the trees behind the findings of `measure`, and score them.

    python -m benchmarks.findings [--ship] [--test] [--folds FILE]

It needs ptbxl, ptbxl-scaled and chapman under ECGSIG_DATA. The scores are cross-validated by patient on the
training records. `--ship` replaces ecgsig/data/findings.npz, and `--test` scores that file on PTB-XL's folds
9 and 10. Flutter comes from the labeller, which has learnt from the training records, so there it is scored
only with `--folds`: a pickle of what `ecgsig.training.cross_validate` returned.
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np

import ecgsig
from benchmarks.databases import DATA
from benchmarks.measuring import print_markdown
from benchmarks.unseen import model_chooser
from benchmarks.waves import ptbxl
from benchmarks.waves.ludb import FOLDS
from ecgsig import Model, findings, io
from ecgsig.models import forest
from ecgsig.waves.figures import column_names
from ecgsig.waves.median import MedianBeat

# SCP statements and SNOMED codes. Chapman's for a left block also covers fascicular blocks.
CODES = {
    "lbbb": {"CLBBB", "164909002"},
    "rbbb": {"CRBBB", "59118001"},
    "av_block_1": {"1AVB", "LPR", "270492004"},
    "flutter": {"AFLT", "164890007"},
}
FEWER_LEADS = (("i", "ii", "v1"), ("ii", "v1", "v5"), ("i", "ii", "v2"), ("ii",))
SWAPS = {"ii": "iii", "iii": "ii", "avr": "avl", "avl": "avr"}
TIMES = findings.COLUMNS[:5]
READS = {"av_block_1": TIMES[1:]} | dict.fromkeys(("lbbb", "rbbb"), ("qrs_ms", *findings.COLUMNS[5:]))
YES_WEIGHTS = {
    "lbbb": 2.0,
    "rbbb": 2.0,
    "av_block_1": 1.5,
    "arms_swapped": 0.02,
}  # Few electrodes are swapped.


class Case(NamedTuple):
    fold: int | None
    codes: frozenset[str]
    median: MedianBeat | None
    flutter: float


def measured(path: Path, fold: int | None, codes: frozenset[str], flutter_by: Model | None) -> Case:
    record = ecgsig.read(path)
    beats = ecgsig.label(record)
    flutter = ecgsig.measure(record, model=flutter_by)["flutter"][0] if flutter_by else np.nan
    return Case(fold, codes, ecgsig.median_beat(record, beats=beats), flutter)


def cases(*, test: bool, folds: Path | None = None) -> list[Case]:
    listed = [x for x in ptbxl.cases() if (x.fold is None) == test]
    for number, path in enumerate([] if test else sorted((DATA / "chapman").glob("*.hea"))):
        stated = next(line for line in io.header_comments(path) if line.startswith("Dx"))
        listed.append(ptbxl.Case(path, number % FOLDS, frozenset(re.findall(r"\d+", stated))))
    model_for = model_chooser(folds) if test or folds else lambda path: None
    return joblib.Parallel(-1, batch_size=32)(
        joblib.delayed(measured)(*x, model_for(x[0].with_suffix(""))) for x in listed
    )


def swapped(median: MedianBeat) -> MedianBeat:
    """As it would be with the arm electrodes swapped."""
    names = column_names(median.leads)
    signal = median.signal[:, [names.index(SWAPS.get(x, x)) for x in names]]
    return replace(median, signal=signal * [-1 if x == "i" else 1 for x in names])


def variants(median: MedianBeat) -> Iterator[tuple[MedianBeat, bool, float]]:
    """The beat, and copies with fewer leads or swapped arms; whether each is swapped, and its weight."""
    names = column_names(median.leads)
    yield from ((median, False, 1.0), (swapped(median), True, 1.0))
    for leads in FEWER_LEADS:
        yield (
            replace(median, signal=median.signal * [1 if x in leads else np.nan for x in names]),
            False,
            0.25,
        )


def fit(known: Sequence[Case]) -> dict[str, forest.Forest]:
    rows = [
        (case, *x)
        for case in known
        if case.median and case.median.label in "NS"
        for x in variants(case.median)
    ]
    matrix = np.array([findings.columns_of(median) for _, median, _, _ in rows]).T
    is_swapped, weights = (np.array([row[i] for row in rows]) for i in (2, 3))
    trees = {}
    for name in findings.LEARNT:
        yes = np.array([bool(case.codes & CODES[name]) for case, *_ in rows]) if name in CODES else is_swapped
        own = weights * np.where(yes, YES_WEIGHTS[name], 1) * np.where(is_swapped & (name in CODES), 0.1, 1)
        columns = np.flatnonzero(np.isin(findings.COLUMNS, READS.get(name, findings.COLUMNS)))
        options = {
            "eta": 0.06,
            "max_depth": 3,
            "colsample_bynode": 0.35,
            "min_child_weight": 1,
            "reg_lambda": 5,
        }
        trees[name] = forest.grow(matrix[columns], yes, own, rounds=120, **options).reading(columns)
    return trees


def print_scores(scored: Sequence[tuple[Case, dict[str, forest.Forest]]]) -> None:
    """An empty cell counts as no finding."""
    found = [findings.findings_of(case.median, trees) | {"flutter": case.flutter} for case, trees in scored]
    pairs = {
        name: [(bool(case.codes & codes), x[name] == 1) for (case, _), x in zip(scored, found, strict=True)]
        for name, codes in CODES.items()
    }
    if all(np.isnan(case.flutter) for case, _ in scored):
        del pairs["flutter"]
    mirrored = [findings.findings_of(swapped(x.median), trees) for x, trees in scored if x.median]
    pairs["arms_swapped"] = [
        (yes, x["arms_swapped"] == 1) for yes, xs in enumerate((found, mirrored)) for x in xs
    ]
    rows = []
    for name, each in pairs.items():
        actual, claimed = np.array(each, bool).T
        hits = np.sum(actual & claimed)
        f1 = f"{200 * hits / (actual.sum() + claimed.sum()):.0f}" if actual.any() else ""
        rows.append([f"`{name}`", f"{actual.sum()}", f"{hits}", f"{claimed.sum() - hits}", f1])
    print_markdown([f"Of {len(scored):,} records", "Stated", "Found", "False", "F1"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ship", action="store_true")
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--folds", type=Path)
    options = parser.parse_args()
    if options.test:
        return print_scores([(case, findings.load_trees()) for case in cases(test=True)])
    known = cases(test=False, folds=options.folds)
    by_fold = [fit([x for x in known if x.fold != fold]) for fold in range(FOLDS)]
    print_scores([(case, by_fold[case.fold or 0]) for case in known])
    if options.ship:
        arrays = {
            f"{name}.{part}": x for name, trees in fit(known).items() for part, x in asdict(trees).items()
        }
        np.savez_compressed(findings.SHIPPED, **arrays)


if __name__ == "__main__":
    main()
