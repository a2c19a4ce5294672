"""Read times of day, elapsed times and timestamps."""

import re
from contextlib import suppress
from datetime import datetime, time

import numpy as np
import pandas as pd
from dateutil import parser as dates

from ecgsig.arrays import Floats
from ecgsig.delimited import CLOCK, PADDING

DAY_S, HOUR_S = 86_400, 3_600

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)?")


class Clock:
    """Reads times spelt like ``example``, as seconds from an arbitrary origin. NaN is for no time."""

    def __init__(self, example: str, day: str = "") -> None:
        found = CLOCK.fullmatch(example)
        self._is_iso = bool(_ISO.fullmatch(example))
        self._day = day or (found and (found["day"] or found["day_after"])) or ""
        self._cycle_s = DAY_S if found and found["h"] else HOUR_S

    def read(self, cells: pd.Series, day_cells: pd.Series | None = None) -> Floats:
        if self._is_iso:  # The commonest spelling, and one that pandas reads ten times as fast.
            stamps = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
            micros = stamps.to_numpy("datetime64[us]")  # Nanoseconds would overflow on a garbled year.
            return (micros - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        parts = cells.str.strip(PADDING).str.extract(f"^{CLOCK.pattern}$")
        hours, minutes, seconds, zone_h, zone_m = parts[["h", "m", "s", "zone_h", "zone_m"]].to_numpy(float).T
        if parts["half"].notna().any():
            hours = hours % 12 + 12 * parts["half"].str.lower().eq("pm").to_numpy(bool)
        zone_s = np.nan_to_num(zone_h) * HOUR_S + np.copysign(np.nan_to_num(zone_m) * 60, zone_h)
        fraction = ("0." + parts["fraction"].fillna("0")).to_numpy(float)
        days = parts["day"].fillna(parts["day_after"]) if day_cells is None else day_cells.str.strip(PADDING)
        counts = days.map({day: _days_between(self._day, day) for day in days.dropna().unique()})
        hours = np.nan_to_num(hours) + 24 * np.nan_to_num(counts.to_numpy(float))
        return hours * HOUR_S + minutes * 60 + seconds + fraction - zone_s

    def unwrap(self, seconds: Floats) -> Floats:
        """A clock starts again at midnight, or on the hour. One with dates does so only if they are stuck."""
        falls = -np.diff(seconds, prepend=seconds[:1]) / self._cycle_s
        is_stuck = (np.abs(falls - 1) < 1e-3) & (seconds % DAY_S < 60) & (not self._is_iso)
        return seconds + self._cycle_s * np.cumsum(is_stuck if self._day else falls > 0.5)


def moment(stamp: str) -> datetime | time | None:
    """When a timestamp is: only its time if its date could be either of two. None for an elapsed time."""
    found = CLOCK.fullmatch(stamp)
    if not found or not found["h"]:
        return None
    day = found["day"] or found["day_after"] or ""
    orders = [False] if re.match(r"\d{4}", day) else [True] if "." in day else [False, True]
    with suppress(ValueError, OverflowError):
        first, *others = {dates.parse(stamp.strip("[]"), dayfirst=order) for order in orders}
        return first if day and not others else first.time() if day or first.hour or first.minute else None
    return None


def _days_between(*days: str) -> int:
    """By the reading of day and month that keeps two dates closest together. 0 if one is no date."""
    readings = []
    for day_first in (False, True):
        with suppress(ValueError, OverflowError):
            first, last = (
                int(day.split()[0]) if "day" in day else dates.parse(day, dayfirst=day_first).toordinal()
                for day in days
            )
            readings.append(last - first)
    return min(readings, key=abs, default=0)
