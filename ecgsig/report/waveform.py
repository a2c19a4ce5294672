"""The part of a recording's signal that a page carries, thinned and rounded to what a screen can show."""

import math
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask, Positions
from ecgsig.record import Record
from ecgsig.spans import Spans

MAX_RATE_HZ = 250  # More than two points for each pixel of a strip.
BLOCK = 128  # Points that are kept or left out together.
MAX_WHOLE_BLOCKS = 10_000  # Two hours at 180 Hz, and about as much as a day's page needs in excerpts.
UNIT = 100  # Steps in the height of a usual beat.
LIMIT = 32_767
INVALID = -32_768
READ_SAMPLES = 2**18
MAX_LEADS = 2
QRS_HALF_S = 0.05
QRS_STEEPNESS = 1.5  # A lead of noise or of a pulse is about as steep at the beats as between them.


@dataclass(frozen=True, eq=False)
class Waveform:
    """``points`` is ``(leads, len(blocks) * BLOCK)`` int16. A point is the mean of ``stride`` samples."""

    leads: tuple[str, ...]
    stride: int
    blocks: Ints
    points: Ints
    whole: bool


def excerpt(record: Record, spans: Spans, peaks: Positions) -> Waveform:
    """All of a short recording; of a long one, the `spans`. Leads in which the `peaks` show come first."""
    stride = math.ceil(record.fs / MAX_RATE_HZ)
    total = math.ceil(record.length / (stride * BLOCK))
    whole = total <= MAX_WHOLE_BLOCKS
    blocks = np.arange(total) if whole else _blocks_of(spans, stride * BLOCK, total)
    signal = _read_blocks(record, blocks, stride)
    heights = [_usual_height(lead) for lead in signal]
    live = [lead for lead, height in enumerate(heights) if height > 0] or [0]
    centres = stride * (BLOCK * blocks[:, None] + np.arange(BLOCK)).ravel()
    first, stop = (np.searchsorted(peaks, centres + side * QRS_HALF_S * record.fs) for side in (-1, 1))
    shown = sorted(live, key=lambda lead: not _shows_beats(signal[lead], stop > first))[:MAX_LEADS]
    points = np.array([_quantise(signal[lead], heights[lead]) for lead in shown])
    return Waveform(tuple(record.leads[lead] for lead in shown), stride, blocks, points, whole)


def _blocks_of(spans: Spans, size: int, total: int) -> Ints:
    chosen: set[int] = set()
    for span in spans:
        # A strip that would pass an end of the recording is moved inside it.
        count = math.ceil((span.stop - span.start) / size) + 1
        first = max(0, min(span.start // size, total - count - 1))
        chosen.update(range(first, min(total, first + count + 1)))
    return np.array(sorted(chosen), np.int64)


def _read_blocks(record: Record, blocks: Ints, stride: int) -> Floats:
    """The ``(leads, points)`` of the blocks. Neighbouring blocks share one read."""
    size, leads = BLOCK * stride, len(record.leads)
    signal = np.empty((len(blocks), BLOCK, leads))
    seams = np.flatnonzero(np.diff(blocks * size // READ_SAMPLES)) + 1
    for rows in np.split(np.arange(len(blocks)), seams) if len(blocks) else ():
        start, stop = blocks[rows[0]] * size, (blocks[rows[-1]] + 1) * size
        samples = np.full((stop - start, leads), np.nan)
        samples[: min(stop, record.length) - start] = record.read(start, stop)
        samples[np.isinf(samples)] = np.nan
        signal[rows] = samples.reshape(-1, BLOCK, stride, leads)[blocks[rows] - blocks[rows[0]]].mean(axis=2)
    return signal.reshape(-1, leads).T


def _usual_height(lead: Floats) -> float:
    """The median range of stretches long enough to hold a beat; 0 for a lead that never moves."""
    stretches = np.array_split(lead, max(1, len(lead) // (3 * BLOCK)))
    ranges = np.array([np.fmax.reduce(part) - np.fmin.reduce(part) for part in stretches if part.size])
    return float(np.median(ranges[ranges > 0])) if (ranges > 0).any() else 0.0


def _shows_beats(lead: Floats, in_qrs: Mask) -> bool:
    steps = np.nan_to_num(np.abs(np.diff(lead, prepend=lead[:1])))
    return bool(in_qrs.any() and steps[in_qrs].mean() > QRS_STEEPNESS * steps.mean())


def _quantise(lead: Floats, height: float) -> Ints:
    valid = ~np.isnan(lead)
    steps = (lead - (np.median(lead[valid]) if valid.any() else 0)) * (UNIT / height if height else 0)
    return np.where(valid, np.rint(steps.clip(-LIMIT, LIMIT)), INVALID).astype(np.int16)
