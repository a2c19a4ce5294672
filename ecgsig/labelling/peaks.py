"""Deciding which candidates are beats, and what the time without beats is."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.beats import Span, SpanKind
from ecgsig.detection.candidates import Candidates, strongest
from ecgsig.detection.fibrillation import fibrillation_stretches
from ecgsig.detection.placement import place_on_r_waves
from ecgsig.detection.silence import unreadable_stretches
from ecgsig.detection.stretches import inside, runs, without
from ecgsig.features.peak_context import REFRACTORY_S, peak_context_columns
from ecgsig.features.peaks import peak_columns
from ecgsig.labelling.pieces import join_spans
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.model import Model, chance_of

_SURE, _MANY_SURE, _LEAST_MEAN_CHANCE = 0.95, 10, 0.78  # Chosen on training records with noise added.
_LEAST_CHANCE = 0.4  # Below a half, since the beats in doubt are mostly the ectopic ones that matter.


@dataclass(frozen=True)
class Peaks:
    """R peaks in samples of the recording, the chance that each is a beat, and the spans without beats."""

    samples: Positions
    chance: Floats
    spans: tuple[Span, ...]

    @property
    def broken(self) -> Mask:
        """True where a span lies between a beat and the one before."""
        broken = np.zeros(len(self.samples) + 1, bool)
        broken[np.searchsorted(self.samples, [span.start for span in self.spans])] = True
        return broken[:-1]


def judge_candidates(leads: Leads, found: Candidates, model: Model) -> Floats | None:
    """The chance that each candidate is a beat: first by its own shape, then by its place in the rhythm.

    None if the model does not judge candidates.
    """
    shape = found.positions.shape
    if not model.settings.context or not len(found.positions):
        return None
    columns = peak_columns(leads, found)
    first = chance_of(model.stages["peaks"].predict(columns, shape)[0])
    context = peak_context_columns(found.positions, first, columns)
    return chance_of(model.stages["peaks_in_context"].predict(context, shape)[0])


def select_peaks(leads: Leads, found: Candidates, chance: Floats | None) -> Peaks:
    """The candidates that are likely beats, outside fibrillation, on their R waves."""
    at = found.positions
    chance = np.ones(len(at), np.float32) if chance is None else chance
    fibrillation = fibrillation_stretches(leads, found)
    kept = np.flatnonzero((chance > _LEAST_CHANCE) & ~inside(at, fibrillation))
    kept = kept[strongest(at[kept], chance[kept], REFRACTORY_S * WORK_HZ)]
    unreadable = without(unreadable_stretches(leads, found, at[kept]), fibrillation)
    if len(unreadable) and not (credible := _credible(at[kept], chance[kept], unreadable)).all():
        kept = kept[credible]
        unreadable = without(unreadable_stretches(leads, found, at[kept]), fibrillation)
    spans = [*_spans("vf", fibrillation, leads), *_spans("unreadable", unreadable, leads)]
    return Peaks(place_on_r_waves(leads, found, at[kept]), chance[kept], join_spans(spans))


def _credible(at: Positions, chance: Floats, unreadable: Positions) -> Mask:
    """False for an island of beats amid unreadable time with too few sure ones. Noise makes those."""
    island = np.searchsorted(np.sort(unreadable[:, 0]), at)
    count, sure = np.bincount(island), np.bincount(island, chance > _SURE)
    mostly = np.bincount(island, chance) > _LEAST_MEAN_CHANCE * count
    return ((sure >= _MANY_SURE) | (mostly & (sure >= np.minimum(count, 2))))[island]


def given_peaks(leads: Leads, found: Candidates, samples: Positions) -> Peaks:
    """Positions taken on trust. Only dead leads and fibrillation then interrupt the rhythm."""
    dead = _spans("unreadable", runs(~leads.any_valid), leads)
    fibrillation = _spans("vf", fibrillation_stretches(leads, found), leads)
    return Peaks(samples, np.ones(len(samples), np.float32), join_spans(dead + fibrillation))


def _spans(kind: SpanKind, stretches: Positions, leads: Leads) -> list[Span]:
    samples = np.minimum(np.rint(stretches * (leads.fs / WORK_HZ)).astype(int), leads.length)
    samples[stretches == leads.valid.shape[1]] = leads.length
    return [Span(kind, start, stop) for start, stop in samples.tolist()]
