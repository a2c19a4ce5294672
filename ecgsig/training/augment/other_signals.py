"""Made-up signals that are no ECG, and made-up fibrillation and polymorphic tachycardia."""

import numpy as np
from scipy import signal

from ecgsig.arrays import Floats
from ecgsig.training.strips import log_uniform

_FLUTTER_HZ = (2.0, 9.0)  # A sine in this range must never be learnt as no ECG.


def other_signal(length: int, fs: float, rng: np.random.Generator) -> Floats:
    """``(length,)`` of what a spare channel or a loose lead holds, with a little hiss."""
    t = np.arange(length) / fs
    made = _KINDS[rng.choice(len(_KINDS), p=_SHARES)](t, rng)
    hiss = rng.standard_normal(length) * log_uniform(rng, 1e-3, 0.05) * np.ptp(made)
    return made + hiss * (rng.random() < 0.9)


def fibrillation(length: int, leads: int, fs: float, rng: np.random.Generator) -> Floats:
    """``(length, leads)`` waves of 3 to 8 Hz and about unit size, from steady flutter to coarse chaos."""
    t, chaos = np.arange(length) / fs, log_uniform(rng, 0.1, 1)
    phase = wavering_phase(t, log_uniform(rng, 3.2, 7.5), 0.2 * chaos, rng)
    waves = [
        np.exp(0.5 * chaos * wander(t, 1.5, rng))
        * (
            np.sin(phase + chaos * wander(t, 1, rng))
            + rng.uniform(0, 0.3) * np.sin(2 * phase + rng.uniform(0, 6))
        )
        for _ in range(leads)
    ]
    return np.column_stack(waves)


def polymorphic_tachycardia(length: int, leads: int, fs: float, rng: np.random.Generator) -> Floats:
    """``(length, leads)`` wide, blunt waves at 150 to 300 a minute, whose axis twists. The largest is 1."""
    t, unsteadiness = np.arange(length) / fs, log_uniform(rng, 0.4, 2)
    phase = wavering_phase(t, log_uniform(rng, 2.5, 5), 0.12 * unsteadiness, rng)
    harmonics = np.arange(1, 6)[:, None]
    sizes = rng.uniform(0.2, 0.65) ** harmonics * np.exp(rng.normal(0, 0.3, (leads, len(harmonics), 1)))
    waves = []
    for size in sizes:
        turn = rng.uniform(0, 2 * np.pi) + unsteadiness * wander(t, 1.5, rng)
        wave = np.sum(size * np.cos(harmonics * phase + turn + rng.normal(0, 0.5, harmonics.shape)), axis=0)
        waves.append(wave * np.exp(0.2 * unsteadiness * wander(t, 2, rng)))
    return np.column_stack(waves) / np.abs(waves).max(axis=1)


def wavering_phase(t: Floats, hz: float, spread: float, rng: np.random.Generator) -> Floats:
    return 2 * np.pi * t[1] * np.cumsum(hz * np.exp(spread * wander(t, 2, rng)))


def wander(t: Floats, hz: float, rng: np.random.Generator) -> Floats:
    """A line through random values of unit spread, ``hz`` of them a second."""
    knots = rng.standard_normal(2 + int(t[-1] * hz))
    return np.interp(t * hz, np.arange(len(knots)), knots)


def _since_event(t: Floats, hz: float, rng: np.random.Generator) -> Floats:
    """Seconds since the last of a train of events, which may waver."""
    cycles = np.cumsum(hz * np.exp(rng.choice([0, 0.03, 0.1]) * wander(t, hz, rng))) * t[1]
    return cycles % 1 / hz


def calibration_pulses(t: Floats, rng: np.random.Generator) -> Floats:
    """Square waves, triggers and ramps, perhaps behind an amplifier's high-pass filter."""
    phase = 2 * np.pi * log_uniform(rng, 0.4, 4) * t + rng.uniform(0, 6)
    wave = (
        signal.square(phase, rng.choice([0.5, rng.uniform(0.05, 0.5)]))
        if rng.random() < 0.8
        else signal.sawtooth(phase)
    )
    if rng.random() < 0.3:
        wave = signal.sosfilt(
            signal.butter(1, log_uniform(rng, 0.05, 0.7), "highpass", fs=1 / t[1], output="sos"), wave
        )
    return wave


def _pulse(t: Floats, rng: np.random.Generator) -> Floats:
    """A systolic wave and its reflection."""
    period_s = log_uniform(rng, 0.5, 1.4)
    since_s, width_s = _since_event(t, 1 / period_s, rng), rng.uniform(0.045, 0.1)
    delay_s, share = width_s * rng.uniform(2.5, 4.5), rng.uniform(0.1, 0.6)
    waves = ((1, 0, width_s), (share, delay_s, width_s * rng.uniform(1, 1.7)))
    laps_s = since_s + period_s * np.array([[-1], [0], [1]])
    return np.sum(
        [size * np.exp(-0.5 * ((laps_s - at_s) / wide_s) ** 2) for size, at_s, wide_s in waves], axis=(0, 1)
    )


def _impacts(t: Floats, rng: np.random.Generator) -> Floats:
    """An accelerometer on a walker: each step rings and dies away, and no T wave follows.

    A faster ring would look like a narrow tachycardia, which must never be learnt as no ECG.
    """
    since_s, ring_hz = _since_event(t, log_uniform(rng, 1.2, 2.5), rng), log_uniform(rng, 4.5, 10)
    ringing = np.sin(2 * np.pi * ring_hz * since_s) * np.exp(-since_s * ring_hz / log_uniform(rng, 0.35, 1.5))
    return ringing * np.exp(rng.uniform(0, 0.2) * wander(t, 2, rng))


def mains_hum(t: Floats, rng: np.random.Generator) -> Floats:
    wave = np.sin(2 * np.pi * (rng.choice([50, 60]) + rng.choice([0, 0.03])) * t)
    limit, drift = rng.choice([1, 0.5]), rng.choice([0, 0.3]) * wander(t, 0.3, rng)
    return wave.clip(-limit, limit) + drift


def _slow(t: Floats, rng: np.random.Generator) -> Floats:
    """Breathing, a test sine or a column of times."""
    return t if rng.random() < 0.15 else np.sin(2 * np.pi * log_uniform(rng, 0.1, 0.6 * _FLUTTER_HZ[0]) * t)


_KINDS = (calibration_pulses, _pulse, _impacts, mains_hum, _slow)
_SHARES = (0.17, 0.17, 0.46, 0.1, 0.1)  # Impacts are the most like an ECG.
