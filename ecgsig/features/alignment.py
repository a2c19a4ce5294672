"""Lining beats up to a fraction of a sample, and finding the patient's ordinary beat among them."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.dominant import best_shift, recurring_shapes, slid
from ecgsig.features.windows import centred, cut, dot, norm, ratio, taper, unit
from ecgsig.jit import kernel
from ecgsig.leads.running import median, running_quantile, shifted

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
    """

    centres: Floats
    weight: Floats
    ordinary: Mask
    dominant: Floats
    fit: Floats


def usual(column: Floats, ordinary: Mask, reach: int = USUAL_REACH) -> Floats:
    """The median of a ``(leads, beats)`` column over the ordinary beats nearby."""
    pairs = zip(column, ordinary, strict=True)
    return np.array([running_quantile(x[keep], reach, reach)[_latest(keep)] for x, keep in pairs])


def or_else(chosen: Mask, fallback: Mask | bool) -> Mask:
    """``(leads, beats)`` chosen beats, with ``fallback`` in a lead that has none."""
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
    narrowness = (weight * norm(np.diff(complexes, axis=1))).sum(axis=0)
    members = recurring_shapes(complexes, weight, ~early, count=1, preference=narrowness**2)[0]
    template = centred((unit(centred(wide[..., members])) * weight[:, None, members]).mean(axis=2))

    bank = centred(slid(template, _SHIFTS, QRS_LENGTH))
    shift, fit = best_shift(complexes, bank, weight)
    centres = centres + _SHIFTS[shift] * np.clip((fit - _LEAST_FIT) / _FIT_RAMP, 0, 1)
    typical = float(median(fit[members])[0])
    alike = fit >= min(1 - _SCATTERS * (1 - typical), _ALWAYS_ALIKE)
    ordinary = or_else(alike & (weight > 0), alike)
    return Aligned(centres, weight, ordinary, bank[..., len(_SHIFTS) // 2, None], fit)


def local_mean(windows: Floats, chosen: Mask, reach: int = _NEARBY) -> Floats:
    """For every beat, the mean window of the nearest ``(leads, beats)`` chosen beats other than itself."""
    means = np.empty_like(windows)
    for lead, keep, mean in zip(windows, chosen, means, strict=True):
        count = int(np.count_nonzero(keep))
        start = np.clip(_latest(keep) - reach, 0, max(count - 2 * reach - 1, 0))
        stop = np.minimum(start + 2 * reach + 1, count)
        _mean_between(lead, np.flatnonzero(keep), start, stop, (keep & (count > 1)).astype(np.float32), mean)
    return means


@kernel
def _mean_between(
    windows: Floats, chosen: Ints, start: Ints, stop: Ints, itself: Floats, out: Floats
) -> None:
    share = 1 / np.maximum(stop - start - itself, 1)
    sums = np.zeros(len(chosen) + 1)
    for sample in range(len(windows)):
        row, total = windows[sample], 0.0
        for rank in range(len(chosen)):
            total += row[np.uint64(chosen[rank])]
            sums[rank + 1] = total
        for beat in range(len(row)):
            between = sums[np.uint64(stop[beat])] - sums[np.uint64(start[beat])]
            out[sample, beat] = (between - row[beat] * itself[beat]) * share[beat]


def _latest(chosen: Mask) -> Ints:
    """For every beat, the rank of the last chosen beat up to it."""
    return np.maximum(np.cumsum(chosen) - 1, 0)


def _energy_offset(signal: Floats, centres: Floats, weight: Floats) -> Floats:
    """From ``centres`` to the centroid of the squared slope, which does not jump between R and S."""
    length = QRS_LENGTH - 5  # 0.18 s, which keeps the P and T waves out.
    slopes = unit(np.diff(cut(signal, centres - length / 2, length + 1), axis=1) * taper(length))
    offsets = np.arange(length, dtype=np.float32)[None, :, None] - (length - 1) / 2
    return ratio((weight * dot(slopes**2, offsets)).sum(axis=0), weight.sum(axis=0))
