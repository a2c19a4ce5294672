"""Lay samples that are stored end to end out in time, with NaN between their runs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Positions


@dataclass(frozen=True, eq=False)
class Runs:
    """Run ``i`` is stored rows ``edges[i]:edges[i + 1]``, and starts at the record's sample ``starts[i]``."""

    edges: Positions
    starts: Positions

    @classmethod
    def unbroken(cls, rows: int) -> "Runs":
        return cls(np.array([0, rows]), np.array([0]))

    @classmethod
    def at(cls, edges: Positions, positions: Floats) -> "Runs":
        """Each run at the sample nearest its position, or as soon after as the run before it allows."""
        missing = np.rint(np.clip(positions - positions[0], 0, 1e18)).astype(np.int64) - edges[:-1]
        return cls(edges, edges[:-1] + np.maximum.accumulate(missing))

    @property
    def length(self) -> int:
        return int(self.starts[-1] + self.edges[-1] - self.edges[-2])


@dataclass(frozen=True, eq=False)
class WithGaps:
    """A record's source, made from ``stored(first_row, last_row)``. A gap costs no memory until read."""

    stored: Callable[[int, int], Floats]
    runs: Runs
    leads: int

    def __call__(self, start: int, stop: int) -> Floats:
        samples = np.full((stop - start, self.leads), np.nan, order="F")
        edges, starts = self.runs.edges, self.runs.starts
        for run in range(np.searchsorted(starts, start, "right") - 1, np.searchsorted(starts, stop)):
            shift = int(starts[run] - edges[run])
            first, last = max(int(edges[run]), start - shift), min(int(edges[run + 1]), stop - shift)
            if first < last:
                samples[first + shift - start : last + shift - start] = self.stored(first, last)
        return samples
