"""The CSV files: a record's beats, events and hours, and the summary of a folder."""

import csv
import itertools
from collections.abc import Callable, Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ecgsig import io
from ecgsig.arrays import Floats
from ecgsig.batch.result import Result
from ecgsig.rhythm.figures import Summary
from ecgsig.rhythm.time_of_day import clock

_SUMMARY_FIELDS = tuple(field.name for field in fields(Summary))
FIGURES = frozenset(_SUMMARY_FIELDS) - {"warnings"}
START_OF_DAY = "start_of_day_s"  # Among the figures of a result, with --clock.
_CLOCKS = ("start_clock", "hr_min_clock", "hr_max_clock")
_LATER = _SUMMARY_FIELDS.index("nn_covered_pct")  # Released columns keep their places.
_FIGURE_COLUMNS = (*_SUMMARY_FIELDS[:_LATER], *_CLOCKS, *_SUMMARY_FIELDS[_LATER:])
SUMMARY_COLUMNS = ("record", "status", "reason", "leads", "fs", *_FIGURE_COLUMNS)
BETWEEN_WARNINGS = " | "
OUTDATED = "This result lacks figures and warnings that ecgsig now gives; label the recording again."

_CELLS = {"f": "%.4f", "i": "%d"}
_NAMED_CELLS = {"morphology": "%.0f", "template": "%.0f"}
_ROWS_AT_ONCE = 20_000  # Bounds the memory that a record of a million beats needs.


def write_table(
    path: Path, columns: dict[str, np.ndarray], of_day_s: Callable[[Floats], Floats] | None = None
) -> None:
    """A table of numbers and plain words. One format call per block is several times faster than pandas.

    Given what turns its times into times of day, it ends in the column ``clock``.
    """
    if of_day_s is not None:
        times_s = columns["time_s" if "time_s" in columns else "start_s"]
        columns = columns | {"clock": clock(of_day_s(times_s))}
    formats = (_NAMED_CELLS.get(name) or _CELLS.get(x.dtype.kind, "%s") for name, x in columns.items())
    row = ",".join(formats) + "\n"
    with path.open("wb") as file:
        file.write((",".join(columns) + "\n").encode("ascii"))
        for start in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
            block = [column[start : start + _ROWS_AT_ONCE].tolist() for column in columns.values()]
            cells = tuple(itertools.chain.from_iterable(zip(*block, strict=True)))
            file.write((row * len(block[0]) % cells).replace("nan", "").encode("ascii"))


def has_every_figure(result: Result) -> bool:
    """False for the result of a release that looked for less."""
    return result.figures.keys() >= FIGURES


def summary_of(result: Result) -> Summary:
    """The stored figures, ``None`` where there is none. A record that was not fully examined says so."""
    figures: dict[str, Any] = {name: result.figures.get(name) for name in FIGURES}
    return Summary(**figures, warnings=_warnings(result))


def _warnings(result: Result) -> tuple[str, ...]:
    outdated = [OUTDATED] if result.status == "ok" and not has_every_figure(result) else []
    return (*result.warnings, *outdated)


def clock_times(figures: dict[str, Any]) -> dict[str, float | None]:
    """The time in the recording of each of the summary's clocks. A result may store its time of day."""
    return dict(zip(_CLOCKS, (0, figures.get("hr_min_at_s"), figures.get("hr_max_at_s")), strict=True))


def summary_row(result: Result, as_cell: Callable[[str], str] = io.escaped) -> list[Any]:
    """The values of `SUMMARY_COLUMNS`, ``None`` where there is none. Text goes through `as_cell`."""
    cells: dict[str, Any] = {**result.figures, **dict.fromkeys(_CLOCKS)}
    cells["warnings"] = as_cell(BETWEEN_WARNINGS.join(_warnings(result)))
    if (start_s := result.figures.get(START_OF_DAY)) is not None:
        for name, at_s in clock_times(cells).items():
            of_day_s = None if at_s is None else result.figures.get(name, start_s + at_s)
            cells[name] = None if of_day_s is None else clock([of_day_s]).item()
    text = map(as_cell, (result.record, result.status, result.reason, ",".join(result.leads)))
    return [*text, result.fs, *map(cells.get, _FIGURE_COLUMNS)]


def write_summary(path: Path, results: Iterable[Result]) -> None:
    with (
        io.atomic(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        table = csv.writer(file)
        table.writerow(SUMMARY_COLUMNS)
        table.writerows(summary_row(result, io.as_text_cell) for result in results)
