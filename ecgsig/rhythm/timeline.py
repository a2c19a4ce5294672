"""What the summary, the events and the hours of a recording are all read from."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ecgsig.atria import atrial_spans
from ecgsig.beats import OBSCURED, SPAN_NAMES, Beats, SpanKind, check_complete
from ecgsig.rhythm.episodes import episode_spans, named_by_rate
from ecgsig.rhythm.rates import Rates
from ecgsig.rhythm.settings import DEFAULTS, RhythmSettings
from ecgsig.rhythm.wide_tachycardia import wide_tachycardias
from ecgsig.spans import Spans


class Event(NamedTuple):
    """One row of ``NAME.events.csv``. A rate that cannot be measured is NaN.

    A span is ``reviewed`` once it is marked or confirmed, and any other event once all its beats are.
    """

    kind: str
    start_s: float
    stop_s: float
    beats: int
    rate_bpm: float
    duration_s: float
    reviewed: bool = False


class Timeline:
    """A recording's beats, with their rates and their events in time order."""

    def __init__(self, beats: Beats, settings: RhythmSettings = DEFAULTS) -> None:
        check_complete(beats)
        self.beats, self.settings = beats, settings.scaled(beats.time_scale)
        self.rates = Rates(beats, self.settings.rate_window_s)
        self.spans = beats.spans.crop(0, beats.length)
        episodes = episode_spans(beats, self.settings)
        named = (*named_by_rate(beats, episodes, self.settings), *wide_tachycardias(beats))
        atrial = atrial_spans(beats.samples, beats.atria, self.spans)
        self.events = self._measured(Spans((*self.spans, *episodes, *named, *atrial)))

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """`Beats.columns`, which the summary reads too."""
        return self.beats.columns()

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    def seconds_of(self, kind: SpanKind, start: int, stop: int) -> float:
        """Atrial fibrillation goes on through time in which it cannot be seen, but that does not count."""
        if not (spans := self.spans.of_kind(kind)):
            return 0.0
        seen = spans.crop(start, stop) - (self.spans.of_kind(*OBSCURED) if kind == "af" else ())
        return seen.covered / self.beats.fs

    def _measured(self, spans: Spans) -> list[Event]:
        if not spans:
            return []
        fs = self.beats.fs
        # Most events run from one beat to another. The others are stretches of signal.
        bounds = spans.bounds.copy()
        bounds[:, 1] -= [span.kind not in ("af", "asystole", *OBSCURED) for span in spans]
        first, after_last = spans.index_bounds(self.beats.samples).T
        rates = np.where([span.kind == "asystole" for span in spans], 0, self.rates.means(bounds))
        columns = bounds.tolist(), (after_last - first).tolist(), rates.tolist(), self._reviewed(spans)
        return [
            Event(span.kind, start / fs, stop / fs, count, rate, (stop - start) / fs, reviewed)
            for span, (start, stop), count, rate, reviewed in zip(spans, *columns, strict=True)
        ]

    def _reviewed(self, spans: Spans) -> list[bool]:
        beats = self.beats
        if beats.reviewed is None:
            return [False] * len(spans)
        first, stop = spans.index_bounds(beats.samples).T
        unseen = np.append(0, np.cumsum(~beats.reviewed))
        reviewed, kinds = (first < stop) & (unseen[first] == unseen[stop]), np.array([x.kind for x in spans])
        for kind in SPAN_NAMES:
            own = kinds == kind
            confirmed = beats.confirmed.of_kind(kind).holds(*(spans.bounds[own] - [0, 1]).T)
            reviewed[own] = confirmed | (reviewed[own] & (kind == "vt"))  # Which its beats alone make.
        return reviewed.tolist()
