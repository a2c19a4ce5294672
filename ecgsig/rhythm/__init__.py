"""From labelled beats to episodes and summary figures."""

from ecgsig.rhythm.episodes import Episode, find_episodes
from ecgsig.rhythm.intervals import relative_intervals
from ecgsig.rhythm.lethal import vt_spans
from ecgsig.rhythm.morphology import with_morphology
from ecgsig.rhythm.settings import RhythmSettings
from ecgsig.rhythm.summary import Summary, summarise
from ecgsig.rhythm.tables import event_table, hourly_table

__all__ = [
    "Episode",
    "RhythmSettings",
    "Summary",
    "event_table",
    "find_episodes",
    "hourly_table",
    "relative_intervals",
    "summarise",
    "vt_spans",
    "with_morphology",
]
