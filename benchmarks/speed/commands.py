"""Whole processes, with their start-up and their writing."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.databases import DATA, mitdb
from benchmarks.measuring import ECGSIG, Cost, measure
from benchmarks.speed import peers
from benchmarks.speed.inputs import FEW, labelled, long_record
from benchmarks.speed.race import Contender, Race
from ecgsig import SAMPLE
from ecgsig.scoring.splits import MITDB

OUTPUTS = {
    "label": "out",
    "measure": "out.csv",
    "windows": "out.npz",
    "features": "out.csv",
    "hrv": "out.csv",
}


def commands(folder: Path) -> Iterator[Race]:
    def on_long(hours: int, *options: object) -> Cost:
        return run("label", long_record(folder, hours), *options)

    def evaluate(names: tuple[str, ...]) -> Cost:
        return measure(*ECGSIG, "evaluate", mitdb(), labelled(folder), "--records", ",".join(names))

    def wfdb_scores(names: tuple[str, ...]) -> Cost:
        return peer("wfdb_scores", *(x / name for name in names for x in (mitdb(), labelled(folder))))

    every, few = ((mitdb(), "--records", ",".join(names)) for names in (MITDB, FEW))
    for command in OUTPUTS:  # Compile, for one lead and for two.
        run(command, SAMPLE, mitdb() / FEW[-1])
    uncompiled = ("env", f"NUMBA_CACHE_DIR={folder / 'kernels'}", *ECGSIG)

    yield Race("`ecgsig --help`", partial(measure, *ECGSIG, "--help"))
    first = partial(measure, *uncompiled, "label", SAMPLE, "-o", folder / "first")
    yield Race("`ecgsig label`, the first run", first, once=True)
    yield Race("`ecgsig label`, the sample", partial(run, "label", SAMPLE), peak_finders([SAMPLE]))
    records = [mitdb() / name for name in MITDB]
    yield Race("`ecgsig label`, 48 half hours", partial(run, "label", *every), peak_finders(records))
    yield Race(
        "`ecgsig label --jobs 1`, 48 half hours", partial(run, "label", *every, "--jobs", 1), once=True
    )
    if short := [path.with_suffix("") for path in sorted(DATA.glob("challenge-2017/*.hea"))]:
        again = partial(measure, *ECGSIG, "label", DATA / "challenge-2017", "-o", folder / "short")
        yield Race(f"`ecgsig label`, {len(short):,} short records", again, peak_finders(short), once=True)
        yield Race(f"`ecgsig label`, {len(short):,} short records, up to date", again, once=True)
    yield Race("`ecgsig label`, one day", partial(on_long, 24))
    yield Race("`ecgsig label --jobs 1`, one day", partial(on_long, 24, "--jobs", 1))
    yield Race("`ecgsig label`, ten days", partial(on_long, 240), once=True)
    for command in ("measure", "hrv", "windows", "features"):
        yield Race(f"`ecgsig {command}`, the sample", partial(run, command, SAMPLE), once=True)
        yield Race(f"`ecgsig {command}`, 4 half hours", partial(run, command, *few), once=True)
    if count := len(list(DATA.glob("chapman/*.hea"))):
        twelve = partial(run, "measure", DATA / "chapman")
        yield Race(f"`ecgsig measure`, {count} 12-lead records", twelve, once=True)
    for size, names in {"half an hour": FEW[:1], "48 half hours": MITDB}.items():
        theirs = {"wfdb": partial(wfdb_scores, names)}
        yield Race(f"`ecgsig evaluate`, {size}", partial(evaluate, names), theirs, once=True)


def run(command: str, *arguments: object) -> Cost:
    """Into a new folder, so that nothing is resumed."""
    with tempfile.TemporaryDirectory() as folder:
        return measure(*ECGSIG, command, *arguments, "-o", Path(folder, OUTPUTS[command]))


def peer(function: str, *paths: Path) -> Cost:
    return measure(sys.executable, "-P", peers.__file__, function, *paths)


def peak_finders(records: list[Path]) -> dict[str, Contender]:
    return {
        "NeuroKit2": partial(peer, "neurokit_peaks", *records),
        "sleepecg": partial(peer, "sleepecg_peaks", *records),
    }
