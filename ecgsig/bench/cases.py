"""What is timed, and on which beats."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Ints, Positions
from ecgsig.errors import InputError
from ecgsig.io import read
from ecgsig.labelling import detect_peaks
from ecgsig.sample import SAMPLE

TASKS = ("matrix", "pair", "unequal", "nearest", "search", "barycenter")
ITERATIONS = 10  # of a barycenter
HELD_OUT_EVERY = 8  # These beats serve only as templates or queries, so that no beat meets itself.
STRETCH = 0.1  # A repeated beat is cut up to this much wider or narrower, so that no two series are the same.
MAX_VALUES = 100_000_000  # In any one input or result: 800 MB in float64.
MAX_CELLS = 10**12  # In one case: half a minute for ecgsig, and an hour for the others.

Series = Floats | list[Floats]


@dataclass(frozen=True)
class Case:
    """One call to one of `TASKS`, in which each of `beats` series meets each of `templates` series.

    For ``nearest`` those are the queries and the candidates. For ``search``, `beats` counts the signal's
    windows.
    """

    call: str
    beats: int
    templates: int
    length: int
    radius: int | None
    threads: int

    def __post_init__(self) -> None:
        longest = self.length + (self.beats + self.templates) * (self.call == "unequal")
        held = self.beats + longest if self.call == "search" else max(self.beats, self.templates) * longest
        pairs = self.beats * self.templates
        if max(pairs, held) > MAX_VALUES or pairs * self.pair_cells > MAX_CELLS:
            raise InputError(f"{self} is too large to time; ask for fewer or shorter beats")

    def __str__(self) -> str:
        size = {
            "matrix": f"{self.beats} x {self.templates}, {self.length} samples",
            "pair": f"one pair, {self.length} samples",
            "unequal": f"{self.beats} x {self.templates}, each another length from {self._shortest}",
            "nearest": f"nearest of {self.templates} for {self.beats}, {self.length} samples",
            "search": f"search in {self.beats} windows, {self.length} samples",
            "barycenter": f"barycenter of {self.beats}, {self.length} samples",
        }[self.call]
        band = "no band" if self.radius is None else f"radius {self.radius}"
        return f"{size}, {band}" + (f", {self.threads} threads" * (self.threads > 1))

    @property
    def pair_cells(self) -> int:
        """Cells in one pair's band: the mean over unequal lengths, and the sum over iterations."""
        n, m = np.ix_(*self._lengths()) if self.call == "unequal" else (float(self.length),) * 2
        outside = 0 if self.radius is None else np.maximum(0, np.minimum(n, m) - 1 - float(self.radius))
        return int(np.mean(n * m - outside * (outside + 1))) * (
            ITERATIONS if self.call == "barycenter" else 1
        )

    def inputs(self) -> tuple[Series, Series]:
        """What `beats` and `templates` count, from the bundled sample, repeated as often as needed."""
        signal, peaks = _sample()
        rr = np.diff(peaks).mean()
        peaks = peaks[(peaks > rr) & (peaks < len(signal) - rr)]
        held_out, others = peaks[::HELD_OUT_EVERY], np.delete(peaks, np.s_[::HELD_OUT_EVERY])
        read_at: Callable[[Floats], Any] = partial(np.interp, xp=np.arange(len(signal)), fp=signal)

        def cut(centres: Positions, count: int, length: int) -> Floats:
            widths = rr * np.random.default_rng(0).uniform(1 - STRETCH, 1 + STRETCH, count)
            widths[: len(centres)] = rr
            return read_at(
                np.resize(centres, count)[:, None] + np.outer(widths, np.linspace(-0.5, 0.5, length))
            )

        if self.call == "unequal":
            x, y = (
                [
                    cut(centre, 1, n)[0]
                    for centre, n in zip(np.resize(centres, (len(lengths), 1)), lengths, strict=True)
                ]
                for centres, lengths in zip((others, held_out), self._lengths(), strict=True)
            )
            return x, y
        if self.call == "search":  # At the query's rate, round and round what follows the query.
            times = np.arange(self.beats + self.length - 1) * rr / self.length
            return read_at(others[1] + times % (len(signal) - others[1])), cut(held_out, 1, self.length)
        rows, columns = (held_out, others) if self.call == "nearest" else (others, held_out)
        return cut(rows, self.beats, self.length), cut(columns, self.templates, self.length)

    @property
    def _shortest(self) -> int:
        return (self.length + 1) // 2

    def _lengths(self) -> list[Ints]:
        lengths = self._shortest + np.random.default_rng(0).permutation(self.beats + self.templates)
        return np.split(lengths, [self.beats])


@dataclass(frozen=True)
class Plan:
    """Each of `tasks` for each length and radius, and the matrix for each thread count too.

    `queries` is also the number of series that are averaged, and of the rows of unequal length.
    """

    beats: int
    templates: int
    lengths: tuple[int, ...]
    pair_lengths: tuple[int, ...]
    radii: tuple[int | None, ...]
    threads: tuple[int, ...]
    tasks: tuple[str, ...] = TASKS
    queries: int = 200
    candidates: int = 5000
    windows: int = 200_000

    def cases(self) -> list[Case]:
        if unknown := set(self.tasks) - set(TASKS):
            raise InputError(f"unknown task {min(unknown)!r}; choose from {', '.join(TASKS)}")
        sizes = {
            "matrix": (self.beats, self.templates),
            "pair": (1, 1),
            "unequal": (self.queries, self.templates),
            "nearest": (self.queries, self.candidates),
            "search": (self.windows, 1),
            "barycenter": (self.queries, 1),
        }
        cases = [
            Case(task, *sizes[task], length, radius, threads)
            for task in self.tasks
            for length in (self.pair_lengths if task == "pair" else self.lengths)
            for radius in self.radii
            for threads in (self.threads if task == "matrix" else (1,))
            if task != "search" or length > 2  # Shorter windows only rise or fall.
        ]
        if not cases:
            raise InputError("there is nothing to time; give at least one task, one length and one radius")
        return cases


@cache
def _sample() -> tuple[Floats, Positions]:
    record = read(SAMPLE)
    return record.read()[:, 0], detect_peaks(record)
