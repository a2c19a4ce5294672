"""What other devices and worse days do to a recording.

Inversion, units and the order of leads are not here: the columns do not depend on them.
"""

from dataclasses import replace

import numpy as np
from scipy import signal
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ecgsig.arrays import Mask
from ecgsig.spans import Span
from ecgsig.training.augment.artefacts import QUIET_SIZE
from ecgsig.training.augment.noise import Recorded, make_noise, steady_noise
from ecgsig.training.strips import Strip, log_uniform, without_ecg

_NOISE_SIZE = (0.03, 0.42)  # RMS in the QRS band over QRS amplitude: from barely visible to about -6 dB.
_MOST_HURRY = 2.6
_HISSING_SHARE = 0.4
_HISS_SIZE = (0.005, 0.05)  # Of the usual range of a second.
_HIGH_PASS_HZ, _LOW_PASS_HZ = (0.4, 7.0), (15.0, 60.0)  # From a bedside monitor's band to a sports strap's.
_FAINT_SIZE = 0.07  # Noise below this leaves a lead legible.


def excerpt(strip: Strip, seconds: float, rng: np.random.Generator) -> Strip:
    length = round(seconds * strip.fs)
    start = int(rng.integers(max(len(strip.samples) - length, 0) + 1))
    return strip.excerpt(start, start + length)


def other_amplifier(strip: Strip, rng: np.random.Generator) -> Strip:
    """With a narrower band, or with more hiss."""
    return (_hissing if rng.random() < _HISSING_SHARE else filtered)(strip, rng)


def _hissing(strip: Strip, rng: np.random.Generator) -> Strip:
    seconds = np.array_split(np.nan_to_num(strip.samples), max(int(strip.duration_s), 1))
    size = np.median([np.ptp(x, axis=0) for x in seconds], axis=0) * log_uniform(rng, *_HISS_SIZE)
    return replace(strip, samples=strip.samples + rng.standard_normal(strip.samples.shape) * size)


def filtered(strip: Strip, rng: np.random.Generator) -> Strip:
    """Behind an amplifier's filters, which run forwards only and so bend the ST segment and the T wave."""
    band_hz = log_uniform(rng, *_HIGH_PASS_HZ), min(log_uniform(rng, *_LOW_PASS_HZ), 0.45 * strip.fs)
    sections = signal.butter(rng.integers(1, 3), band_hz, "bandpass", fs=strip.fs, output="sos")
    level = np.nan_to_num(strip.samples - np.nanmedian(strip.samples, axis=0))
    samples = signal.sosfilt(sections, level - level[:1], axis=0)
    return replace(strip, samples=np.where(np.isnan(strip.samples), np.nan, samples))


def other_leads(strip: Strip, rng: np.random.Generator) -> Strip:
    """One lead alone, or new leads that look at the heart from other angles."""
    choice, leads = rng.random(), strip.samples.shape[1]
    if not len(strip.truth.positions):
        return replace(strip, samples=strip.samples[:, rng.permutation(leads)[: 1 + (choice < 0.4)]])
    if choice < 0.3 or leads == 1:
        second = leads > 1 and rng.random() < 0.3
        lead = int(second and _shows_beats(strip)[1])
        return replace(strip, samples=strip.samples[:, [lead]])
    if choice < 0.55:
        size = strip.qrs_size() + 1e-12
        directions = rng.standard_normal((len(size), 2))
        return replace(strip, samples=strip.samples / np.sqrt(size) @ directions)
    return strip


def _shows_beats(strip: Strip) -> Mask:
    """Per lead, whether the QRS complexes stand out from what lies between them."""
    return strip.qrs_size() > 2.5 * strip.qrs_size(-0.2)


def other_speed(strip: Strip, rng: np.random.Generator) -> Strip:
    """The same samples at a slightly different rate: a faster or slower heart, with waves to match."""
    return replace(strip, fs=strip.fs * log_uniform(rng, 0.87, 1.15))


def hurried(strip: Strip, rng: np.random.Generator) -> Strip:
    """Played at 120 to 190 beats a minute, as in exercise or in a child."""
    rate_bpm = 60 * max(len(strip.truth.positions), 1) / strip.duration_s
    return replace(strip, fs=strip.fs * float(np.clip(rng.uniform(120, 190) / rate_bpm, 1, _MOST_HURRY)))


def faint_in_one_lead(strip: Strip, rng: np.random.Generator) -> Strip:
    """With a second lead that hardly shows the normal beats, or the ventricular ones."""
    samples = np.nan_to_num(strip.samples - np.nanmedian(strip.samples, axis=0))
    own, other = samples.T[rng.permutation(samples.shape[1])[[0, -1]]]
    other = gaussian_filter1d(other, rng.uniform(0.002, 0.015) * strip.fs)
    ventricular = np.isin(strip.truth.labels, ("V", "F"))
    hidden = np.zeros(len(other))
    hidden[strip.truth.positions[ventricular if rng.random() < 0.3 else ~ventricular]] = 1
    hidden = gaussian_filter1d(maximum_filter1d(hidden, round(0.17 * strip.fs)), 0.012 * strip.fs)
    baseline = gaussian_filter1d(other * (1 - hidden), 0.08 * strip.fs)
    baseline /= gaussian_filter1d(1 - hidden, 0.08 * strip.fs) + 1e-3
    other -= (other - baseline) * hidden * rng.uniform(0.75, 1)
    return replace(strip, samples=np.column_stack((own, other))[:, rng.permutation(2)])


