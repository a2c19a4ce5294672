"""What a failing electrode or the recorder itself puts in place of the ECG, or on top of it."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import butter, sosfilt
from scipy.signal.windows import tukey

from ecgsig.arrays import Floats
from ecgsig.spans import Span, Spans
from ecgsig.training.augment.noise import Recorded, make_noise, steady_noise
from ecgsig.training.augment.other_signals import (
    calibration_pulses,
    fibrillation,
    mains_hum,
    wander,
    wavering_phase,
)
from ecgsig.training.strips import Strip, log_uniform

QUIET_SIZE = 0.05
"""In QRS heights. Less noise than this, in place of the ECG, cannot be told from asystole."""

# In QRS heights: of slight bursts and of loud ones, and where one hides the beats.
_JOLT_SIZES, _HIDING_SIZE = ((0.4, 2.0), (3.0, 25.0)), 4.0
_OVERLOAD_S = (2.5, 12.0)
_TREMOR_HZ, _TREMOR_SIZE = (3.0, 9.0), (0.06, 0.6)  # From Parkinson's disease to shivering.


def interrupted(strip: Strip, kind: str, recorded: Recorded, rng: np.random.Generator) -> Strip:
    """With one of `ARTEFACTS` in place of every lead for a while, perhaps at either end."""
    samples, (length, leads) = strip.samples - np.nanmedian(strip.samples, axis=0), strip.samples.shape
    count = round(log_uniform(rng, 0.1, 0.7) * length)
    if kind == "overloaded":
        count = min(round(log_uniform(rng, *_OVERLOAD_S) * strip.fs), length // 2)
    start = int(rng.choice([0, 0, length - count, *rng.integers(length - count, size=4)]))
    off = Span("off", start, start + count)
    times_s = np.arange(count) / strip.fs
    samples[off.start : off.stop] = ARTEFACTS[kind](times_s, leads, recorded, rng) * strip.qrs_size()
    truth = strip.truth.keeping(~Spans([off]).holds(strip.truth.positions))
    return Strip(samples, strip.fs, truth.with_faults([[off]] * leads))


def trembling(strip: Strip, rng: np.random.Generator) -> Strip:
    """With a tremor that looks like flutter for a while, and the beats running through it."""
    samples, (length, leads) = strip.samples.copy(), strip.samples.shape
    count = round(log_uniform(rng, 0.15, 1) * length)
    span = Span("noise", start := int(rng.integers(length - count + 1)), start + count)
    t = np.arange(count) / strip.fs
    phase = wavering_phase(t, log_uniform(rng, *_TREMOR_HZ), log_uniform(rng, 0.005, 0.15), rng)[:, None]
    phase = phase + rng.uniform(0, 2 * np.pi, leads)
    waves = np.sin(phase) + rng.uniform(0, 0.35) * np.sin(2 * phase + rng.uniform(0, 2 * np.pi))
    sizes = log_uniform(rng, *_TREMOR_SIZE) * np.exp(rng.normal(0, 0.25, leads)) * strip.qrs_size()
    samples[span.start : span.stop] += (
        waves * sizes * np.exp(rng.uniform(0, 0.3) * wander(t, 1, rng))[:, None]
    )
    return Strip(samples, strip.fs, strip.truth.with_faults([[span]] * leads))


def jolted(strip: Strip, recorded: Recorded, rng: np.random.Generator) -> Strip:
    """With brief bursts amid clean signal, as when an electrode is tugged. Loud ones hide the beats."""
    samples, size, fs = strip.samples.copy(), strip.qrs_size(), strip.fs
    (length, leads), faults = samples.shape, list[Span]()
    noise = make_noise(length, leads, fs, recorded, rng)
    loud = rng.random() < 0.5
    usual_s, usual_size = log_uniform(rng, 0.1, 1.5 if loud else 0.6), log_uniform(rng, *_JOLT_SIZES[loud])
    gains = np.exp(rng.normal(0, rng.choice([0.1, 0.6]), leads))
    noise = np.tile(noise[:, :1], leads) if rng.random() < 0.4 else noise  # The leads share an electrode.
    for start in rng.integers(
        length - round(fs), size=1 + int(strip.duration_s * log_uniform(rng, 0.05, 0.35))
    ):
        stop = min(start + round(usual_s * log_uniform(rng, 0.5, 2.5) * fs), length)
        burst = noise[start:stop] - noise[start:stop].mean(axis=0)
        burst = (np.abs(burst) if loud and usual_s > 0.4 else burst) * tukey(stop - start, 0.6)[:, None]
        strength = usual_size * log_uniform(rng, 0.5, 2)
        samples[start:stop] += burst / (np.ptp(burst, axis=0) + 1e-12) * strength * gains * size
        faults.append(Span("off" if strength > _HIDING_SIZE else "noise", start, stop))
    truth = strip.truth.keeping(~Spans(faults).of_kind("off").holds(strip.truth.positions))
    return Strip(samples, fs, truth.with_faults([Spans(faults).merged()] * leads))


def _noise(t: Floats, leads: int, recorded: Recorded, rng: np.random.Generator) -> Floats:
    shape = len(t), leads, 1 / t[1]
    noise = steady_noise(*shape, rng) if rng.random() < 0.5 else make_noise(*shape, recorded, rng)
    return noise / noise.std()


def _detached(t: Floats, leads: int, recorded: Recorded, rng: np.random.Generator) -> Floats:
    """A lead off the skin picks up noise that is too loud for an asystole."""
    return _noise(t, leads, recorded, rng) * log_uniform(rng, 2 * QUIET_SIZE, 1.5)


def _handled(t: Floats, leads: int, recorded: Recorded, rng: np.random.Generator) -> Floats:
    """While electrodes are put on, the swings are far taller than any heart's, and may reach the rails."""
    noise = gaussian_filter1d(_noise(t, leads, recorded, rng), log_uniform(rng, 0.003, 0.04) / t[1], axis=0)
    limit = rng.choice([np.inf, np.inf, rng.uniform(0.3, 2)])
    return (noise / noise.std()).clip(-limit, limit) / min(limit, 1) * log_uniform(rng, 1.5, 60)


