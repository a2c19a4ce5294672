"""Lining beats up to a fraction of a sample, and finding the patient's ordinary beat among them."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.dominant import best_shift, recurring_shapes, slid
from ecgsig.features.windows import centred, cut, differences, norm, ratio, taper, unit
from ecgsig.jit import kernel
from ecgsig.leads.running import median, median_among, running_quantile, shifted

QRS_LENGTH = 27
"""0.22 s around the middle of a complex holds the widest."""

USUAL_REACH = 12
"""Ordinary beats to each side whose median is a column's usual value: a few breaths."""

RHYTHM_REACH = 8
"""Beats to each side whose median interval is the local rhythm."""

_MARGIN = 4  # 33 ms: the furthest that a beat is shifted to fit the dominant one.
_SHIFTS = np.arange(-_MARGIN, _MARGIN + 0.01, 0.25)
_NEARBY = 6  # Ordinary beats to each side that make up the local template.
_EARLY_FOR_RHYTHM, _EARLY_FOR_NEXT = 0.9, 0.8  # Shares of the local and the next interval; sinus varies less.
_LEAST_FIT, _FIT_RAMP = 0.6, 0.2  # A beat unlike the dominant one is not shifted, and a like one fully.
_SCATTERS, _ALWAYS_ALIKE = 3, 0.93  # An ordinary beat is within three typical misfits, or fits this well.
_ENERGY_LENGTH = QRS_LENGTH - 5  # 0.18 s, which keeps the P and T waves out.
_ENERGY_LAGS = np.arange(_ENERGY_LENGTH, dtype=np.float32) - (_ENERGY_LENGTH - 1) / 2
_ENERGY_MOMENTS = np.array([_ENERGY_LAGS**0, _ENERGY_LAGS]) * taper(_ENERGY_LENGTH).ravel() ** 2


@dataclass(frozen=True)
class Aligned:
    """Beats lined up with the patient's dominant beat.

    Attributes
    ----------
    centres
        ``(beats,)`` the middle of each QRS complex, in working samples.
    weight
        ``(leads, beats)`` each lead's weight; zero where it is dead.
    ordinary
        ``(leads, beats)`` true where a lead is live and the beat has the dominant shape. No row is empty.
    dominant
        ``(leads, QRS_LENGTH, 1)`` the dominant QRS complex.
    fit
        ``(beats,)`` correlation with it, over all leads.
    upright
        ``(leads, 1)`` signs that make it point up, so that polarity changes nothing.
    """

    centres: Floats
    weight: Floats
    ordinary: Mask
    dominant: Floats
    fit: Floats
    upright: Floats


def usual(column: Floats, ordinary: Mask, reach: int = USUAL_REACH) -> Floats:
    """The median of ``(..., leads, beats)`` columns over the ordinary beats nearby."""
    out = np.empty(column.shape, np.float32)
    for lead in range(len(ordinary)):
        out[..., lead, :] = median_among(column[..., lead, :], ordinary[lead], reach)
    return out


def or_else(chosen: Mask, fallback: Mask | bool) -> Mask:
    """``(leads, beats)`` chosen beats, with ``fallback`` in a lead that has none."""
    if all(np.count_nonzero(chosen[lead]) for lead in range(len(chosen))):
        return chosen
    return np.where(chosen.any(axis=1, keepdims=True), chosen, fallback)


@column_group(["ordinary"], needs=["dominant_shape"])
def ordinary_beats(table: ColumnTable) -> Columns:
    """``(leads, beats)`` the beats that set each lead's standard. No row is empty."""
    return {"ordinary": or_else(table["dominant_shape"], True)}


def align(signal: Floats, peaks: Floats, weight: Floats, rr_s: Floats) -> Aligned:
    """Line up the beats whose R ``peaks`` are given in working samples. ``rr_s`` precedes each."""
    centres = peaks
    for _ in range(2):
        centres = centres + _energy_offset(signal, centres, weight)
    wide = cut(signal, centres - (QRS_LENGTH // 2 + _MARGIN), QRS_LENGTH + 2 * _MARGIN)
    complexes = unit(centred(wide[:, _MARGIN:-_MARGIN]))

    # The dominant beat is common, on time and narrow. In bigeminy the PVC is only the first of these.
    early = rr_s < _EARLY_FOR_RHYTHM * running_quantile(rr_s, RHYTHM_REACH, RHYTHM_REACH)
    early |= rr_s < _EARLY_FOR_NEXT * shifted(rr_s, 1)
    narrowness = (weight * norm(differences(complexes))).sum(axis=0)
    shares = recurring_shapes(complexes, weight, ~early, count=1, preference=narrowness**2)
    template = centred(unit(centred(wide)) @ (weight[..., None] * shares))

    bank = centred(slid(template, _SHIFTS, QRS_LENGTH))
    shift, fit = best_shift(complexes, unit(bank), weight)
    centres = centres + _SHIFTS[shift] * ((fit - _LEAST_FIT) / _FIT_RAMP).clip(0, 1)
    typical = float(median(fit[shares[:, 0] > 0])[0])
    alike = fit >= min(1 - _SCATTERS * (1 - typical), _ALWAYS_ALIKE)
    ordinary = or_else(alike & (weight > 0), alike)
    dominant = bank[..., len(_SHIFTS) // 2]
    skew = ((dominant - median(dominant)) ** 3).sum(axis=1, keepdims=True)
    return Aligned(centres, weight, ordinary, dominant[..., None], fit, np.sign(skew) + (skew == 0))


def local_mean(windows: Floats, chosen: Mask, reach: int = _NEARBY) -> Floats:
    """For every beat, the mean window of the nearest ``(leads, beats)`` chosen beats other than itself."""
    means = np.empty(windows.shape, np.float32)
    _local_means(np.ascontiguousarray(windows, np.float32), np.ascontiguousarray(chosen), reach, means)
    return means


@kernel
def _local_means(windows: Floats, chosen: Mask, reach: int, out: Floats) -> None:
    leads, length, beats = windows.shape
    ranks, room = np.empty((3, beats), np.uint64), np.empty((3, beats + 1))
    members, start, stop, sums, itself, share = ranks[0], ranks[1], ranks[2], room[0], room[1], room[2]
    for lead in range(leads):
        count = passed = 0
        for beat in range(beats):
            members[count] = beat
            count += chosen[lead, beat]
        for beat in range(beats):
            passed += chosen[lead, beat]
            first = max(min(passed - 1 - reach, count - 2 * reach - 1), 0)
            size = min(2 * reach + 1, count)
            start[beat], stop[beat], itself[beat] = first, first + size, chosen[lead, beat] & (count > 1)
            share[beat] = 1 / (size - itself[beat]) if size else 0
        for sample in range(length):
            row, total = windows[lead, sample], 0.0
            sums[0] = 0
            for rank in range(count):
                total += row[members[rank]]
                sums[rank + 1] = total
            for beat in range(beats):
                between = sums[stop[beat]] - sums[start[beat]]
                out[lead, sample, beat] = (between - row[beat] * itself[beat]) * share[beat]


def _energy_offset(signal: Floats, centres: Floats, weight: Floats) -> Floats:
    """From ``centres`` to the centroid of the squared slope, which does not jump between R and S."""
    slopes = differences(cut(signal, centres - _ENERGY_LENGTH / 2, _ENERGY_LENGTH + 1))
    moments = _ENERGY_MOMENTS @ np.square(slopes)
    return ratio((weight * ratio(moments[:, 1], moments[:, 0])).sum(axis=0), weight.sum(axis=0))
