"""Deciding which candidates are beats, and what the time without beats is."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.beats import OBSCURED
from ecgsig.columns import ColumnTable
from ecgsig.detection.candidates import Candidates, strongest
from ecgsig.detection.placement import place_on_r_waves
from ecgsig.detection.silence import AFTER_BEAT_S, BEFORE_BEAT_S, silent_spans, wave_heights
from ecgsig.features.peak_context import REFRACTORY_S
from ecgsig.labelling.arrest import hidden_tachycardia, likely_spans
from ecgsig.leads.conditioning import SECOND, Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models.settings import Decisions
from ecgsig.odds import chance_of
from ecgsig.rhythm.lethal import fast_threes
from ecgsig.spans import Span, Spans


@dataclass(frozen=True)
class Peaks:
    """R peaks in samples of the recording, the chance that each is a beat, and the spans without beats."""

    samples: Positions
    chance: Floats
    spans: Spans
    offsets: Floats | None = None  # From each sample to its peak.

    @property
    def broken(self) -> Mask:
        """True where beats may be hidden between a beat and the one before."""
        broken = np.zeros(len(self.samples) + 1, bool)
        broken[self.spans.of_kind(*OBSCURED).index_bounds(self.samples)[:, 0]] = True
        return broken[:-1]


def select_peaks(
    leads: Leads, seconds: ColumnTable, found: Candidates, judged: ColumnTable | None, decisions: Decisions
) -> Peaks:
    """The candidates that are likely beats, outside fibrillation and standstill, on their R waves."""
    at, chance = found.positions, np.ones(len(found.positions), np.float32)
    recurring = np.zeros(len(at), bool)
    if judged is not None and "beat_odds" in judged.values:
        chance = np.maximum(chance_of(judged["beat_odds"]), _shrunken_chance(judged, seconds, decisions))
        recurring = judged["fit_dominant"] > decisions.recurring_fit
    fibrillation, tachycardia, standstill = (
        likely_spans(kind, seconds, leads, decisions) for kind in ("vf", "tachycardia", "standstill")
    )
    silences = partial(
        silent_spans, leads, found, quiet=decisions.quiet_share, most_drift=decisions.most_drift
    )
    kept = np.flatnonzero((chance > decisions.least_beat_chance) & ~fibrillation.holds(at))
    kept = kept[~_in_standstill(at[kept], found, standstill, decisions)]
    kept = kept[strongest(at[kept], chance[kept], REFRACTORY_S * WORK_HZ)]
    fibrillation |= _without_steady_beats(tachycardia, at[kept], decisions.least_flutter_s)
    kept = kept[~fibrillation.holds(at[kept])]
    spans = silences(at[kept], fibrillation)
    if unreadable := spans.of_kind("unreadable"):
        credible = _credible(at[kept], chance[kept], recurring[kept], unreadable, decisions)
        kept = kept[credible | tachycardia.holds(at[kept])]
        spans = silences(at[kept], fibrillation)
    # A tachycardia whose beats cannot be made out is flutter or fibrillation, and not merely unreadable.
    if hidden := hidden_tachycardia(spans.of_kind("unreadable"), seconds, leads, decisions):
        spans = silences(at[kept], fibrillation := fibrillation | hidden)
    spans = _in_samples((spans - fibrillation) | fibrillation, leads)
    tips = place_on_r_waves(leads, found, at[kept])
    samples = np.rint(tips).astype(np.int64)
    clear = ~spans.holds(samples)
    spans = _up_to_beats(spans, samples[clear], leads.fs)
    return Peaks(samples[clear], chance[kept][clear], spans, (tips - samples)[clear])


def _shrunken_chance(candidates: ColumnTable, seconds: ColumnTable, decisions: Decisions) -> Floats:
    """Of the patient's own beat after a drop in gain. By size alone, it is like a P wave in standstill."""
    least_gain, least_fit, most_standstill_odds, chance = decisions.shrunken_beat
    beating = seconds["standstill_odds"][candidates["position"] // SECOND] < most_standstill_odds
    alike = (candidates["best_gain"] > least_gain) & (candidates["fit_dominant"] > least_fit)
    return (beating & alike) * np.float32(chance)


def _without_steady_beats(tachycardia: Spans, at: Positions, least_s: float) -> Spans:
    """As ``vf``, the tachycardias in which so many beats are lost that they would pass for a slow rhythm."""
    if not tachycardia:
        return tachycardia
    steady = Spans.from_bounds("vt", fast_threes(at, WORK_HZ, np.ones(len(at), bool)))
    return Spans(x for x in tachycardia - steady if x.stop - x.start > least_s * WORK_HZ).renamed("vf")


def _in_standstill(at: Positions, found: Candidates, standstill: Spans, decisions: Decisions) -> Mask:
    """True for the small waves in a standstill, such as P waves. A lone escape beat is a beat."""
    inside = standstill.holds(at)
    if inside.all() or not inside.any():
        return inside
    height = wave_heights(found, at)
    usual = np.median(height[:, ~inside], axis=1, keepdims=True)
    return inside & np.any(height <= decisions.quiet_share * usual, axis=0)


def _up_to_beats(spans: Spans, samples: Positions, fs: float) -> Spans:
    """With each asystole reaching from beat to beat, unless another span lies between."""
    asystoles, slack_s = spans.of_kind("asystole"), REFRACTORY_S  # A peak lies that near its crest.
    if not asystoles:
        return spans.merged()
    edges, grown = np.concatenate(([-np.inf], samples, [np.inf])), []
    for span, following in zip(asystoles, asystoles.index_bounds(samples)[:, 0], strict=True):
        before, after = edges[following : following + 2]
        start = before + 1 if span.start - before < (AFTER_BEAT_S + slack_s) * fs else span.start
        stop = after if after - span.stop < (BEFORE_BEAT_S + slack_s) * fs else span.stop
        grown.append(Span("asystole", int(start), int(stop)))
    return spans | (Spans(grown) - spans.of_kind(*OBSCURED))


def _credible(
    at: Positions, chance: Floats, recurring: Mask, unreadable: Spans, decisions: Decisions
) -> Mask:
    """False for an island of beats amid unreadable time with too few sure or like ones. Noise makes those."""
    island = np.searchsorted(unreadable.bounds[:, 0], at)
    count, sure = np.bincount(island), np.bincount(island, chance > decisions.sure_chance)
    mostly = np.bincount(island, chance) > decisions.least_mean_chance * count
    many = np.maximum(sure, np.bincount(island, recurring)) >= decisions.many_sure
    return (many | (mostly & (sure >= np.minimum(count, 2))))[island]


def given_peaks(
    leads: Leads, seconds: ColumnTable, found: Candidates, samples: Positions, decisions: Decisions
) -> Peaks:
    """Positions taken on trust. Only dead leads, fibrillation and a silent signal interrupt the rhythm."""
    fibrillation = likely_spans("vf", seconds, leads, decisions)
    at = np.minimum(samples * (WORK_HZ / leads.fs), leads.valid.shape[1] - 1).astype(np.int64)
    silences = silent_spans(
        leads, found, at, fibrillation, quiet=decisions.quiet_share, most_drift=decisions.most_drift
    )
    spans = Spans.from_mask("unreadable", ~leads.any_valid) | fibrillation | silences.of_kind("asystole")
    return Peaks(
        samples, np.ones(len(samples), np.float32), _up_to_beats(_in_samples(spans, leads), samples, leads.fs)
    )


def without_signal(leads: Leads, samples: Positions) -> Peaks:
    return Peaks(samples, np.zeros(len(samples), np.float32), Spans([Span("unreadable", 0, leads.length)]))


def _in_samples(spans: Spans, leads: Leads) -> Spans:
    """From working samples to the recording's. A span that reaches the end still does."""
    end = leads.valid.shape[1]
    spans = Spans(Span(x.kind, x.start, 2 * end if x.stop == end else x.stop) for x in spans)
    return spans.scale(leads.fs / WORK_HZ).crop(0, leads.length).merged()
