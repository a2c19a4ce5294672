"""Time `delineate` beside NeuroKit2's ``prominence`` method: ``python -m benchmarks.waves.speed``."""

import time
import warnings
from collections.abc import Callable

import neurokit2
from threadpoolctl import threadpool_limits

import ecgsig
from benchmarks.databases import mitdb
from benchmarks.measuring import machine, print_markdown
from benchmarks.waves import ludb
from ecgsig.arrays import Floats

ROUNDS = 2
MITDB_RECORDS = ("101", "119", "203", "208")  # From clean sinus rhythm to noise and many shapes.


def timed(signals: list[Floats], fs: int) -> list[str]:
    """CPU milliseconds a record and their ratio: with the beats given, and from the raw signal."""
    beats = [ecgsig.label(signal, fs) for signal in signals]
    cleaned = [neurokit2.ecg_clean(signal, fs) for signal in signals]

    def from_raw(i: int) -> object:
        clean = neurokit2.ecg_clean(signals[i], fs)
        peaks = neurokit2.ecg_findpeaks(clean, fs)["ECG_R_Peaks"]
        return len(peaks) > 1 and neurokit2.ecg_delineate(clean, peaks, fs, method="prominence")

    contenders: list[Callable[[int], object]] = [
        lambda i: ecgsig.delineate(signals[i], fs, beats=beats[i]),
        lambda i: neurokit2.ecg_delineate(cleaned[i], beats[i].samples, fs, method="prominence"),
        lambda i: ecgsig.delineate(signals[i], fs),
        from_raw,
    ]
    best_ms = [float("inf")] * len(contenders)
    for _ in range(ROUNDS):
        for number, run in enumerate(contenders):
            start = time.process_time()
            for i in range(len(signals)):
                run(i)
            best_ms[number] = min(best_ms[number], 1000 * (time.process_time() - start) / len(signals))
    return [f"{ours:.3g}; {theirs:.3g}; {theirs / ours:.1f}" for ours, theirs in (best_ms[:2], best_ms[2:])]


def main() -> None:
    short = [ludb.signals(number)[:, ludb.LEADS.index("ii")].copy() for number in ludb.NUMBERS]
    long = [ecgsig.read(mitdb() / name).read()[:, 0].copy() for name in MITDB_RECORDS]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        rows = [["10 s, LUDB", *timed(short, ludb.FS)], ["30 min, MIT-BIH", *timed(long, 360)]]
    print(f"{machine()}, NeuroKit2 {neurokit2.__version__}")
    print_markdown(["One lead of", "Given the beats", "From the raw signal"], rows)


if __name__ == "__main__":
    main()
