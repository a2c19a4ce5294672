"""Matching the beats of one piece with the bank, which starts the tables of its beats and its templates."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.columns import Columns
from ecgsig.features.dominant import Aligned
from ecgsig.features.spikes import SPIKE_TIMES, measure_spikes, spike_windows
from ecgsig.features.template_columns import p_waves, template_rows
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.templates.bank import BEFORE, LENGTH, SHAPE, Bank
from ecgsig.templates.history import beat_history
from ecgsig.templates.matching import MatchSettings, spread
from ecgsig.templates.windows import centred, cut, mean, norm, ratio, unit

_SHORTEST_RR_S = 0.05  # Given positions may coincide, and intervals are taken the logarithm of.


@dataclass(frozen=True)
class BeatSignal:
    """What the groups of beat columns that need samples read.

    Attributes
    ----------
    leads, windows
        The chosen leads, and ``(leads, samples, beats)`` of them around the beats, as long as a template.
    usable, usable_windows, quality
        Every lead that could have been chosen, its windows, and its quality at each beat.
    """

    leads: Leads
    windows: Floats
    usable: Leads
    usable_windows: Floats
    quality: Floats
    beats: Aligned
    warp: int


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


def match_with(bank: Bank, found: Found, settings: MatchSettings) -> tuple[Bank, Columns, Columns, Mask]:
    """The bank with these beats in it, their first columns and their templates', and the dominant beats.

    Those are a sample of the template in the piece that is the usual one at rest.
    """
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
    scatter = np.where(matches.nearest < 0, np.nan, matches.distances.min(axis=0, initial=np.inf))
    history = beat_history(shapes, complexes[chosen], weight, rr_s) | found.doubts | {"scatter": scatter}
    bank = bank.joined_by(row, values, lead_weight, history)

    present, (as_resting, as_dominant) = (bank.idle == 0).nonzero()[0], bank.merits(numbers)
    resting, dominant = int(as_resting.argmax()), int(present[as_dominant[present].argmax()])
    members = np.zeros(len(row), bool)
    members[spread((row == dominant).nonzero()[0])] = True
    columns = {
        "weight": weight,
        "spikes": spikes[chosen],
        "template": present.searchsorted(row),
        "template_number": bank.numbers[row],
        "template_distances": matches.distances / np.float32(matches.threshold),
        "matched_templates": present.searchsorted(matched_rows),
    }
    templates = template_rows(
        bank, present, resting, list(usable.numbers), matches.threshold, settings.radius
    )
    return bank.pruned(resting), columns, templates, members


def beside_dominant(found: Found, beats: Aligned, warp: int) -> tuple[Columns, BeatSignal]:
    """The columns that the alignment gives, and the signal from which the others are measured."""
    windows = cut(found.usable.signal, beats.centres - BEFORE, LENGTH)
    chosen = found.usable.take(found.chosen), windows[found.chosen]
    rr_s = intervals_s(beats.centres, found.broken)
    columns = {"rr_s": rr_s, "dominant_shape": beats.ordinary, "fit_dominant": beats.fit}
    return columns, BeatSignal(*chosen, found.usable, windows, found.quality, beats, warp)


def intervals_s(at: Floats | Ints, broken: Mask) -> Floats:
    intervals = np.empty(len(at), np.float32)
    intervals[1:] = np.maximum((at[1:] - at[:-1]) / WORK_HZ, _SHORTEST_RR_S)
    intervals[0] = intervals[broken] = np.nan
    return intervals


def _by_record_lead(values: Floats, found: Found) -> Floats:
    """With zeros for the record's leads that this piece lacks."""
    if len(values) == found.record_leads:
        return values
    out = np.zeros((found.record_leads, *values.shape[1:]), np.float32)
    out[list(found.usable.numbers)] = values
    return out
