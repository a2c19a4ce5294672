"""Artefacts, blocked P waves and pacing spikes, made from the first 90 s of each training patient.

Sizes and rates are drawn for each record. Training makes the same kinds with code of its own.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import signal as dsp

import ecgsig
from benchmarks.card.takeovers import LEAST_BEATS, median_beat
from benchmarks.databases import DATA, reference_of
from ecgsig import Beats, Model, io, scoring
from ecgsig.arrays import Floats, Positions
from ecgsig.scoring.comparison import WINDOW_S

SECONDS, START_S, STOP_S = 90, 30, 60
MARGIN_S = 1.0  # At a seam, where either answer is right.
MOSTLY = 0.9  # Of the beats that are there must be found, and of a span's time marked.


@dataclass(frozen=True)
class Patient:
    """One lead or two, centred, with the reference ``peaks`` and each lead's QRS ``height``."""

    signal: Floats
    fs: float
    peaks: Positions
    height: Floats
    model: Model | None
    rng: np.random.Generator

    def times(self, seconds: float) -> Floats:
        return np.arange(round(seconds * self.fs))[:, None] / self.fs

    def between(self, low: float, high: float) -> float:
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def hiss(self, seconds: float) -> Floats:
        return self.rng.normal(0, 0.005, (round(seconds * self.fs), len(self.height)))

    def label(self, signal: Floats) -> Beats:
        return ecgsig.label(signal, self.fs, model=self.model)

    def holds_no_rhythm(self, made: Floats, start_s: float) -> bool:
        """In place of the ECG, it gives no beat and no lethal span, and costs few of the other beats."""
        signal, start = self.signal.copy(), round(start_s * self.fs)
        signal[start : start + len(made)] = made * self.height
        beats, margin, stop = self.label(signal), MARGIN_S * self.fs, start + len(made)
        inside = (beats.samples > start + margin) & (beats.samples < stop - margin)
        lethal = beats.spans_of("vf", "vt", "asystole").holds(start, stop)
        others = self.peaks[(self.peaks < start - 2 * margin) | (self.peaks > stop + 2 * margin)]
        return not inside.any() and not lethal and self.errors(others, beats)[0] <= (1 - MOSTLY) * len(others)

    def errors(self, expected: Positions, beats: Beats) -> tuple[int, int]:
        pairs = scoring.match(expected, beats.samples, window=round(WINDOW_S * self.fs))
        return len(pairs.missed), len(pairs.extra)

    def pasted(self, wave: Floats, times_s: Floats, lead_s: float) -> Floats:
        """Copies of ``wave``, each of which starts ``lead_s`` before its time."""
        out = np.zeros((len(self.signal) + 2 * len(wave), len(self.height)))
        for start in np.rint((times_s - lead_s) * self.fs).astype(int) + len(wave):
            out[start : start + len(wave)] += wave[: len(out) - start]
        return out[len(wave) : -len(wave)]


def calibration(p: Patient) -> bool:
    pulses = dsp.square(2 * np.pi * p.between(0.7, 3.5) * p.times(START_S), p.rng.choice([0.2, 0.5]))
    return p.holds_no_rhythm(pulses * p.between(0.25, 1) + p.hiss(START_S), 0)


def hum(p: Patient) -> bool:
    made = np.sin(2 * np.pi * p.rng.choice([50, 60]) * p.times(STOP_S - START_S)) * p.between(0.08, 1)
    return p.holds_no_rhythm(made + p.hiss(STOP_S - START_S), START_S)


def _swings(p: Patient, seconds: float, highest_hz: float) -> Floats:
    noise = dsp.sosfiltfilt(
        dsp.butter(2, (0.5, highest_hz), "bandpass", fs=p.fs, output="sos"), p.hiss(seconds), 0
    )
    return noise / noise.std()


def loud_start(p: Patient) -> bool:
    return p.holds_no_rhythm(_swings(p, 50, p.between(5, 20)) * p.between(3, 50), 0)


