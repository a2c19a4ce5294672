"""The dominant beat as formats 1 and 2 learnt it: the commonest shape on time in a piece, from a poll."""

from dataclasses import replace

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.columns import Columns
from ecgsig.features.measuring import Aligned, BeatSignal, Found, intervals_s
from ecgsig.features.peaks import best_shift, slid
from ecgsig.features.spikes import measure_spikes, spike_windows
from ecgsig.features.usual import QRS_LENGTH, or_else
from ecgsig.leads.running import median, running_quantile, shifted
from ecgsig.templates.bank import BEFORE, LENGTH
from ecgsig.templates.history import RHYTHM_REACH
from ecgsig.templates.matching import squared_among
from ecgsig.templates.windows import centred, cut, differences, norm, ratio, taper, unit

_POLL = 96  # Beats that vote. A shape with 3% of the beats is then nearly always seen.
_ALIKE = 0.22  # DTW distance between unit-norm complexes within which two beats are of one shape.
_NOISE_MARGIN = 1.5  # Times the least squared distance within which some beat has a quarter of the others.
_WARP = 3  # 25 ms: absorbs jitter in the peak's position, but not a difference in width.
_MARGIN = 4  # 33 ms: the furthest that a beat is shifted to fit the dominant one.
_SHIFTS = np.arange(-_MARGIN, _MARGIN + 0.01, 0.25)
_EARLY_FOR_RHYTHM, _EARLY_FOR_NEXT = 0.9, 0.8  # Shares of the local and the next interval; sinus varies less.
_LEAST_FIT, _FIT_RAMP = 0.6, 0.2  # A beat unlike the dominant one is not shifted, and a like one fully.
_SCATTERS, _ALWAYS_ALIKE = 3, 0.93  # An ordinary beat is within three typical misfits, or fits this well.
_ENERGY_LENGTH = QRS_LENGTH - 5  # 0.18 s, which keeps the P and T waves out.
_ENERGY_LAGS = np.arange(_ENERGY_LENGTH, dtype=np.float32) - (_ENERGY_LENGTH - 1) / 2
_ENERGY_MOMENTS = np.array([_ENERGY_LAGS**0, _ENERGY_LAGS]) * taper(_ENERGY_LENGTH).ravel() ** 2


def as_released(found: Found, peaks: Floats, signal: BeatSignal) -> tuple[Columns, BeatSignal]:
    """In place of what the bank gave, for beats whose R ``peaks`` are in working samples."""
    beats = _align(signal.leads.signal, peaks, found.weight, intervals_s(peaks, found.broken))
    columns = {
        "rr_s": intervals_s(beats.centres, found.broken),
        "dominant_shape": beats.ordinary,
        "spikes": measure_spikes(spike_windows(signal.leads, beats.centres)),
    }
    windows = cut(found.usable.signal, beats.centres - BEFORE, LENGTH)
    return columns, replace(signal, beats=beats, usable_leads=(windows, found.quality))


def recurring_shapes(
    complexes: Floats, weight: Floats, eligible: Mask, *, count: int, preference: Floats | None = None
) -> Floats:
    """Up to ``count`` common shapes, the commonest first, as each beat's share in the mean of each.

    That is ``(beats, shapes)``, so ``windows @ shares`` gives the shapes' mean windows.

    Parameters
    ----------
    complexes
        ``(leads, samples, beats)`` unit-norm QRS windows.
    weight
        ``(leads, beats)`` each lead's weight.
    eligible
        The beats that vote; all do if none is.
    preference
        ``(beats,)`` multiplies the votes for a shape.
    """
    pool = eligible.nonzero()[0] if np.count_nonzero(eligible) else np.arange(len(eligible))
    poll = pool[np.linspace(0, len(pool) - 1, _POLL).astype(int)] if len(pool) > _POLL else pool
    squared = squared_among(complexes, weight, poll, _WARP)
    # In a noisy record even beats of one shape lie far apart.
    alike = max(_ALIKE**2, _NOISE_MARGIN * float(np.sort(squared, axis=1)[:, len(poll) // 4].min()))
    votes = np.exp(squared / -alike) * (1 if preference is None else preference[poll, None])
    shares, unclaimed = np.zeros((len(eligible), count), np.float32), np.ones(len(poll), np.float32)
    for shape in range(count):
        distances = squared[(votes.dot(unclaimed) * unclaimed).argmax()]
        members = poll[(unclaimed * (distances <= alike)).nonzero()]
        if shape and len(members) < 2:
            return shares[:, :shape]
        shares[members, shape], unclaimed[distances <= 2 * alike] = 1 / len(members), 0
    return shares


def _align(signal: Floats, peaks: Floats, weight: Floats, rr_s: Floats) -> Aligned:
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
    return Aligned(
        centres,
        cut(signal, centres - BEFORE, LENGTH),
        weight,
        ordinary,
        dominant[..., None],
        fit,
        np.sign(skew) + (skew == 0),
    )


def _energy_offset(signal: Floats, centres: Floats, weight: Floats) -> Floats:
    """From ``centres`` to the centroid of the squared slope, which does not jump between R and S."""
    slopes = differences(cut(signal, centres - _ENERGY_LENGTH / 2, _ENERGY_LENGTH + 1))
    moments = _ENERGY_MOMENTS @ np.square(slopes)
    return ratio((weight * ratio(moments[:, 1], moments[:, 0])).sum(axis=0), weight.sum(axis=0))
