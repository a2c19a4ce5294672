"""Decide what each column of a text table is: a time axis, a counter, a signal or none of these."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats
from ecgsig.delimited import decimal_mark, kind_of_cell, numbers
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.leads import Kind, kind_of, names_signal
from ecgsig.io.text.clock import Clock
from ecgsig.io.text.folded import unfold
from ecgsig.io.text.headings import headings, names_counter, names_time, split_unit
from ecgsig.io.text.layout import Layout
from ecgsig.io.text.statements import MAINS_HZ, RATE_NAME, seconds_in, stated_rates
from ecgsig.record import MAX_ARRAY_LEADS

Role = Literal["clock", "time", "counter", "signal", "ignored"]

MIN_ROWS = 100  # Two seconds at the lowest rate. A shorter table is a recording only if it says so.
OUR_TABLES = ("record,status,", "sample,time,label,", "kind,start,", "hour,start,")  # How our outputs start.
SLOW_HZ = 10.0  # Rows further apart are beats, events or trends.
MIN_CORRELATION = 0.3  # Between nearby samples: above 0.5 in an ECG at 100 Hz, near 0 in a list of patients.


@dataclass(frozen=True, eq=False)
class Column:
    """A column, with the ``values`` of the table's first rows. In a long table, one ``stream`` of it."""

    position: int
    name: str
    unit: str
    role: Role
    values: Floats
    decimal: str = ""
    stream: str = ""

    @property
    def title(self) -> str:
        return self.name or f"column {self.position + 1}"

    @property
    def unit_s(self) -> float | None:
        return 1.0 if self.role == "clock" else seconds_in(self.unit) if self.role == "time" else None


@dataclass(frozen=True, eq=False)
class TextTable:
    """A text file's signals, the column that places its rows in time, and the rates that it states.

    A long table has one signal, and a ``key`` that says which stream each row belongs to.
    """

    path: Path
    layout: Layout
    signals: list[Column]
    axis: Column | None
    rates: set[float]
    key: Column | None

    def streams(self, counts: Counter[str]) -> list[Column]:
        """The signal of a long table for each key, the commonest first. An unknown name may be a person's."""
        streams: dict[str, Column] = {}
        for key, _ in counts.most_common():
            name, unit = split_unit(f"channel {key}" if key.isdigit() else key)
            name = name if kind_of(name) != "unknown" else f"stream {len(streams) + 1}"
            column = replace(
                self.signals[0], name=name, unit=unit or self.signals[0].unit, stream=key.lower()
            )
            streams.setdefault(column.stream, column)
        return list(streams.values())

    @property
    def is_timed(self) -> bool:
        return bool(self.rates) or (self.axis is not None and self.axis.role != "counter")

    def looks_sampled(self) -> bool:
        """Whether the first rows look like a recording even with no rate, and not like a list of things."""
        likely = [c for c in self.signals if kind_of(c.name, c.unit) != "other"]
        is_flat = len(likely) == len(self.signals) and not any(_steps(c.values).any() for c in likely)
        return len(self.layout.rows) >= MIN_ROWS and (is_flat or any(_is_smooth(c.values) for c in likely))


def open_table(path: Path) -> TextTable:
    """Raises `NoEcgError` for a file that is plainly no recording."""
    layout = unfold(
        Layout.open(path, if_binary="a WFDB signal file needs its .hea beside it, or a .mat its .info")
    )
    rows, titles = layout.rows, headings(layout)
    keys = (n for n, (name, _) in enumerate(titles) if _names_streams(name, [row[n] for row in rows], titles))
    key = next(keys, None)
    streams = Counter(row[key] for row in rows if key is not None).most_common()
    rows = [row for row in rows if key is None or row[key] == streams[0][0]]
    columns = [_column(layout, [row[n] for row in rows], n, *title) for n, title in enumerate(titles)]
    signals = [column for column in columns if column.role == "signal" and column.position != key]
    axis = min((c for c in columns if c.role in ("clock", "time", "counter")), key=_axis_rank, default=None)
    is_ours = ",".join(column.name for column in columns).startswith(OUR_TABLES)
    if is_ours or not signals or (axis is not None and _lists_events(axis, signals)):
        raise NoEcgError(f"{path} is a table of something other than samples")
    rates = stated_rates(layout.preamble, layout.separator)
    for column in (c for c in columns if re.fullmatch(RATE_NAME, c.name, re.IGNORECASE)):
        if len(stated := set(column.values[:MIN_ROWS].tolist())) == 1:
            rates |= stated - MAINS_HZ if column.name.lower() == "frequency" else stated
    values = [c for c, kind in zip(signals, signal_kinds(signals), strict=True) if kind in ("ecg", "unnamed")]
    if key is not None and len(values) == 1:
        return TextTable(path, layout, values, axis, rates, columns[key])
    if len(streams) > 1 and values:
        raise ReadError(f"{path} mixes signals in several columns; save it with a column for each lead")
    return TextTable(path, layout, signals, axis, rates, None)


def is_recording(path: Path) -> bool:
    """Whether a text file met in a folder deserves a result, even if that will be a failure."""
    if not path.is_file():
        return False
    try:
        table = open_table(path)
    except NoEcgError:
        return False
    except Exception:  # Whatever is wrong must fail this file when it is read, and not end the search.
        return True
    is_long = len(table.layout.rows) >= MIN_ROWS
    is_named = any(kind_of(column.name) == "ecg" for column in table.signals)
    is_fast = bool(table.rates) or (table.is_timed and _is_even(table.axis))
    return (is_fast and (is_long or is_named)) or table.looks_sampled()


