"""Pauses, couplets, runs, bigeminy and trigeminy, and the rhythms that are named by their rate."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Ints, Mask
from ecgsig.beats import Beats
from ecgsig.checked import checked
from ecgsig.rhythm.intervals import open_asystoles
from ecgsig.rhythm.lethal import VT_RATE_BPM
from ecgsig.rhythm.settings import DEFAULTS, RhythmSettings
from ecgsig.spans import Span, Spans

PERIODS = {"bigeminy": 2, "trigeminy": 3}  # Beats from one ectopic beat to the next.
BRADYCARDIA_BEATS = 5  # One pause is no bradycardia.


@dataclass(frozen=True)
class Episode(Span):
    """A `Span` from the beat ``first`` to the beat ``last``, which are indices into the `Beats`.

    ``kind`` is ``pause``, or ``v_`` or ``s_`` and then ``couplet``, ``run``, ``bigeminy`` or ``trigeminy``.
    """

    first: int
    last: int
    duration_s: float


@checked
def find_episodes(beats: Beats, settings: RhythmSettings = DEFAULTS) -> list[Episode]:
    """Find the pauses and the patterns of ectopic beats, each with its first and last beat.

    An asystole that has no beat on either side is only in `Beats.spans`.

    Parameters
    ----------
    beats, settings
        As for `summarise`.

    Returns
    -------
    list of Episode
        In time order. Each is a `Span` with a ``duration_s``, and the indices of its ``first`` and ``last``
        beat.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.Beats([360, 600, 840, 1260], list("NVVN"), [1, 1, 1, 1], fs=360, length=1440)
    >>> [(episode.kind, episode.first) for episode in ecgsig.rhythm.find_episodes(beats)]
    [('v_couplet', 1)]
    """
    spans = episode_spans(beats, settings.scaled(beats.time_scale))
    return [
        Episode(span.kind, span.start, span.stop, first, stop - 1, (span.stop - 1 - span.start) / beats.fs)
        for span, (first, stop) in zip(spans, spans.index_bounds(beats.samples).tolist(), strict=True)
        if first < stop
    ]


def episode_spans(beats: Beats, settings: RhythmSettings) -> Spans:
    """Every episode, as a span that just holds its first and last beat. The ``settings`` are in true time."""
    rr_s = beats.rr_s
    bounds: dict[str, Ints] = {"pause": (rr_s > settings.pause_s).nonzero()[0][:, None] - np.array([1, 0])}
    is_v, is_f, is_s = (beats.labels == label for label in "VFS")
    # Ventricular runs often open or close with a fusion beat, but fusion beats alone make no run.
    for prefix, core, members in (("v", is_v, is_v | is_f), ("s", is_s, is_s)):
        if np.count_nonzero(members) < 2:
            continue
        stretch = np.isnan(rr_s).cumsum()
        bursts = _chains(members.nonzero()[0], stretch, period=1)
        sizes = bursts[:, 1] - bursts[:, 0] + 1
        counted = _holds_any(core, bursts)
        bounds[f"{prefix}_couplet"] = bursts[counted & (sizes == 2)]
        bounds[f"{prefix}_run"] = bursts[counted & (sizes >= settings.run_beats)]
        for name, period in PERIODS.items():
            # Chained over every burst, so that a couplet between two single beats ends the pattern.
            chains = _chains(bursts[:, 0], stretch, period=period, eligible=counted & (sizes == 1))
            ectopic_beats = (chains[:, 1] - chains[:, 0]) // period + 1
            bounds[f"{prefix}_{name}"] = chains[ectopic_beats >= settings.pattern_beats]
    spans = [Span(kind, a, b + 1) for kind in bounds for a, b in beats.samples[bounds[kind]].tolist()]
    for span in open_asystoles(beats):
        if span.stop - span.start > settings.pause_s * beats.fs:
            spans.append(Span("pause", max(span.start - 1, 0), min(span.stop + 1, beats.length)))
    return Spans(spans)


def named_by_rate(beats: Beats, episodes: Spans, settings: RhythmSettings) -> Spans:
    """``svt`` for each fast S run, ``slow_v_run`` for each V run with no tachycardia, and ``bradycardia``."""
    named, tachycardia = [], beats.spans_of("vt")
    runs = episodes.of_kind("s_run", "v_run")
    for run, (first, stop) in zip(runs, runs.index_bounds(beats.samples).tolist(), strict=True):
        seconds = (run.stop - 1 - run.start) / beats.fs
        fast = 60 * (stop - first - 1) >= VT_RATE_BPM * beats.time_scale * seconds
        if run.kind == "s_run" and fast:
            named.append(Span("svt", run.start, run.stop))
        elif run.kind == "v_run" and not tachycardia.holds(run.start, run.stop - 1):
            named.append(Span("slow_v_run", run.start, run.stop))
    # Two intervals at a time, so that an early beat does not end it.
    rr_s = beats.rr_s
    for pairs in Spans.from_mask("", rr_s[1:-1] + rr_s[2:] > 2 * 60 / settings.bradycardia_bpm):
        at = beats.samples[pairs.start : pairs.stop + 2].tolist()
        if len(at) >= BRADYCARDIA_BEATS and at[-1] - at[0] >= settings.bradycardia_s * beats.fs:
            named.append(Span("bradycardia", at[0], at[-1] + 1))
    return Spans(named).merged()


def _chains(indices: Ints, stretch: Ints, *, period: int, eligible: Mask | None = None) -> Ints:
    """First and last of each longest chain of indices that lie `period` apart in one readable stretch."""
    before, after = indices[:-1], indices[1:]
    linked = (after - before == period) & (stretch[before] == stretch[after])
    if eligible is not None:
        linked &= eligible[:-1] & eligible[1:]
    opens, closes = np.ones((2, len(indices)), bool)
    opens[1:] = closes[:-1] = ~linked
    return np.array([indices[opens], indices[closes]]).T


def _holds_any(mask: Mask, bounds: Ints) -> Mask:
    seen = mask.cumsum()
    return mask[bounds[:, 0]] | (seen[bounds[:, 1]] > seen[bounds[:, 0]])
