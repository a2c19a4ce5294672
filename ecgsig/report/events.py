"""Choose the moments of a recording that deserve a strip."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ecgsig.beats import Beats
from ecgsig.report.palette import SPAN_NAMES
from ecgsig.report.rendering import duration
from ecgsig.rhythm import RhythmSettings, find_episodes, heart_rates

STRIP_S = 8.0
MARGIN_S = 0.75  # The least that a strip shows before an event.
LONGEST_SHOWN = 3  # Of the kinds that may be dangerous. Other kinds get one strip.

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
KINDS = ("vf", "pause", "v_run", "af", *list(EPISODE_NAMES)[2:], "highest", "lowest", "unreadable")
DANGEROUS = KINDS[:3]


class Event(NamedTuple):
    kind: str
    title: str
    detail: str
    start_s: float
    stop_s: float
    size: float  # The largest of a kind are shown.


@dataclass(frozen=True)
class EventStrip:
    """An event, how many there are of its kind, and the seconds of signal that show it."""

    event: Event
    total: int
    start_s: float
    length_s: float


def notable_events(beats: Beats, settings: RhythmSettings) -> list[EventStrip]:
    """The largest events of each kind, the gravest kinds first."""
    events = [*_spans(beats), *_episodes(beats, settings), *_extreme_rates(beats, settings)]
    strips = []
    for kind in KINDS:
        alike = sorted((event for event in events if event.kind == kind), key=lambda event: -event.size)
        strips += [_frame(event, len(alike)) for event in alike[: LONGEST_SHOWN if kind in DANGEROUS else 1]]
    return strips


def _frame(event: Event, total: int) -> EventStrip:
    """Centre an event that fits on the strip; of a longer one, show the onset."""
    event_s = event.stop_s - event.start_s
    length_s = 2 * STRIP_S if event.kind in DANGEROUS and event_s > STRIP_S - 2 * MARGIN_S else STRIP_S
    before_s = (length_s - event_s) / 2
    return EventStrip(event, total, event.start_s - (before_s if before_s >= MARGIN_S else 2.0), length_s)


def _spans(beats: Beats) -> Iterator[Event]:
    for span in beats.spans:
        start_s, stop_s = span.start / beats.fs, span.stop / beats.fs
        length_s = stop_s - start_s
        yield Event(span.kind, SPAN_NAMES[span.kind], duration(length_s), start_s, stop_s, length_s)


def _episodes(beats: Beats, settings: RhythmSettings) -> Iterator[Event]:
    times_s = beats.times_s
    for episode in find_episodes(beats, settings):
        size, detail = episode.duration_s, duration(episode.duration_s)
        if episode.kind.endswith(("run", "couplet")):
            count = episode.last - episode.first + 1
            rate = 60 * (count - 1) / max(episode.duration_s, 1 / beats.fs)
            size, detail = (
                count + rate / (rate + 1),
                f"{count} beats at {rate:.0f} bpm",
            )  # Longest, then fastest
        start_s, stop_s = float(times_s[episode.first]), float(times_s[episode.last])
        yield Event(episode.kind, EPISODE_NAMES[episode.kind], detail, start_s, stop_s, size)


def _extreme_rates(beats: Beats, settings: RhythmSettings) -> Iterator[Event]:
    window_s = settings.rate_window_s
    rates = heart_rates(beats, window_s=window_s)
    if np.isnan(rates).all():
        return
    for kind, first in (("highest", np.nanargmax(rates)), ("lowest", np.nanargmin(rates))):
        start_s, detail = float(beats.times_s[first]), f"{rates[first]:.0f} bpm over {duration(window_s)}"
        yield Event(kind, f"{kind.title()} heart rate", detail, start_s, start_s + window_s, 0)