def detached(p: Patient) -> bool:
    return p.holds_no_rhythm(_swings(p, STOP_S - START_S, p.between(15, 40)) * p.between(0.1, 1), START_S)


def saturation(p: Patient) -> bool:
    swings = np.clip(5 * _swings(p, STOP_S - START_S, p.between(1, 6)), -1, 1)
    return p.holds_no_rhythm(swings * p.between(2, 10), START_S)


def tremor(p: Patient) -> bool:
    t = p.times(SECONDS)
    shaking = np.sin(2 * np.pi * p.between(4, 8) * t + np.sin(t)) * ((t > START_S) & (t < STOP_S))
    beats = p.label(p.signal + shaking * p.between(0.1, 0.5) * p.height)
    readable = p.peaks[~beats.spans_of("unreadable").holds(p.peaks)]
    lethal = beats.spans_of("vf", "vt", "asystole") - p.label(p.signal).spans_of("vt")
    return lethal.covered < MARGIN_S * p.fs and sum(p.errors(readable, beats)) <= 0.05 * len(readable)


def standstill(p: Patient, p_wave: Floats, qrst: Floats) -> bool:
    atria_s = np.arange(0.5, SECONDS - 1, p.between(0.65, 1))
    conducted_s = atria_s[(atria_s < START_S) | (atria_s > 50)]
    beats = p.label(
        p.pasted(p_wave, atria_s, 0.26) + p.pasted(qrst, conducted_s, 0.08) + p.hiss(SECONDS) * p.height
    )
    silent = beats.spans_of("asystole").covered > MOSTLY * (50 - START_S) * p.fs
    return silent and sum(p.errors(np.rint(conducted_s * p.fs).astype(int), beats)) <= 2


def complete_block(p: Patient, p_wave: Floats, qrst: Floats) -> bool:
    atria_s, escapes_s = (np.arange(0.5, SECONDS - 1, p.between(*x)) for x in ((0.6, 0.9), (1.4, 2.4)))
    beats = p.label(
        p.pasted(p_wave, atria_s, 0.26) + p.pasted(qrst, escapes_s, 0.08) + p.hiss(SECONDS) * p.height
    )
    return not beats.spans_of("af") and sum(p.errors(np.rint(escapes_s * p.fs).astype(int), beats)) <= 2


def _spikes(p: Patient, times_s: Floats) -> Floats:
    return p.pasted(np.ones((1, 1)) * p.height * p.between(0.5, 5), times_s, 0)


def dual_pacing(p: Patient, wide: Floats) -> bool:
    times_s = np.arange(0.7, SECONDS - 1, p.between(0.7, 1))
    spikes = _spikes(p, times_s - 0.08) + _spikes(p, times_s - 0.08 - p.rng.uniform(0.15, 0.22))
    beats = p.label(p.pasted(wide, times_s, 0.1) + spikes + p.hiss(SECONDS) * p.height)
    errors = sum(p.errors(np.rint(times_s * p.fs).astype(int), beats))
    return errors <= 2 and np.mean(beats.labels == "Q") > MOSTLY


def no_capture(p: Patient, wide: Floats) -> bool:
    times_s = np.arange(0.7, SECONDS - 1, p.between(0.7, 1))
    captured_s = times_s[(times_s < START_S) | (times_s > STOP_S)]
    beats = p.label(p.pasted(wide, captured_s, 0.1) + _spikes(p, times_s - 0.08) + p.hiss(SECONDS) * p.height)
    silent = beats.spans_of("asystole").covered > MOSTLY * (STOP_S - START_S) * p.fs
    return silent and sum(p.errors(np.rint(captured_s * p.fs).astype(int), beats)) <= 2


def sped_up(p: Patient, speed: float) -> Beats | None:
    try:
        return ecgsig.label(p.signal, p.fs * speed, model=p.model)
    except ecgsig.EcgsigError:
        return None


