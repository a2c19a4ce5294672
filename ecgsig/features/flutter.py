"""Columns for flutter waves: how the atrial trace repeats itself at 175 to 360 a minute."""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.atrial_trace import TRACE_HZ
from ecgsig.jit import kernel
from ecgsig.leads.running import running_mean
from ecgsig.templates.windows import ratio

_SHORTEST, _LONGEST = 10, 20  # A flutter cycle, in samples of the trace.
_LAGS = 48  # Past two of the longest, and a whole number of SIMD vectors.
_LEAST_SEEN = np.float32(0.03)
_REACH = 8  # Beats to each side.

_MEASURES = (
    "cycle_s",
    "repeat",
    "trough",
    "second_repeat",
    "second_trough",
    "size",
    "cycles_in_rr",
    "mean_repeat",
)
FLUTTER = tuple(f"{trace}_{name}" for trace in ("band", "residual") for name in _MEASURES)


@column_group(FLUTTER)
def flutter(table: ColumnTable) -> Columns:
    """``(beats,)`` from the autocorrelation over the beats nearby, with and without their T waves.

    Each beat takes the lead that repeats best.
    """
    _, *traces, at = table["atrial_trace"]
    beat, cycles, values = np.arange(len(at)), np.arange(_SHORTEST, _LONGEST + 1), []
    # The QRS complexes hide more of some lags than of others.
    seen = running_mean(_products((traces[0][:1] != 0).astype(np.float32), at), _REACH, _REACH) + _LEAST_SEEN
    for trace in traces:
        sums = running_mean(_products(trace, at), _REACH, _REACH) / seen
        likeness = ratio(sums, sums[:, :1])
        merit = 2 * likeness[:, cycles] - likeness[:, cycles // 2] + likeness[:, 2 * cycles]
        lead, cycle = np.divmod(merit.reshape(-1, len(at)).argmax(axis=0), len(cycles))
        cycle += _SHORTEST
        values += [
            cycle / TRACE_HZ,
            *(likeness[lead, cycle * halves // 2, beat] for halves in (2, 1, 4, 3)),
            np.sqrt(sums[lead, 0, beat]),
            table["local_rr_s"] * TRACE_HZ / cycle,
            likeness[:, cycle, beat].mean(axis=0),
        ]
    return dict(zip(FLUTTER, values, strict=True))


@kernel
def _products(trace: Floats, at: Positions) -> Floats:
    """``(leads, lags, beats)`` the mean product of a sample and a later one, in the interval before each."""
    out, sums = np.empty((len(trace), _LAGS, len(at)), np.float32), np.empty(_LAGS, np.float32)
    for lead in range(len(trace)):
        for beat in range(len(at)):
            first, stop = at[max(beat - 1, 0)] * (beat > 0), min(at[beat], trace.shape[1] - _LAGS)
            for lag in range(_LAGS):
                sums[lag] = 0
            for i in range(first, stop):
                x, value = trace[lead, i:], trace[lead, i]
                for lag in range(_LAGS):
                    sums[lag] += value * x[lag]
            for lag in range(_LAGS):
                out[lead, lag, beat] = sums[lag] / (stop - first) if stop > first else np.nan
    return out
