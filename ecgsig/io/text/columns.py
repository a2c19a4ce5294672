"""Decide what each column of a text table is: a time axis, a counter, a signal or none of these."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.leads import Kind, kind_of
from ecgsig.io.text.cells import Clock, NumberStyle, kind_of_cell
from ecgsig.io.text.layout import Layout, read_layout
from ecgsig.io.text.preamble import (
    RATE_NAME,
    has_too_few_names,
    headings,
    names_counter,
    names_time,
    seconds_in,
    stated_rates,
)

Role = Literal["clock", "time", "counter", "signal", "ignored"]

MIN_ROWS = 100  # Two seconds at the lowest rate. A shorter table is a recording only if it says so.
OUR_TABLES = ("record,status,", "sample,time,label,")  # How summary.csv and NAME.beats.csv start.
SLOW_HZ = 10.0  # Rows further apart are beats, events or trends.
MIN_CORRELATION = 0.3  # Between nearby samples: above 0.5 in an ECG at 100 Hz, near 0 in a list of patients.


@dataclass(frozen=True, eq=False)
class Column:
    """A column, with the ``values`` of the table's first rows."""

    position: int
    name: str
    unit: str
    role: Role
    style: NumberStyle
    values: Floats

    @property
    def title(self) -> str:
        return self.name or f"column {self.position + 1}"

    @property
    def unit_s(self) -> float | None:
        return 1.0 if self.role == "clock" else seconds_in(self.unit) if self.role == "time" else None


@dataclass(frozen=True, eq=False)
class TextTable:
    """A text file's signals, the column that places its rows in time, and the rates that it states."""

    path: Path
    layout: Layout
    signals: list[Column]
    axis: Column | None
    rates: set[float]

    @property
    def is_timed(self) -> bool:
        return bool(self.rates) or (self.axis is not None and self.axis.role != "counter")

    def looks_sampled(self) -> bool:
        """Whether the first rows look like a recording even with no rate, and not like a list of things."""
        likely = [c for c in self.signals if kind_of(c.name, c.unit) != "other"]
        is_flat = len(likely) == len(self.signals) and not any(_steps(c.values).any() for c in likely)
        return len(self.layout.rows) >= MIN_ROWS and (is_flat or any(_is_smooth(c.values) for c in likely))


def read_table(path: Path) -> TextTable:
    """Raises `NoEcgError` for a file that is plainly no recording."""
    layout = read_layout(path)
    if layout.separator == "," and has_too_few_names(layout):
        raise ReadError(
            f"{path} has more cells in a row than names in its header, as if commas were both separator and "
            "decimal mark; save it with semicolons or decimal points"
        )
    columns = [_column(layout, position, *heading) for position, heading in enumerate(headings(layout))]
    signals = [column for column in columns if column.role == "signal"]
    axis = min((c for c in columns if c.role in ("clock", "time", "counter")), key=_axis_rank, default=None)
    is_ours = ",".join(column.name for column in columns).startswith(OUR_TABLES)
    if is_ours or not signals or (axis is not None and _lists_events(axis, signals)):
        raise NoEcgError(f"{path} is a table of something other than samples")
    rates = stated_rates(layout)
    for column, kind in zip(columns, layout.kinds, strict=True):
        cells = {row[column.position] for row in layout.rows[:MIN_ROWS]}
        if re.fullmatch(RATE_NAME, column.name, re.IGNORECASE) and kind == "number" and len(cells) == 1:
            rates |= set(column.values[:1].tolist())
        if column.name.lower() in ("lead", "channel") and kind == "text" and 1 < len(cells) < MIN_ROWS / 4:
            raise ReadError(f"{path} mixes leads in one column; save it with a column for each lead")
    return TextTable(path, layout, signals, axis, rates)


def is_recording(path: Path) -> bool:
    """Whether a text file met in a folder deserves a result, even if that will be a failure."""
    if path.name == "SHA256SUMS.txt" or not path.is_file():
        return False
    try:
        table = read_table(path)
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


def _column(layout: Layout, position: int, name: str, unit: str) -> Column:
    kind, cells = layout.kinds[position], [row[position] for row in layout.rows]
    if kind == "clock":
        clock = Clock()
        clock.add(pd.Series(cells, dtype=object))
        values = clock.seconds()
        is_useful = _steps(values).any() and not clock.is_ambiguous
        return Column(position, name, "", "clock" if is_useful else "ignored", NumberStyle(), values)
    if kind == "number":
        style = NumberStyle.of([cell for cell in set(cells) if kind_of_cell(cell) == "number"])
        values = style.parse(pd.Series(cells, dtype=object))
        values = np.where(np.abs(values) < 1e100, values, np.nan)
        return Column(position, name, unit, _role(name, unit, values), style, values)
    # A lead may be off for all of the first rows, or spelt in a way that loading will then complain of.
    is_spelt_oddly = kind == "text" and all(re.match(r"\W{0,2}\d|$", cell) for cell in cells[:MIN_ROWS])
    is_lead = (kind == "missing" or is_spelt_oddly) and kind_of(name) == "ecg"
    return Column(position, name, unit, "signal" if is_lead else "ignored", NumberStyle(), np.empty(0))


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
