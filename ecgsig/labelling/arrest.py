"""From the judged seconds to the time without ventricular beats, in working samples."""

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
    likely = Spans.from_mask(kind, chance > decisions.arrest_least_chance).merged(decisions.arrest_gap_s)
    episodes = Spans(
        x for x in likely if sure[x.start : x.stop].sum() >= min(decisions.arrest_sure_s, len(sure))
    )
    return _in_live_time(episodes, leads)


def suspect_spans(seconds: ColumnTable, leads: Leads, decisions: Decisions) -> Spans:
    """The time that is ``vf`` if no beats can be made out in it. It takes less to call that so."""
    suspect = Spans.from_mask("vf", chance_of(seconds["tachycardia_odds"]) > decisions.suspect_chance)
    suspect = suspect.merged(decisions.arrest_gap_s)
    return _in_live_time(Spans(x for x in suspect if x.stop - x.start > decisions.arrest_sure_s), leads)


def _in_live_time(seconds: Spans, leads: Leads) -> Spans:
    if not seconds:
        return seconds
    return seconds.scale(SECOND).crop(0, leads.valid.shape[1]) - Spans.from_mask("dead", ~leads.any_valid)
