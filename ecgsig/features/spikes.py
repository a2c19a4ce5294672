"""Columns for a pacemaker's spike, which is too brief for the working rate and is sought in the original."""

from functools import cache

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.jit import kernel
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.templates.windows import cut, dot

_HZ = 360.0  # The rate of the paced training records; a spike is one or two samples wide.
_SPAN_S = (-0.19, 0.05)  # Around the middle of the complex. Even the widest starts within this.
_LENGTH = round((_SPAN_S[1] - _SPAN_S[0]) * _HZ)
_FLANK = 3  # 8 ms
_FOOT = 8  # The 22 ms before a spike.
_LEAST_SLOPE = np.float32(0.01)  # Of the window's range. Made-up signals have no noise.
_TINY = np.float32(1e-9)
_MAINS_HZ = (50, 60)
_HUM_SHARE = 0.5  # Of a window's bending. A spike or a QRS complex has far less at the mains frequencies.

_TRACES = ("spike", "early_spike")
_MEASURES = ("size", "sharpness", "clarity", "place", "time_s", "contrast")

SPIKE_MEASURES = tuple(f"{trace}_{measure}" for trace in _TRACES for measure in _MEASURES)
SPIKE_JITTERS = tuple(f"{trace}_jitter_s" for trace in _TRACES)
SPIKE_TIMES = slice(_MEASURES.index("time_s"), None, len(_MEASURES))
SINGLE_SPIKES = tuple(f"single_{name}" for name in SPIKE_MEASURES)


def spike_windows(leads: Leads, centres: Floats) -> Floats:
    """``(leads, samples, beats)`` of the unfiltered signal in which a spike may lie, without hum."""
    first = (centres / WORK_HZ + _SPAN_S[0]) * leads.fs
    return _without_hum(
        np.concatenate([cut(x[None], first, _LENGTH, leads.fs / _HZ) for x in leads.original])
    )


def measure_spikes(windows: Floats) -> Floats:
    """``(leads, SPIKE_MEASURES, count)`` of each one's likeliest spike, and the likeliest before its QRS."""
    return np.array([_measure(lead) for lead in np.ascontiguousarray(windows)])


@column_group(SINGLE_SPIKES, needs=["spikes"])
def single_spikes(table: ColumnTable) -> Columns:
    """``(leads, beats)``. One spike is easily lost in noise, so the template's mean says more."""
    return stacked(SINGLE_SPIKES, table["spikes"].swapaxes(0, 1))


@kernel
def _measure(waves: Floats) -> Floats:
    """`SPIKE_MEASURES` of ``(samples, beats)`` windows, with beats in SIMD lanes."""
    steps, beats = len(waves) - 2 * _FLANK, waves.shape[1]
    blip, travel = np.empty((steps, beats), np.float32), np.zeros((steps + _FLANK, beats), np.float32)
    floor, sharpest, high, low = (
        np.zeros(beats, np.float32),
        np.zeros(beats, np.float32),
        waves[0].copy(),
        waves[0].copy(),
    )
    for row in waves:
        for beat in range(beats):
            high[beat], low[beat] = max(high[beat], row[beat]), min(low[beat], row[beat])
    for i in range(steps):
        before, middle, after = waves[i], waves[i + _FLANK], waves[i + 2 * _FLANK]
        so_far, travelled, out = travel[i + _FLANK - 1], travel[i + _FLANK], blip[i]
        for beat in range(beats):
            # How far a sample stands out from both its flanks. The lesser keeps spikes and drops corners.
            left, right = middle[beat] - before[beat], middle[beat] - after[beat]
            out[beat] = max(min(left, right), -max(left, right), np.float32(0))
            floor[beat] += out[beat]
            sharpest[beat], travelled[beat] = max(sharpest[beat], abs(left)), so_far[beat] + abs(left)

    measures, per_travel = (
        np.empty((2 * len(_MEASURES), beats), np.float32),
        np.float32(1) / (travel[-1] + _TINY),
    )
    for early in range(2):
        height, at = np.zeros(beats, np.float32), np.zeros(beats, np.int32)
        for i in range(steps):
            trace, so_far = blip[i], travel[i]
            for beat in range(beats):
                # A small spike loses to the tip of the QRS complex, unless coming before it counts.
                ahead = np.float32(1) - np.float32(early) * so_far[beat] * per_travel[beat]
                value = trace[beat] * (ahead * ahead) * (ahead * ahead)
                at[beat] = np.int32(i) if value > height[beat] else at[beat]
                height[beat] = max(value, height[beat])
        own = measures[early * len(_MEASURES) :]
        for beat in range(beats):
            own[0, beat] = height[beat] / (high[beat] - low[beat] + _TINY)
            own[1, beat] = height[beat] / (sharpest[beat] + _TINY)
            own[2, beat] = height[beat] / (floor[beat] / steps + _TINY)
            own[3, beat] = travel[at[beat] + _FLANK, beat] * per_travel[beat]
            own[4, beat] = (at[beat] + _FLANK) / _HZ + _SPAN_S[0]
            # A spike rises from level signal, and a notch or an R wave from the slopes of its complex.
            slope = np.float32(0)
            for i in range(max(at[beat] - _FOOT, 0), at[beat] - 1):
                slope = max(slope, abs(waves[i + _FLANK, beat] - waves[i, beat]))
            own[5, beat] = blip[at[beat], beat] / (slope + _LEAST_SLOPE * (high[beat] - low[beat]) + _TINY)
    return measures


def _without_hum(waves: Floats) -> Floats:
    """Every crest of mains hum looks like a spike, so the best-fitting sines are taken out."""
    sines, solver, overlaps = _mains_basis()
    bends = waves[:, 2:] + waves[:, :-2]
    bends -= waves[:, 1:-1]
    bends -= waves[:, 1:-1]
    amounts = solver @ bends
    humming = dot(amounts, overlaps @ amounts) > _HUM_SHARE * dot(bends, bends)
    return waves - sines @ (amounts * humming[:, None]) if np.count_nonzero(humming) else waves


@cache
def _mains_basis() -> tuple[Floats, Floats, Floats]:
    """The sines of hum, what fits them to a window's bends, and the inner products of their own bends."""
    phase = 2 * np.pi / _HZ * np.outer(np.arange(_LENGTH), _MAINS_HZ)
    sines = np.hstack((np.sin(phase), np.cos(phase)))
    drift = np.linspace(-1, 1, _LENGTH)[:, None]  # The mains frequency is never exact.
    sines = np.hstack((sines, drift * sines)).astype(np.float32)
    bends = np.diff(sines, 2, axis=0)
    return sines, np.linalg.pinv(bends), bends.T @ bends
