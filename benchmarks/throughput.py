"""``ecgsig label`` on the 48 MIT-BIH records, beside scripts that only read one lead and find its peaks.

    python -m benchmarks.throughput [--rounds 5] [--records 48]

Each command is a new process, so start-up and writing count. They take turns, after one round that is not
timed, and the median counts. The peers come with the 'bench' extra.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from typing import Any
from unittest import mock

from benchmarks.databases import mitdb
from benchmarks.measuring import ECGSIG, Cost, machine, measure, measure_label, print_markdown
from ecgsig import SAMPLE, io, label_folder
from ecgsig.batch.files import FileSet
from ecgsig.columns import ColumnTable
from ecgsig.labelling import analysis, pipeline
from ecgsig.scoring.splits import MITDB

NEUROKIT = """
import sys, wfdb, neurokit2
for path in sys.argv[1:]:
    record = wfdb.rdrecord(path, channels=[0])
    clean = neurokit2.ecg_clean(record.p_signal[:, 0], sampling_rate=record.fs)
    neurokit2.ecg_peaks(clean, sampling_rate=record.fs)
"""
SLEEPECG = """
import sys, wfdb, sleepecg
for path in sys.argv[1:]:
    record = wfdb.rdrecord(path, channels=[0])
    sleepecg.detect_heartbeats(record.p_signal[:, 0], record.fs)
"""

STAGES = {
    "Reading and checksums": (io, "read"),
    "Fingerprint": (io, "fingerprint"),
    "Preparing the leads": (analysis, "prepare"),
    "EMD and candidate peaks": (analysis, "find_candidates"),
    "Placing peaks and spans": (analysis, "select_peaks"),
    "Aligning the beats": (analysis, "measure_beats"),
    "Windows, DTW and waves": (ColumnTable, "detached"),
    "Rhythm context and classes": (pipeline, "_classify"),
    "Writing": (FileSet, "replace"),
}


def race(names: tuple[str, ...], rounds: int) -> None:
    paths, chosen = [mitdb() / name for name in names], ("--records", ",".join(names))
    commands: dict[str, Callable[[], Cost]] = {
        f"wfdb and NeuroKit2 {version('neurokit2')}": partial(
            measure, sys.executable, "-c", NEUROKIT, *paths
        ),
        f"wfdb and sleepecg {version('sleepecg')}": partial(measure, sys.executable, "-c", SLEEPECG, *paths),
        "`ecgsig label`": partial(measure_label, mitdb(), *chosen),
        "`ecgsig label --jobs 1`": partial(measure_label, mitdb(), *chosen, "--jobs", 1),
        "`ecgsig label`, the five-minute sample alone": partial(measure_label, SAMPLE),
        "`ecgsig --help`": partial(measure, *ECGSIG, "--help"),
    }
    _, *turns = [{name: command() for name, command in commands.items()} for _ in range(rounds + 1)]
    walls = {name: [turn[name].wall_s for turn in turns] for name in commands}
    peers = [statistics.median(wall) for wall in list(walls.values())[:2]]
    rows = []
    for number, (name, wall) in enumerate(walls.items()):
        ratios = [f"{statistics.median(wall) / peer:.2f}" if number < 4 else "" for peer in peers]
        cpu_s = statistics.median(turn[name].cpu_s for turn in turns)
        spread = f"{min(wall):.2f} to {max(wall):.2f}"
        rows.append([name, f"{statistics.median(wall):.2f}", spread, f"{cpu_s:.2f}", *ratios])
    print_markdown(["Command", "Wall s", "Range", "CPU s", "Ratio to NeuroKit2", "Ratio to sleepecg"], rows)


def time_stages(names: tuple[str, ...]) -> None:
    """The processor time of each stage in one job, once everything is loaded."""
    seconds: Counter[str] = Counter()

    def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            start = time.thread_time()
            result = function(*arguments, **options)
            seconds[stage] += time.thread_time() - start
            return result

        return call

    with tempfile.TemporaryDirectory() as output, ExitStack() as patches:
        label_folder(mitdb(), output, records=names[:1], jobs=1)
        for stage, (owner, name) in STAGES.items():
            patches.enter_context(mock.patch.object(owner, name, timed(stage, getattr(owner, name))))
        start = time.process_time()
        label_folder(mitdb(), output, records=names, jobs=1, force=True)
        total = time.process_time() - start
    rows = {
        **{stage: seconds[stage] for stage in STAGES},
        "Judging seconds and candidates, and the rest": total - seconds.total(),
        "All": total,
    }
    print_markdown(
        ["Stage", "CPU ms a record", "Share"],
        [
            [stage, f"{1000 * spent / len(names):.1f}", f"{spent / total:.0%}"]
            for stage, spent in rows.items()
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--records", type=int, default=len(MITDB), help="how many of the 48")
    arguments = parser.parse_args()
    names = MITDB[: arguments.records]
    print(f"{machine()}; {len(names)} records, {arguments.rounds} rounds")
    race(names, arguments.rounds)
    time_stages(names)


if __name__ == "__main__":
    main()
