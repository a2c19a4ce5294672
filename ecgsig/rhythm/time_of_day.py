"""From seconds of a recording to the time of day."""

import math
from bisect import bisect_left
from datetime import UTC, datetime, time, timedelta, timezone

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Labels

HOUR_S = 3600


def seconds_of_day(start: datetime | time) -> float:
    """A start without its date."""
    return 3600 * start.hour + 60 * start.minute + start.second + start.microsecond / 1e6


def clock_changes(start: datetime | time | None, duration_s: float) -> list[tuple[int, float]]:
    """From which second of a recording the clock is how far ahead of its start's, as in summer time."""
    if not isinstance(start, datetime) or start.tzinfo is None or isinstance(start.tzinfo, timezone):
        return []

    def ahead_s(after_s: int) -> float:
        moment = (start.astimezone(UTC) + timedelta(seconds=after_s)).astimezone(start.tzinfo)
        return (moment.replace(tzinfo=None) - start.replace(tzinfo=None)).total_seconds() - after_s

    changes = []
    for first in range(0, math.ceil(duration_s), HOUR_S):
        if (later_s := ahead_s(first + HOUR_S)) != ahead_s(first):
            hour = range(first, first + HOUR_S + 1)
            changes.append((hour[bisect_left(hour, True, key=lambda x: ahead_s(x) == later_s)], later_s))
    return changes


def times_of_day_s(start: datetime | time | None, after_s: ArrayLike) -> Floats:
    """Seconds since a midnight, that long after the start. NaN if there is no start."""
    after_s = np.asarray(after_s, np.float64)
    of_day_s = after_s + (np.nan if start is None else seconds_of_day(start))
    ahead_s = np.zeros_like(after_s)
    for from_s, shift_s in clock_changes(start, np.nanmax(after_s, initial=0)):
        ahead_s[after_s >= from_s] = shift_s
    return of_day_s + ahead_s


def clock(of_day_s: ArrayLike) -> Labels:
    """``HH:MM:SS`` for seconds since a midnight, and an empty text for NaN."""
    seconds = np.asarray(of_day_s, np.float64)
    stamps = np.datetime_as_string((np.nan_to_num(seconds) + 1e-6).astype("datetime64[s]")).astype("U19")
    return np.where(np.isnan(seconds), "", stamps.view([("date", "U11"), ("time", "U8")])["time"])
