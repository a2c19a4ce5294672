"""From one piece of signal to its beats and their tables. Labelling and training both take these steps."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.columns import Columns, ColumnTable
from ecgsig.detection.candidates import TICK, Candidates, find_candidates
from ecgsig.features.dominant import aligned, complexes_at
from ecgsig.features.fusion import across_leads
from ecgsig.features.measuring import Found, beside_dominant, intervals_s, match_with
from ecgsig.features.peaks import common_shapes
from ecgsig.features.spikes import measure_spikes, spike_windows
from ecgsig.labelling.activity import decode_activity, timeline_table
from ecgsig.labelling.peaks import Peaks, placed_peaks, without_signal
from ecgsig.leads.choice import choose, usable_seconds
from ecgsig.leads.conditioning import Leads, prepare
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import at_times
from ecgsig.models import registry
from ecgsig.models.earlier.dominant import polled_dominant, recurring_shapes
from ecgsig.models.earlier.placement import released_peaks
from ecgsig.models.model import Model
from ecgsig.odds import chance_of
from ecgsig.templates.bank import Bank

_OF_SECONDS = ("tachycardia_odds", "standstill_odds")
_SURE_ODDS = 6.0  # Of a candidate by its shape. Its place in the rhythm hardly ever overturns more.


@dataclass
class Analysis:
    """What is known of a piece. A step that was not reached, or that had nothing to work on, leaves None.

    Attributes
    ----------
    samples
        ``(samples, leads)`` as they were read.
    all_leads, leads
        The live leads, and those in which beats are sought.
    usable, quality
        ``(all leads, seconds)``: where a lead shows an ECG, and the chance that it is clean.
    """

    samples: Floats
    all_leads: Leads
    leads: Leads
    peaks: Peaks
    seconds: ColumnTable | None = None
    usable: Mask | None = None
    quality: Floats | None = None
    found: Candidates | None = None
    candidates: ColumnTable | None = None
    doubtful: ColumnTable | None = None
    timeline: ColumnTable | None = None


def find_beats(
    samples: Floats,
    fs: float,
    model: Model,
    *,
    given: Positions | None = None,
    named: tuple[int, ...] = (),
    until: str = "",
) -> Analysis:
    """Take the steps up to the beats' positions, which need nothing from another piece.

    ``given`` replaces the detected peaks, and the leads ``named`` have the names of ECG leads. Training stops
    at the table ``until``, since the model has no later stages yet.
    """
    live = prepare(samples, fs)
    piece = Analysis(samples, live, live, without_signal(live, given))
    if not len(live):
        return piece
    piece.seconds = seconds = model.judge("seconds", _second_table(live, model))
    if until == "seconds":
        return piece
    piece.usable = _usable(seconds, named, model)
    piece.quality = (
        chance_of(seconds.values.get("released_clean_odds", seconds["clean_odds"])) * seconds["live"]
    )
    piece.leads = leads = choose(live, piece.usable, piece.quality, model.settings.leads)
    if not len(leads):
        return piece
    piece.found = found = find_candidates(leads, model.settings.peaks)
    if given is None and len(found.positions):
        piece.candidates = model.judge("candidates", _candidate_table(leads, found, seconds, model))
        if "peaks" in model.stages and until != "candidates":
            piece.doubtful = _in_context(piece.candidates, model)
    if until in ("candidates", "doubtful"):
        return piece
    piece.timeline = timeline_table(leads, found, seconds, piece.candidates, given, model.settings.decisions)
    if until == "timeline":
        return piece
    beating, spans = decode_activity(
        model.judge("timeline", piece.timeline), leads, model.decoders["activity"]
    )
    piece.peaks = placed_peaks(leads, found, piece.timeline, beating, spans, given, model.settings.matching)
    return piece


def match_beats(bank: Bank, piece: Analysis, model: Model) -> tuple[Bank, ColumnTable | None]:
    """The bank with the piece's beats in it, and their table, which holds that of their templates."""
    peaks, live, settings = piece.peaks, piece.all_leads, model.settings
    if piece.found is None or not len(peaks.samples):
        return bank, None
    assert piece.seconds is not None and piece.quality is not None and piece.usable is not None
    times_s, ticks = peaks.samples / live.fs, peaks.centres.astype(int) // TICK
    quality = (piece.quality * piece.usable).take(times_s.astype(int), axis=1, mode="clip")
    shown = [i for i, number in enumerate(live.numbers) if number in piece.leads.numbers or quality[i].any()]
    usable, quality = live.take(shown), quality[shown]
    chosen = [usable.numbers.index(number) for number in piece.leads.numbers]
    noise = piece.found.noise.take(ticks, axis=1, mode="clip")
    doubts = {
        "noise": across_leads(noise, peaks.weight),
        "quality": quality[chosen].max(axis=0),
        "beat_chance": peaks.chance,
        "tachycardia_odds_here": at_times(piece.seconds["tachycardia_odds"], times_s),
    }
    found = Found(
        usable, chosen, piece.samples.shape[1], peaks.centres, peaks.broken, peaks.weight, quality, doubts
    )
    bank, columns, rows, members = match_with(bank, found, settings.matching)
    at: Floats = (peaks.samples if peaks.offsets is None else peaks.samples + peaks.offsets) * (
        WORK_HZ / live.fs
    )
    if settings.earlier and peaks.crests is not None:
        at = released_peaks(
            piece.leads, piece.found, peaks.crests, peaks.weight, by_shape=settings.earlier.version > 1
        )
    centres, complexes = complexes_at(piece.leads.signal, at, peaks.weight)
    if settings.earlier:
        members = polled_dominant(complexes, peaks.weight, intervals_s(at, peaks.broken))
    beats = aligned(piece.leads.signal, centres, complexes, peaks.weight, members)
    own, signal = beside_dominant(found, beats, settings.templates.radius)
    columns |= own
    if settings.earlier:
        columns["spikes"] = measure_spikes(spike_windows(piece.leads, beats.centres))
    rows |= model.learnt_columns("templates")
    templates = ColumnTable(registry.TEMPLATES, rows, usable.numbers, len(rows["share"]))
    columns |= doubts | {"noise": noise, "position": peaks.samples, "patient_templates": templates}
    columns |= model.learnt_columns("beats")
    return bank, ColumnTable(registry.BEATS, columns, piece.leads.numbers, len(peaks.samples), signal)


