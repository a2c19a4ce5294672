"""Read a column of RR intervals."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats
from ecgsig.beats import CLASSES, Beats
from ecgsig.delimited import Delimited, decimal_mark, kind_of_cell, numbers, split
from ecgsig.errors import InputError, ReadError
from ecgsig.intervals import USUAL_S, from_intervals
from ecgsig.io.kinds import kind_of
from ecgsig.io.text.small_table import HEADER_WITHIN, SmallTable, key_of
from ecgsig.spans import Spans

_RR = re.compile(r"(r_?ri?|nni?|ibi)(_?intervals?)?(_in)?(_?(m?s|m?sec|(milli)?seconds))?")
_LABEL, _TIME, _IS_NN = re.compile("label"), re.compile("time_s"), re.compile("is_nn")
_FEWEST_ROWS = 5
_SMOOTH, _PEAKED = 0.05, 8.0  # The correlation of each step with the next, and the kurtosis of the steps.


def holds_intervals(path: Path, *, needs_heading: bool) -> bool:
    """Whether a column is headed so and none as an ECG, or the only column could be nothing but intervals.

    An ECG in a converter's counts has such values too, but its QRS complexes rise over several samples and
    stand far out from the rest, again and again.
    """
    try:
        file = Delimited.open(path, if_binary="")
    except (ReadError, OSError):
        return False
    cells = [
        cell
        for line in file.head[:HEADER_WITHIN]
        for cell in split(line, file.separator)
        if kind_of_cell(cell) == "text"
    ]
    if any(kind_of(cell) == "ecg" for cell in cells if len(cell) > 1):
        return False
    if any(_RR.fullmatch(key_of(cell)) for cell in cells):
        return True
    if needs_heading or cells or file.kinds != ["number"]:
        return False
    values = numbers(pd.Series(file.head, dtype=object), decimal_mark(file.head) or ".").dropna().to_numpy()
    if len(values) < _FEWEST_ROWS or values.min() < 0 or _is_sampled(values):
        return False
    return any(USUAL_S[0] <= np.median(values) * unit_s <= USUAL_S[1] for unit_s in (1, 1e-3))


def _is_sampled(values: Floats) -> bool:
    """Whether large steps come in a row in one direction. An odd interval is followed by a step back."""
    steps = np.diff(values)
    return bool(
        steps[1:] @ steps[:-1] > _SMOOTH * (steps @ steps)
        and np.mean(steps**4) > _PEAKED * np.mean(steps**2) ** 2
    )


def read_intervals(path: Path) -> Beats:
    """The columns ``label``, ``time_s`` and ``is_nn`` of ``NAME.beats.csv`` are used if they are there."""
    table = SmallTable.read(path, _RR)
    intervals, labels, ends_s = table.numbers(table.find(_RR) or 0), None, None
    if (column := table.find(_LABEL)) is not None and table.cells[column].str.upper().isin(CLASSES).all():
        labels = table.cells[column].str.upper().to_numpy("U1")
    if (column := table.find(_TIME)) is not None and np.all(np.diff(times_s := table.numbers(column)) > 0):
        ends_s = times_s
    try:
        beats = from_intervals(intervals, labels, ends_s)
    except InputError as error:
        raise ReadError(f"{path}: {error}") from None
    if (column := table.find(_IS_NN)) is not None:  # It knows of fibrillation and noise too.
        rows = np.flatnonzero(
            table.cells[column].str.lower().isin(("false", "0")).to_numpy() & beats.is_nn(clean=False)[1:]
        )
        gaps = Spans.from_bounds(
            "unreadable", np.column_stack((beats.samples[rows] + 1, beats.samples[rows + 1]))
        )
        return replace(beats, spans=beats.spans | gaps)
    return beats
