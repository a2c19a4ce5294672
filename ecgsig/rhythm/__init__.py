"""From labelled beats to episodes and summary figures."""

from ecgsig.rhythm.episodes import Episode, find_episodes
from ecgsig.rhythm.intervals import relative_intervals, rr_intervals
from ecgsig.rhythm.lethal import vt_spans
from ecgsig.rhythm.settings import RhythmSettings
from ecgsig.rhythm.summary import Summary, summarise

__all__ = [
    "Episode",
    "RhythmSettings",
    "Summary",
    "find_episodes",
    "relative_intervals",
    "rr_intervals",
    "summarise",
    "vt_spans",
]
