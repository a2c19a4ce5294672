"""The rows that the beats of one piece add to the beat table."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.columns import Columns
from ecgsig.detection.candidates import TICK, Candidates
from ecgsig.features.alignment import Aligned, align
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ

_SHORTEST_RR_S = 0.05  # Given positions may coincide, and intervals are taken the logarithm of.


@dataclass(frozen=True)
class BeatSignal:
    """What the groups of beat columns that need samples read.

    ``usable_leads`` is the signal of every lead that could have been chosen, and its quality at each beat.
    """

    leads: Leads
    beats: Aligned
    warp: int
    usable_leads: tuple[Floats, Floats]


def measure_beats(
    leads: Leads,
    found: Candidates,
    peaks: Positions,
    broken: Mask,
    *,
    warp: int,
    usable_leads: tuple[Floats, Floats],
) -> tuple[Columns, BeatSignal]:
    """The columns that every beat table starts with, and what the others are measured on.

    Parameters
    ----------
    peaks
        At least one R peak, in samples of the recording.
    broken
        True where the time since the beat before is no RR interval.
    warp
        The radius of the DTW band.

    Returns
    -------
    columns
        ``rr_s``, the interval before each beat; and for each lead its ``weight`` (zero where it is dead),
        its ``noise``, and whether it is live and the beat has the ``dominant_shape``.
    """
    at = peaks * (WORK_HZ / leads.fs)
    ticks = at.astype(int) // TICK
    weight = found.weight.take(ticks, axis=1, mode="clip")
    weight[:, weight.sum(axis=0) == 0] = 1 / len(leads)
    beats = align(leads.signal, at, weight, _intervals_s(at, broken))
    columns = {
        "rr_s": _intervals_s(beats.centres, broken),
        "weight": weight,
        "noise": found.noise.take(ticks, axis=1, mode="clip"),
        "dominant_shape": beats.ordinary,
    }
    return columns, BeatSignal(leads, beats, warp, usable_leads)


def _intervals_s(at: Floats, broken: Mask) -> Floats:
    intervals = np.empty(len(at), np.float32)
    intervals[1:] = np.maximum((at[1:] - at[:-1]) / WORK_HZ, _SHORTEST_RR_S)
    intervals[0] = intervals[broken] = np.nan
    return intervals
