"""From the judged seconds to the time without ventricular beats, in working samples."""

from ecgsig.arrays import Mask
from ecgsig.columns import ColumnTable
from ecgsig.leads.conditioning import SECOND, Leads
from ecgsig.models.settings import Decisions
from ecgsig.odds import chance_of
from ecgsig.spans import Spans


def likely_spans(kind: str, seconds: ColumnTable, leads: Leads, decisions: Decisions) -> Spans:
    """The episodes of ``vf``, ``tachycardia`` or ``standstill``.

    An episode starts from sure seconds and lasts while they are likely. One that falters is still one.
    """
    chance = chance_of(seconds[f"{kind}_odds"])
    sure = chance > decisions.arrest_sure_chance
    if not sure.any():
        return Spans()
    episodes = _episodes(
        kind, sure, chance > decisions.arrest_least_chance, decisions.arrest_sure_s, decisions
    )
    return _in_live_time(episodes, leads)


def hidden_tachycardia(unreadable: Spans, seconds: ColumnTable, leads: Leads, decisions: Decisions) -> Spans:
    """As ``vf``, the ``unreadable`` time that is suspect. Where no beats can be made out, that is enough."""
    if not unreadable:
        return unreadable
    chance = chance_of(seconds["tachycardia_odds"])
    sure = chance > decisions.suspect_chance
    suspect = _episodes(
        "vf", sure, chance > decisions.suspect_least_chance, decisions.arrest_sure_s + 1, decisions
    )
    return _in_live_time(suspect, leads) & unreadable


def _episodes(kind: str, sure: Mask, likely: Mask, least_s: int, decisions: Decisions) -> Spans:
    joined = Spans.from_mask(kind, likely).merged(decisions.arrest_gap_s)
    return Spans(x for x in joined if sure[x.start : x.stop].sum() >= min(least_s, len(sure)))


def _in_live_time(seconds: Spans, leads: Leads) -> Spans:
    if not seconds:
        return seconds
    return seconds.scale(SECOND).crop(0, leads.valid.shape[1]) - Spans.from_mask("dead", ~leads.any_valid)
