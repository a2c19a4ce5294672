"""The tables of a Holter study: events and hours, with the time of day if it is wanted."""

import math
from datetime import datetime, time
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.beats import CLASSES, LETHAL, Beats
from ecgsig.checked import checked
from ecgsig.rhythm.settings import DEFAULTS, RhythmSettings
from ecgsig.rhythm.time_of_day import HOUR_S, clock, times_of_day_s
from ecgsig.rhythm.timeline import Event, Timeline

if TYPE_CHECKING:
    import pandas as pd

Columns: TypeAlias = dict[str, np.ndarray]

SHORTEST_HOUR_S = 60  # A shorter last part joins the hour before.


@checked
def event_table(
    beats: Beats, settings: RhythmSettings = DEFAULTS, *, start: datetime | time | None = None
) -> "pd.DataFrame":
    """List a recording's spans, runs, pauses and other events.

    Parameters
    ----------
    beats, settings
        As for `summarise`.
    start
        The record's ``start``, to add the time of day as the column ``clock``.

    Returns
    -------
    pandas.DataFrame
        The rows of ``NAME.events.csv``.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> list(ecgsig.event_table(beats))
    ['kind', 'start_s', 'stop_s', 'beats', 'rate_bpm', 'duration_s', 'reviewed']
    """
    return _frame(event_columns(Timeline(beats, settings)), start)


@checked
def hourly_table(
    beats: Beats, settings: RhythmSettings = DEFAULTS, *, start: datetime | time | None = None
) -> "pd.DataFrame":
    """Count a recording's beats, rates and rhythms hour by hour.

    Parameters
    ----------
    beats, settings, start
        As for `event_table`.

    Returns
    -------
    pandas.DataFrame
        The rows of ``NAME.hourly.csv``.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> ecgsig.hourly_table(beats)[["hour", "start_s", "stop_s"]]
       hour  start_s  stop_s
    0     0      0.0   300.0
    """
    return _frame(hourly_columns(Timeline(beats, settings)), start)


def event_columns(timeline: Timeline) -> Columns:
    return {
        name: np.array([getattr(event, name) for event in timeline.events], kind)
        for name, kind in Event.__annotations__.items()
    }


def hourly_columns(timeline: Timeline) -> Columns:
    beats, fs = timeline.beats, timeline.beats.fs
    count = 1 + max(0, int((beats.length / fs - SHORTEST_HOUR_S) // HOUR_S))
    edges = np.array([*(math.ceil(hour * HOUR_S * fs) for hour in range(count)), beats.length])
    bounds = np.array([edges[:-1], edges[1:]]).T
    hours = bounds.tolist()

    def counted(samples: ArrayLike) -> np.ndarray:
        return np.bincount(edges[1:-1].searchsorted(samples, side="right"), minlength=count)

    seconds = {
        f"{kind}_s": np.array([timeline.seconds_of(kind, *hour) for hour in hours])
        for kind in ("unreadable", "af", *LETHAL)
    }
    extremes = [{span.kind: rate for span, rate in timeline.rates.extremes(*hour).items()} for hour in hours]
    lowest, highest = (np.array([x.get(kind, np.nan) for x in extremes]) for kind in ("lowest", "highest"))
    opening = edges[:-1, None] + np.array([0, round(timeline.settings.rate_window_s * fs)])
    means, first_minutes = timeline.rates.means(np.concatenate([bounds, opening])).reshape(2, -1)
    return {
        "hour": np.arange(count),
        "start_s": edges[:-1] / fs,
        "stop_s": edges[1:] / fs,
        "readable_s": (edges[1:] - edges[:-1]) / fs - seconds.pop("unreadable_s"),
        "beats": counted(beats.samples),
        **{f"{label.lower()}_beats": counted(beats.samples[beats.labels == label]) for label in CLASSES},
        # The window of a long asystole may have begun in an earlier hour.
        "hr_min_bpm": np.where(seconds["asystole_s"] > 0, np.fmin(lowest, first_minutes), lowest),
        "hr_mean_bpm": means,
        "hr_max_bpm": highest,
        **seconds,
        "pauses": counted([round(event.start_s * fs) for event in timeline.of_kind("pause")]),
    }


def _frame(columns: Columns, start: datetime | time | None) -> "pd.DataFrame":
    import pandas as pd

    timed = {} if start is None else {"clock": clock(times_of_day_s(start, columns["start_s"]))}
    return pd.DataFrame(columns | timed)
