"""A piece's beats, each on its R wave."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.beats import OBSCURED
from ecgsig.columns import ColumnTable
from ecgsig.detection.candidates import TICK, Candidates, strongest
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.spans import Span, Spans
from ecgsig.templates.alignment import line_up
from ecgsig.templates.matching import MatchSettings
from ecgsig.templates.placement import r_waves

SAME_BEAT_S = 0.15
"""Two peaks within this time are one complex."""

NOISY = "noisy"
"""Among given positions, the time that would be unreadable. It is no span of the result, and no asystole."""


@dataclass(frozen=True)
class Peaks:
    """Beats, and the spans without any.

    Attributes
    ----------
    samples, spans
        In samples of the recording.
    crests, centres
        Where each was detected, and the middle of its QRS complex, in working samples.
    chance
        That each is a beat.
    weight
        ``(leads, beats)`` each lead's weight; zero where it is dead.
    offsets
        From each sample to its peak, which lies between samples. Given positions have none.
    """

    samples: Positions
    crests: Positions | None
    centres: Floats
    chance: Floats
    weight: Floats
    spans: Spans
    offsets: Floats | None = None

    @property
    def broken(self) -> Mask:
        """True where beats may be hidden between a beat and the one before."""
        broken = np.zeros(len(self.samples) + 1, bool)
        broken[self.spans.of_kind(*OBSCURED).index_bounds(self.samples)[:, 0]] = True
        return broken[:-1]


def placed_peaks(
    leads: Leads,
    found: Candidates,
    timeline: ColumnTable,
    beating: Mask,
    spans: Spans,
    given: Positions | None,
    settings: MatchSettings,
) -> Peaks:
    """The rows of the timeline that are ``beating``, or else the ``given`` positions as they are."""
    rows = beating if given is None else timeline["is_beat"]
    at, chance = timeline["position"][rows], timeline["beat_chance"][rows]
    spans = _in_samples(
        spans, leads, {"dead": "unreadable"} | ({} if given is None else {"unreadable": NOISY})
    )
    weight = found.weight.take(at // TICK, axis=1)
    weight[:, weight.sum(axis=0) == 0] = 1 / len(leads)
    if not len(at):
        return Peaks(at, at, at.astype(float), chance, weight, spans)
    centres, shape = line_up(leads.signal, at.astype(float), weight, settings)
    if given is not None:
        return Peaks(given, None, centres, chance, weight, spans)
    tips = r_waves(leads.signal, at, weight, found.envelope.take(at, axis=1), centres, shape)
    tips = (tips * (leads.fs / WORK_HZ)).clip(0, leads.length - 1)
    samples = np.rint(tips).astype(np.int64)
    kept = np.argsort(samples, kind="stable")
    kept = kept[~spans.holds(samples[kept])]
    kept = kept[strongest(samples[kept], chance[kept], SAME_BEAT_S * leads.fs + 1)]
    return Peaks(
        samples[kept], at[kept], centres[kept], chance[kept], weight[:, kept], spans, (tips - samples)[kept]
    )


def without_signal(leads: Leads, given: Positions | None) -> Peaks:
    samples = np.empty(0, np.int64) if given is None else given
    nothing = np.zeros(len(samples), np.float32)
    return Peaks(samples, None, nothing, nothing, nothing[None], Spans([Span("unreadable", 0, leads.length)]))


def _in_samples(spans: Spans, leads: Leads, names: dict[str, str]) -> Spans:
    """From working samples to the recording's, with new ``names``. One that reaches the end still does."""
    end = leads.valid.shape[1]
    spans = Spans(
        Span(names.get(x.kind, x.kind), x.start, 2 * end if x.stop == end else x.stop) for x in spans
    )
    return spans.scale(leads.fs / WORK_HZ).crop(0, leads.length).merged()
