"""Deciding which candidates are beats, and what the time without beats is."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.columns import ColumnTable
from ecgsig.detection.candidates import Candidates, strongest
from ecgsig.detection.fibrillation import fibrillation_spans
from ecgsig.detection.placement import place_on_r_waves
from ecgsig.detection.silence import unreadable_spans
from ecgsig.features.peak_context import REFRACTORY_S
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.settings import Decisions
from ecgsig.odds import chance_of
from ecgsig.spans import Span, Spans


@dataclass(frozen=True)
class Peaks:
    """R peaks in samples of the recording, the chance that each is a beat, and the spans without beats."""

    samples: Positions
    chance: Floats
    spans: Spans

    @property
    def broken(self) -> Mask:
        """True where a span starts between a beat and the one before."""
        broken = np.zeros(len(self.samples) + 1, bool)
        broken[self.spans.index_bounds(self.samples)[:, 0]] = True
        return broken[:-1]


def select_peaks(leads: Leads, found: Candidates, judged: ColumnTable | None, decisions: Decisions) -> Peaks:
    """The candidates that are likely beats, outside fibrillation, on their R waves."""
    at, chance = found.positions, np.ones(len(found.positions), np.float32)
    if judged is not None and "beat_odds" in judged.values:
        chance = chance_of(judged["beat_odds"])
    fibrillation = fibrillation_spans(leads, found)
    kept = np.flatnonzero((chance > decisions.least_beat_chance) & ~fibrillation.holds(at))
    kept = kept[strongest(at[kept], chance[kept], REFRACTORY_S * WORK_HZ)]
    unreadable = unreadable_spans(leads, found, at[kept]) - fibrillation
    if unreadable and not (credible := _credible(at[kept], chance[kept], unreadable, decisions)).all():
        kept = kept[credible]
        unreadable = unreadable_spans(leads, found, at[kept]) - fibrillation
    spans = _in_samples(fibrillation | unreadable, leads)
    return Peaks(place_on_r_waves(leads, found, at[kept]), chance[kept], spans)


def _credible(at: Positions, chance: Floats, unreadable: Spans, decisions: Decisions) -> Mask:
    """False for an island of beats amid unreadable time with too few sure ones. Noise makes those."""
    island = np.searchsorted(unreadable.bounds[:, 0], at)
    count, sure = np.bincount(island), np.bincount(island, chance > decisions.sure_chance)
    mostly = np.bincount(island, chance) > decisions.least_mean_chance * count
    return ((sure >= decisions.many_sure) | (mostly & (sure >= np.minimum(count, 2))))[island]


def given_peaks(leads: Leads, found: Candidates | None, samples: Positions) -> Peaks:
    """Positions taken on trust. Only dead leads and fibrillation then interrupt the rhythm."""
    spans = Spans.from_mask("unreadable", ~leads.any_valid)
    if found is not None:
        spans |= fibrillation_spans(leads, found)
    return Peaks(samples, np.full(len(samples), found is not None, np.float32), _in_samples(spans, leads))


def _in_samples(spans: Spans, leads: Leads) -> Spans:
    """From working samples to the recording's. A span that reaches the end still does."""
    end = leads.valid.shape[1]
    spans = Spans(Span(x.kind, x.start, 2 * end if x.stop == end else x.stop) for x in spans)
    return spans.scale(leads.fs / WORK_HZ).crop(0, leads.length).merged()
