"""Comparing marks with LUDB's."""

from dataclasses import dataclass, field

import numpy as np

from benchmarks.waves.ludb import FS, Reference
from ecgsig import scoring
from ecgsig.arrays import Floats
from ecgsig.waves.marks import MARKS, P_OFFSET, P_ONSET, QRS_OFFSET, QRS_ONSET, T_OFFSET

WINDOW_S = 0.15
BOUNDARIES = (P_ONSET, P_OFFSET, QRS_ONSET, QRS_OFFSET, T_OFFSET)
INTERVALS = {"PR": (P_ONSET, QRS_ONSET), "QRS": (QRS_ONSET, QRS_OFFSET), "QT": (QRS_ONSET, T_OFFSET)}
HEADINGS = ("P onset", "P offset", "QRS onset", "QRS offset", "T offset")


@dataclass
class Tally:
    """Errors in milliseconds, gathered over records."""

    errors: list[list[float]] = field(default_factory=lambda: [[] for _ in MARKS])
    unmatched: Floats = field(default_factory=lambda: np.zeros(len(MARKS)))
    interval_errors: dict[str, list[float]] = field(default_factory=lambda: {name: [] for name in INTERVALS})
    unmeasured: dict[str, int] = field(default_factory=lambda: dict.fromkeys(INTERVALS, 0))
    invented_pr: list[bool] = field(default_factory=list)

    def add(self, reference: Reference, marks: Floats) -> None:
        """Score a record's ``(beats, marks)``, in samples at LUDB's rate.

        Every reference mark counts. A mark with no partner counts unless it lies outside the marked time.
        """
        first, last = reference.span
        for mark, truth in enumerate(reference.events()):
            found = np.sort(marks[~np.isnan(marks[:, mark]), mark])
            whole = (np.rint(times).astype(np.int64) for times in (truth, found))
            pairs = scoring.match(*whole, window=round(WINDOW_S * FS))
            self.errors[mark] += ((found[pairs.test] - truth[pairs.reference]) * 1000 / FS).tolist()
            extra = np.delete(found, pairs.test)
            self.unmatched[mark] += len(truth) - len(pairs.test) + np.sum((extra >= first) & (extra <= last))
        self.add_intervals(reference.beats(), marks)

    def add_intervals(self, truth: Floats, marks: Floats) -> None:
        """Compare the medians over a record's beats. One beat with a P wave gives a record a PR interval."""
        for name, bounds in INTERVALS.items():
            true_ms, found_ms = (_median_ms(x, *bounds) for x in (truth, marks))
            if np.isnan(true_ms):
                if name == "PR":
                    self.invented_pr.append(not np.isnan(found_ms))
            elif np.isnan(found_ms):
                self.unmeasured[name] += 1
            else:
                self.interval_errors[name].append(found_ms - true_ms)

    def f1(self, mark: int) -> float:
        return 200 * len(self.errors[mark]) / (2 * len(self.errors[mark]) + self.unmatched[mark])

    def rms_ms(self, mark: int) -> float:
        return float(np.sqrt(np.mean(np.square(self.errors[mark]))))

    def boundary_cells(self) -> list[str]:
        return [f"{self.f1(mark):.1f}; {self.rms_ms(mark):.1f}" for mark in BOUNDARIES]

    def interval_cells(self) -> list[str]:
        cells = [
            f"{np.abs(errors).mean():.1f} ({np.mean(errors):+.1f})"
            for errors in self.interval_errors.values()
        ]
        missed = ", ".join(map(str, self.unmeasured.values()))
        return [*cells, missed, f"{sum(self.invented_pr)} of {len(self.invented_pr)}"]


def _median_ms(marks: Floats, first: int, last: int) -> float:
    lengths = marks[:, last] - marks[:, first]
    lengths = lengths[~np.isnan(lengths)]
    return float(np.median(lengths)) * 1000 / FS if len(lengths) else np.nan
