"""Read a table of the stretches of recordings that a study measures."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.io.text.small_table import SmallTable, key_of
from ecgsig.io.text.statements import seconds_in

_UNIT = r"(?:_?time)?(?:_([a-z]+))?"
_RECORD = re.compile(r"record(ing)?(_name)?|file(_?name)?")
_START, _STOP, _DURATION = (
    re.compile(x + _UNIT) for x in ("(?:start|onset|from)", "(?:stop|end|to)", "duration")
)
_ELAPSED = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")


class Epoch(NamedTuple):
    """``about`` has the table's other columns, such as the condition."""

    record: str
    start_s: float
    stop_s: float
    about: dict[str, str]


def read_epochs(path: Path) -> list[Epoch]:
    table = SmallTable.read(path, _START)
    record, start, stop, duration = map(table.find, (_RECORD, _START, _STOP, _DURATION))
    end = duration if stop is None else stop
    if record is None or start is None or end is None or not len(table.cells):
        raise ReadError(f"{path} needs rows under the headings record, start_s and stop_s")
    starts_s = _seconds(table, start, _START)
    stops_s = starts_s + _seconds(table, end, _DURATION) if stop is None else _seconds(table, end, _STOP)
    others = {n: x for n, x in enumerate(table.headings) if x and n not in (record, start, end)}
    epochs = []
    for (line, row), start_s, stop_s in zip(table.cells.iterrows(), starts_s, stops_s, strict=True):
        if not (row[record] and 0 <= start_s < stop_s < np.inf):
            raise ReadError(
                f"{path}, line {line}: an epoch needs a record, a start of 0 or more, and a later stop"
            )
        epochs.append(
            Epoch(row[record], float(start_s), float(stop_s), {x: row[n] for n, x in others.items()})
        )
    return epochs


def _seconds(table: SmallTable, column: int, pattern: re.Pattern[str]) -> Floats:
    """Numbers in the heading's unit, or ``M:SS`` and ``H:MM:SS``, all from the start of the recording."""
    if all(found := [_ELAPSED.fullmatch(cell) for cell in table.cells[column]]):
        parts = [[float(x.replace(",", ".")) for x in each.groups("0")] for each in found if each]
        return np.array(parts) @ [3600, 60, 1]
    heading = pattern.fullmatch(key_of(table.headings[column]))
    if not (unit_s := seconds_in(heading[1]) if heading and heading[1] else 1.0):
        raise ReadError(f"{table.path}: column {column + 1} must be in seconds, minutes or hours")
    return table.numbers(column) * unit_s
