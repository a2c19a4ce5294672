"""The NN intervals of a stretch of time, and the measures that need only them and their differences."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.beats import Beats

LEAST_COVERED = 1 / 3  # With less, RMSSD mostly differed from the reference labels' in the training records.
LEAST_COVERED_IN_ORDER = 0.75  # For measures that follow the intervals' order over many beats.
FEWEST = 20
PART_S = 300.0  # The usual length of a short recording.
LARGEST_ANCHOR = 1.05  # Times the interval before. A larger step is seldom the sinus node's.


@dataclass(frozen=True)
class Series:
    """The intervals that lie whole between ``start_s`` and ``stop_s``.

    Attributes
    ----------
    ends_s, nn_ms
        The time of the beat that ends each interval, and its length. That is NaN unless it is an NN interval,
        so that no difference is taken across a gap.
    """

    start_s: float
    stop_s: float
    ends_s: Floats
    nn_ms: Floats
    time_scale: float

    @classmethod
    def of(cls, beats: Beats, is_nn: Mask | None = None) -> "Series":
        nn_ms = np.where(beats.is_nn() if is_nn is None else is_nn, 1000 * beats.rr_s, np.nan)
        return cls(0.0, beats.length / beats.fs, beats.times_s, nn_ms, beats.time_scale)

    def between(self, start_s: float, stop_s: float) -> "Series":
        first, stop = self.ends_s.searchsorted((start_s, stop_s)).tolist()
        first += first > 0 or start_s > self.start_s  # That interval began before the start.
        return Series(start_s, stop_s, self.ends_s[first:stop], self.nn_ms[first:stop], self.time_scale)

    def parts(self) -> Iterator["Series"]:
        """Equal ones of about five minutes, or all of a shorter series."""
        count = max(int(self.human_s // PART_S), 1)
        edges = np.linspace(self.start_s, self.stop_s, count + 1).tolist()
        return (self.between(*pair) for pair in pairwise(edges)) if count > 1 else iter([self])

    @property
    def human_s(self) -> float:
        """Its duration at a human heart's pace."""
        return (self.stop_s - self.start_s) * self.time_scale

    @property
    def known_ms(self) -> Floats:
        return self.nn_ms[~np.isnan(self.nn_ms)]

    @property
    def covered(self) -> float:
        """The share of the time that lies in NN intervals."""
        return float(self.known_ms.sum()) / 1000 / (self.stop_s - self.start_s) if len(self.nn_ms) else 0.0

    @property
    def pairs_ms(self) -> tuple[Floats, Floats]:
        """The earlier and the later of each two NN intervals that share a beat."""
        whole = ~np.isnan(self.nn_ms[1:] + self.nn_ms[:-1])
        return self.nn_ms[:-1][whole], self.nn_ms[1:][whole]


def time_measures(series: Series, fewest: int = FEWEST) -> dict[str, float]:
    """Those that can be measured."""
    nn_ms, (earlier, later) = series.known_ms, series.pairs_ms
    if series.covered < LEAST_COVERED or len(nn_ms) < fewest:
        return {}
    figures: dict[str, float] = {
        "mean_nn_ms": nn_ms.mean(),
        "mean_hr_bpm": 60_000 / nn_ms.mean(),
        "sdnn_ms": nn_ms.std(ddof=1),
    }
    if len(steps := later - earlier) >= fewest:
        figures["rmssd_ms"] = float(steps @ steps / len(steps)) ** 0.5
        figures["pnn50_pct"] = 100 * float(np.mean(np.abs(steps) * series.time_scale > 50 + 1e-6))
        figures["sd1_ms"], figures["sd2_ms"] = (x.std(ddof=1) / np.sqrt(2) for x in (steps, later + earlier))
    return figures


def deceleration_capacity_ms(series: Series) -> float:
    """Half the rise from the two intervals before one that is a little longer, to it and the next."""
    x = series.nn_ms
    rises = (x[2:-1] + x[3:] - x[1:-2] - x[:-3]) / 4
    rises = rises[(x[2:-1] > x[1:-2] + 1e-6) & (x[2:-1] <= LARGEST_ANCHOR * x[1:-2]) & ~np.isnan(rises)]
    return rises.mean() if len(rises) >= FEWEST and series.covered >= LEAST_COVERED else np.nan


def long_term_measures(series: Series) -> dict[str, float]:
    """The spread of the five-minute means, and the mean of the five-minute spreads."""
    step_s = PART_S / series.time_scale
    starts_s = series.start_s + step_s * np.arange(int(series.human_s / PART_S + 1e-9))
    parts = [x for at_s in starts_s if (x := time_measures(series.between(at_s, at_s + step_s)))]
    if len(parts) < max(3, len(starts_s) * LEAST_COVERED):
        return {}
    means, spreads = (np.array([x[name] for x in parts]) for name in ("mean_nn_ms", "sdnn_ms"))
    return {"sdann_ms": means.std(ddof=1), "sdnn_index_ms": spreads.mean()}
