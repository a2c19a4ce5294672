"""What the network learns from: LUDB's beats, alone and averaged, distorted anew for every batch."""

from typing import NamedTuple

import numpy as np

import ecgsig
from benchmarks.waves import ludb
from ecgsig.arrays import Floats, Ints
from ecgsig.leads.conditioning import prepare
from ecgsig.waves.marks import (
    BEFORE_S,
    FINE_HZ,
    FINE_TIMES_S,
    P_OFFSET,
    P_ONSET,
    P_PEAK,
    P_WAVE,
    QRS_OFFSET,
    QRS_ONSET,
    T_OFFSET,
    T_PEAK,
    T_WAVE,
)
from ecgsig.waves.shapes import add_windows, find_shapes

REACH_S = 1.5  # To each side, so that a beat can be squeezed to a fast rate.
WIDE_TIMES_S = (np.arange(round(2 * REACH_S * FINE_HZ)) / FINE_HZ - REACH_S).astype(np.float32)
SUBSETS = 4
KNOTS = [P_ONSET, P_OFFSET, QRS_ONSET, QRS_OFFSET, T_OFFSET]
USUAL_KNOTS_S = np.array([-0.2, -0.1, -0.05, 0.05, 0.35])  # Stand in for marks that a beat lacks.
LEAD_II_WEIGHT = 3  # Most recordings have that lead, or one like it.

NO_P_WEIGHT = 1.5  # Only one record in eleven has no P waves.


class Examples(NamedTuple):
    """A row each. ``present`` is the share of the beats with a P wave and with a T wave; NaN if unknown."""

    beats: Floats
    neighbours_s: Floats
    marks_s: Floats
    present: Floats
    weight: Floats
    number: Ints

    def take(self, rows: Ints) -> "Examples":
        return Examples(*(column[rows] for column in self))


def collect() -> Examples:
    """For each shape in each lead: the mean of its beats, means of a few of them, and each alone."""
    random, rows = np.random.default_rng(0), []
    for number in ludb.NUMBERS:
        signals = ludb.signals(number)
        peaks = ecgsig.detect_peaks(signals[:, [1, 6]], ludb.FS)
        rr_s = np.diff(peaks, prepend=np.nan, append=np.nan) / ludb.FS
        neighbours_s = np.column_stack([-rr_s[:-1], rr_s[1:]])
        for lead, signal in zip(ludb.LEADS, signals.T, strict=True):
            leads, reference = prepare(signal[:, None], ludb.FS), ludb.reference(number, lead)
            shapes, at = find_shapes(leads, peaks, np.zeros(len(peaks), np.int64)), reference.rows_at(peaks)
            wide = np.zeros((len(peaks), len(WIDE_TIMES_S)), np.float32)
            starts_s, each = shapes.centres_s - REACH_S, np.arange(len(peaks))
            add_windows(leads.original[0], leads.fs, starts_s, np.ones(len(peaks)), each, wide)
            marks_s = reference.beats()[at] / ludb.FS - shapes.centres_s[:, None]
            present = 1.0 - np.isnan(marks_s[:, [P_PEAK, T_PEAK]])
            present[(at == 0) & (present[:, 0] == 0), 0] = (
                np.nan
            )  # The marks start and end with a QRS complex.
            present[(at == at.max()) & (present[:, 1] == 0), 1] = np.nan
            for shape in np.unique(shapes.shape[at >= 0]):
                members = np.flatnonzero((shapes.shape == shape) & (at >= 0))
                sizes = random.integers(2, len(members), SUBSETS) if len(members) > 2 else []
                chosen = [(members, 0.4), *((members[[i]], 0.3 / len(members)) for i in range(len(members)))]
                chosen += [(random.choice(members, size, replace=False), 0.3 / SUBSETS) for size in sizes]
                weight = min(len(members), 4) ** 0.5 * (LEAD_II_WEIGHT if lead == "ii" else 1)
                weight *= NO_P_WEIGHT if not np.nansum(present[members, 0]) else 1
                for some, share in chosen:
                    means = (_mean(column[some]) for column in (wide, neighbours_s, marks_s, present))
                    rows.append((*means, share * weight, number))
    return Examples(*map(np.array, zip(*rows, strict=True)))


