"""The benchmark's figures, and the machine they belong to."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from ecgsig.bench.cases import Case

FORMAT_VERSION = 1
BASELINES = ("dtaidistance", "wildboar")


@dataclass(frozen=True)
class Timing:
    """One library on one case.

    Attributes
    ----------
    beats_timed
        Fewer than the case's beats where the library could not do them all within a round.
    seconds
        For one call on that many beats, in the fastest round.
    relative_error
        The largest difference from ecgsig's float64 answers.
    compile_s
        Time spent in numba's compiler or cache before timing began, and counted nowhere else.
    """

    case: Case
    library: str
    beats_timed: int
    seconds: float
    relative_error: float
    compile_s: float

    @property
    def cells_per_s(self) -> float:
        return self.beats_timed * self.case.templates * self.case.pair_cells / self.seconds

    @property
    def call_s(self) -> float:
        """Seconds for the whole case at the measured rate."""
        return self.seconds * self.case.beats / self.beats_timed


@dataclass(frozen=True)
class Results:
    """`notes` say what was left out and why. `disagreements` name the answers that failed the check."""

    machine: dict[str, Any]
    timings: list[Timing]
    notes: list[str]
    disagreements: list[str]

    def against_baseline(self, timing: Timing, baseline: str = BASELINES[0]) -> float | None:
        """How many times as fast as that library on the same case."""
        return self._ratio(timing, baseline, timing.case)

    def against_one_thread(self, timing: Timing) -> float | None:
        """How many times as fast as the same library on one thread."""
        one = replace(timing.case, threads=1)
        return None if one == timing.case else self._ratio(timing, timing.library, one)

    def compile_seconds(self) -> dict[str, float]:
        totals: dict[str, float] = {}
        for timing in self.timings:
            totals[timing.library] = totals.get(timing.library, 0) + timing.compile_s
        return totals

    def to_document(self) -> dict[str, Any]:
        rows = [
            asdict(timing.case)
            | {name: value for name, value in vars(timing).items() if name != "case"}
            | {
                "cells_per_s": timing.cells_per_s,
                **{f"times_{name}": self.against_baseline(timing, name) for name in BASELINES},
                "times_one_thread": self.against_one_thread(timing),
            }
            for timing in self.timings
        ]
        return {"format_version": FORMAT_VERSION} | vars(self) | {"timings": rows}

    def _ratio(self, timing: Timing, library: str, case: Case) -> float | None:
        others = (other for other in self.timings if (other.library, other.case) == (library, case))
        return next((timing.cells_per_s / other.cells_per_s for other in others), None)
