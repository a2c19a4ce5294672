"""Decide which columns of a text table are signals and which its time axis, and whether it is a recording."""

import re
from collections import Counter
from copy import copy
from pathlib import Path
from typing import Literal

import numpy as np

from ecgsig.delimited import decimal_mark, kind_of_cell, numbers
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.kinds import Kind, kind_of, names_signal
from ecgsig.io.lead_names import shown_name
from ecgsig.io.leads import UNKNOWN
from ecgsig.io.text.clock import Clock
from ecgsig.io.text.containers import open_layout
from ecgsig.io.text.headings import COUNTER_NAME, TIME_NAME, familiar_cells, headings, split_unit
from ecgsig.io.text.layout import unfold
from ecgsig.io.text.statements import MAINS_HZ, RATE_NAME, seconds_in, stated_rates
from ecgsig.record import MAX_ARRAY_LEADS

Role = Literal["time", "counter", "signal", "ignored"]

MIN_ROWS = 100  # Two seconds at the lowest rate. A shorter table is a recording only if it says so.
MIN_CORRELATION = 0.3  # Between nearby samples: above 0.5 in an ECG at 100 Hz, near 0 in a list of patients.
OUR_TABLES = ("record,status,", "sample,time,label,")  # How summary.csv and NAME.beats.csv start.
SLOW_HZ = 10.0  # Rows further apart are beats, events or trends.
STREAM_NAME = re.compile(
    r"(?i)(data[ _]?)?(source|stream|sensor|signal|channel|variable|measurement|type)([ _]?(name|type|id))?"
)


