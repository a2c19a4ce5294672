"""Read times of day, elapsed times and timestamps."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time

import numpy as np
import pandas as pd
from dateutil import parser as dates

from ecgsig.arrays import Floats
from ecgsig.delimited import CLOCK, PADDING

DAY_S, HOUR_S = 86_400, 3_600

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)?")


@dataclass
class Clock:
    """Reads a column, one piece after another, as seconds from an arbitrary origin. NaN is for no time."""

    _days: dict[str, None] = field(default_factory=dict)
    _is_iso: bool | None = None
    _period_s: int = HOUR_S
    _last_s: float = np.nan

    def read(self, cells: pd.Series, day_cells: pd.Series | None = None) -> Floats:
        if self._is_iso is None and len(cells):
            self._is_iso = _ISO.fullmatch(str(cells.iloc[0])) is not None
        if self._is_iso:  # The commonest spelling, and one that pandas reads ten times as fast.
            stamps = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
            micros = stamps.to_numpy("datetime64[us]")  # Nanoseconds would overflow on a garbled year.
            return (micros - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        parts = cells.str.strip(PADDING).str.extract(f"^{CLOCK.pattern}$")
        hours, minutes, seconds, zone_h, zone_m = parts[["h", "m", "s", "zone_h", "zone_m"]].to_numpy(float).T
        self._period_s = self._period_s if np.isnan(hours).all() else DAY_S
        if parts["half"].notna().any():
            hours = hours % 12 + 12 * parts["half"].str.lower().eq("pm").to_numpy(bool)
        zone_s = np.nan_to_num(zone_h) * HOUR_S + np.copysign(np.nan_to_num(zone_m) * 60, zone_h)
        fraction = ("0." + parts["fraction"].fillna("0")).to_numpy(float)
        seconds = np.nan_to_num(hours) * HOUR_S + minutes * 60 + seconds + fraction - zone_s

        timed = ~np.isnan(seconds)
        days = parts["day"].fillna(parts["day_after"]) if day_cells is None else day_cells.str.strip(PADDING)
        self._days |= dict.fromkeys(days[timed].dropna().unique())
        if len(self._days) > 1 and (counts := _day_counts(list(self._days))):
            return seconds + days.map(counts).to_numpy(float) * DAY_S
        if timed.any():  # With no dates to go by, the clock starts again at midnight, or on the hour.
            turns, last_s = divmod(self._last_s, self._period_s)
            steps = np.diff(seconds[timed] % self._period_s, prepend=last_s)
            turns = seconds[timed][0] // self._period_s if np.isnan(turns) else turns
            turns = turns + np.cumsum(steps < -self._period_s / 2)
            seconds[timed] += self._period_s * np.maximum(turns - seconds[timed] // self._period_s, 0)
            self._last_s = seconds[timed][-1]
        return seconds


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


def _day_counts(days: list[str]) -> dict[str, int]:
    """Days since the first, by the reading of day and month that keeps the dates closest together."""
    readings = []
    for day_first in (False, True):
        with suppress(ValueError, OverflowError):
            counts = [
                int(day.split()[0]) if "day" in day else dates.parse(day, dayfirst=day_first).toordinal()
                for day in days
            ]
            readings.append(np.subtract(counts, counts[0]))
    return dict(zip(days, min(readings, key=np.ptp, default=()), strict=False))