def _second_table(leads: Leads, model: Model) -> ColumnTable:
    columns = {"live": leads.live_seconds} | model.learnt_columns("seconds")
    return ColumnTable(registry.SECONDS, columns, leads.numbers, columns["live"].shape[1], leads)


def _usable(seconds: ColumnTable, named: tuple[int, ...], model: Model) -> Mask:
    """``(all leads, seconds)``. A lead that shows a tachycardia is never set aside as no ECG."""
    settings, live = model.settings.leads, seconds["live"]
    odds = np.maximum(
        seconds["joint_ecg_odds"], seconds["joint_tachycardia_odds"] + settings.tachycardia_odds
    )
    by_signal = usable_seconds(chance_of(odds), live, settings)
    if not named or by_signal.all():
        return by_signal
    bonus = np.array([[settings.name_odds * (number in named)] for number in seconds.leads])
    return by_signal | (
        usable_seconds(chance_of(odds + bonus), live, settings) & ~np.any(by_signal & live, axis=0)
    )


def _candidate_table(leads: Leads, found: Candidates, seconds: ColumnTable, model: Model) -> ColumnTable:
    at = found.positions
    columns: Columns = {f"{x}_here": at_times(seconds[x], at / WORK_HZ) for x in _OF_SECONDS}
    shapes = recurring_shapes if model.settings.earlier else partial(common_shapes, model.settings.matching)
    columns |= {"position": at, "common_shapes": shapes}
    return ColumnTable(registry.CANDIDATES, columns, leads.numbers, len(at), (leads, found))


def _in_context(candidates: ColumnTable, model: Model) -> ColumnTable | None:
    """Give every candidate its ``beat_odds``. Only those in doubt are looked at again, in this table."""
    odds = candidates.values["beat_odds"] = candidates["peak_odds"].copy()
    if not len(rows := np.flatnonzero(np.abs(odds) < _SURE_ODDS)):
        return None
    columns = {f"{x}_here": candidates[f"{x}_here"][rows] for x in _OF_SECONDS}
    columns |= {"row": rows, "every_position": candidates["position"], "every_height": candidates["height"]}
    table = ColumnTable(registry.DOUBTFUL, columns, candidates.leads, len(rows), candidates)
    odds[rows] = model.judge("doubtful", table).values.get("beat_odds", odds[rows])
    return table