class Column:
    """A column, judged by the ``values`` of its first cells. In a long table, one ``stream`` of it."""

    def __init__(self, position: int, name: str, unit: str, kind: str, cells: list[str], day: str) -> None:
        import pandas as pd

        self.position, self.name, self.unit, self.stream = position, name, unit, ""
        stamps = [cell for cell in cells if kind == "clock" and re.search(r":\d+[:.,]\d", cell)]  # Not 12:30.
        self.clock = Clock(stamps[len(stamps) // 2], day) if stamps else None
        self.decimal = _decimal({c for c in set(cells) if kind == "number" == kind_of_cell(c)})
        text = pd.Series(cells if stamps or kind == "number" else [], dtype=object)
        parsed = self.clock.read(text) if self.clock else numbers(text, self.decimal or ".").to_numpy()
        self.values = parsed[np.abs(parsed) < 1e100]
        self.steps = np.diff(self.values)
        # A lead may be off for all of the first rows, or spelt in a way that loading will then complain of.
        is_spelt_oddly = kind == "text" and all(re.match(r"\W{0,2}\d|$", cell) for cell in cells[:MIN_ROWS])
        is_lead = (kind == "missing" or is_spelt_oddly) and kind_of(name) == "ecg"
        self.role: Role = self._role() if len(text) else "signal" if is_lead else "ignored"
        self.unit_s = 1.0 if self.clock else seconds_in(unit) if self.role == "time" else None

    @property
    def title(self) -> str:
        """As it may be shown. A line above the samples may name a person."""
        is_unknown = self.role == "signal" and kind_of(self.name) in ("unknown", "other")
        return shown_name(self.name, f"{UNKNOWN if is_unknown else 'column'} {self.position + 1}")

    def is_even(self) -> bool:
        """Whether most steps are alike, as a sampling clock's are even when rounded. Repeats do not count."""
        moves = np.abs(self.steps[self.steps != 0])
        return len(moves) > 0 and bool(np.mean(np.abs(moves / np.median(moves) - 1) < 0.51) > 0.5)

    def is_smooth(self) -> bool:
        centred = self.values - self.values.mean() if self.steps.any() else self.steps
        return any(abs(centred[n:] @ centred[:-n]) > MIN_CORRELATION * (centred @ centred) for n in (1, 2))

    def axis_rank(self) -> tuple[bool, ...]:
        """Time before a counter; one direction; a known unit; a tick for each row; numbers, for speed."""
        is_time = self.unit_s is not None or (self.role == "time" and self.is_even())
        if self.role == "time" and not is_time and not TIME_NAME.search(self.name):
            return (True,) * 5  # Some other running total.
        wanders = min(np.mean(self.steps > 0), np.mean(self.steps < 0)) > 0.05
        is_coarse = np.mean(self.steps == 0) > 0.01
        return not is_time, bool(wanders), self.unit_s is None, bool(is_coarse), bool(self.clock)

    def _role(self) -> Role:
        name, kind, moves = self.name, kind_of(self.name), self.steps[self.steps != 0]
        if self.clock:
            return "time" if len(moves) else "ignored"
        names_time = TIME_NAME.search(name)
        is_one_way = len(moves) > 0 and max(np.mean(moves > 0), np.mean(moves < 0)) > 0.95
        counts = max(np.sum(moves == 1), np.sum(moves == -1)) > 0.7 * len(self.steps)
        is_ramp = is_one_way and (len(moves) > MIN_ROWS / 5 or names_time)
        if kind == "ecg" and not counts and not is_ramp:
            return "signal"
        if names_time or seconds_in(self.unit):
            return "time" if is_one_way or (len(moves) and kind != "other" and names_time) else "ignored"
        if counts:
            return "counter"
        if is_one_way and len(moves) > 1:
            return "ignored" if COUNTER_NAME.fullmatch(name) or kind == "other" else "time"
        return "ignored" if re.fullmatch(RATE_NAME, name, re.IGNORECASE) else "signal"


class TextTable:
    """A text file's ``signals``, the ``axis`` that places its rows in time, and the ``rates`` that it states.

    A long table has one signal, and a column at ``key`` that says which stream each row belongs to.
    Raises `NoEcgError` for a file that is plainly no recording.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.layout = path, unfold(open_layout(path))
        rows, kinds, titles = self.layout.rows, self.layout.kinds, headings(self.layout)
        self.has_known_heading = any(unit or familiar_cells([name]) for name, unit in titles)
        keys = (n for n, title in enumerate(titles) if _names_streams(title[0], [r[n] for r in rows], titles))
        key = next(keys, None)
        streams = Counter(row[key] for row in rows if key is not None).most_common()
        rows = [row for row in rows if key is None or row[key] == streams[0][0]]
        day = rows[len(rows) // 2][kinds.index("date")] if rows and "date" in kinds else ""
        columns = [Column(n, *titles[n], kind, [row[n] for row in rows], day) for n, kind in enumerate(kinds)]
        self.signals = [column for column in columns if column.role == "signal" and column.position != key]
        axes = (column for column in columns if column.role in ("time", "counter"))
        self.axis = min(axes, key=Column.axis_rank, default=None)
        is_ours = ",".join(c.name for c in columns).startswith(OUR_TABLES)
        if is_ours or not self.signals or self._lists_events():
            raise NoEcgError(f"{path} is a table of something other than samples")

        self.rates = stated_rates(self.layout.preamble, self.layout.separator)
        for column in (c for c in columns if re.fullmatch(RATE_NAME, c.name, re.IGNORECASE)):
            if len(stated := set(column.values[:MIN_ROWS].tolist())) == 1:
                self.rates |= stated - MAINS_HZ if column.name.lower() == "frequency" else stated
        self.is_timed = bool(self.rates or (self.axis and self.axis.role == "time"))

        pairs = list(zip(self.signals, signal_kinds(self.signals), strict=True))
        values = [column for column, kind in pairs if kind in ("ecg", "unnamed")]
        values = values or [column for column, kind in pairs if kind == "unknown"]
        if len(streams) > 1 and len(values) > 1:
            raise ReadError(f"{path} mixes signals in several columns; save it with a column for each lead")
        self.key = key if len(values) == 1 else None
        self.signals = self.signals if self.key is None else values

    def streams(self, counts: Counter[str]) -> list[Column]:
        """The signal of a long table for each key, the commonest first. An unknown name may be a person's."""
        streams: dict[str, Column] = {}
        for key, _ in counts.most_common():
            name, unit = split_unit(f"channel {key}" if key.isdigit() else key)
            column = copy(self.signals[0])
            column.name = name if kind_of(name) != "unknown" else f"stream {len(streams) + 1}"
            column.unit, column.stream = unit or column.unit, key.lower()
            streams.setdefault(column.stream, column)
        return list(streams.values())

    def looks_sampled(self) -> bool:
        """Whether the first rows look like a recording even with no rate, and not like a list of things."""
        likely = [c for c in self.signals if kind_of(c.name, c.unit) != "other"]
        is_flat = len(likely) == len(self.signals) and not any(c.steps.any() for c in likely)
        return len(self.layout.rows) >= MIN_ROWS and (is_flat or any(c.is_smooth() for c in likely))

    def _lists_events(self) -> bool:
        if not (axis := self.axis) or axis.unit_s is None or np.mean(axis.steps == 0) > 0.5:
            return False
        holds_ecg = axis.is_even() and any(kind_of(c.name) == "ecg" and c.is_smooth() for c in self.signals)
        return bool(np.median(np.abs(axis.steps)) * axis.unit_s >= 1 / SLOW_HZ) and not holds_ecg


def is_recording(path: Path) -> bool:
    """Whether a text file met in a folder deserves a result, even if that will be a failure."""
    if not path.is_file():
        return False
    try:
        table = TextTable(path)
    except Exception as error:  # Whatever is wrong must fail this file when it is read, not end the search.
        return not isinstance(error, NoEcgError)
    is_long = len(table.layout.rows) >= MIN_ROWS
    is_named = any(kind_of(column.name) == "ecg" for column in table.signals)
    is_fast = bool(table.rates or (table.is_timed and table.axis and table.axis.is_even()))
    return (is_fast and (is_long or is_named)) or table.looks_sampled()


def _names_streams(name: str, cells: list[str], titles: list[tuple[str, str]]) -> bool:
    """Whether a column says which signal each row is of, rather than what happened at it."""
    keys = set(cells) - {""}
    if cells.count("") > len(cells) / 10 or len(keys) > MAX_ARRAY_LEADS or len(titles) < 2:
        return False
    if name.lower() in ("lead", "channel") and len(keys) > 1:
        return len(keys) < len(cells) / 4 and all(len(key) < 3 or kind_of_cell(key) == "text" for key in keys)
    named = [key for key in keys if len(key) > 1 and names_signal(split_unit(key)[0])]
    if STREAM_NAME.fullmatch(name):  # Under another heading, "ECG paused" could be a state.
        named += [key for key in keys if len(key) > 1 and kind_of(key) == "ecg"]
    if any(kind_of(title) == "ecg" for title, _ in titles):  # Then it takes the ECG and another.
        return len(keys) > 1 and any(kind_of(key) == "ecg" for key in named)
    return bool(named)


def signal_kinds(signals: list[Column]) -> list[Kind]:
    """What to choose leads by. Of those not named as ECG, a digital input or an unused channel is none."""
    live = [c for c in signals if len(np.unique(c.values)) > 2] or signals
    kinds = (kind_of(column.name, column.unit) for column in signals)
    return [x if x == "ecg" or column in live else "other" for x, column in zip(kinds, signals, strict=True)]


def _decimal(cells: set[str]) -> str:
    """A column's decimal mark, if it shows one. In 998, 999, 1.000, 1.001 the point is not it."""
    seen = next((mark for mark in ".," if any(mark in cell for cell in cells)), "")
    is_grouping = max((len(cell.strip("-+\u2212()")) for cell in cells if seen not in cell), default=0) == 3
    return decimal_mark(cells) or (".,".replace(seen, "") if is_grouping else seen)
