"""Decoding when the ventricles beat, when they are silent or fibrillate, and when that cannot be read."""

import numpy as np

from ecgsig.arrays import Mask, Positions
from ecgsig.columns import ColumnTable
from ecgsig.detection.candidates import Candidates, strongest
from ecgsig.features.peak_context import REFRACTORY_S
from ecgsig.features.timeline import AFTER_BEAT_S, BEFORE_BEAT_S, OF_BEATS, OF_SECONDS, timeline_rows
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import at_times
from ecgsig.models import registry
from ecgsig.models.decoder import ACTIVITY, Decoder
from ecgsig.models.settings import Decisions
from ecgsig.models.stages import STAGE_KINDS
from ecgsig.odds import chance_of
from ecgsig.spans import Spans


def timeline_table(
    leads: Leads,
    found: Candidates,
    seconds: ColumnTable,
    candidates: ColumnTable | None,
    given: Positions | None,
    decisions: Decisions,
) -> ColumnTable:
    """With the likely beats among the ``candidates``. Beats that no stage has judged are taken on trust."""
    length, at = leads.valid.shape[1], found.positions
    if given is not None:
        at = np.minimum(given * (WORK_HZ / leads.fs), length - 1).astype(np.int64)
    evidence = {name: np.full(len(at), name != "noise", np.float32) for name in OF_BEATS}
    if candidates is not None and "beat_odds" in candidates.values:
        evidence = {name: candidates[name] for name in OF_BEATS[1:]}
        evidence["beat_chance"] = chance_of(candidates["beat_odds"])
    likely = np.flatnonzero(evidence["beat_chance"] > decisions.least_beat_chance)
    if given is None:
        likely = likely[strongest(at[likely], evidence["beat_chance"][likely], REFRACTORY_S * WORK_HZ)]
    columns = timeline_rows(at[likely], length)
    for name, values in evidence.items():
        columns[name] = np.full(len(columns["position"]), np.nan, np.float32)
        columns[name][columns["is_beat"]] = values[likely]
    columns |= {name: at_times(seconds[name], columns["position"] / WORK_HZ) for name in OF_SECONDS}
    return ColumnTable(registry.TIMELINE, columns, leads.numbers, len(columns["position"]), (leads, found))


def possible_states(timeline: ColumnTable) -> Mask:
    """``(rows, states)``. Beating needs a beat, and a silence needs live waves to be measured by."""
    is_beat, live = timeline["is_beat"], timeline["live_share"] > 0.5
    return np.column_stack((is_beat, ~np.isnan(timeline["height_least"]), np.ones(len(live), bool), live))


def decode_activity(timeline: ColumnTable, leads: Leads, decoder: Decoder) -> tuple[Mask, Spans]:
    """Which rows are beats, and in working samples the ``vf``, ``unreadable`` and ``dead`` time."""
    odds = timeline.stack(STAGE_KINDS["activity"].outputs)
    states = decoder.chances(odds, possible_states(timeline)).argmax(axis=1)
    at, is_beat = timeline["position"], timeline["is_beat"]
    # A beat takes its T wave with it, and its P wave.
    after = np.where(is_beat, at + AFTER_BEAT_S * WORK_HZ, timeline["stop"])[:-1]
    before = np.where(is_beat, at - BEFORE_BEAT_S * WORK_HZ, timeline["start"])[1:]
    between = np.where(is_beat[:-1], np.maximum(np.minimum(after, before), (at[:-1] + at[1:]) / 2), before)
    edges = np.concatenate(([0], between, [leads.valid.shape[1]]))
    spans = dead = Spans.from_mask("dead", ~leads.any_valid)
    for kind in ("unreadable", "vf"):
        spans |= (
            Spans.from_bounds(kind, edges[Spans.from_mask(kind, states == ACTIVITY.index(kind)).bounds])
            - dead
        )
    return states == ACTIVITY.index("beating"), spans
