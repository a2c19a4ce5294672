"""Python calls on one thread, once everything is loaded."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import ecgsig
from benchmarks.databases import DATA, mitdb
from benchmarks.measuring import Cost
from benchmarks.speed import peers
from benchmarks.speed.inputs import FEW, FS, labelled
from benchmarks.speed.race import Race

SHORT_COUNT = 10  # Ten-second pieces of each record.


def calls(folder: Path) -> Iterator[Race]:
    import neurokit2  # Late, since the commands would inherit the memory that these take.
    import wfdb

    paths = [str(mitdb() / name) for name in FEW]
    long = [ecgsig.read(path).read()[:, 0].copy() for path in paths]
    short = [x[start:][: 10 * FS] for x in long for start in range(0, len(x), len(x) // SHORT_COUNT)]
    for size, signals in {"10 s": short, "half an hour": long}.items():
        raw = [(x, FS) for x in signals]
        finders = {"NeuroKit2": peers.neurokit_peaks, "sleepecg": peers.sleepecg_peaks}
        yield race(f"`label`, {size}", raw, ecgsig.label, **finders)
        yield race(f"`detect_peaks`, {size}", raw, ecgsig.detect_peaks, **finders)
        yield race(f"`measure`, {size}", raw, ecgsig.measure)
        yield race(f"`delineate`, {size}", raw, ecgsig.delineate, NeuroKit2=peers.neurokit_waves)
        yield race(
            f"`delineate` given the beats, {size}",
            [(x, neurokit2.ecg_clean(x, FS), ecgsig.label(x, FS)) for x in signals],
            lambda x, _, beats: ecgsig.delineate(x, FS, beats=beats),
            NeuroKit2=lambda _, clean, beats: neurokit2.ecg_delineate(clean, beats.samples, FS, "prominence"),
        )
    if holter := [(ecgsig.read(x).read()[:, 0].copy(), 128) for x in sorted(DATA.glob("svdb/*.hea"))[::10]]:
        yield race("`label`, half an hour at 128 Hz", holter, ecgsig.label, **finders)
    if twelve := [(ecgsig.read(path),) for path in sorted(DATA.glob("chapman/*.hea"))[:20]]:
        yield race("`label`, 10 s of 12 leads", twelve, ecgsig.label)
        yield race("`measure`, 10 s of 12 leads", twelve, ecgsig.measure)
    for size, files in {"the sample": [(str(ecgsig.SAMPLE),)], "half an hour": [(x,) for x in paths]}.items():
        yield race(f"`read`, {size}", files, lambda path: ecgsig.read(path).read(), wfdb=wfdb.rdrecord)
        yield race(f"`beat_windows`, {size}", files, ecgsig.beat_windows)
        yield race(f"`beat_table`, {size}", files, ecgsig.beat_table)
    yield race(
        "`evaluate`, half an hour",
        [(name,) for name in FEW],
        lambda name: ecgsig.evaluate(mitdb(), labelled(folder), records=[name]),
        wfdb=lambda name: peers.wfdb_scores(str(mitdb() / name), str(labelled(folder) / name)),
    )


def race(name: str, inputs: Sequence[tuple[Any, ...]], ours: Callable[..., object], **theirs: Any) -> Race:
    return Race(name, partial(timed, ours, inputs), {x: partial(timed, theirs[x], inputs) for x in theirs})


def timed(function: Callable[..., object], inputs: Sequence[tuple[Any, ...]]) -> Cost:
    """The mean over the inputs, after a call that is not timed."""
    with threadpool_limits(1):
        function(*inputs[0])
        start, cpu_start = time.perf_counter(), time.process_time()
        for arguments in inputs:
            function(*arguments)
        wall_s, cpu_s = time.perf_counter() - start, time.process_time() - cpu_start
    return Cost(wall_s / len(inputs), cpu_s / len(inputs), peak_mb=0)