def distorted(examples: Examples, random: np.random.Generator) -> Examples:
    """The examples at `FINE_TIMES_S`, with other intervals, wave heights, rates and noise."""
    count = len(examples.beats)

    def sometimes(chance: float) -> Floats:
        return random.random((count, 1)) < chance

    def factor(low: float, high: float, columns: int = 1) -> Floats:
        return np.exp(random.uniform(np.log(low), np.log(high), (count, columns)))

    marks_s, present = examples.marks_s.copy(), examples.present.copy()
    knots_s = np.where(np.isnan(marks_s[:, KNOTS]), USUAL_KNOTS_S, marks_s[:, KNOTS])
    cycles_s = np.where(np.isnan(examples.neighbours_s), [-1, 1], examples.neighbours_s)
    source_s = np.hstack([knots_s + cycles_s[:, :1], knots_s, knots_s + cycles_s[:, 1:]])
    source_s = _rising(source_s)

    # The stretch of the P wave, the PR segment, the QRS complex, the ST-T wave and the rest of the cycle.
    fast, wide = sometimes(0.2), sometimes(0.08)
    stretch = factor(0.85, 1.18, 5) * factor(0.92, 1.08)
    stretch[:, 1:2] *= np.where(sometimes(0.3), factor(0.4, 3), 1)
    stretch[:, 2:3] *= np.where(wide, factor(1.2, 1.8), 1)
    stretch[:, 3:4] *= np.where(fast, factor(0.55, 0.9), np.where(sometimes(0.1), factor(1, 1.35), 1))
    stretch[:, 4:5] *= np.where(fast, factor(0.03, 0.5), factor(0.6, 1.5))
    target_s = np.cumsum(np.diff(source_s, prepend=0) * np.roll(np.tile(stretch, 3), 1, axis=1), axis=1)
    jitter_s = random.normal(0, 0.012, (count, 1))
    target_s += jitter_s - _interpolate(np.zeros((count, 1)), source_s, target_s)
    ends = np.full((count, 1), 4.0)
    source_s, target_s = (np.hstack([x[:, :1] - ends, x, x[:, -1:] + ends]) for x in (source_s, target_s))
    times_s = np.broadcast_to(FINE_TIMES_S, (count, len(FINE_TIMES_S)))
    beats = _sample(examples.beats, (_interpolate(times_s, target_s, source_s) + REACH_S) * FINE_HZ)
    marks_s = _interpolate(marks_s, source_s, target_s)
    neighbours_s = _interpolate(examples.neighbours_s, source_s, target_s) - jitter_s
    neighbours_s[random.random((count, 2)) < 0.05] = np.nan

    has_p, has_t = (present == 1).T[:, :, None]
    no_p, no_t = has_p & (sometimes(0.16) | (wide | fast) & sometimes(0.25)), has_t & sometimes(0.01)
    p_gain = np.where(no_p, 0, np.where(has_p, factor(0.6, 1.6) * np.where(sometimes(0.08), -1, 1), 1))
    t_gain = np.where(no_t, 0, np.where(has_t, factor(0.6, 1.6) * np.where(wide, 1.5, 1), 1))
    for cycle in (1, 6, 11):
        beats = _scale_wave(beats, target_s[:, cycle : cycle + 2], p_gain)
        beats = _scale_wave(beats, target_s[:, cycle + 3 : cycle + 5], t_gain)
    for wave, marks, gone in ((0, P_WAVE, no_p[:, 0]), (1, T_WAVE, no_t[:, 0])):
        present[gone, wave] = 0
        marks_s[present[:, wave] < 0.5, marks] = np.nan

    def sine(low_hz: float, high_hz: float) -> Floats:
        phase = factor(low_hz, high_hz) * FINE_TIMES_S + random.random((count, 1))
        return np.sin((2 * np.pi * phase).astype(np.float32))

    white = random.standard_normal(beats.shape, np.float32)
    fibrillation = (sine(4, 7) + sine(5, 9) * sine(0.3, 1.5)) * (present[:, :1] == 0)
    # Flutter waves are locked to the QRS complex, so unlike those of fibrillation they survive averaging.
    rr_s = np.nan_to_num(-neighbours_s[:, :1], nan=1).clip(0.3)
    turns = FINE_TIMES_S * np.maximum(np.rint(rr_s / factor(0.19, 0.3)), 2) / rr_s + random.random((count, 1))
    flutter = sum(
        height * np.sin((2 * np.pi * (harmonic * turns + random.random((count, 1)))).astype(np.float32))
        for harmonic, height in ((1, 1), (2, factor(0.1, 0.7)), (3, factor(0.03, 0.3)))
    )
    noise = (no_p & sometimes(0.45)) * factor(0.015, 0.16) * flutter + (
        sometimes(0.4) * factor(0.001, 0.025) * white
        + sometimes(0.4) * factor(0.01, 0.3) * sine(0.1, 0.6)
        + sometimes(0.2) * factor(0.003, 0.03) * (sine(1, 4) + sine(3, 15))
        + sometimes(0.1) * factor(0.003, 0.05) * sine(49, 61)
        + sometimes(0.4) * factor(0.005, 0.05) * fibrillation
    )
    onset_s, offset_s = target_s[:, 8:9], target_s[:, 9:10]
    paced = (present[:, :1] == 0) & (offset_s - onset_s > 0.12) & sometimes(0.4)
    since = ((FINE_TIMES_S - onset_s) * FINE_HZ + 1).astype(np.float32)
    spike = since.clip(0, 1) * np.exp(-(since - 1).clip(0) / factor(0.4, 2).astype(np.float32))
    noise += paced * factor(0.1, 1) * np.where(sometimes(0.5), -1, 1) * spike
    # Some recorders filter out muscle noise everywhere but around the QRS complex.
    unfiltered = (onset_s - factor(0.005, 0.03) < FINE_TIMES_S) & (
        offset_s + factor(0.005, 0.05) > FINE_TIMES_S
    )
    noise += sometimes(0.1) * factor(0.01, 0.06) * unfiltered * white
    beats = beats + noise * np.ptp(beats, axis=1, keepdims=True)
    smooth = np.pad(beats, ((0, 0), (1, 1)), "edge")  # As a recording at a low rate is.
    beats = np.where(sometimes(0.25), (smooth[:, :-2] + 1.5 * beats + smooth[:, 2:]) / 3.5, beats)
    beats = (beats * np.where(sometimes(0.2), -1, 1)).astype(np.float32)
    marks_s[(marks_s < FINE_TIMES_S[0]) | (marks_s > FINE_TIMES_S[-1])] = np.nan
    return examples._replace(beats=beats, neighbours_s=neighbours_s, marks_s=marks_s, present=present)


