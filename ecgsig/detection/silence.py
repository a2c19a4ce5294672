"""Telling time that cannot be read from a true pause."""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.detection.candidates import TICK, Candidates
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.spans import Span, Spans

LONGEST_PAUSE_S = 15.0
"""A quiet lead without beats for longer than this is more likely off the skin than on a heart at rest."""

_SHORTEST_S = 2.0  # The shortest pause that is reported. A briefer gap between beats is not examined.
_AFTER_BEAT_S, _BEFORE_BEAT_S = 0.5, 0.2  # Belong to the beats on either side.
_QUIET = 0.3  # A pause's tallest wave, as a share of the QRS. Blocked P waves stay below this.
_MOST_DRIFT = 1.25  # Of the baseline during a pause, in QRS amplitudes.
_STANDARD_BEATS = 8


def unreadable_spans(leads: Leads, found: Candidates, crests: Positions) -> Spans:
    """The working samples in which beats, if there were any, could not be seen.

    These are the times when every lead is dead, and the gaps between ``crests`` that are too noisy or too
    long to be pauses. Spans may overlap.
    """
    length = leads.valid.shape[1]
    if not len(crests):
        return Spans([Span("unreadable", 0, length)])
    spans = list(Spans.from_mask("unreadable", ~leads.any_valid))
    edges = np.concatenate(([0], crests, [length]))
    for gap in np.flatnonzero(np.diff(edges) > _SHORTEST_S * WORK_HZ):
        start = edges[gap] + (round(_AFTER_BEAT_S * WORK_HZ) if gap > 0 else 0)
        stop = edges[gap + 1] - (round(_BEFORE_BEAT_S * WORK_HZ) if gap < len(crests) else 0)
        nearby = crests[max(gap - _STANDARD_BEATS, 0) : gap + _STANDARD_BEATS]
        live_s = np.count_nonzero(leads.valid[:, start:stop].any(axis=0)) / WORK_HZ
        if live_s > LONGEST_PAUSE_S or not _is_quiet(leads, found, start, stop, nearby):
            spans.append(Span("unreadable", int(start), int(stop)))
    return Spans(spans)


def _is_quiet(leads: Leads, found: Candidates, start: int, stop: int, beats: Positions) -> bool:
    """Whether some lead that shows the ``beats`` would also have shown one between ``start`` and ``stop``."""

    def height(at: Positions) -> Floats:
        return np.abs(found.band[:, at]) / found.gain[:, at // TICK]

    around = np.clip(beats[:, None] + np.arange(-8, 9), 0, found.band.shape[1] - 1)
    qrs = np.median(height(around).max(axis=2), axis=1)
    live = leads.valid[:, start:stop].sum(axis=1)
    quiet = (height(np.arange(start, stop)).max(axis=1) <= _QUIET * qrs) & (live == live.max())
    # An amplifier that recovers from overload is quiet too, but slides a long way.
    around = np.minimum((around * (leads.fs / WORK_HZ)).astype(int), leads.length - 1)
    gap = slice(int(start * leads.fs / WORK_HZ), int(stop * leads.fs / WORK_HZ))
    level = [np.ptp(x[gap]) <= _MOST_DRIFT * np.median(np.ptp(x[around], axis=1)) for x in leads.original]
    return bool(np.any(quiet & level))
