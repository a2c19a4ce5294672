"""Find a text file's signals and time axis, and tell a recording from any other table."""

import re
from collections import Counter
from copy import copy
from pathlib import Path

import numpy as np

from ecgsig.delimited import kind_of_cell
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.leads import kind_of, names_signal
from ecgsig.io.text.columns import MIN_ROWS, Column, signal_kinds
from ecgsig.io.text.folded import unfold
from ecgsig.io.text.headings import headings, split_unit
from ecgsig.io.text.layout import Layout
from ecgsig.io.text.statements import MAINS_HZ, RATE_NAME, stated_rates
from ecgsig.record import MAX_ARRAY_LEADS

OUR_TABLES = ("record,status,", "sample,time,label,")  # How summary.csv and NAME.beats.csv start.
SLOW_HZ = 10.0  # Rows further apart are beats, events or trends.


class TextTable:
    """A text file's ``signals``, the ``axis`` that places its rows in time, and the ``rates`` that it states.

    A long table has one signal, and a column at ``key`` that says which stream each row belongs to.
    Raises `NoEcgError` for a file that is plainly no recording.
    """

    def __init__(self, path: Path) -> None:
        advice = "save a spreadsheet as CSV; a WFDB signal file needs its .hea beside it, or a .mat its .info"
        self.path, self.layout = path, unfold(Layout.open(path, if_binary=advice))
        rows, kinds, titles = self.layout.rows, self.layout.kinds, headings(self.layout)
        keys = (n for n, title in enumerate(titles) if _names_streams(title[0], [r[n] for r in rows], titles))
        key = next(keys, None)
        streams = Counter(row[key] for row in rows if key is not None).most_common()
        rows = [row for row in rows if key is None or row[key] == streams[0][0]]
        day = rows[len(rows) // 2][kinds.index("date")] if rows and "date" in kinds else ""
        columns = [Column(n, *titles[n], kind, [row[n] for row in rows], day) for n, kind in enumerate(kinds)]
        self.signals = [column for column in columns if column.role == "signal" and column.position != key]
        self.axis = min(
            (c for c in columns if c.role in ("time", "counter")), key=Column.axis_rank, default=None
        )
        if (
            ",".join(c.name for c in columns).startswith(OUR_TABLES)
            or not self.signals
            or self._lists_events()
        ):
            raise NoEcgError(f"{path} is a table of something other than samples")

        self.rates = stated_rates(self.layout.preamble, self.layout.separator)
        for column in (c for c in columns if re.fullmatch(RATE_NAME, c.name, re.IGNORECASE)):
            if len(stated := set(column.values[:MIN_ROWS].tolist())) == 1:
                self.rates |= stated - MAINS_HZ if column.name.lower() == "frequency" else stated
        self.is_timed = bool(self.rates or (self.axis and self.axis.role == "time"))

        pairs = zip(self.signals, signal_kinds(self.signals), strict=True)
        values = [column for column, kind in pairs if kind in ("ecg", "unnamed")]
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
    if any(kind_of(title) == "ecg" for title, _ in titles):  # Then it takes the ECG and another.
        return len(keys) > 1 and any(kind_of(key) == "ecg" for key in named)
    return bool(named)
