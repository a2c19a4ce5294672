"""Telling time that cannot be read from a pause and from asystole."""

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
_STANDARD_BEATS = 8  # To each side, whose QRS complexes set the unit of size.
_QRS = np.arange(-8, 9)  # 70 ms to each side of a crest.
_DRIFT_S = 4  # The time over which the baseline's slide is measured.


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
        calm = _calm_seconds(leads, found, start, stop, nearby, quiet, most_drift)
        calm_spans = Spans.from_mask("asystole", calm).scale(SECOND).shift(start).crop(start, stop) - dead
        if calm_spans.covered == stop - start:
            spans += calm_spans if edges[gap + 1] - edges[gap] > ASYSTOLE_S * WORK_HZ else ()
        else:
            long = [x for x in calm_spans if x.stop - x.start > ASYSTOLE_S * WORK_HZ]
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
    calm = (
        np.maximum.reduceat(_heights(found, np.arange(start, stop)), seconds, axis=1) <= quiet * qrs[:, None]
    )
    calm &= np.logical_and.reduceat(leads.valid[:, start:stop], seconds, axis=1)

    def in_original(at: Positions) -> Positions:
        return np.minimum((at * (leads.fs / WORK_HZ)).astype(int), leads.length - 1)

    for lead_calm, x in zip(calm, leads.original, strict=True):
        gap, blocks = x[in_original(np.arange(start, stop))], seconds[::_DRIFT_S]
        slide = np.maximum.reduceat(gap, blocks) - np.minimum.reduceat(gap, blocks)
        level = slide <= most_drift * np.median(np.ptp(x[in_original(_around(found, beats))], axis=1))
        lead_calm &= level.repeat(_DRIFT_S)[: len(seconds)]
    return np.any(calm, axis=0)
