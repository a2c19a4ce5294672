"""Matching the beats of one piece with the bank, which starts the tables of its beats and its templates."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.columns import Columns
from ecgsig.features.spikes import SPIKE_TIMES, measure_spikes, spike_windows
from ecgsig.features.template_columns import p_waves, template_rows
from ecgsig.features.usual import QRS_LENGTH, or_else
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import median
from ecgsig.templates.bank import BEFORE, LENGTH, SHAPE, Bank
from ecgsig.templates.history import beat_history
from ecgsig.templates.matching import MatchSettings
from ecgsig.templates.windows import centred, cut, dot, mean, norm, ratio, unit

_SHORTEST_RR_S = 0.05  # Given positions may coincide, and intervals are taken the logarithm of.
_SCATTERS, _ALWAYS_ALIKE = 3, 0.93  # An ordinary beat is within three typical misfits, or fits this well.


@dataclass(frozen=True)
class Aligned:
    """Beats beside the dominant one: of the templates in the piece, that which is most the rhythm at rest.

    Attributes
    ----------
    centres
        ``(beats,)`` the middle of each QRS complex, in working samples.
    windows
        ``(leads, samples, beats)`` around those, as long as a template.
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
    windows: Floats
    weight: Floats
    ordinary: Mask
    dominant: Floats
    fit: Floats
    upright: Floats


@dataclass(frozen=True)
class BeatSignal:
    """What the groups of beat columns that need samples read.

    ``usable_leads`` is the windows of every lead that could have been chosen, and its quality at each beat.
    """

    leads: Leads
    beats: Aligned
    warp: int
    usable_leads: tuple[Floats, Floats]


@dataclass(frozen=True)
class Found:
    """The beats of a piece, before they are matched.

    Attributes
    ----------
    usable, chosen
        Every lead that shows an ECG, and the rows of those in which the beats were found.
    record_leads
        How many leads the record has.
    centres, broken
        ``(beats,)`` in working samples, and true where the time since the beat before is no RR interval.
    weight, quality
        ``(chosen leads, beats)`` and ``(usable leads, beats)``.
    doubts
        ``(beats,)`` series that the templates remember too.
    """

    usable: Leads
    chosen: list[int]
    record_leads: int
    centres: Floats
    broken: Mask
    weight: Floats
    quality: Floats
    doubts: Columns


def measure_beats(
    bank: Bank, found: Found, settings: MatchSettings, *, warp: int
) -> tuple[Bank, Columns, Columns, BeatSignal]:
    """The bank with these beats in it, their first columns, those of their templates, and the signal."""
    usable, chosen, weight = found.usable, found.chosen, found.weight
    numbers = [usable.numbers[lead] for lead in chosen]
    rr_s = intervals_s(found.centres, found.broken)
    windows = cut(usable.signal, found.centres - BEFORE, LENGTH)
    complexes = centred(windows[:, SHAPE])
    shapes, size = unit(complexes[chosen]), norm(complexes)
    matches, row, matched_rows = bank.match(shapes, weight, numbers, settings)

    lead_weight: Floats = found.quality / len(chosen)
    lead_weight[chosen] = weight
    waves = ratio(windows - mean(windows[:, SHAPE]), size[:, None])
    spikes = measure_spikes(unfiltered := spike_windows(usable, found.centres))
    by_lead = {
        "wave": waves,
        "size": size * np.array(usable.scales, np.float32)[:, None],
        "p_energy": np.square(norm(p_waves(waves))),
        "spikes": spikes,
        "spike_wave": ratio(unfiltered - unfiltered[:, :1], size[:, None]),
        "spike_times_squared": np.square(spikes[:, SPIKE_TIMES]),
    }
    values = {name: _by_record_lead(x, found) for name, x in by_lead.items()}
    lead_weight = _by_record_lead(lead_weight * (size > 0), found)
    weights = {name: lead_weight[:, None] if x.ndim == 3 else lead_weight for name, x in by_lead.items()}
    scatter = np.where(matches.nearest < 0, np.nan, matches.distances.min(axis=0, initial=np.inf))
    history = beat_history(shapes, complexes[chosen], weight, rr_s) | found.doubts | {"scatter": scatter}
    bank = bank.joined_by(row, values | history, weights)

    present, merit = np.flatnonzero(bank.idle == 0), bank.resting_merit(numbers)
    dominant = int(present[merit[present].argmax()])
    beats = _beside_dominant(
        bank.shapes(numbers)[..., dominant, None], row == dominant, windows, shapes, found
    )
    columns = {
        "rr_s": rr_s,
        "weight": weight,
        "dominant_shape": beats.ordinary,
        "fit_dominant": beats.fit,
        "spikes": spikes[chosen],
        "template": present.searchsorted(row),
        "template_number": bank.numbers[row],
        "template_distances": matches.distances / np.float32(matches.threshold),
        "matched_templates": present.searchsorted(matched_rows),
    }
    resting = int(merit.argmax())
    templates = template_rows(
        bank, present, resting, list(usable.numbers), matches.threshold, settings.radius
    )
    signal = BeatSignal(usable.take(chosen), beats, warp, (windows, found.quality))
    return bank.pruned(resting), columns, templates, signal


def intervals_s(at: Floats | Ints, broken: Mask) -> Floats:
    intervals = np.empty(len(at), np.float32)
    intervals[1:] = np.maximum((at[1:] - at[:-1]) / WORK_HZ, _SHORTEST_RR_S)
    intervals[0] = intervals[broken] = np.nan
    return intervals


def _beside_dominant(shape: Floats, members: Mask, windows: Floats, shapes: Floats, found: Found) -> Aligned:
    fit = (found.weight * dot(shapes, shape)).sum(axis=0)
    alike = fit >= min(1 - _SCATTERS * (1 - float(median(fit[members])[0])), _ALWAYS_ALIKE)
    ordinary = or_else(alike & (found.weight > 0), alike | members)
    dominant = centred(shape[:, :QRS_LENGTH])
    skew = ((dominant[..., 0] - median(dominant[..., 0])) ** 3).sum(axis=1, keepdims=True)
    upright = np.sign(skew) + (skew == 0)
    return Aligned(found.centres, windows[found.chosen], found.weight, ordinary, dominant, fit, upright)


def _by_record_lead(values: Floats, found: Found) -> Floats:
    """With zeros for the record's leads that this piece lacks."""
    if len(values) == found.record_leads:
        return values
    out = np.zeros((found.record_leads, *values.shape[1:]), np.float32)
    out[list(found.usable.numbers)] = values
    return out
