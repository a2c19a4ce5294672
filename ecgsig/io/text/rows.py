"""Load the chosen columns of a text table, a piece at a time."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats
from ecgsig.delimited import kind_of_cell, numbers, split, words
from ecgsig.errors import ReadError
from ecgsig.io.leads import names_signal
from ecgsig.io.no_sample import no_sample_values
from ecgsig.io.spool import Spool
from ecgsig.io.text.columns import MIN_ROWS, Column
from ecgsig.io.text.headings import split_unit
from ecgsig.io.text.layout import Layout
from ecgsig.io.text.table import TextTable

PIECE_CELLS = 400_000
MAX_GARBLED = 0.01  # A serial link garbles the odd cell, which becomes a gap. More is a misread format.
FOOTER_ROWS = 20


class Loaded:
    """Each lead's ``samples`` and ``no_sample`` values, the ``times`` on the axis, and the ``remarks``.

    NaN stands for a cell that holds no number. Where there is an axis, rows with nothing are dropped.
    """

    def __init__(self, table: TextTable, leads: list[Column]) -> None:
        self.samples, self.times = [Spool() for _ in leads], Spool()
        self.no_sample: list[set[float]] = [set() for _ in leads]
        self.remarks: list[str] = []
        self._garbled, self._first_garbled = 0, ""
        self._headings: dict[str, int] = {}  # Names of signals among the samples, and their first rows.
        for values in self._pieces(table, leads):
            keep = ~np.isnan(values).all(axis=0) if table.axis and table.key is None else slice(None)
            for spool, piece in zip([*self.samples, self.times], values, strict=False):
                spool.append(piece[keep])
            self.no_sample = [a | no_sample_values(b) for a, b in zip(self.no_sample, values, strict=False)]
        self._check(table.layout, leads)

    def _pieces(self, table: TextTable, leads: list[Column]) -> Iterator[list[Floats]]:
        layout, axis, key = table.layout, table.axis, table.key
        numeric = [*leads, axis] if axis and not axis.clock else leads
        decimal = "," if layout.separator != "," and any(c.decimal == "," for c in numeric) else "."
        marks = {column.position: column.decimal or decimal for column in numeric}
        days = [position for position, kind in enumerate(layout.kinds) if kind == "date"][:1]
        used = {*marks, *days, *(n for n in (axis.position if axis else None, key) if n is not None)}
        # pandas parses the plain columns; the others, and any piece with a stray word in it, come as text.
        as_text = {position for position in used if marks.get(position) != decimal}
        for frame in frames(layout, self.remarks, usecols=list(used), as_text=as_text, decimal=decimal):
            streams = None if key is None else words(frame[key]).str.lower().reindex(frame.index)
            parts = [frame[streams == lead.stream] if lead.stream else frame for lead in leads]
            pairs = zip(numeric, [*parts, parts[0]], strict=False)
            values = [self._numbers(part[c.position], c, marks[c.position]) for c, part in pairs]
            if axis and axis.clock:
                values.append(axis.clock.read(parts[0][axis.position], *(parts[0][day] for day in days)))
            yield values

    def _numbers(self, cells: pd.Series, column: Column, decimal: str) -> Floats:
        values = numbers(cells, decimal)
        if len(unread := words(cells[values.isna()])):
            names = ((split_unit(cell)[0], row) for row, cell in unread.drop_duplicates()[:MIN_ROWS].items())
            self._headings |= {name: row for name, row in names if name != column.name and names_signal(name)}
            garbled = unread[unread.str.contains(r"\d").astype(bool)]
            self._garbled += len(garbled)
            for row, cell in garbled[: 0 if self._first_garbled else 1].items():
                shown = repr(cell[:20]) if re.match(r"\W{0,2}\d", cell) else "a text"  # Which may be a name.
                self._first_garbled = f"{shown} in {column.title}, data row {row + 1:,}"
        return values.where(values.abs() < 1e100).to_numpy()

    def _check(self, layout: Layout, leads: list[Column]) -> None:
        rows = sum(map(len, self.samples)) // (1 if leads[0].stream else len(leads))
        above = [[*filter(None, split(line, layout.separator))] for line in layout.preamble]
        below = ([*filter(None, split(line, layout.separator))] for line in set(self.remarks))
        names = [split_unit(cell.lstrip("# "))[0] for cells in below if cells not in above for cell in cells]
        names += [name for name, row in self._headings.items() if row < rows - MIN_ROWS]
        if name := next(filter(names_signal, names), None):
            raise ReadError(
                f"{layout.path} has leads stacked one below the other, as a second heading names {name}; "
                "save it with a column for each lead, or a file for each"
            )
        if self._garbled > FOOTER_ROWS + MAX_GARBLED * (sum(map(len, self.samples)) + len(self.times)):
            raise ReadError(
                f"{layout.path}: {self._garbled:,} cells are not numbers, the first being "
                f"{self._first_garbled}; write all numbers one way"
            )


def frames(layout: Layout, remarks: list[str], **options: Any) -> Iterator[pd.DataFrame]:
    """The table in pieces. Comments and repeats of its preamble take no time, and go to ``remarks``."""
    firsts = {cell for line in layout.preamble for cell in split(line, layout.separator)[:1]}
    keys = "|".join(re.escape(cell) for cell in firsts if kind_of_cell(cell) == "text") or "(?!)"
    remark = re.compile(rf"\n[ \"']*(?:#(?![\w/]+[!?]|N/?A)|(?:{keys})(?=[ \"']*[{layout.separator}\n])).*")
    is_quoted = any('"' in line for line in layout.head[len(layout.preamble) :])
    options["quoting"] = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    options["skip_blank_lines"] = not layout.blank_is_gap
    lines, done = islice(layout.lines(), len(layout.preamble), None), 0
    while text := "".join(islice(lines, PIECE_CELLS // max(4, len(layout.kinds)))):
        if found := remark.findall(text := f"\n{text}"):
            remarks += map(str.strip, found)
            text = remark.sub("", text)
        frame = layout.parse(text[1:], **options)
        yield frame.set_axis(frame.index + done)
        done += len(frame)
