"""`ecgsig.hrv` against NeuroKit2, and under gaps, on NSRDB's five-minute windows that have no gap.

python -m benchmarks.hrv
"""

import time
import warnings
from collections.abc import Callable

import neurokit2
import numpy as np

import ecgsig
from benchmarks.databases import DATA
from benchmarks.measuring import machine, print_markdown
from ecgsig.arrays import Floats
from ecgsig.intervals import from_intervals

BANDS = ["vlf_ms2", "lf_ms2", "hf_ms2"]
SHARED = ["sdnn_ms", "rmssd_ms", "sd1_ms", "sd2_ms", "sample_entropy", "dfa_alpha1", "lf_ms2", "hf_ms2"]


def clean_windows() -> list[Floats]:
    windows = []
    for source in ecgsig.io.find(DATA / "nsrdb"):
        beats = ecgsig.label(ecgsig.read(source.path))
        for start_s in range(0, int(beats.length / beats.fs) - 299, 300):
            if (window := beats.crop(start_s, start_s + 300)).is_nn()[1:].all():
                windows.append(window.nn_intervals())
    return windows


def ours(nn_ms: Floats) -> Floats:
    return ecgsig.hrv(nn_ms, None).loc[0, SHARED].to_numpy()


def theirs(nn_ms: Floats) -> Floats:
    """Only what both have, by NeuroKit2's narrowest calls. Its `hrv` does much more, far more slowly."""
    given = {"RRI": nn_ms, "RRI_Time": nn_ms.cumsum() / 1000}
    timed, bands = neurokit2.hrv_time(given).iloc[0], neurokit2.hrv_frequency(given, normalize=False).iloc[0]
    entropy = neurokit2.entropy_sample(nn_ms, 1, 2, 0.2 * timed.HRV_SDNN)[0]
    alpha, _ = (neurokit2.fractal_dfa(nn_ms, scale=x)[0] for x in (range(4, 17), range(16, 65)))
    sd1 = timed.HRV_SDSD / 2**0.5
    sd2 = np.sqrt(2 * timed.HRV_SDNN**2 - sd1**2)
    return np.array([timed.HRV_SDNN, timed.HRV_RMSSD, sd1, sd2, entropy, alpha, bands.HRV_LF, bands.HRV_HF])


def timed(function: Callable[[Floats], Floats], windows: list[Floats]) -> tuple[Floats, float]:
    function(windows[0])
    start = time.perf_counter()
    return np.array([function(x) for x in windows]), 1000 * (time.perf_counter() - start) / len(windows)


def cells(ratios: Floats) -> list[str]:
    return ["{:.2f} ({:.2f} to {:.2f})".format(*x) for x in np.nanquantile(ratios, [0.5, 0.1, 0.9], axis=0).T]


def with_gaps(nn_ms: Floats, count: int, length: int, random: np.random.Generator) -> Floats:
    labels = np.full(len(nn_ms), "N")
    for first in random.integers(len(nn_ms) - length, size=count):
        labels[first : first + length] = "V"
    whole, gapped = (ecgsig.hrv(from_intervals(nn_ms, x), None).loc[0, BANDS] for x in (None, labels))
    return (gapped / whole).to_numpy()


def main() -> None:
    windows, random = clean_windows(), np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore"):
        (own, own_ms), (other, other_ms) = timed(ours, windows), timed(theirs, windows)
    print(f"{len(windows)} windows; {own_ms:.1f} ms each, NeuroKit2 {other_ms:.1f} ms; {machine()}")
    print_markdown(["", *SHARED], [["Over NeuroKit2's", *cells(own / other)]])
    gaps = {"One gap of 36 beats": (1, 36), "5 ectopic beats": (5, 1), "20 ectopic beats": (20, 1)}
    print_markdown(
        ["", *BANDS],
        (
            [name, *cells(np.array([with_gaps(x, *gap, random) for x in windows]))]
            for name, gap in gaps.items()
        ),
    )


if __name__ == "__main__":
    main()
