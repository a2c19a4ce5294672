"""Score the marks on LUDB, out of fold: ``python -m benchmarks.waves.accuracy``, after ``train``."""

import argparse
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

import ecgsig
from benchmarks.measuring import print_markdown
from benchmarks.waves import ludb, ptbxl
from benchmarks.waves.scores import HEADINGS, Tally
from ecgsig.waves.delineation import mark_beats
from ecgsig.waves.marks import MARKS
from ecgsig.waves.median import median_of
from ecgsig.waves.network import load_network

ALL_LEADS = ("ii", "v1", *(lead for lead in ludb.LEADS if lead not in ("ii", "v1")))  # As `read` starts.
NEUROKIT_MARKS = ("P_Onsets", "P_Peaks", "P_Offsets", "R_Onsets", "R_Offsets", "T_Peaks", "T_Offsets")


def score(folder: Path, leads: Sequence[str], fs: int = ludb.FS) -> tuple[Tally, Tally]:
    """Of each beat's marks, and of the median beat's, on the peaks that ecgsig finds in those leads."""
    each, medians = Tally(), Tally()
    for number in ludb.NUMBERS:
        network = load_network(ludb.network_path(folder, ludb.fold_of(number)))
        signal = ludb.signals(number)[:, [ludb.LEADS.index(lead) for lead in leads]]
        record = ecgsig.Record.from_array(resample_poly(signal, fs, ludb.FS, padtype="line"), fs=fs)
        reference = ludb.reference(number, leads[0]) if len(leads) == 1 else ludb.joint_reference(number)
        beats = ecgsig.label(record)
        each.add(reference, mark_beats(record, beats, network) * ludb.FS / fs)
        median = median_of(record, beats, network)
        marks = [np.nan if median is None else median.marks[name] for name in MARKS]
        medians.add_intervals(reference.beats(), np.array([marks]) * ludb.FS / fs)
    return each, medians


def score_neurokit() -> Tally:
    import neurokit2

    tally = Tally()
    for number in ludb.NUMBERS:
        with warnings.catch_warnings(action="ignore"):
            clean = neurokit2.ecg_clean(ludb.signals(number)[:, ludb.LEADS.index("ii")], ludb.FS)
            peaks, marks = neurokit2.ecg_findpeaks(clean, ludb.FS)["ECG_R_Peaks"], np.empty((0, len(MARKS)))
            if len(peaks) > 1:  # It raises on fewer.
                waves = neurokit2.ecg_delineate(clean, peaks, ludb.FS, method="prominence")[1]
                marks = np.array([waves[f"ECG_{x}"] for x in NEUROKIT_MARKS], float).T
        tally.add(ludb.reference(number, "ii"), marks)
    return tally


def ptbxl_rows(folder: Path) -> Iterator[list[object]]:
    found = defaultdict(list)
    for case in ptbxl.cases():
        if case.has_long_pr or case.has_p is not None:
            record, is_test = ecgsig.read(case.path), case.fold is None
            network = (
                load_network() if case.fold is None else load_network(ludb.network_path(folder, case.fold))
            )
            median = median_of(record, ecgsig.label(record), network)
            kind = (
                "First-degree block"
                if case.has_long_pr
                else "Sinus rhythm"
                if case.has_p
                else "AF or flutter"
            )
            intervals = [median.intervals_ms[x] if median else np.nan for x in ("pr", "qt")]
            found[f"{kind}, folds {'9 and 10' if is_test else '1 to 8 (tuned)'}"].append(intervals)
    for name in sorted(found):
        pr_ms, qt_ms = np.transpose(found[name])
        yield [name, len(pr_ms), np.isnan(pr_ms).sum(), np.sum(pr_ms > 200), np.isnan(qt_ms).sum()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=Path, default=ludb.NETWORKS, help="the folder of the folds' networks")
    folder = parser.parse_args().folds
    if not ludb.network_path(folder, ludb.FOLDS - 1).exists():
        sys.exit(f"{folder} lacks the folds' networks; run 'python -m benchmarks.waves.train'")

    cases = {"II": score(folder, ["ii"])}
    cases |= {f"II at {fs} Hz": score(folder, ["ii"], fs) for fs in (250, 100)}
    cases |= {x.upper().replace("AV", "aV"): score(folder, [x]) for x in ludb.LEADS if x != "ii"}
    cases["All twelve"] = score(folder, ALL_LEADS)
    cases["All twelve at 100 Hz"] = score(folder, ALL_LEADS, 100)
    each = {name: tallies[0] for name, tallies in cases.items()} | {"II, NeuroKit2": score_neurokit()}
    print_markdown(["Lead", *HEADINGS], ([name, *tally.boundary_cells()] for name, tally in each.items()))
    each |= {
        f"{name}, median beat": cases[name][1]
        for name in ("II", "II at 100 Hz", "All twelve", "All twelve at 100 Hz")
    }
    print_markdown(
        ["Lead", "PR", "QRS", "QT", "Not measured", "PR invented"],
        ([name, *tally.interval_cells()] for name, tally in each.items()),
    )
    print_markdown(["PTB-XL", "Records", "No PR", "PR over 200 ms", "No QT"], ptbxl_rows(folder))


if __name__ == "__main__":
    main()
