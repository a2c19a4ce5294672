"""The part of a recording's signal that a page carries, thinned and rounded to what a screen can show."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask, Positions
from ecgsig.record import Record
from ecgsig.report.packing import pack_steps
from ecgsig.spans import Span

MAX_RATE_HZ = 250  # More than two points for each pixel of a strip.
UNIT = 100  # Steps in the height of a usual beat.
FINE_RATE_HZ, FINE_UNIT, FINE_POINTS = 500, 400, 250_000  # A short recording has room for a diagnostic ECG's.
BLOCK = 128  # Points that are kept or left out together.
MAX_WHOLE_BLOCKS = 10_000  # Two hours at 180 Hz.
MAX_EXCERPT_BLOCKS = 16_000
MAX_LEAD_BLOCKS = 24_000  # Over all leads. These limits keep even a page of pure noise under 10 MB.
FEWEST_LEADS = 2
LIMIT = 32_767
INVALID = -32_768
READ_SAMPLES = 2**18
QRS_HALF_S = 0.05
QRS_STEEPNESS = 1.5  # A lead of noise or of a pulse is about as steep at the beats as between them.


@dataclass(frozen=True)
class Grid:
    """A recording as ``blocks`` of points, each the mean of ``stride`` samples, at ``unit`` steps a beat."""

    stride: int
    unit: int
    blocks: int

    @classmethod
    def of(cls, record: Record, time_scale: float = 1.0) -> "Grid":
        stride, unit = math.ceil(record.fs / time_scale / FINE_RATE_HZ), FINE_UNIT
        if record.length * len(record.leads) > FINE_POINTS * stride:
            stride, unit = math.ceil(record.fs / time_scale / MAX_RATE_HZ), UNIT
        return cls(stride, unit, math.ceil(record.length / (stride * BLOCK)))

    @property
    def is_whole(self) -> bool:
        return self.blocks <= MAX_WHOLE_BLOCKS

    def room(self, blocks: int) -> int:
        """How many leads of so many blocks a page takes."""
        return max(FEWEST_LEADS, MAX_LEAD_BLOCKS // max(blocks, 1))

    def choose(self, needed: Iterable[Span], wanted: Iterable[Span]) -> Ints:
        """Every block of a short recording. Of a long one those `needed`, then the first `wanted`."""
        if self.is_whole:
            return np.arange(self.blocks)
        chosen = {block for span in needed for block in self._blocks_of(span)}
        for span in wanted:
            if len(chosen) >= MAX_EXCERPT_BLOCKS:
                break
            chosen.update(self._blocks_of(span))
        return np.array(sorted(chosen), np.int64)

    def _blocks_of(self, span: Span) -> range:
        # A strip that would pass an end of the recording is moved inside it.
        size = self.stride * BLOCK
        count = math.ceil((span.stop - span.start) / size) + 1
        first = max(0, min(span.start // size, self.blocks - count - 1))
        return range(first, min(self.blocks, first + count + 1))


@dataclass(frozen=True, eq=False)
class Part:
    """Some blocks of every lead: ``(leads, points)`` values, and the height of each lead's usual beat."""

    grid: Grid
    blocks: Ints
    values: Floats
    heights: list[float]

    def ranked(self, peaks: Positions, fs: float) -> list[int]:
        """The leads: first those in which the `peaks` show, and last those that never move."""
        centres = self.grid.stride * (BLOCK * self.blocks[:, None] + np.arange(BLOCK)).ravel()
        first, stop = (np.searchsorted(peaks, centres + side * QRS_HALF_S * fs) for side in (-1, 1))
        faults = [
            (not height, not _shows_beats(lead, stop > first))
            for lead, height in zip(self.values, self.heights, strict=True)
        ]
        return sorted(range(len(faults)), key=faults.__getitem__)

    def entry(self, leads: Iterable[int]) -> dict[str, Any]:
        """These leads, as assets/signal.js reads them."""
        return {
            "blocks": pack_steps(self.blocks, "<i4"),
            "leads": {x: _quantised(self.values[x], self.heights[x] / self.grid.unit or 1.0) for x in leads},
        }


def read_part(record: Record, grid: Grid, blocks: Ints) -> Part:
    """Neighbouring blocks share one read."""
    size, leads = BLOCK * grid.stride, len(record.leads)
    signal = np.empty((len(blocks), BLOCK, leads))
    seams = np.flatnonzero(np.diff(blocks * size // READ_SAMPLES)) + 1
    for rows in np.split(np.arange(len(blocks)), seams) if len(blocks) else ():
        start, stop = blocks[rows[0]] * size, (blocks[rows[-1]] + 1) * size
        samples = np.full((stop - start, leads), np.nan)
        samples[: min(stop, record.length) - start] = record.read(start, stop)
        samples[np.isinf(samples)] = np.nan
        in_blocks = samples.reshape(-1, BLOCK, grid.stride, leads)
        signal[rows] = in_blocks[blocks[rows] - blocks[rows[0]]].mean(axis=2)
    values = signal.reshape(-1, leads).T
    return Part(grid, blocks, values, [_usual_height(lead) for lead in values])


def _usual_height(lead: Floats) -> float:
    """The median range of stretches long enough to hold a beat; 0 for a lead that never moves."""
    count = max(1, len(lead) // (4 * BLOCK))
    stretches = lead[: len(lead) // count * count].reshape(count, -1)
    ranges = np.fmax.reduce(stretches, 1, initial=np.nan) - np.fmin.reduce(stretches, 1, initial=np.nan)
    return float(np.median(ranges[ranges > 0])) if (ranges > 0).any() else 0.0


def _shows_beats(lead: Floats, in_qrs: Mask) -> bool:
    steps = np.nan_to_num(np.abs(np.diff(lead, prepend=lead[:1])))
    return bool(in_qrs.any() and steps[in_qrs].mean() > QRS_STEEPNESS * steps.mean())


def _quantised(lead: Floats, step: float) -> dict[str, Any]:
    """A value is ``zero`` and so many times ``step``, which grows if the lead would not fit otherwise."""
    valid = ~np.isnan(lead)
    zero = float(np.median(lead[valid])) if valid.any() else 0.0
    if valid.any():
        step = max(step, float(np.quantile(np.abs(lead[valid] - zero), 0.99)) / LIMIT)
    points = np.where(valid, np.rint(((lead - zero) / step).clip(-LIMIT, LIMIT)), INVALID)
    return {"zero": zero, "step": step, "points": pack_steps(points.astype(np.int16), "<i2")}
