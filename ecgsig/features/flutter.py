"""Columns for flutter waves: how the atrial trace repeats itself at 175 to 360 a minute."""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.atrial_trace import TRACE_HZ
from ecgsig.jit import kernel

_SHORTEST, _LONGEST = 10, 20  # A flutter cycle, in samples of the trace.
_LAGS = 48  # Past two of the longest, and a whole number of SIMD vectors.
_AT_ONCE = 4  # Samples that are taken at once, or each sum would wait for the one before.
_LEAST_SEEN, _TINY = 0.03, np.float32(1e-9)
_REACH = 8  # Beats to each side.

_MEASURES = (
    *("cycle_s", "repeat", "trough", "second_repeat", "second_trough", "size", "cycles_in_rr", "mean_repeat"),
)
FLUTTER = tuple(f"{trace}_{name}" for trace in ("band", "residual") for name in _MEASURES)


@column_group(FLUTTER)
def flutter(table: ColumnTable) -> Columns:
    """``(beats,)`` from the autocorrelation over the beats nearby, with and without their T waves.

    Each beat takes the lead that repeats best.
    """
    _, band, residual, at = table["atrial_trace"]
    # The QRS complexes hide more of some lags than of others.
    traces = np.zeros((1 + 2 * len(band), band.shape[1] + _AT_ONCE), np.float32)
    np.concatenate((band[:1] != 0, band, residual), out=traces[:, :-_AT_ONCE])
    sums = np.zeros((len(at) + 1, len(traces), _LAGS))
    values = np.empty((2, len(_MEASURES), len(at)), np.float32)
    counts = np.zeros(len(at) + 1, np.int64)
    _sum_products(traces, at, np.empty(_LAGS, np.float32), sums, counts)
    _measure(sums, counts, table["local_rr_s"], np.empty((len(band), _LAGS), np.float32), values)
    return stacked(FLUTTER, values.reshape(len(FLUTTER), -1))


@kernel
def _sum_products(traces: Floats, at: Positions, own: Floats, sums: Floats, counts: Positions) -> None:
    """Cumulative sums of each interval's mean product of a sample and a later one, and their counts."""
    for beat in range(len(at)):
        first, stop = at[beat - 1] if beat else 0, min(at[beat], traces.shape[1] - _LAGS - _AT_ONCE)
        counts[beat + 1] = counts[beat] + (stop > first)
        for trace in range(len(traces)):
            x = traces[trace]
            for lag in range(_LAGS):
                own[lag] = 0
            for i in range(first, stop, _AT_ONCE):
                span, left = x[i:], stop - i
                a, b, c, d = span[0], span[1] * (left > 1), span[2] * (left > 2), span[3] * (left > 3)
                for lag in range(_LAGS):
                    own[lag] += a * span[lag] + b * span[lag + 1] + c * span[lag + 2] + d * span[lag + 3]
            for lag in range(_LAGS):
                sums[beat + 1, trace, lag] = sums[beat, trace, lag] + own[lag] / max(stop - first, 1)


@kernel
def _measure(sums: Floats, counts: Positions, rr_s: Floats, alike: Floats, out: Floats) -> None:
    """``(2, _MEASURES, beats)``, from `_sum_products` of what is seen and of each lead's two traces."""
    leads = len(alike)
    for beat in range(len(rr_s)):
        first, stop = max(beat - _REACH, 0), min(beat + _REACH + 1, len(rr_s))
        least_seen = _LEAST_SEEN * (counts[stop] - counts[first])
        for kind in range(2):
            best, cycle, most, size = 0, _SHORTEST, -np.inf, np.nan
            for lead in range(leads):
                trace = 1 + kind * leads + lead
                for lag in range(_LAGS):
                    seen = sums[stop, 0, lag] - sums[first, 0, lag] + least_seen
                    alike[lead, lag] = np.float32(
                        sums[stop, trace, lag] - sums[first, trace, lag]
                    ) / np.float32(seen)
                energy = alike[lead, 0]
                for lag in range(_LAGS):
                    alike[lead, lag] /= energy + _TINY
                for lag in range(_SHORTEST, _LONGEST + 1):
                    merit = 2 * alike[lead, lag] - alike[lead, lag // 2] + alike[lead, 2 * lag]
                    if merit > most:
                        best, cycle, most, size = lead, lag, merit, np.sqrt(energy)
            repeat = 0.0
            for lead in range(leads):
                repeat += alike[lead, cycle] / leads
            out[kind, 0, beat], out[kind, 1, beat] = cycle / TRACE_HZ, alike[best, cycle]
            out[kind, 2, beat], out[kind, 3, beat] = alike[best, cycle // 2], alike[best, 2 * cycle]
            out[kind, 4, beat], out[kind, 5, beat] = alike[best, 3 * cycle // 2], size
            out[kind, 6, beat], out[kind, 7, beat] = rr_s[beat] * TRACE_HZ / cycle, repeat
