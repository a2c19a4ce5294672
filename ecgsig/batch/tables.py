"""The two CSV files: a record's beats, and the summary of a folder."""

import csv
import itertools
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from ecgsig import io
from ecgsig.batch.result import Result
from ecgsig.beats import Beats
from ecgsig.rhythm import Summary

_SUMMARY_FIELDS = tuple(field.name for field in fields(Summary))
FIGURES = frozenset(_SUMMARY_FIELDS) - {"warnings"}
SUMMARY_COLUMNS = ("record", "status", "reason", "leads", "fs", *_SUMMARY_FIELDS)
BETWEEN_WARNINGS = " | "
OUTDATED = "This result lacks figures and warnings that ecgsig now gives; label the recording again."

_CELLS = {"f": "%.4f", "i": "%d"}
_ROWS_AT_ONCE = 20_000  # Bounds the memory that a record of a million beats needs.


def write_beats(path: Path, beats: Beats) -> None:
    """The columns of `Beats.to_frame`. One format call per block is several times faster than pandas."""
    columns = beats.columns()
    row = ",".join(_CELLS.get(column.dtype.kind, "%s") for column in columns.values()) + "\n"
    with io.atomic(path) as partial, partial.open("w", encoding="ascii", newline="") as file:
        file.write(",".join(columns) + "\n")
        for start in range(0, len(beats), _ROWS_AT_ONCE):
            block = [column[start : start + _ROWS_AT_ONCE].tolist() for column in columns.values()]
            cells = tuple(itertools.chain.from_iterable(zip(*block, strict=True)))
            file.write((row * len(block[0]) % cells).replace("nan", ""))


def has_every_figure(result: Result) -> bool:
    """False for the result of a release that looked for less."""
    return result.figures.keys() >= FIGURES


def summary_of(result: Result) -> Summary:
    """The stored figures, ``None`` where there is none. A record that was not fully examined says so."""
    figures: dict[str, Any] = {name: result.figures.get(name) for name in FIGURES}
    outdated = [OUTDATED] if result.status == "ok" and not has_every_figure(result) else []
    return Summary(**figures, warnings=(*result.warnings, *outdated))


def summary_row(result: Result) -> list[Any]:
    """The values of `SUMMARY_COLUMNS`, ``None`` where there is none."""
    summary = summary_of(result)
    cells = vars(summary) | {"warnings": BETWEEN_WARNINGS.join(summary.warnings)}
    return [result.record, result.status, result.reason, ",".join(result.leads), result.fs, *cells.values()]


def write_summary(path: Path, results: Iterable[Result]) -> None:
    with (
        io.atomic(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        table = csv.writer(file)
        table.writerow(SUMMARY_COLUMNS)
        for row in map(summary_row, results):
            table.writerow([io.as_text_cell(cell) if isinstance(cell, str) else cell for cell in row])
