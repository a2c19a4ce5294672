"""Decide what a column of a text table is: a time axis, a counter, a signal or none of these."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from ecgsig.delimited import decimal_mark, kind_of_cell, numbers
from ecgsig.io.leads import Kind, kind_of
from ecgsig.io.text.clock import Clock
from ecgsig.io.text.headings import names_counter, names_time
from ecgsig.io.text.statements import RATE_NAME, seconds_in

Role = Literal["time", "counter", "signal", "ignored"]

MIN_ROWS = 100  # Two seconds at the lowest rate. A shorter table is a recording only if it says so.
MIN_CORRELATION = 0.3  # Between nearby samples: above 0.5 in an ECG at 100 Hz, near 0 in a list of patients.


class Column:
    """A column, judged by the ``values`` of its first cells. In a long table, one ``stream`` of it."""

    def __init__(self, position: int, name: str, unit: str, kind: str, cells: list[str], day: str) -> None:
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
        return self.name or f"column {self.position + 1}"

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
        if self.role == "time" and not is_time and not names_time(self.name):
            return (True,) * 5  # Some other running total.
        wanders = min(np.mean(self.steps > 0), np.mean(self.steps < 0)) > 0.05
        is_coarse = np.mean(self.steps == 0) > 0.01
        return not is_time, bool(wanders), self.unit_s is None, bool(is_coarse), bool(self.clock)

    def _role(self) -> Role:
        name, kind, moves = self.name, kind_of(self.name), self.steps[self.steps != 0]
        if self.clock:
            return "time" if len(moves) else "ignored"
        is_one_way = len(moves) > 0 and max(np.mean(moves > 0), np.mean(moves < 0)) > 0.95
        counts = max(np.sum(moves == 1), np.sum(moves == -1)) > 0.7 * len(self.steps)
        is_ramp = is_one_way and (len(moves) > MIN_ROWS / 5 or names_time(name))
        if kind == "ecg" and not counts and not is_ramp:
            return "signal"
        if names_time(name) or seconds_in(self.unit):
            return (
                "time" if is_one_way or (len(moves) and kind != "other" and names_time(name)) else "ignored"
            )
        if counts:
            return "counter"
        if is_one_way and len(moves) > 1:
            return "ignored" if names_counter(name) or kind == "other" else "time"
        return "ignored" if re.fullmatch(RATE_NAME, name, re.IGNORECASE) else "signal"


def signal_kinds(signals: list[Column]) -> list[Kind]:
    """What to choose leads by. Where no name is known, a voltage or an only signal may be the ECG."""
    live = [c for c in signals if len(np.unique(c.values)) > 2] or signals
    kinds: list[Kind] = []
    for column in signals:
        kind = kind_of(column.name, column.unit)
        if kind == "unnamed" and column not in live:
            kind = "other"  # A digital input, or an unused channel.
        elif kind == "unknown" and (live == [column] or column.unit):
            kind = "unnamed"
        kinds.append(kind)
    return kinds


def _decimal(cells: set[str]) -> str:
    """A column's decimal mark, if it shows one. In 998, 999, 1.000, 1.001 the point is not it."""
    seen = next((mark for mark in ".," if any(mark in cell for cell in cells)), "")
    is_grouping = max((len(cell.strip("-+\u2212()")) for cell in cells if seen not in cell), default=0) == 3
    return decimal_mark(cells) or (".,".replace(seen, "") if is_grouping else seen)
