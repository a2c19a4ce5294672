"""The network's examples: LUDB's marked beats and PTB-XL's diagnosed ones, distorted for every batch."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import fft

import ecgsig
from benchmarks.waves import ludb, ptbxl
from ecgsig.arrays import Floats, Ints
from ecgsig.leads.conditioning import prepare
from ecgsig.waves.delineation import neighbours_of
from ecgsig.waves.marks import (
    BEFORE_S,
    FINE_HZ,
    FINE_TIMES_S,
    MARKS,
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
DIAGNOSED_SHARE, LONG_PR_WEIGHT, DIAGNOSED_NO_P_WEIGHT = 0.25, 4, 5


class Examples(NamedTuple):
    """A row each. ``present`` is the share of the beats with a P wave and with a T wave; NaN if unknown."""

    beats: Floats
    neighbours_s: Floats
    marks_s: Floats
    present: Floats
    weight: Floats
    fold: Ints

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
                    rows.append((*means, share * weight, ludb.fold_of(number)))
    marked, diagnosed = (Examples(*map(np.array, zip(*x, strict=True))) for x in (rows, _diagnosed()))
    diagnosed.weight[:] *= DIAGNOSED_SHARE * marked.weight.sum() / diagnosed.weight.sum()
    return Examples(*map(np.concatenate, zip(marked, diagnosed, strict=True)))


def _diagnosed() -> Iterator[tuple]:
    """The mean normal beat of each lead of PTB-XL's training records, known only to have a P wave or not."""
    for case in ptbxl.cases():
        if case.fold is None or case.has_p is None:
            continue
        record = ecgsig.read(case.path)
        beats, leads = ecgsig.label(record), prepare(record.read(), record.fs)
        rows = np.flatnonzero((beats.labels == "N")[1:-1]) + 1
        if len(rows) < 3:
            continue
        shapes = find_shapes(leads, beats.samples[rows], np.zeros(len(rows), np.int64))
        members = shapes.shape == np.bincount(shapes.shape).argmax()
        neighbours_s = neighbours_of(beats)[rows[members]].mean(axis=0)
        weight = LONG_PR_WEIGHT if case.has_long_pr else 1 if case.has_p else DIAGNOSED_NO_P_WEIGHT
        for signal, weights in zip(leads.original, shapes.weights * members, strict=True):
            wide = np.zeros((1, len(WIDE_TIMES_S)), np.float32)
            add_windows(signal, leads.fs, shapes.centres_s - REACH_S, weights, 0 * rows, wide)
            yield (
                wide[0],
                neighbours_s,
                np.full(len(MARKS), np.nan),
                [case.has_p, np.nan],
                float(weight),
                case.fold,
            )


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

    has_p, has_t = ((present == 1) & ~np.isnan(marks_s[:, [P_PEAK, T_PEAK]])).T[:, :, None]
    no_p, no_t = has_p & (sometimes(0.16) | (wide | fast) & sometimes(0.25)), has_t & sometimes(0.01)
    p_gain = np.where(no_p, 0, np.where(has_p, factor(0.6, 1.6) * np.where(sometimes(0.08), -1, 1), 1))
    t_gain = factor(0.6, 1.6) * np.where(wide, 1.5, 1) * np.where(sometimes(0.15), factor(0.2, 0.7), 1)
    t_gain = np.where(no_t, 0, np.where(has_t, t_gain * np.where(sometimes(0.12), -1, 1), 1))
    # In first-degree block the P wave moves towards the T wave before it, and may ride on its tail.
    room_s = (target_s[:, 6:7] - marks_s[:, [T_PEAK]] - neighbours_s[:, :1]).clip(0, 0.2)
    earlier_s = np.where(
        has_p & sometimes(0.2), np.nan_to_num(room_s) * random.uniform(0.2, 0.95, (count, 1)), 0
    )
    earlier_s = np.minimum(earlier_s, (target_s[:, 6:7] + BEFORE_S - 0.02).clip(0))
    height = np.ptp(beats, axis=1, keepdims=True)
    u_wave = has_t * sometimes(0.2) * factor(0.01, 0.06) * height * np.where(sometimes(0.2), -1, 1)
    u_width_s, u_delay_s = factor(0.12, 0.22), random.uniform(-0.02, 0.04, (count, 1))
    # Part of the ST-T wave is another patient's, stretched to the same ends.
    borrowed = (
        has_t * np.roll(has_t, 1, axis=0) * ~no_t * sometimes(0.4) * random.uniform(0.2, 0.8, (count, 1))
    )
    lent, lent_s = (
        np.roll(x, 1, axis=0) for x in (_wave(beats, target_s[:, 9:11]) / height, target_s[:, 9:11])
    )
    lent_gain, change = borrowed * height * np.sign(t_gain), np.zeros_like(beats)
    for cycle in (1, 6, 11):
        p_wave, t_bounds_s = _wave(beats, target_s[:, cycle : cycle + 2]), target_s[:, cycle + 3 : cycle + 5]
        change += p_gain * _sample(p_wave, (times_s + earlier_s + BEFORE_S) * FINE_HZ) - p_wave
        change += (t_gain * (1 - borrowed) - 1) * _wave(beats, t_bounds_s)
        along = ((FINE_TIMES_S - t_bounds_s[:, :1]) / np.diff(t_bounds_s)).clip(0, 1)
        change += lent_gain * _sample(lent, (lent_s[:, :1] + along * np.diff(lent_s) + BEFORE_S) * FINE_HZ)
        since = (FINE_TIMES_S - t_bounds_s[:, 1:] - u_delay_s) / u_width_s
        change += u_wave * np.sin(np.pi * since.clip(0, 1).astype(np.float32)) ** 2
    beats = beats + change
    marks_s[:, P_WAVE] -= earlier_s
    marks_s[(borrowed[:, 0] > 0.4), T_PEAK] = np.nan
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
    # As a recording at a low rate is: its filter may be gentle, or steep enough to ring.
    passed = 1 / (
        1 + (np.arange(len(FINE_TIMES_S)) * FINE_HZ / 2 / len(FINE_TIMES_S) / factor(32, 60)) ** factor(4, 20)
    )
    beats = np.where(sometimes(0.35), fft.idct(fft.dct(beats) * passed), beats)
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


def _wave(beats: Floats, bounds_s: Floats) -> Floats:
    """What lies between two times, measured from the line that joins them, and zero elsewhere."""
    ends = _sample(beats, (bounds_s + BEFORE_S) * FINE_HZ)
    first, last = bounds_s.clip(FINE_TIMES_S[0], FINE_TIMES_S[-1]).T[:, :, None]
    along = ((FINE_TIMES_S - first) / (last - first + 1e-9)).astype(np.float32)
    wave = beats - ends[:, :1] - along * (ends[:, 1:] - ends[:, :1])
    return ((along > 0) & (along < 1)) * wave
