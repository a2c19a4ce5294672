"""The P, QRS and T marks of every beat: each shape's average is marked once, and its beats follow it."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.beats import OBSCURED, Beats
from ecgsig.jit import kernel
from ecgsig.leads.conditioning import Leads, prepare
from ecgsig.record import Record
from ecgsig.waves.carrying import carry
from ecgsig.waves.consensus import agree, put_in_order
from ecgsig.waves.legibility import legible_leads
from ecgsig.waves.marks import MARKS, P_ONSET, P_WAVE, QRS, QRS_OFFSET, QRS_ONSET, T_OFFSET, T_PEAK, T_WAVE
from ecgsig.waves.network import Network
from ecgsig.waves.shapes import Shapes, find_shapes, fine_averages

BLOCK = 64  # Beats that are averaged together: about a minute, in which waves change little.
MOST_VALUES = 2_000_000  # Read at once, of all leads together.
MARGIN_S = 3.0  # Read beyond the beats, for their windows and for the filters to settle.
_LONGEST_RR_S = 3.0
_FEW, _NEARBY, _LEAST_SUPPORT = 3, 8, 0.3  # Beats in a shape; beats to each side; their share with P waves.


def mark_beats(record: Record, beats: Beats, network: Network) -> Floats:
    """``(beats, marks)`` in samples, NaN where a wave is absent or cannot be seen."""
    marks = np.full((len(beats), len(MARKS)), np.nan)
    obscured, margin = beats.spans_of(*OBSCURED), round(MARGIN_S * record.fs)
    kinds, p_unlikely = kinds_of(beats)
    neighbours_s = neighbours_of(beats)
    for rows in _pieces(beats.samples, ~obscured.holds(beats.samples), MOST_VALUES // len(record.leads)):
        start = max(int(beats.samples[rows[0]]) - margin, 0)
        leads = prepare(record.read(start, beats.samples[rows[-1]] + margin), record.fs)
        if len(leads):
            blocks = np.arange(len(rows)) * -(-len(rows) // BLOCK) // len(rows)
            shapes = find_shapes(leads, beats.samples[rows] - start, kinds[rows] * len(rows) + blocks)
            marks_s = _mark_shapes(leads, shapes, neighbours_s[rows], p_unlikely[rows], network)
            marks[rows] = (marks_s + shapes.centres_s[:, None]) * record.fs + start
    _keep_apart(marks, beats.samples, record.length)
    for wave in (P_WAVE, QRS, T_WAVE) if obscured else ():
        first, last = marks[:, wave.start], np.fmax.reduce(marks[:, wave], axis=1)
        marks[obscured.holds(first, last), wave] = np.nan
    marks[np.isnan(marks[:, QRS_ONSET])] = np.nan
    return marks


def kinds_of(beats: Beats) -> tuple[Ints, Mask]:
    """Numbers that differ between beats which must not be averaged, and where no P wave is expected."""
    in_af = beats.spans_of("af").holds(beats.samples)
    classes = np.asarray(beats.labels, "U1").view(np.uint32).astype(np.int64)
    return 2 * classes + in_af, in_af | (beats.labels == "V")


def neighbours_of(beats: Beats) -> Floats:
    """``(beats, 2)`` seconds to the peak before (negative) and to the one after. NaN if unknown."""
    neighbours_s = np.full((len(beats), 2), np.nan)
    rr_s = np.minimum(np.diff(beats.samples) / beats.fs, _LONGEST_RR_S)
    if beats.ranks is not None:
        rr_s[np.diff(beats.ranks) > 1] = np.nan
    neighbours_s[1:, 0], neighbours_s[:-1, 1] = -rr_s, rr_s
    return neighbours_s


def _pieces(peaks: Ints, chosen: Mask, longest: int) -> list[Ints]:
    """The rows of the chosen beats, in equal spans of time of at most ``longest`` samples."""
    rows = np.flatnonzero(chosen)
    if not len(rows):
        return []
    since = peaks[rows] - peaks[rows[0]]
    if since[-1] < longest:
        return [rows]
    piece = since * (since[-1] // longest + 1) // (since[-1] + 1)
    return np.split(rows, np.flatnonzero(np.diff(piece)) + 1)


def _mark_shapes(
    leads: Leads, shapes: Shapes, neighbours_s: Floats, p_unlikely: Mask, network: Network
) -> Floats:
    """``(beats, marks)`` in seconds from each beat's centre."""
    usual_s, unlikely = _describe(shapes.shape, neighbours_s, p_unlikely)
    live, lead_weights = legible_leads(shapes)
    reading = network.read(fine_averages(leads, shapes), usual_s)
    marks_s = carry(shapes, agree(reading, live, unlikely).marks_s, lead_weights)
    marks_s[~shapes.weights.any(axis=0)] = np.nan
    put_in_order(marks_s)
    _drop_stray_p_waves(marks_s, shapes.shape, p_unlikely)
    return marks_s


@kernel
def _drop_stray_p_waves(marks_s: Floats, shape: Ints, p_unlikely: Mask) -> None:
    """In place. A shape with too few beats to average out fibrillation needs P waves in the beats nearby."""
    sizes, has_p = np.bincount(shape), ~np.isnan(marks_s[:, P_ONSET])
    for beat, own in enumerate(shape):
        if sizes[own] < _FEW:
            nearby = has_p[max(beat - _NEARBY, 0) : beat + _NEARBY + 1]
            if p_unlikely[beat] or nearby.mean() < _LEAST_SUPPORT:
                marks_s[beat, :QRS_ONSET] = np.nan


@kernel
def _describe(shape: Ints, neighbours_s: Floats, p_unlikely: Mask) -> tuple[Floats, Mask]:
    """Of each shape: its mean neighbours, and whether a P wave is unlikely."""
    count = shape.max() + 1
    sums, known, unlikely = np.zeros((count, 2)), np.zeros((count, 2)), np.zeros(count, np.bool_)
    for beat, own in enumerate(shape):
        unlikely[own] = p_unlikely[beat]
        for side in range(2):
            if not np.isnan(neighbours_s[beat, side]):
                sums[own, side] += neighbours_s[beat, side]
                known[own, side] += 1
    return sums / known, unlikely


@kernel
def _keep_apart(marks: Floats, peaks: Ints, length: int) -> None:
    """In place: a wave that leaves the record, or cannot be told from a neighbour's, is absent."""
    for beat, row in enumerate(marks):
        if row[QRS_ONSET] < 0 or row[QRS_OFFSET] > length - 1:
            row[:] = np.nan
        if row[P_ONSET] < 0 or (beat and (row[P_ONSET] <= marks[beat - 1, :T_OFFSET]).any()):
            row[:QRS_ONSET] = np.nan
        if beat + 1 < len(marks):
            onset = marks[beat + 1, QRS_ONSET]
            end = peaks[beat + 1] if np.isnan(onset) else onset
            if row[T_OFFSET] > end:  # The next beat cuts the wave short, so its end cannot be seen.
                row[T_OFFSET] = np.nan
            if row[T_PEAK] >= end:
                row[T_PEAK] = np.nan
        if row[T_OFFSET] > length - 1:
            row[T_PEAK:] = np.nan
