"""Noise for training: made up, or cut from recordings of real noise."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import fft, signal

from ecgsig import io
from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.paths import PathLike, as_path
from ecgsig.training.strips import log_uniform

Recorded = Sequence[tuple[Floats, float]]
"""Noise recordings as ``(samples, channels)`` and their rate."""


def read_noise(path: PathLike) -> tuple[Floats, float]:
    """Up to an hour of every signal of a WFDB record, whatever they are called."""
    header = Path(f"{str(as_path(path)).removesuffix('.hea').removesuffix('.dat')}.hea")
    record = io.read(path, lead=io.signal_names(header))
    samples = np.nan_to_num(record.read(0, round(3600 * record.fs)))
    if len(samples) < record.fs or not np.ptp(samples, axis=0).all():
        raise ReadError(f"{path} is too short or too flat to serve as noise")
    return samples, record.fs


def make_noise(length: int, leads: int, fs: float, recorded: Recorded, rng: np.random.Generator) -> Floats:
    """``(length, leads)`` of a random blend of noises, with an RMS of 1 in the QRS band."""
    kinds = [_coloured, _jolts] + ([_replayed] if recorded else [])
    chosen = rng.choice(len(kinds), size=rng.integers(1, 4))
    blend = np.zeros((length, leads))
    for kind in chosen:
        sources = np.column_stack([kinds[kind](length, fs, recorded, rng) for _ in range(leads)])
        # Leads that share an electrode share its noise.
        mixing = np.eye(leads) + rng.uniform(-1, 1, (leads, leads)) * rng.choice([0, 0.5, 1])
        blend += _in_qrs_band(sources @ mixing, fs) * log_uniform(rng, 0.2, 1)
    return _in_qrs_band(blend, fs)


def steady_noise(length: int, leads: int, fs: float, rng: np.random.Generator) -> Floats:
    """``(length, leads)`` of hiss, as from loose electrodes, behind a recorder's filters or none."""
    hiss = rng.standard_normal((length + round(fs), leads))
    if rng.random() < 0.7:
        band = log_uniform(rng, 0.3, 6), min(log_uniform(rng, 8, 40), 0.45 * fs)
        hiss = signal.sosfilt(signal.butter(3, band, "bandpass", fs=fs, output="sos"), hiss, axis=0)
    return hiss[-length:]


def _in_qrs_band(noise: Floats, fs: float) -> Floats:
    band = signal.butter(2, (3, 20), "bandpass", fs=fs, output="sos")
    # Nearly pure drift has nothing in the band, and must not be blown up to make up for it.
    return noise / (
        np.maximum(signal.sosfilt(band, noise, axis=0).std(axis=0), noise.std(axis=0) / 6) + 1e-12
    )


def _coloured(length: int, fs: float, _: Recorded, rng: np.random.Generator) -> Floats:
    """Anything from drift to muscle hiss, steady or in bursts."""
    size = fft.next_fast_len(length, real=True)
    hz = fft.rfftfreq(size, 1 / fs)
    knee, floor = log_uniform(rng, 1.5, 40), log_uniform(rng, 0.002, 0.1)
    shape = (1 + (hz / knee) ** 2) ** -rng.uniform(0.5, 2) + floor
    noise = fft.irfft(fft.rfft(rng.standard_normal(size)) * shape, size)[:length]
    swell = rng.standard_normal(2 + int(length / fs / log_uniform(rng, 0.2, 3))) * rng.uniform(0, 0.8)
    return noise * np.exp(np.interp(np.linspace(0, len(swell) - 1, length), np.arange(len(swell)), swell))


def _jolts(length: int, fs: float, _: Recorded, rng: np.random.Generator) -> Floats:
    """What a tugged electrode gives: humps and steps of every width, some much like a QRS complex."""
    noise = np.zeros(length)
    per_second, typical_s = log_uniform(rng, 0.3, 6), log_uniform(rng, 0.015, 0.06)
    t = np.arange(-round(0.3 * fs), round(0.9 * fs)) / fs
    for _kind in range(6):
        rise_s = typical_s * log_uniform(rng, 0.35, 2.5)
        fall_s = rise_s * log_uniform(rng, 0.7, 8)
        jolt = np.exp(-0.5 * (t / np.where(t < 0, rise_s, fall_s)) ** 2) * np.cos(
            t * rng.uniform(0, 1) / fall_s
        )
        starts = np.zeros(length)
        at = rng.integers(length, size=1 + rng.poisson(per_second * length / fs / 6))
        starts[at] = rng.laplace(size=len(at))
        noise += signal.oaconvolve(starts, jolt * np.hanning(len(t)) ** 0.25, mode="same")
    return noise + 0.01 * noise.std() * rng.standard_normal(length)


def _replayed(length: int, fs: float, recorded: Recorded, rng: np.random.Generator) -> Floats:
    """Real noise at another speed. Quickened, baseline wander becomes much like electrode motion."""
    samples, rate = recorded[int(rng.integers(len(recorded)))]
    speed = rng.choice([1, log_uniform(rng, 0.3, 1), log_uniform(rng, 1, 12)])
    # Running back and forth through the recording avoids a jump at its end.
    place = rng.uniform(0, len(samples)) + np.arange(length) * (speed * rate / fs)
    place = np.abs(place % (2 * len(samples) - 2) - (len(samples) - 1))
    noise = samples[place.astype(int), rng.integers(samples.shape[1])]
    return signal.sosfilt(signal.butter(1, 0.3, "highpass", fs=fs, output="sos"), noise - noise[0])