IN_PLACE: dict[str, Callable[[Patient], bool]] = {
    "Calibration pulses give no beat or lethal span": calibration,
    "A lead that is off and hums gives no beat or lethal span": hum,
    "A loud start gives no beat or lethal span": loud_start,
    "A detached lead's noise gives no beat or lethal span": detached,
    "A saturated amplifier gives no beat or lethal span": saturation,
    "Tremor gives the beats or is unreadable": tremor,
}


def artefacts(path: Path, model: Model | None) -> Iterator[tuple[str, float, float]]:
    record, rng = ecgsig.read(path), np.random.default_rng(zlib.crc32(path.name.encode()))
    whole, reference, fs = (
        np.nan_to_num(record.read()[:, : rng.integers(1, 3)]),
        reference_of(path, record),
        record.fs,
    )
    signal = whole[: round(SECONDS * fs)] - np.median(whole[: round(SECONDS * fs)], axis=0)
    peaks = reference.samples[reference.times_s < SECONDS]
    around = signal.take(peaks[:, None] + np.arange(-round(0.06 * fs), round(0.06 * fs)), axis=0, mode="clip")
    p = Patient(signal, fs, peaks, np.median(np.ptp(around, axis=1), axis=0), model, rng)
    for row, holds in IN_PLACE.items():
        yield row, holds(p), 1

    roomy = np.append(reference.rr_s[1:] > 0.6, False) & (reference.rr_s > 0.35) & (reference.times_s > 1)
    normal, pvcs = (reference.samples[roomy & (reference.labels == x)] for x in "NV")
    if len(normal) >= LEAST_BEATS:
        p_wave, qrst = median_beat(whole, fs, normal, 0.26, -0.08), median_beat(whole, fs, normal, 0.08, 0.45)
        p_wave *= max(1, p.between(0.1, 0.3) / (np.ptp(p_wave, axis=0) / p.height).max())
        yield "P waves in a standstill are `asystole`, not beats", standstill(p, p_wave, qrst), 1
        yield "P waves in complete block are neither beats nor `af`", complete_block(p, p_wave, qrst), 1
    if len(pvcs) >= LEAST_BEATS:
        wide = median_beat(whole, fs, pvcs, 0.1, 0.45)
        yield "Two pacing spikes a beat give one Q", dual_pacing(p, wide), 1
        yield "Spikes that capture nothing are `asystole`", no_capture(p, wide), 1

    fast = sped_up(p, p.between(2.5, 10))
    right = fast is not None and sum(p.errors(peaks, fast)) <= 0.05 * len(peaks)
    yield "Played 2.5 to 10 times as fast, the beats are right", right, 1
    yield "Played 2.5 to 10 times as fast, the beats are right or refused", right or fast is None, 1
    young = sped_up(p, float(np.clip(150 / (60 * len(peaks) / SECONDS), 1, 1.8)))
    yield (
        "Played at up to 1.8 times and 150 a minute, like a newborn's, it stays human",
        young is not None and young.time_scale == 1,
        1,
    )


def dry_electrodes() -> dict[str, dict[str, tuple[float, float]]]:
    """By the shipped model, against the beats of a Holter recorder that was worn at the same time."""
    rows: dict[str, dict[str, tuple[float, float]]] = {}
    for header in sorted((DATA / "dry-electrodes").glob("*.hea")):
        beats, true = ecgsig.label(ecgsig.read(header)), io.read_beats(header.with_suffix(""), "atr")
        right = len(scoring.match(true.samples, beats.samples, window=round(WINDOW_S * beats.fs)).test)
        for row, share in {
            "Beats that are right": (right, len(beats)),
            "True beats that are kept": (right, len(true)),
            "Records with a false rhythm": (bool(beats.spans_of("af", "vt", "vf", "asystole")), 1),
        }.items():
            rows.setdefault(row, {})[header.stem] = share
    return rows
