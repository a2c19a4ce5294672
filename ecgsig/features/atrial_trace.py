"""The atria's own signal: the band of the P wave, with each beat's QRS-T template subtracted."""

from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats, Ints, Positions
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import median
from ecgsig.templates.windows import mean

_STRIDE = 2
TRACE_HZ = WORK_HZ / _STRIDE
QRS_BEFORE, QRS_AFTER = 5, 7
"""Samples of the trace around the middle of a QRS complex, in which nothing atrial can be seen."""

_T_AFTER = 23  # 0.38 s. A P wave that is blocked every time would join a longer template, and go with it.
_NOISE_STEP, _LEAST_NOISE = 5, 0.01  # Of the band's own size. Made-up signals have no noise.


def _band_pass() -> Floats:
    """A difference of two bells, which passes about 4 to 16 Hz."""
    narrow, wide = (
        np.exp(-0.5 * (np.arange(-16, 16) / WORK_HZ / width_s) ** 2) for width_s in (0.011, 0.036)
    )
    return (narrow / narrow.sum() - wide / wide.sum()).astype(np.float32)


_TAPS = _band_pass()


class AtrialTrace(NamedTuple):
    """``(leads, samples)`` at `TRACE_HZ`, in units of each lead's noise and without the QRS complexes.

    ``band`` still holds the T waves, and ``residual`` does not. The beats lie ``at`` these samples.
    """

    unfiltered: Floats
    band: Floats
    residual: Floats
    at: Positions


@column_group(["atrial_trace"])
def atrial_trace(table: ColumnTable) -> Columns:
    """In every usable lead."""
    at = np.rint(table.signal.beats.centres / _STRIDE).astype(np.int64)
    bridged, template = table.signal.usable.signal.copy(), table["template"]
    band = np.zeros((len(bridged), bridged.shape[1] // _STRIDE + 1), np.float32)
    _filter(bridged, at, _TAPS, band)
    some, residual = band[:, ::_NOISE_STEP], band.copy()
    floor = _LEAST_NOISE * np.sqrt(mean(np.square(some - mean(some))))
    _cancel(band, residual, at, template, np.zeros((template.max() + 1, 1 + len(band), _T_AFTER), np.float32))
    sizes = np.abs(residual[:, ::_NOISE_STEP])
    sizes[:, 1:][sizes[:, 1:] == 0] = np.nan
    gain = 1 / (median(sizes) + floor + np.float32(1e-12))
    return {"atrial_trace": AtrialTrace(bridged[:, ::_STRIDE] * gain, band * gain, residual * gain, at)}


@kernel
def _filter(signal: Floats, at: Positions, taps: Floats, out: Floats) -> None:
    """Each QRS complex is bridged first, or it would ring on where the P wave is."""
    half = len(taps) // 2
    for lead in range(len(signal)):
        x = signal[lead]
        for middle in at:
            first = min(max((middle - QRS_BEFORE) * _STRIDE, 0), len(x) - 1)
            last = min((middle + QRS_AFTER) * _STRIDE, len(x) - 1)
            for i in range(first + 1, last):
                x[i] = x[first] + (x[last] - x[first]) * (i - first) / (last - first)
        for i in range(half // _STRIDE, (signal.shape[1] - half) // _STRIDE):
            span, total = x[i * _STRIDE - half :], np.float32(0)
            for tap in range(len(taps)):
                total += taps[tap] * span[tap]
            out[lead, i] = total


@kernel
def _cancel(band: Floats, residual: Floats, at: Positions, template: Ints, sums: Floats) -> None:
    """``sums`` is room for each template's T wave in each lead, and then for the beats that were summed."""
    leads, length = band.shape
    for subtracting in range(2):
        for beat in range(len(at)):
            own, stop = template[beat], length if beat + 1 == len(at) else at[beat + 1] - QRS_BEFORE
            for i in range(QRS_AFTER, min(_T_AFTER, min(stop, length) - at[beat])):
                sums[own, leads, i] += 1 - subtracting
                for lead in range(leads):
                    if subtracting:
                        residual[lead, at[beat] + i] -= sums[own, lead, i] / sums[own, leads, i]
                    else:
                        sums[own, lead, i] += band[lead, at[beat] + i]
    for beat in range(len(at)):
        for i in range(max(at[beat] - QRS_BEFORE, 0), min(at[beat] + QRS_AFTER, length)):
            for lead in range(leads):
                band[lead, i] = residual[lead, i] = 0