def signal_kinds(signals: list[Column]) -> list[Kind]:
    """What to choose leads by. Where no name is known, a voltage or an only signal may be the ECG."""
    live = [c for c in signals if len(np.unique(c.values[~np.isnan(c.values)])) > 2] or signals
    kinds: list[Kind] = []
    for column in signals:
        kind = kind_of(column.name, column.unit)
        if kind == "unnamed" and column not in live:
            kind = "other"  # A digital input, or an unused channel.
        elif kind == "unknown" and (live == [column] or column.unit):
            kind = "unnamed"
        kinds.append(kind)
    return kinds


def _names_streams(name: str, cells: list[str], titles: list[tuple[str, str]]) -> bool:
    """Whether a column says which signal each row is of, rather than what happened at it."""
    keys = set(cells) - {""}
    if cells.count("") > len(cells) / 10 or len(keys) > MAX_ARRAY_LEADS or len(titles) < 2:
        return False
    if name.lower() in ("lead", "channel") and len(keys) > 1:
        return len(keys) < len(cells) / 4 and all(len(key) < 3 or kind_of_cell(key) == "text" for key in keys)
    named = [key for key in keys if len(key) > 1 and names_signal(split_unit(key)[0])]
    if any(kind_of(title) == "ecg" for title, _ in titles):  # Then it takes the ECG and another.
        return len(keys) > 1 and any(kind_of(key) == "ecg" for key in named)
    return bool(named)


def _column(layout: Layout, cells: list[str], position: int, name: str, unit: str) -> Column:
    kind = layout.kinds[position]
    if kind == "clock":
        values = Clock().read(pd.Series(cells, dtype=object))
        is_useful = _steps(values).any() and any(re.search(r":\d+[:.,]\d", c) for c in cells)  # 12:30 is not.
        return Column(position, name, "", "clock" if is_useful else "ignored", values)
    if kind == "number":
        decimal = _decimal({cell for cell in set(cells) if kind_of_cell(cell) == "number"})
        parsed = numbers(pd.Series(cells, dtype=object), decimal or ".")
        values = parsed.where(parsed.abs() < 1e100).to_numpy()
        return Column(position, name, unit, _role(name, unit, values), values, decimal)
    # A lead may be off for all of the first rows, or spelt in a way that loading will then complain of.
    is_spelt_oddly = kind == "text" and all(re.match(r"\W{0,2}\d|$", cell) for cell in cells[:MIN_ROWS])
    is_lead = (kind == "missing" or is_spelt_oddly) and kind_of(name) == "ecg"
    return Column(position, name, unit, "signal" if is_lead else "ignored", np.empty(0))


def _decimal(cells: set[str]) -> str:
    """A column's decimal mark, if it shows one. In 998, 999, 1.000, 1.001 the point is not it."""
    seen = next((mark for mark in ".," if any(mark in cell for cell in cells)), "")
    is_grouping = max((len(cell.strip("-+\u2212()")) for cell in cells if seen not in cell), default=0) == 3
    return decimal_mark(cells) or (".,".replace(seen, "") if is_grouping else seen)


def _role(name: str, unit: str, values: Floats) -> Role:
    steps = _steps(values)
    moves = steps[steps != 0]
    is_one_way = len(moves) > 0 and max(np.mean(moves > 0), np.mean(moves < 0)) > 0.95
    counts = len(steps) > 0 and max(np.mean(steps == 1), np.mean(steps == -1)) > 0.7
    if (
        kind_of(name) == "ecg"
        and not counts
        and not (is_one_way and (len(moves) > MIN_ROWS / 5 or names_time(name)))
    ):
        return "signal"
    if names_time(name) or seconds_in(unit):
        is_axis = is_one_way or (len(moves) > 0 and kind_of(name) != "other" and names_time(name))
        return "time" if is_axis else "ignored"
    if counts:
        return "counter"
    if is_one_way and len(moves) > 1:
        return "ignored" if names_counter(name) or kind_of(name) == "other" else "time"
    return "ignored" if re.fullmatch(RATE_NAME, name, re.IGNORECASE) else "signal"


def _axis_rank(column: Column) -> tuple[bool, bool, bool, bool, bool]:
    """Time before a counter; a known unit; one direction; a tick for every row; numbers, which parse fast."""
    steps = _steps(column.values)
    is_time = (
        column.role == "clock" or (column.role == "time" and _is_even(column)) or column.unit_s is not None
    )
    wanders = min(np.mean(steps > 0), np.mean(steps < 0)) > 0.05
    is_coarse = np.mean(steps == 0) > 0.01
    if column.role == "time" and not is_time and not names_time(column.name):
        return True, True, True, True, True  # Some other running total.
    return not is_time, bool(wanders), column.unit_s is None, bool(is_coarse), column.role == "clock"


def _lists_events(axis: Column, signals: list[Column]) -> bool:
    steps = np.abs(_steps(axis.values))
    if axis.unit_s is None or np.mean(steps == 0) > 0.5 or np.median(steps) * axis.unit_s < 1 / SLOW_HZ:
        return False
    return not (_is_even(axis) and any(kind_of(c.name) == "ecg" and _is_smooth(c.values) for c in signals))


def _is_even(axis: Column | None) -> bool:
    """Whether most steps are alike, as a sampling clock's are even when rounded. Repeats are not counted."""
    steps = np.abs(_steps(axis.values)) if axis else np.empty(0)
    moves = steps[steps > 0]
    return len(moves) > 0 and bool(np.mean(np.abs(moves / np.median(moves) - 1) < 0.51) > 0.5)


def _is_smooth(values: Floats) -> bool:
    if not _steps(values).any():
        return False
    centred = values[~np.isnan(values)] - np.nanmean(values)
    power = centred @ centred
    return any(abs(centred[lag:] @ centred[:-lag]) > MIN_CORRELATION * power for lag in (1, 2))


def _steps(values: Floats) -> Floats:
    return np.diff(values[~np.isnan(values)])
