"""Lining up every beat with the dominant one, against which the columns of a beat are measured."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.features.peaks import best_shift, slid
from ecgsig.features.usual import QRS_LENGTH, or_else
from ecgsig.leads.running import median
from ecgsig.templates.alignment import energy_centres
from ecgsig.templates.windows import centred, cut, taper, unit

_MARGIN = 4  # 33 ms: the furthest that a beat is shifted to fit the dominant one.
_SHIFTS = np.arange(-_MARGIN, _MARGIN + 0.01, 0.25)
_LEAST_FIT, _FIT_RAMP = 0.6, 0.2  # A beat unlike the dominant one is not shifted, and a like one fully.
_SCATTERS, _ALWAYS_ALIKE = 3, 0.93  # An ordinary beat is within three typical misfits, or fits this well.
_BELL = taper(QRS_LENGTH - 5).ravel() ** 2  # 0.18 s, which keeps the P and T waves out.


@dataclass(frozen=True)
class Aligned:
    """Beats beside the dominant one.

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


def complexes_at(signal: Floats, peaks: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The centroid of the squared slope near each R peak, and the complex there at unit norm."""
    peaks = energy_centres(signal, peaks, weight, (_BELL, _BELL))
    return peaks, unit(centred(cut(signal, peaks - QRS_LENGTH // 2, QRS_LENGTH)))


def aligned(signal: Floats, centres: Floats, complexes: Floats, weight: Floats, members: Mask) -> Aligned:
    """With the mean of the ``members``. The other arguments are those of `complexes_at`, and its results."""
    wide = cut(signal, centres[members] - (QRS_LENGTH // 2 + _MARGIN), QRS_LENGTH + 2 * _MARGIN)
    template = centred(unit(centred(wide)) @ (weight[:, members, None] / np.float32(wide.shape[2])))
    shifted = centred(slid(template, _SHIFTS, QRS_LENGTH))
    shift, fit = best_shift(complexes, unit(shifted), weight)
    centres = centres + _SHIFTS[shift] * ((fit - _LEAST_FIT) / _FIT_RAMP).clip(0, 1)
    alike = fit >= min(1 - _SCATTERS * (1 - float(median(fit[members])[0])), _ALWAYS_ALIKE)
    dominant = shifted[..., len(_SHIFTS) // 2]
    skew = ((dominant - median(dominant)) ** 3).sum(axis=1, keepdims=True)
    ordinary = or_else(alike & (weight > 0), alike)
    return Aligned(centres, weight, ordinary, dominant[..., None], fit, np.sign(skew) + (skew == 0))