def _mean(rows: Floats) -> Floats:
    """Of the known values in each column."""
    known = np.count_nonzero(~np.isnan(rows), axis=0)
    return np.where(known, np.nansum(rows, axis=0) / np.maximum(known, 1), np.nan).astype(rows.dtype)


def _rising(knots_s: Floats) -> Floats:
    """The middle beat's knots stay, and its neighbours' give way where they overlap."""
    later = np.maximum.accumulate(knots_s[:, 5:], axis=1)
    earlier = np.minimum.accumulate(knots_s[:, 5::-1], axis=1)[:, :0:-1]
    return np.hstack([earlier, later]) + 1e-6 * np.arange(knots_s.shape[1])


def _interpolate(x: Floats, known_x: Floats, known_y: Floats) -> Floats:
    """`numpy.interp` row by row."""
    apart = 100 * np.arange(len(x))[:, None]
    return np.interp(x + apart, (known_x + apart).ravel(), known_y.ravel())


def _sample(rows: Floats, positions: Floats) -> Floats:
    positions = positions.clip(0, rows.shape[1] - 1.001)
    left = positions.astype(int)
    flat = left + rows.shape[1] * np.arange(len(rows))[:, None]
    before = rows.take(flat)
    return before + (positions - left).astype(np.float32) * (rows.take(flat + 1) - before)


def _scale_wave(beats: Floats, bounds_s: Floats, gain: Floats) -> Floats:
    """Multiply what lies between two times, measured from the line that joins them."""
    ends = _sample(beats, (bounds_s + BEFORE_S) * FINE_HZ)
    first, last = bounds_s.clip(FINE_TIMES_S[0], FINE_TIMES_S[-1]).T[:, :, None]
    along = ((FINE_TIMES_S - first) / (last - first + 1e-9)).astype(np.float32)
    wave = beats - ends[:, :1] - along * (ends[:, 1:] - ends[:, :1])
    return beats + ((along > 0) & (along < 1)) * (gain - 1).astype(np.float32) * wave