def _swinging(t: Floats, leads: int, _: Recorded, rng: np.random.Generator) -> Floats:
    """A dangling lead can swing just as fibrillation does, but for being many times as tall as the beats."""
    if rng.random() < 0.3:
        swings = fibrillation(len(t), leads, 1 / t[1], rng)
    else:
        band = butter(
            2, (log_uniform(rng, 0.3, 3), log_uniform(rng, 4, 20)), "bandpass", fs=1 / t[1], output="sos"
        )
        swings = sosfilt(band, rng.standard_normal((len(t), leads)), axis=0)
    return swings / swings.std() * log_uniform(rng, 1.5, 50)


def _overloaded(t: Floats, leads: int, _: Recorded, rng: np.random.Generator) -> Floats:
    """An amplifier that is driven to its limit shows no beats until it has slid back."""
    slide = np.exp(-t / (t[-1] * rng.uniform(0.3, 1.5))) * np.cos(t / t[-1] * rng.uniform(0, 4))
    step = rng.choice([-1, 1], leads) * log_uniform(rng, 1, 8)
    hiss = rng.normal(0, log_uniform(rng, 0.002, 0.02), (len(t), leads))
    return ((slide - slide[-1]) * np.minimum(t / 0.2, 1))[:, None] * step + hiss


def _calibrating(t: Floats, leads: int, _: Recorded, rng: np.random.Generator) -> Floats:
    pulses = gaussian_filter1d(calibration_pulses(t, rng), log_uniform(rng, 0.0005, 0.012) / t[1])
    hiss = rng.normal(0, rng.choice([0, log_uniform(rng, 0.001, 0.015)]), (len(t), leads))
    return pulses[:, None] * log_uniform(rng, 0.15, 1.5) * np.exp(rng.normal(0, 0.3, leads)) + hiss


def _humming(t: Floats, leads: int, _: Recorded, rng: np.random.Generator) -> Floats:
    hiss = rng.normal(0, log_uniform(rng, 0.001, 0.015), (len(t), leads))
    return mains_hum(t, rng)[:, None] * log_uniform(rng, 0.04, 2) * np.exp(rng.normal(0, 0.3, leads)) + hiss


ARTEFACTS: dict[str, Callable[[Floats, int, Recorded, np.random.Generator], Floats]] = {
    "detached": _detached,
    "handled": _handled,
    "swinging": _swinging,
    "overloaded": _overloaded,
    "calibrating": _calibrating,
    "humming": _humming,
}
"""Each gives ``(samples, leads)`` in QRS heights."""
