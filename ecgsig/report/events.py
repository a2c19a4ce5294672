"""The events of a recording, and the moments of them that deserve a strip."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ecgsig.atria import BLOCK_NAMES, atrial_spans
from ecgsig.beats import LETHAL, SPAN_NAMES, Beats
from ecgsig.report.rendering import duration
from ecgsig.rhythm import RhythmSettings
from ecgsig.rhythm.episodes import episode_spans
from ecgsig.rhythm.rates import Rates
from ecgsig.rhythm.timeline import Event, Timeline
from ecgsig.rhythm.wide_tachycardia import wide_tachycardias
from ecgsig.spans import Span, Spans

STRIP_S = 8.0
MARGIN_S = 0.75  # The least that a strip shows before an event.
ONSET_S = 2.0  # Shown before an event that is too long for its strip.
LONGEST_SHOWN = 3  # Of the kinds that may be dangerous. Other kinds get one strip.
WIDEST_VIEW_S = 112.0  # Of the viewer, zoomed out.

EPISODE_NAMES = {
    "pause": "Pause",
    "v_run": "Ventricular run",
    "s_run": "Supraventricular run",
    "v_couplet": "Ventricular couplet",
    "s_couplet": "Supraventricular couplet",
    "v_bigeminy": "Ventricular bigeminy",
    "v_trigeminy": "Ventricular trigeminy",
    "s_bigeminy": "Supraventricular bigeminy",
    "s_trigeminy": "Supraventricular trigeminy",
}
NAMED_BY_RATE = {
    "svt": "Supraventricular tachycardia",
    "slow_v_run": "Slow ventricular run",
    "bradycardia": "Bradycardia",
    "wide_tachycardia": "Wide-complex tachycardia",
}
ATRIAL_NAMES = BLOCK_NAMES | {
    "junctional": "Suspected junctional rhythm",
    "flutter": "Suspected atrial flutter",
}
EXTREMES = {"highest": "Highest heart rate", "lowest": "Lowest heart rate"}
TITLES = {**SPAN_NAMES, **EPISODE_NAMES, **NAMED_BY_RATE, **ATRIAL_NAMES, **EXTREMES}
DANGEROUS = (*LETHAL, "av_block_3", "wide_tachycardia", "av_block_2", "pause", "v_run")
SHOWN_AS = {"pause": "asystole", "v_run": "vt"}  # One event does not get a strip under both names.
KINDS = (*DANGEROUS, "af", "junctional", *list(EPISODE_NAMES)[2:], "highest", "lowest", "unreadable")


@dataclass(frozen=True)
class EventStrip:
    """A span in words, how many there are of its kind, and its strip, in the seconds of a human heart."""

    span: Span
    title: str
    detail: str
    total: int
    start_s: float
    length_s: float


def every_event(timeline: Timeline) -> list[Event]:
    """The rows of ``NAME.events.csv``, and the minutes of highest and lowest rate, in time order."""
    fs = timeline.beats.fs
    extremes = (
        Event(span.kind, span.start / fs, span.stop / fs, 0, rate, (span.stop - span.start) / fs)
        for span, rate in timeline.rates.extremes(0, timeline.beats.length).items()
    )
    return sorted((*timeline.events, *extremes), key=lambda event: event.start_s)


def viewed_spans(events: Sequence[Event], beats: Beats, viewer_s: float) -> Iterator[Span]:
    """What the viewer shows of the events: the lethal ones first, then the longest of each kind in turn."""
    margin, seen, ranked = round(viewer_s / 2 * beats.fs / beats.time_scale), Counter[str](), []
    for event in sorted(events, key=lambda event: -event.duration_s):
        seen[event.kind] += 1
        ranked.append((event.kind not in LETHAL and seen[event.kind] > 1, seen[event.kind], event))
    for _, _, event in sorted(ranked, key=lambda entry: entry[:2]):
        longest_s = (WIDEST_VIEW_S if event.kind in DANGEROUS else viewer_s) / beats.time_scale
        start, stop = round(event.start_s * beats.fs), round(event.stop_s * beats.fs)
        yield Span("", start - margin, min(stop, start + round(longest_s * beats.fs)) + margin)
        yield Span("", stop - margin, stop + margin)


def notable_events(beats: Beats, settings: RhythmSettings) -> list[EventStrip]:
    """The largest spans and episodes of each kind, the gravest kinds first."""
    settings = settings.scaled(beats.time_scale)
    rates = Rates(beats, settings.rate_window_s).extremes(0, beats.length)
    named = (*wide_tachycardias(beats), *atrial_spans(beats.samples, beats.atria, beats.spans))
    events = Spans((*beats.spans, *episode_spans(beats, settings), *named, *rates))
    strips: list[EventStrip] = []
    for kind in KINDS:
        alike = events.of_kind(kind)
        shown = Spans(strip.span for strip in strips if strip.span.kind == SHOWN_AS.get(kind))
        fresh = Spans(compress(alike, ~shown.holds(alike.bounds[:, 0] + 1, alike.bounds[:, 1] - 2)))
        for span, detail in _largest(fresh, beats, LONGEST_SHOWN if kind in DANGEROUS else 1):
            if span in rates:
                detail = f"{rates[span]:.0f} bpm over {detail}"
            strip = _frame(span, detail, len(alike), beats.fs / beats.time_scale)
            if beats.confirmed.of_kind(kind).holds(span.start, span.stop - 1):
                strip = replace(strip, title=strip.title.replace("Suspected", "Confirmed"))
            strips.append(strip)
    return strips


def _largest(alike: Spans, beats: Beats, count: int) -> Iterator[tuple[Span, str]]:
    """The longest spans of one kind, with their size in words. Runs go by their beats, then by their rate."""
    seconds = np.maximum(np.diff(alike.bounds)[:, 0] - 1, 1) / beats.fs
    held = np.diff(alike.index_bounds(beats.samples))[:, 0]
    if alike and alike[0].kind.endswith(("run", "couplet", "vt")) and held.min() > 1:
        for i in np.lexsort((seconds, -held))[:count]:
            yield alike[i], f"{held[i]} beats at {60 * (held[i] - 1) / seconds[i]:.0f} bpm"
    else:
        yield from ((alike[i], duration(seconds[i])) for i in np.argsort(-seconds, kind="stable")[:count])


def _frame(span: Span, detail: str, total: int, fs: float) -> EventStrip:
    """Centre a span that fits on the strip; of a longer one, show the onset."""
    span_s = (span.stop - span.start) / fs
    length_s = 2 * STRIP_S if span.kind in DANGEROUS and span_s > STRIP_S - 2 * MARGIN_S else STRIP_S
    before_s = (length_s - span_s) / 2
    start_s = span.start / fs - (before_s if before_s >= MARGIN_S else ONSET_S)
    return EventStrip(span, TITLES[span.kind], detail, total, start_s, length_s)
