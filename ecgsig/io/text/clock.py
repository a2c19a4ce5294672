"""Read times of day, elapsed times and timestamps."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta, timezone
from typing import TYPE_CHECKING

import numpy as np
from dateutil import parser as dates

from ecgsig.arrays import Floats, Positions
from ecgsig.delimited import CLOCK, PADDING
from ecgsig.io.zones import with_stated_zone

if TYPE_CHECKING:
    import pandas as pd

DAY_S, HOUR_S = 86_400, 3_600

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)?")


class Clock:
    """Reads times spelt like ``example``, as seconds from an arbitrary origin. NaN is for no time."""

    def __init__(self, example: str, day: str = "") -> None:
        found = CLOCK.fullmatch(example)
        self._is_iso = bool(_ISO.fullmatch(example))
        self._is_zoned = bool(found and found["zone_h"]) or example.endswith("Z")
        self._day = day or (found and (found["day"] or found["day_after"])) or ""
        self._cycle_s = DAY_S if found and found["h"] else HOUR_S
        self._offsets_s: dict[float, float] = {}  # From UTC, by the times on either side of a change.

    def read(self, cells: "pd.Series", day_cells: "pd.Series | None" = None) -> Floats:
        import pandas as pd

        if self._is_iso:  # The commonest spelling, and one that pandas reads ten times as fast.
            stamps = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
            micros = stamps.to_numpy("datetime64[us]")  # Nanoseconds would overflow on a garbled year.
            times_s = (micros - np.datetime64(0, "us")) / np.timedelta64(1, "s")
            if self._is_zoned and len(cells):
                ends = (x[-5:] if isinstance(x, str) and x[-1:] != "Z" else "" for x in cells.tolist())
                rows = _around_changes(np.fromiter(ends, "U5", len(cells)))
                self._note(times_s[rows], _offsets_s(_parts(cells.iloc[rows])))
            return times_s
        parts = _parts(cells)
        hours, minutes, seconds = parts[["h", "m", "s"]].to_numpy(float).T
        if parts["half"].notna().any():
            hours = hours % 12 + 12 * parts["half"].str.lower().eq("pm").to_numpy(bool)
        zone_s = _offsets_s(parts)
        fraction = ("0." + parts["fraction"].fillna("0")).to_numpy(float)
        days = parts["day"].fillna(parts["day_after"]) if day_cells is None else day_cells.str.strip(PADDING)
        counts = days.map({day: _days_between(self._day, day) for day in days.dropna().unique()})
        hours = np.nan_to_num(hours) + 24 * np.nan_to_num(counts.to_numpy(float))
        times_s = hours * HOUR_S + minutes * 60 + seconds + fraction - zone_s
        if self._is_zoned and len(cells):
            self._note(times_s[rows := _around_changes(zone_s)], zone_s[rows])
        return times_s

    def zoned(self, start: datetime, start_s: float) -> datetime:
        """``start``, which was read as ``start_s``, in a zone that follows the offsets that were read."""
        if start.tzinfo is None or len(set(self._offsets_s.values())) < 2 or np.isnan(start_s):
            return start
        return with_stated_zone(
            (start + timedelta(seconds=at_s - start_s)).astimezone(timezone(timedelta(seconds=offset_s)))
            for at_s, offset_s in self._offsets_s.items()
        )

    def _note(self, times_s: Floats, offsets_s: Floats) -> None:
        known = np.isfinite(times_s) & (np.abs(offsets_s) < DAY_S)
        self._offsets_s.update(zip(times_s[known].tolist(), offsets_s[known].tolist(), strict=True))

    def unwrap(self, seconds: Floats) -> Floats:
        """A clock starts again at midnight, or on the hour. One with dates does so only if they are stuck."""
        falls = -np.diff(seconds, prepend=seconds[:1]) / self._cycle_s
        is_stuck = (np.abs(falls - 1) < 1e-3) & (seconds % DAY_S < 60) & (not self._is_iso)
        return seconds + self._cycle_s * np.cumsum(is_stuck if self._day else falls > 0.5)


def _parts(cells: "pd.Series") -> "pd.DataFrame":
    return cells.str.strip(PADDING).str.extract(f"^{CLOCK.pattern}$")


def _offsets_s(parts: "pd.DataFrame") -> Floats:
    hours, minutes = parts[["zone_h", "zone_m"]].to_numpy(float).T
    return np.nan_to_num(hours) * HOUR_S + np.copysign(np.nan_to_num(minutes) * 60, hours)


def _around_changes(values: np.ndarray) -> Positions:
    """The first and last row of each run of equal values."""
    changes = np.flatnonzero(values[1:] != values[:-1])
    return np.concatenate(([0, len(values) - 1], changes, changes + 1))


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
