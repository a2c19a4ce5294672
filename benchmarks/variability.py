"""How often RMSSD and SDNN agree with those of the reference labels.

A record counts if over half of its reference beats are N outside marked atrial fibrillation. The reference
figure takes every interval between two such beats, unfiltered. A record agrees if both of ecgsig's figures
are at most 10% above it and 20% below, give or take 3 ms. One that gets no figure does not agree. The
last column counts those in which the reference's intervals, too, cover too little of the time for a figure.

    python -m benchmarks.variability [--sets LIST] [--folds FILE]
"""

import sys

import numpy as np

import ecgsig
from benchmarks.measuring import print_markdown
from benchmarks.unseen import model_chooser, parser_for, record_sets
from ecgsig import Beats
from ecgsig.arrays import Floats
from ecgsig.variability.series import LEAST_COVERED, Series


def unfiltered(beats: Beats) -> Floats:
    rr_ms = np.where(beats.is_nn(clean=False), 1000 * beats.rr_s, np.nan)
    if np.isnan(np.diff(rr_ms)).all():
        return np.full(2, np.nan)
    return np.array([np.nanmean(np.diff(rr_ms) ** 2) ** 0.5, np.nanstd(rr_ms, ddof=1)])


def verdict(figures: Floats, truth: Floats) -> str:
    if np.isnan(figures).any():
        return "none"
    return (
        "high"
        if np.any(figures > 1.1 * truth + 3)
        else "low"
        if np.any(figures < 0.8 * truth - 3)
        else "agrees"
    )


def main() -> None:
    options = parser_for(__doc__).parse_args()
    model_for, rows = model_chooser(options.folds), []
    for name, paths in record_sets(options.sets):
        before, after, uncovered = [], [], 0
        for path in paths:
            reference = ecgsig.read_beats(path, "atr")
            if np.mean((reference.labels == "N") & ~reference.spans_of("af").holds(reference.samples)) > 0.5:
                beats, truth = ecgsig.label(ecgsig.read(path), model=model_for(path)), unfiltered(reference)
                summary = ecgsig.summarise(beats)
                before.append(verdict(unfiltered(beats), truth))
                after.append(verdict(np.array([summary.rmssd_ms, summary.sdnn_ms], float), truth))
                covered = Series.of(reference, reference.is_nn(clean=False)).covered
                uncovered += after[-1] == "none" and covered < LEAST_COVERED
        rows.append(
            [
                name,
                len(after),
                before.count("agrees"),
                *map(after.count, ("agrees", "high", "low", "none")),
                uncovered,
            ]
        )
        print(rows[-1], file=sys.stderr)
    rows.append(["All", *np.sum([row[1:] for row in rows], axis=0).tolist()])
    print_markdown(
        [
            "Records",
            "Number",
            "Agree, unfiltered",
            "Agree",
            "Too high",
            "Too low",
            "No figure",
            "Nor the reference",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