def noisy(strip: Strip, recorded: Recorded, rng: np.random.Generator, *, louder: float = 1.0) -> Strip:
    """Stretches of noise from a few seconds to two minutes long, on one lead or all."""
    if not len(strip.truth.positions):
        return strip
    samples, size = strip.samples.copy(), strip.qrs_size()
    faults: list[list[Span]] = [[] for _ in size]
    start = 0
    while start < len(samples) - strip.fs:
        stretch = samples[start : start + round(log_uniform(rng, 4, 120) * strip.fs)]
        if rng.random() < 0.65:
            strength = louder * log_uniform(rng, *_NOISE_SIZE) * np.exp(rng.normal(0, 0.2, len(size)))
            if len(size) > 1 and rng.random() < 0.3:
                strength[rng.integers(len(size))] *= 0.05
            fade = np.minimum(
                np.minimum(np.arange(len(stretch)), np.arange(len(stretch))[::-1]) / strip.fs * 4, 1
            )
            stretch += (
                make_noise(len(stretch), len(size), strip.fs, recorded, rng) * strength * size * fade[:, None]
            )
            for spans, each in zip(faults, strength, strict=True):
                spans.append(
                    Span("noise" if each > _FAINT_SIZE else "faint_noise", start, start + len(stretch))
                )
        start += len(stretch)
    return Strip(samples, strip.fs, strip.truth.with_faults(faults))


def perhaps_humming(strip: Strip, rng: np.random.Generator) -> Strip:
    """Now and then with mains hum, which only the search for a pacemaker's spike can see."""
    if rng.random() > 0.15 or not len(strip.truth.positions) or strip.fs < 125:
        return strip
    hum = np.sin(2 * np.pi * rng.choice([50, 60]) / strip.fs * np.arange(len(strip.samples)))[:, None]
    return replace(strip, samples=strip.samples + hum * strip.qrs_size() * log_uniform(rng, 0.02, 0.5))


def perhaps_wandering(strip: Strip, rng: np.random.Generator) -> Strip:
    """Now and then with a baseline that follows the breath."""
    if rng.random() > 0.3:
        return strip
    phase = 2 * np.pi * log_uniform(rng, 0.1, 0.4) / strip.fs * np.arange(len(strip.samples))[:, None]
    sizes = strip.qrs_size() * log_uniform(rng, 0.03, 0.3)
    return replace(strip, samples=strip.samples + np.sin(phase + rng.uniform(0, 6, len(sizes))) * sizes)


def faulty(strip: Strip, recorded: Recorded, rng: np.random.Generator) -> Strip:
    """Changes of gain, clipping, gaps, and leads that carry only noise for a while."""
    if not len(strip.truth.positions):
        return strip
    samples, size = strip.samples - np.nanmedian(strip.samples, axis=0), strip.qrs_size()
    length, leads = samples.shape
    if rng.random() < 0.35:
        limit = size * rng.uniform(0.3, 0.8)
        wraps = rng.random() < 0.3  # Some recorders' numbers overflow instead.
        samples = (samples + limit) % (2 * limit) - limit if wraps else np.clip(samples, -limit, limit)
    lost = np.zeros((length, leads), bool)
    faults: list[list[Span]] = [[] for _ in size]
    for _ in range(1 + int(strip.duration_s / 80)):
        start = int(rng.integers(length))
        span = slice(start, start + round(log_uniform(rng, 2, 50) * strip.fs))
        hit = np.ones(leads, bool) if rng.random() < 0.5 else np.arange(leads) == rng.integers(leads)
        fault = rng.random()
        if fault < 0.3:
            samples[start:, hit] *= log_uniform(rng, 0.1, 10)
        elif fault < 0.45:
            samples[span, hit], lost[span, hit] = np.nan, True
        elif length - start > strip.fs:
            noise = make_noise(len(samples[span]), leads, strip.fs, recorded, rng)
            strength = log_uniform(rng, 0.003, 1)
            samples[span, hit], lost[span, hit] = (noise * size * strength)[:, hit], True
            for lead in np.flatnonzero(hit):
                faults[lead].append(Span("off" if strength > QUIET_SIZE else "quiet", start, span.stop))
    truth = strip.truth.keeping(np.any(~lost[strip.truth.positions], axis=1))
    return Strip(samples, strip.fs, truth.with_faults(faults))


def other_gain(strip: Strip, rng: np.random.Generator) -> Strip:
    """With a step in gain. Beats may shrink to the size of a standstill's P waves, but keep their shape."""
    samples = strip.samples - np.nanmedian(strip.samples, axis=0)
    samples[round(rng.uniform(0.2, 0.8) * len(samples)) :] *= log_uniform(rng, 3, 15) ** rng.choice([-1, 1])
    return replace(strip, samples=samples)


def only_noise(strip: Strip, recorded: Recorded, rng: np.random.Generator) -> Strip:
    """No heart at all."""
    length, leads = strip.samples.shape
    steady = rng.random() < 0.45
    noise = (
        steady_noise(length, leads, strip.fs, rng)
        if steady
        else make_noise(length, leads, strip.fs, recorded, rng)
    )
    return without_ecg(noise, strip.fs)
