"""Turn the cells of a text table into numbers and times, however they are spelt."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from dateutil import parser as dates

from ecgsig.arrays import Floats

CellKind = Literal["number", "clock", "date", "missing", "text"]

PADDING = " \t'\"\u00a0\ufeff"
DAY_S, HOUR_S = 86_400, 3_600

_SPACERS = " '\u00a0\u202f\u2019"  # What groups thousands, besides a point or a comma.
_NUMBER = re.compile(
    r"[-+\u2212]?(?:(?:\d+(?:[.,]\d+|\.)?|[.,]\d+)(?:[eE][-+]?\d+)?|"
    rf"\d{{1,3}}(?:[.,{_SPACERS}]\d{{3}})+(?:[.,]\d+)?)",
    re.ASCII,
)
_MISSING = re.compile(
    r"|[-+]?(nan|inf|infinity)|#?n/?a|null|none|nil|-+|[.?*\u2013\u2014]|"
    r"<na>|missing|invalid|leads? ?off|#\w+[!?]",
    re.IGNORECASE,
)
_DAY = r"\d{1,4}[-./ ] ?(?:\d{1,2}|[^\W\d]{3,9}\.?)[-./ ] ?\d{1,4}|[^\W\d]{3,9}\.? \d{1,2},? \d{4}"
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)?")
_DATE = re.compile(_DAY)
_CLOCK = re.compile(
    rf"\[?(?:(?P<day>{_DAY}|\d+ days?),?[T _]+)?"
    r"(?:(?P<h>\d{1,4}):)?(?P<m>\d{1,5}):(?P<s>\d\d?)(?:[.,:](?P<fraction>\d{1,12}))?"
    r" ?(?P<half>[AaPp][Mm])? ?(?:Z|UTC|GMT)?(?:(?P<zone_h>[-+]\d\d):?(?P<zone_m>\d\d)?)?"
    rf"(?: (?P<day_after>{_DAY}))?\]?"
)


def kind_of_cell(cell: str) -> CellKind:
    """What a cell holds, once stripped of `PADDING`."""
    if len(cell) > 80:
        return "text"
    if _NUMBER.fullmatch(cell):
        return "number"
    if _MISSING.fullmatch(cell):
        return "missing"
    if _CLOCK.fullmatch(cell):
        return "clock"
    return "date" if _DATE.fullmatch(cell) else "text"


@dataclass(frozen=True)
class NumberStyle:
    """A column's decimal mark and its mark between thousands. Either is empty if none was seen."""

    decimal: str = ""
    grouping: str = ""

    @classmethod
    def of(cls, numbers: Sequence[str]) -> "NumberStyle":
        marks = Counter(re.sub(r"[^.,]", "", number) for number in numbers)
        for pattern in marks:
            if len(set(pattern)) == 2:
                return cls(pattern[-1], pattern[0])
        mark = max(".,", key=lambda mark: sum(count for pattern, count in marks.items() if mark in pattern))
        marked = [number for number in numbers if mark in number]
        if not marked:
            return cls()
        # 998, 999, 1.000, 1.001 are whole numbers: only those that reach a thousand have a mark.
        plain = [number.lstrip("-+\u2212") for number in numbers if mark not in number]
        grouped = all(re.fullmatch(r"\D?[1-9]\d{0,2}([.,]\d{3})+", number) for number in marked)
        if grouped and (any(len(pattern) > 1 for pattern in marks) or max(map(len, plain), default=0) == 3):
            return cls("", mark)
        return cls(mark)

    def parse(self, cells: pd.Series) -> Floats:
        """The numbers in a column of strings, NaN where there is none."""
        changes = {"\u2212": "-", **dict.fromkeys(_SPACERS + self.grouping)}
        if self.decimal == ",":
            changes[","] = "."
        cleaned = cells.str.strip(PADDING).str.translate(str.maketrans(changes))
        return pd.to_numeric(cleaned, errors="coerce").to_numpy(np.float64, na_value=np.nan)


@dataclass
class Clock:
    """Reads a column of times of day, elapsed times or timestamps, one piece after another.

    Dates are settled last, from all of them: only the next day shows whether 01/02 is in January.
    """

    _seconds: list[Floats] = field(default_factory=list)
    _day_numbers: list[np.ndarray] = field(default_factory=list)
    _days: dict[str, int] = field(default_factory=lambda: {"": 0})
    _has_hours: bool = False
    _has_fractions: bool = False
    _is_iso: bool | None = None

    @property
    def is_ambiguous(self) -> bool:
        """Whether every time is like 12:30, which may be in minutes or in hours."""
        return not (self._is_iso or self._has_hours or self._has_fractions)

    def add(self, cells: pd.Series, day_cells: pd.Series | None = None) -> None:
        if self._is_iso is None:
            self._is_iso = _ISO.fullmatch(str(cells.iloc[0])) is not None
        if self._is_iso:  # The commonest spelling, and one that pandas reads ten times as fast.
            stamps = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
            micros = stamps.to_numpy("datetime64[us]")  # Nanoseconds would overflow on a garbled year.
            self._seconds.append((micros - np.datetime64(0, "us")) / np.timedelta64(1, "s"))
            return
        parts = cells.str.strip(PADDING).str.extract(f"^{_CLOCK.pattern}$")
        hours, minutes, seconds, zone_h, zone_m = (
            parts[name].astype(float).to_numpy() for name in ("h", "m", "s", "zone_h", "zone_m")
        )
        self._has_hours |= not np.isnan(hours).all()
        self._has_fractions |= bool(parts["fraction"].notna().any())
        if parts["half"].notna().any():
            hours = hours % 12 + 12 * parts["half"].str.lower().eq("pm").to_numpy(bool)
        zone_s = np.nan_to_num(zone_h) * HOUR_S + np.copysign(np.nan_to_num(zone_m) * 60, zone_h)
        fraction = ("0." + parts["fraction"].fillna("0")).astype(float).to_numpy()
        self._seconds.append(np.nan_to_num(hours) * HOUR_S + minutes * 60 + seconds + fraction - zone_s)

        days = parts["day"].fillna(parts["day_after"]) if day_cells is None else day_cells.str.strip(PADDING)
        numbers, distinct = pd.factorize(days.fillna("").where(parts["s"].notna(), ""))
        known = np.array([self._days.setdefault(day, len(self._days)) for day in distinct], np.int32)
        self._day_numbers.append(known[numbers])

    def seconds(self) -> Floats:
        """Seconds from an arbitrary origin, NaN where a cell held no time."""
        seconds = np.concatenate(self._seconds)
        if self._is_iso:
            return seconds
        if len(self._days) > 2 and (days := _day_counts(list(self._days)[1:])) is not None:
            return seconds + np.append(np.nan, days)[np.concatenate(self._day_numbers)] * DAY_S
        period = DAY_S if self._has_hours else HOUR_S
        timed = ~np.isnan(seconds)
        steps = np.diff(seconds[timed], prepend=seconds[timed][:1])
        seconds[timed] += period * np.cumsum(steps < -period / 2)
        return seconds


def _day_counts(days: list[str]) -> Floats | None:
    """Days since the first, by the reading of day and month that keeps the dates closest together."""
    readings = []
    for day_first in (False, True):
        try:
            counts = [
                int(day.split()[0]) if "day" in day else dates.parse(day, dayfirst=day_first).toordinal()
                for day in days
            ]
        except (ValueError, OverflowError):
            continue
        readings.append(np.array(counts, float) - counts[0])
    return min(readings, key=np.ptp, default=None)
