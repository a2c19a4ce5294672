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
    length = leads.signal.shape[1]
    band = np.array([low_pass(high_pass(x, settings.band_hz[0]), settings.band_hz[1]) for x in leads.signal])
    band *= leads.valid
    gain = 1 / _typical_height(np.abs(band), leads.valid)
    band *= _per_sample(gain, length)
    mode = np.array([_qrs_mode(x, settings) for x in band])
    envelope = np.zeros(mode.shape, np.float32)
    _rms(mode, envelope)
    envelope *= leads.valid
    envelope /= _per_sample(_typical_height(envelope, leads.valid), length)

    live = leads.valid[:, ::TICK]
    floor = np.where(live, np.log(envelope[:, ::TICK] + np.float32(1e-3)), np.float32(np.nan))
    noise = np.exp(running_mean(floor, _NOISE_TICKS, _NOISE_TICKS))  # A geometric mean ignores the beats.
    weight = np.where(live, 1 / (noise**2 + np.float32(_BEST_QUALITY**-2)), np.float32(0))
    weight /= weight.sum(axis=0) + _TINY
    fused = (envelope * _per_sample(weight, length)).sum(axis=0)

    positions = _crests(fused, round(settings.spacing_s * WORK_HZ), settings.least_height)
    slow = np.array([low_pass(x, _SLOW_HZ) for x in leads.signal])
    slow[:, :-1], slow[:, -1] = np.abs(slow[:, 1:] - slow[:, :-1]), 0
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


def _typical_height(trace: Floats, valid: Mask) -> Floats:
    """``(leads, ticks)`` running median of two-second maxima. A median follows a step in gain at once."""
    starts = np.arange(0, max(trace.shape[1] - _BLOCK // 2, 1), _BLOCK)
    maxima = np.maximum.reduceat(trace, starts, axis=1)
    maxima[np.add.reduceat(valid[:, ::TICK], starts // TICK, axis=1) < _BLOCK // TICK // 2] = np.nan
    typical = running_quantile(maxima, _LEVEL_BLOCKS, _LEVEL_BLOCKS)
    highest = trace.max(axis=1, keepdims=True)
    overall = np.fmax(median(maxima), _TINY * highest)
    typical = np.where(np.isnan(typical), highest, typical)
    # Without a floor, the hiss of a long silence would be blown up to the size of beats.
    typical = np.maximum(typical, 0.02 * overall + _TINY)
    ticks = np.full(len(starts), _BLOCK // TICK)
    ticks[-1] = -(-(trace.shape[1] - starts[-1]) // TICK)
    return typical.repeat(ticks, axis=1)


def _per_sample(per_tick: Floats, length: int) -> Floats:
    return per_tick.repeat(TICK, axis=1)[:, :length]


@kernel
def _rms(modes: Floats, out: Floats) -> None:
    """RMS under a seven-sample bell, about 40 ms wide."""
    for lead in range(len(modes)):
        x, inner = modes[lead], out[lead, 3:]
        for i in range(len(x) - 6):
            middle = x[i + 2] ** 2 + x[i + 3] ** 2 + x[i + 4] ** 2
            near, far = x[i + 1] ** 2 + x[i + 5] ** 2, x[i] ** 2 + x[i + 6] ** 2
            inner[i] = np.sqrt(middle + np.float32(0.7) * near + np.float32(0.3) * far)


@kernel
def _crests(trace: Floats, reach: int, least: float) -> Positions:
    found = np.empty(len(trace) // (reach + 1) + 1, np.int64)
    count, i = 0, 0
    while i < len(trace):
        is_crest = trace[i] >= least
        for step in range(1, reach + 1):
            if not is_crest:
                break
            is_crest = trace[max(i - step, 0)] <= trace[i] >= trace[min(i + step, len(trace) - 1)]
        if is_crest:
            found[count] = i
            count += 1
            i += reach
        i += 1
    return found[:count]
