"""Candidate R peaks: the crests of the EMD mode that holds the QRS complexes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.detection import emd
from ecgsig.jit import kernel
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ, high_pass, low_pass
from ecgsig.leads.running import median, running_mean, running_quantile

TICK = 6
"""Slowly changing measures are kept once every this many working samples: 50 ms."""

_BLOCK = 40 * TICK  # Two seconds, most of which hold a beat even at 25 a minute.
_LEVEL_BLOCKS = 6  # To each side, so that the median outlasts a ten-second pause.
_NOISE_TICKS = 20  # To each side: one second.
_BEST_QUALITY = 12.0  # A lead cleaner than this gains no more weight, so both clean leads are heard.
_SLOW_HZ = 7.0
_TINY = np.float32(1e-6)


@dataclass(frozen=True)
class PeakSettings:
    """How candidates are found. The defaults were chosen on training records.

    Attributes
    ----------
    method
        ``masking`` or ``classic`` EMD. ``filter`` puts a high-pass filter at ``mask_hz`` in their place,
        to measure what EMD adds.
    band_hz
        The band kept before the decomposition.
    mask_hz, mask_amplitude
        The masking sine, with its amplitude in typical QRS amplitudes.
    modes, sifts
        For classic EMD: how many modes hold the QRS, and the fixed number of sifts for each.
    least_height
        Of a candidate, as a share of the typical QRS height nearby.
    spacing_s
        A candidate is the highest point within this time to each side.
    """

    method: Literal["masking", "classic", "filter"] = "masking"
    band_hz: tuple[float, float] = (2.0, 22.0)
    mask_hz: float = 13.0
    mask_amplitude: float = 3.0
    modes: int = 2
    sifts: int = 10
    least_height: float = 0.06
    spacing_s: float = 0.09


@dataclass(frozen=True)
class Candidates:
    """Candidate peaks and the traces that they were found in, all at `WORK_HZ`.

    Attributes
    ----------
    positions
        ``(candidates,)`` crests of ``fused``.
    band, mode, envelope
        ``(leads, samples)``: the band-passed lead, its QRS mode, and that mode's RMS envelope. Each is scaled
        by ``gain``, and the envelope is near 1 at a typical beat.
    slow
        ``(leads, samples)`` how steep the slow waves are, in each lead's own unit. Ventricles that beat leave
        such waves, and a pacemaker's spike alone does not.
    gain
        ``(leads, ticks)`` what brings a lead's typical QRS amplitude to 1.
    noise
        ``(leads, ticks)`` the envelope's floor between beats.
    weight
        ``(leads, ticks)`` each lead's weight, by its quality. The weights sum to 1, or to 0 in a gap.
    fused
        ``(samples,)`` the weighted mean of the envelopes.
    """

    positions: Positions
    band: Floats
    mode: Floats
    envelope: Floats
    slow: Floats
    gain: Floats
    noise: Floats
    weight: Floats
    fused: Floats


def find_candidates(leads: Leads, settings: PeakSettings) -> Candidates:
    """Every crest that might be a beat. Most false ones are P waves, T waves and noise."""
    band = low_pass(high_pass(leads.signal, settings.band_hz[0]), settings.band_hz[1]) * leads.valid
    live = leads.valid[:, ::TICK]
    blocks = _blocks(live, band.shape[1])
    gain = 1 / _typical_height(np.abs(band), *blocks)
    _scale(band, gain)
    mode = np.array([_qrs_mode(x, settings) for x in band])
    envelope = np.zeros(mode.shape, np.float32)
    _rms(mode, envelope)
    envelope *= leads.valid
    _scale(envelope, 1 / _typical_height(envelope, *blocks))

    floor = np.where(live, np.log(envelope[:, ::TICK] + np.float32(1e-3)), np.float32(np.nan))
    noise = np.exp(running_mean(floor, _NOISE_TICKS, _NOISE_TICKS))  # A geometric mean ignores the beats.
    weight = np.where(live, 1 / (noise**2 + np.float32(_BEST_QUALITY**-2)), np.float32(0))
    weight /= weight.sum(axis=0) + _TINY
    _scale(weighted := envelope.copy(), weight)
    fused = weighted.sum(axis=0)

    positions = _crests(fused, round(settings.spacing_s * WORK_HZ), settings.least_height)
    smooth, slow = low_pass(leads.signal, _SLOW_HZ), np.zeros(band.shape, np.float32)
    np.abs(smooth[:, 1:] - smooth[:, :-1], out=slow[:, :-1])
    return Candidates(positions, band, mode, envelope, slow, gain, noise, weight, fused)


def strongest(positions: Positions, scores: Floats, spacing: float) -> Mask:
    """Keep the highest-scoring positions that lie at least ``spacing`` apart."""
    keep = np.ones(len(positions), bool)
    _drop_rivals(positions, (-scores).argsort(kind="stable"), float(spacing), keep)
    return keep


@kernel
def _drop_rivals(positions: Positions, order: Positions, spacing: float, keep: Mask) -> None:
    for best in order:
        if keep[best]:
            for step in (-1, 1):
                other = best + step
                while 0 <= other < len(positions) and abs(positions[other] - positions[best]) < spacing:
                    keep[other] = False
                    other += step


def _qrs_mode(band: Floats, settings: PeakSettings) -> Floats:
    if settings.method == "masking":
        return emd.masked_mode(band, mask_hz=settings.mask_hz, amplitude=settings.mask_amplitude)
    if settings.method == "classic":
        return emd.classic_modes(band, modes=settings.modes, sifts=settings.sifts)
    return high_pass(band, 0.7 * settings.mask_hz)  # Masking takes in what is above about 0.7 of the mask.


def _blocks(live: Mask, length: int) -> tuple[Positions, Positions, Mask]:
    """Each block's first sample, its number of ticks, and the leads in which it is mostly dead."""
    edges = np.arange(0, max(length - _BLOCK // 2, 1) + _BLOCK, _BLOCK) // TICK
    edges[-1], starts = live.shape[1], edges[:-1]
    return starts * TICK, edges[1:] - starts, np.add.reduceat(live, starts, axis=1) < _BLOCK // TICK // 2


def _typical_height(trace: Floats, starts: Positions, ticks: Positions, is_dead: Mask) -> Floats:
    """``(leads, ticks)`` running median of two-second maxima. A median follows a step in gain at once."""
    maxima = np.maximum.reduceat(trace, starts, axis=1)
    highest = maxima.max(axis=1, keepdims=True)
    maxima[is_dead] = np.nan
    typical = running_quantile(maxima, _LEVEL_BLOCKS, _LEVEL_BLOCKS)
    overall = np.fmax(median(maxima), _TINY * highest)
    # Without a floor, the hiss of a long silence would be blown up to the size of beats.
    return np.maximum(np.fmin(typical, highest), 0.02 * overall + _TINY).repeat(ticks, axis=1)


@kernel
def _scale(traces: Floats, per_tick: Floats) -> None:
    for lead in range(len(traces)):
        for tick in range(traces.shape[1] // TICK):
            for i in range(TICK):
                traces[lead, tick * TICK + i] *= per_tick[lead, tick]
        for i in range(traces.shape[1] // TICK * TICK, traces.shape[1]):
            traces[lead, i] *= per_tick[lead, -1]


@kernel
def _rms(modes: Floats, out: Floats) -> None:
    """RMS under a seven-sample bell, about 40 ms wide."""
    for lead in range(len(modes)):
        x, inner = modes[lead], out[lead, 3:]
        for i in range(len(x) - 6):
            middle = x[i + 2] ** 2 + x[i + 3] ** 2 + x[i + 4] ** 2
            near, far = x[i + 1] ** 2 + x[i + 5] ** 2, x[i] ** 2 + x[i + 6] ** 2
            inner[i] = np.sqrt(middle + np.float32(0.7) * near + np.float32(0.3) * far)


def _crests(trace: Floats, reach: int, least: float) -> Positions:
    """The highest points within ``reach`` to each side. Of equal ones, the first."""
    is_crest = trace >= np.float64(least)
    _drop_lower(trace, reach, is_crest)
    return is_crest.nonzero()[0]


@kernel
def _drop_lower(trace: Floats, reach: int, is_crest: Mask) -> None:
    for step in range(1, reach + 1):
        later, is_later_crest = trace[step:], is_crest[step:]
        for i in range(len(later)):
            is_crest[i] &= trace[i] >= later[i]
        for i in range(len(later)):
            is_later_crest[i] &= later[i] >= trace[i]
    last = -reach - 1
    for i in range(len(trace)):
        if is_crest[i]:
            is_crest[i] = i > last + reach
            last = i if is_crest[i] else last
