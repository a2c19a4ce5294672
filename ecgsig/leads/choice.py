"""Choosing among any number of leads, by how each was judged second by second."""

from dataclasses import dataclass, replace

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.leads.conditioning import SECOND, Leads
from ecgsig.leads.running import filled, running_mean

_REACH_S = 4  # A lead's judgement is averaged over this time to each side.
_SECOND_LEAD = 0.5  # What the next best lead is worth at any moment, beside the best.
_LEAST_QUALITY = 0.05  # Of any usable second, so that a noisy lead is better than none.


@dataclass(frozen=True)
class LeadSettings:
    """Which leads are used. The chances are those of being an ECG, and were chosen on training records.

    Attributes
    ----------
    least_mean_chance, sure_chance, sure_share
        A lead is usable throughout if its mean chance is that high, or it is sure for that share of the time.
        Otherwise it is usable only while it is sure.
    name_odds
        What the name of an ECG lead adds to the log odds while no lead is usable without it. A wide
        tachycardia can look like a pulse wave.
    tachycardia_odds
        What is added to the log odds of a tachycardia, which stand in for those of an ECG where they are
        higher. Leaving out a fibrillating lead is the worse mistake.
    least_share
        A lead is set aside while its chance is below this share of the best lead's.
    count
        How many leads are taken if they will do.
    similar_quality
        An earlier lead is preferred to one whose mean quality is at most this much better.
    least_gain_s
        A further lead is taken if it adds this many seconds of clean signal.
    """

    least_mean_chance: float = 0.75
    sure_chance: float = 0.98
    sure_share: float = 0.15
    name_odds: float = 4.0
    tachycardia_odds: float = 1.2
    least_share: float = 0.3
    count: int = 2
    similar_quality: float = 0.1
    least_gain_s: float = 2.0


def usable_seconds(is_ecg: Floats, live: Mask, settings: LeadSettings) -> Mask:
    """``(leads, seconds)`` from each one's chance of being an ECG."""
    nearby = filled(running_mean(np.where(live, is_ecg, np.nan), _REACH_S, _REACH_S))
    live_s = live.sum(axis=1)
    mostly = (is_ecg * live).sum(axis=1) > settings.least_mean_chance * live_s
    sure = nearby > settings.sure_chance
    usable = sure | (mostly | ((sure & live).sum(axis=1) > settings.sure_share * live_s))[:, None]
    return usable & (nearby >= settings.least_share * (nearby * (usable & live)).max(axis=0))


def choose(leads: Leads, usable: Mask, quality: Floats, settings: LeadSettings) -> Leads:
    """A few leads among which the best are at each moment, each valid only while it is ``usable``.

    ``quality`` is ``(leads, seconds)`` from 0 to 1, and 0 where a lead is dead.
    """
    chosen = np.nonzero((usable & (quality > 0)).any(axis=1))[0].tolist()
    if len(chosen) == len(leads) <= settings.count and usable.all():
        return leads
    if len(chosen) > settings.count:
        steady = np.maximum(running_mean(quality, _REACH_S, _REACH_S), _LEAST_QUALITY)
        chosen = sorted(_best_together(np.where(usable & (quality > 0), steady, 0), chosen, settings))
    valid = leads.valid[chosen] & usable[chosen].repeat(SECOND, axis=1)[:, : leads.valid.shape[1]]
    return replace(leads.take(chosen), valid=valid)


def _best_together(quality: Floats, waiting: list[int], settings: LeadSettings) -> list[int]:
    """Add leads one by one, each time the earliest of those that add most."""
    chosen: list[int] = []
    best = next_best = np.zeros(quality.shape[1])
    while waiting:
        better = np.maximum(quality[waiting] - best, 0)
        if len(chosen) < settings.count:
            second = np.maximum(np.minimum(quality[waiting], best) - next_best, 0)
            gain = (better + _SECOND_LEAD * second).mean(axis=1)
            lead = waiting.pop(int(np.argmax(gain >= (1 - settings.similar_quality) * gain.max())))
        else:
            gain = (better * (best < quality[waiting] / 2)).sum(axis=1)  # Only where it is twice as good.
            if gain.max() < settings.least_gain_s:
                break
            lead = waiting.pop(int(gain.argmax()))
        chosen.append(lead)
        best, next_best = (
            np.maximum(best, quality[lead]),
            np.maximum(next_best, np.minimum(best, quality[lead])),
        )
    return chosen
