"""Telling time that cannot be read from a pause and from asystole."""

from functools import partial

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.beats import ASYSTOLE_S
from ecgsig.detection.candidates import TICK, Candidates
from ecgsig.leads.conditioning import SECOND, Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.spans import Span, Spans

AFTER_BEAT_S, BEFORE_BEAT_S = 0.5, 0.2
"""Belong to the beats on either side of a gap."""

_SHORTEST_S = 2.0  # The shortest pause that is reported. A briefer gap between beats is not examined.
# A paced or dying beat reaches this much further. Only a long gap is excused that, or it could hide a beat.
_LATE_T_WAVE, _EARLY_P_WAVE = round(0.4 * WORK_HZ), round(0.25 * WORK_HZ)
_STANDARD_BEATS = 8  # To each side, whose QRS complexes set the unit of size.
_QRS = np.arange(-8, 9)  # 70 ms to each side of a crest.
# A spike that captures nothing: its slow waves beside a beat's, and the usual height between such spikes.
_SPIKE_SLOWNESS, _BETWEEN_SPIKES = 0.5, 0.04
_DRIFT_S = 4  # The time over which the baseline's slide is measured.
_TINY = np.float32(1e-12)


def silent_spans(
    leads: Leads,
    found: Candidates,
    crests: Positions,
    fibrillation: Spans,
    *,
    quiet: float,
    most_drift: float,
) -> Spans:
    """The ``unreadable`` and ``asystole`` time between ``crests`` and ``fibrillation``, in working samples.

    A gap is a pause or asystole where a live lead shows no wave above the share ``quiet`` of its QRS
    complexes, and slides by at most ``most_drift`` times them, which an amplifier after overload exceeds.
    A pacemaker's spikes may go on in it.
    """
    length, dead = leads.valid.shape[1], Spans.from_mask("unreadable", ~leads.any_valid)
    waves = [np.arange(x.start, x.stop, SECOND // 4) for x in fibrillation]
    activity = np.sort(np.concatenate((crests, *waves))) if waves else crests
    if not len(activity):
        return Spans([Span("unreadable", 0, length)])
    spans, edges = list(dead), np.concatenate(([0], activity, [length])).tolist()
    for gap in np.flatnonzero(np.diff(edges) > _SHORTEST_S * WORK_HZ).tolist():
        start = edges[gap] + (round(AFTER_BEAT_S * WORK_HZ) if gap > 0 else 0)
        stop = edges[gap + 1] - (round(BEFORE_BEAT_S * WORK_HZ) if gap < len(activity) else 0)
        nearby = activity[max(gap - _STANDARD_BEATS, 0) : gap + _STANDARD_BEATS]
        calm_between = partial(_calm_seconds, leads, found, beats=nearby, quiet=quiet, most_drift=most_drift)
        calm = Spans.from_mask("asystole", calm_between(start, stop)).scale(SECOND).shift(start)
        is_long = edges[gap + 1] - edges[gap] > ASYSTOLE_S * WORK_HZ
        if is_long and calm_between(start + _LATE_T_WAVE, stop - _EARLY_P_WAVE).all():
            calm = Spans([Span("asystole", start, stop)])
        calm = calm.crop(start, stop) - dead
        if calm.covered == stop - start:
            spans += calm if is_long else ()
        else:
            long = [x for x in calm if x.stop - x.start > ASYSTOLE_S * WORK_HZ]
            spans += (*long, *(Spans([Span("unreadable", start, stop)]) - long))
    return Spans(spans).merged() - fibrillation


def wave_heights(found: Candidates, crests: Positions) -> Floats:
    """``(leads, crests)`` in the QRS band, in each lead's own unit, whatever the gain at the time."""
    return _heights(found, _around(found, crests)).max(axis=2)


def _around(found: Candidates, crests: Positions) -> Positions:
    return np.clip(crests[:, None] + _QRS, 0, found.band.shape[1] - 1)


def _heights(found: Candidates, at: Positions) -> Floats:
    return np.abs(found.band[:, at]) / found.gain[:, at // TICK]


def _calm_seconds(
    leads: Leads, found: Candidates, start: int, stop: int, beats: Positions, quiet: float, most_drift: float
) -> Mask:
    """For each second from ``start``, whether some lead that shows the ``beats`` would have shown another."""
    seconds, qrs = np.arange(0, stop - start, SECOND), np.median(wave_heights(found, beats), axis=1)
    heights = _heights(found, np.arange(start, stop)) / (qrs[:, None] + _TINY)
    highest = np.maximum.reduceat(heights, seconds, axis=1)
    slow = np.maximum.reduceat(found.slow[:, start:stop], seconds, axis=1)
    beats_slow = np.median(found.slow[:, _around(found, beats)].max(axis=2), axis=1, keepdims=True)
    only_spikes = slow <= _SPIKE_SLOWNESS * beats_slow * np.minimum(highest, 1)
    only_spikes &= np.add.reduceat(heights > _BETWEEN_SPIKES, seconds, axis=1, dtype=int) < SECOND // 2
    calm = (highest <= quiet) | only_spikes
    calm &= np.logical_and.reduceat(leads.valid[:, start:stop], seconds, axis=1)

    def in_original(at: Positions) -> Positions:
        return np.minimum((at * (leads.fs / WORK_HZ)).astype(int), leads.length - 1)

    for lead_calm, x in zip(calm, leads.original, strict=True):
        gap, blocks = x[in_original(np.arange(start, stop))], seconds[::_DRIFT_S]
        slide = np.maximum.reduceat(gap, blocks) - np.minimum.reduceat(gap, blocks)
        level = slide <= most_drift * np.median(np.ptp(x[in_original(_around(found, beats))], axis=1))
        lead_calm &= level.repeat(_DRIFT_S)[: len(seconds)]
    return np.any(calm, axis=0)
