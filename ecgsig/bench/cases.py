"""What is timed, and on which beats."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.errors import InputError
from ecgsig.io import read
from ecgsig.labelling import detect_peaks
from ecgsig.sample import SAMPLE

TEMPLATE_EVERY = 8  # These beats serve only as templates, so that no beat meets itself.
MAX_VALUES = 100_000_000  # In any one input or result: 800 MB in float64.
MAX_CELLS = 10**12  # In one case: half a minute for ecgsig, and an hour for the others.


@dataclass(frozen=True)
class Case:
    """One call: a matrix of `beats` by `templates`, or a single pair."""

    call: str
    beats: int
    templates: int
    length: int
    radius: int | None
    threads: int

    def __post_init__(self) -> None:
        values = max(self.beats * self.templates, max(self.beats, self.templates) * self.length)
        if values > MAX_VALUES or self.beats * self.templates * self.pair_cells > MAX_CELLS:
            raise InputError(
                f"{self.beats} by {self.templates} beats of {self.length} samples is too large to time; "
                "ask for fewer or shorter beats"
            )

    def __str__(self) -> str:
        size = "one pair" if self.call == "pair" else f"{self.beats} x {self.templates}"
        band = "no band" if self.radius is None else f"radius {self.radius}"
        return f"{size}, {self.length} samples, {band}" + (f", {self.threads} threads" * (self.threads > 1))

    @property
    def pair_cells(self) -> int:
        """Cells of one pair's cost table that lie in the band."""
        outside = 0 if self.radius is None else max(0, self.length - 1 - self.radius)
        return self.length**2 - outside * (outside + 1)

    def inputs(self) -> tuple[Floats, Floats]:
        """Beats and templates from the bundled sample, repeated as often as the counts need."""
        signal, peaks = _sample()
        half_width = np.diff(peaks).mean() / 2
        peaks = peaks[(peaks > half_width) & (peaks < len(signal) - half_width)]
        offsets = np.linspace(-half_width, half_width, self.length)

        def cut(centres: Positions, count: int) -> Floats:
            return np.interp(np.resize(centres, count)[:, None] + offsets, np.arange(len(signal)), signal)

        others = np.delete(peaks, np.s_[::TEMPLATE_EVERY])
        return cut(others, self.beats), cut(peaks[::TEMPLATE_EVERY], self.templates)


@dataclass(frozen=True)
class Plan:
    """A matrix for each length, radius and thread count, and a pair for each pair length and radius."""

    beats: int
    templates: int
    lengths: tuple[int, ...]
    pair_lengths: tuple[int, ...]
    radii: tuple[int | None, ...]
    threads: tuple[int, ...]

    def cases(self) -> list[Case]:
        matrices = product(self.lengths, self.radii, self.threads)
        cases = [Case("matrix", self.beats, self.templates, *choice) for choice in matrices] + [
            Case("pair", 1, 1, length, radius, 1) for length, radius in product(self.pair_lengths, self.radii)
        ]
        if not cases:
            raise InputError("there is nothing to time; give at least one length and one radius")
        return cases


@cache
def _sample() -> tuple[Floats, Positions]:
    record = read(SAMPLE)
    return record.read()[:, 0], detect_peaks(record)
