"""Pauses, couplets, runs, bigeminy and trigeminy."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Ints, Mask
from ecgsig.beats import Beats
from ecgsig.rhythm.intervals import open_asystoles, rr_intervals
from ecgsig.rhythm.settings import DEFAULTS, RhythmSettings
from ecgsig.spans import Span, Spans

PERIODS = {"bigeminy": 2, "trigeminy": 3}  # Beats from one ectopic beat to the next.


@dataclass(frozen=True)
class Episode(Span):
    """A `Span` from the beat ``first`` to the beat ``last``, which are indices into the `Beats`.

    ``kind`` is ``pause``, or ``v_`` or ``s_`` and then ``couplet``, ``run``, ``bigeminy`` or ``trigeminy``.
    """

    first: int
    last: int
    duration_s: float


def find_episodes(beats: Beats, settings: RhythmSettings = DEFAULTS) -> list[Episode]:
    """Every episode, in time order. An asystole that has no beat on either side is only in `Beats.spans`."""
    spans = episode_spans(beats, settings)
    return [
        Episode(span.kind, span.start, span.stop, first, stop - 1, (span.stop - 1 - span.start) / beats.fs)
        for span, (first, stop) in zip(spans, spans.index_bounds(beats.samples).tolist(), strict=True)
        if first < stop
    ]


def episode_spans(beats: Beats, settings: RhythmSettings) -> Spans:
    """Every episode, as a span that just holds its first and last beat."""
    rr_s = rr_intervals(beats)
    pause_ends = np.flatnonzero(rr_s > settings.pause_s)
    bounds: dict[str, Ints] = {"pause": np.column_stack([pause_ends - 1, pause_ends])}
    stretch = np.cumsum(np.isnan(rr_s))
    is_v, is_f, is_s = (beats.labels == label for label in "VFS")
    # Ventricular runs often open or close with a fusion beat, but fusion beats alone make no run.
    for prefix, core, members in (("v", is_v, is_v | is_f), ("s", is_s, is_s)):
        bursts = _chains(np.flatnonzero(members), stretch, period=1)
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


def _chains(indices: Ints, stretch: Ints, *, period: int, eligible: Mask | None = None) -> Ints:
    """First and last of each longest chain of indices that lie `period` apart in one readable stretch."""
    linked = (np.diff(indices) == period) & (np.diff(stretch[indices]) == 0)
    if eligible is not None:
        linked &= eligible[:-1] & eligible[1:]
    opens, closes = np.ones((2, len(indices)), bool)
    opens[1:] = closes[:-1] = ~linked
    return np.column_stack([indices[opens], indices[closes]])


def _holds_any(mask: Mask, bounds: Ints) -> Mask:
    seen = np.cumsum(mask)
    return mask[bounds[:, 0]] | (seen[bounds[:, 1]] > seen[bounds[:, 0]])
