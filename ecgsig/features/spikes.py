"""Columns for a pacemaker's spike, which is too brief for the working rate and is sought in the original."""

from functools import cache

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.windows import cut, dot, ratio
from ecgsig.leads.filters import WORK_HZ

_HZ = 360.0  # The rate of the paced training records; a spike is one or two samples wide.
_SPAN_S = (-0.19, 0.05)  # Around the middle of the complex. Even the widest starts within this.
_LENGTH = round((_SPAN_S[1] - _SPAN_S[0]) * _HZ)
_FLANK = 3  # 8 ms
_MAINS_HZ = (50, 60)
_HUM_SHARE = 0.5  # Of a window's bending. A spike or a QRS complex has far less at the mains frequencies.

_TRACES = ("spike", "early_spike")
_MEASURES = ("size", "sharpness", "clarity", "place", "time_s")
_OWN = tuple(f"single_{trace}_{measure}" for trace in _TRACES for measure in _MEASURES)
_SHARED = tuple(f"{trace}_{measure}" for trace in _TRACES for measure in (*_MEASURES, "jitter_s"))

SPIKES = (*_SHARED, "own_spike_clarity")


@column_group([*_OWN, "own_spike_clarity"])
def own_spikes(table: ColumnTable) -> Columns:
    """``(leads, beats)`` measures of each beat's likeliest spike, and of the likeliest before its QRS."""
    leads, centres = table.signal.leads, table.signal.beats.centres
    first = (centres / WORK_HZ + _SPAN_S[0]) * leads.fs
    waves = _without_hum(
        np.concatenate([cut(x[None], first, _LENGTH, leads.fs / _HZ) for x in leads.original])
    )
    # How far each sample stands out from both its flanks. Taking the lesser keeps spikes and drops corners.
    middle = waves[:, _FLANK:-_FLANK]
    left, right = middle - waves[:, : -2 * _FLANK], middle - waves[:, 2 * _FLANK :]
    blip = np.maximum(np.maximum(np.minimum(left, right), -np.maximum(left, right)), 0)
    steep = np.abs(left)
    travel = np.cumsum(steep, axis=1)
    travel = ratio(travel, travel[:, -1:])
    # A small spike loses to the tip of the QRS complex, unless coming before the complex counts for it.
    early = blip * np.square(np.square(1 - np.pad(travel, ((0, 0), (_FLANK, 0), (0, 0)))[:, :-_FLANK]))

    columns: Columns = {}
    size, floor, sharpest = np.ptp(waves, axis=1), blip.mean(axis=1), steep.max(axis=1)
    for name, trace in zip(_TRACES, (blip, early), strict=True):
        at = trace.argmax(axis=1)[:, None]
        height = np.take_along_axis(trace, at, axis=1)[:, 0]
        columns |= {
            f"single_{name}_size": ratio(height, size),
            f"single_{name}_sharpness": ratio(height, sharpest),
            f"single_{name}_clarity": ratio(height, floor),
            f"single_{name}_place": np.take_along_axis(travel, at, axis=1)[:, 0],
            f"single_{name}_time_s": ((at[:, 0] + _FLANK) / _HZ + _SPAN_S[0]).astype(np.float32),
        }
    return columns | {"own_spike_clarity": ratio(early.max(axis=1), floor)}


@column_group(_SHARED, needs=[*_OWN, "same_shape"])
def spikes(table: ColumnTable) -> Columns:
    """``(leads, beats)`` means over lookalikes, since one spike is easily lost in noise."""
    mean = table["same_shape"].mean
    columns = {name.removeprefix("single_"): mean(table[name]) for name in _OWN}
    for name in _TRACES:
        columns[f"{name}_jitter_s"] = mean(np.abs(table[f"single_{name}_time_s"] - columns[f"{name}_time_s"]))
    return columns


def _without_hum(waves: Floats) -> Floats:
    """Every crest of mains hum looks like a spike, so the best-fitting sines are taken out."""
    sines, solver, overlaps = _mains_basis()
    bends = np.diff(waves, 2, axis=1)
    amounts = solver @ bends
    humming = dot(amounts, overlaps @ amounts) > _HUM_SHARE * dot(bends, bends)
    return waves - sines @ (amounts * humming[:, None]) if humming.any() else waves


@cache
def _mains_basis() -> tuple[Floats, Floats, Floats]:
    """The sines of hum, what fits them to a window's bends, and the inner products of their own bends."""
    phase = 2 * np.pi / _HZ * np.outer(np.arange(_LENGTH), _MAINS_HZ)
    sines = np.hstack((np.sin(phase), np.cos(phase)))
    drift = np.linspace(-1, 1, _LENGTH)[:, None]  # The mains frequency is never exact.
    sines = np.hstack((sines, drift * sines)).astype(np.float32)
    bends = np.diff(sines, 2, axis=0)
    return sines, np.linalg.pinv(bends), bends.T @ bends
