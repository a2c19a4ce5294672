"""Load the chosen columns of a text table, a piece at a time, and keep the rows that are samples."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats
from ecgsig.delimited import numbers, split, words
from ecgsig.errors import ReadError
from ecgsig.io.kinds import names_signal
from ecgsig.io.no_sample import no_sample_values
from ecgsig.io.spool import MARGIN, Spool, Spooled
from ecgsig.io.text.headings import split_unit
from ecgsig.io.text.layout import Layout
from ecgsig.io.text.table import MIN_ROWS, Column, TextTable

MAX_GARBLED = 0.01  # A serial link garbles the odd cell, which becomes a gap. More is a misread format.
FOOTER_ROWS = 20


class Loaded:
    """The ``samples`` of the ``leads``, their ``times`` on the axis, and the ``remarks`` among them.

    NaN stands for a cell that holds no number. The rows are those that are ``kept`` of the file's.
    """

    def __init__(self, table: TextTable, leads: list[Column]) -> None:
        self.remarks: list[str] = []
        self._garbled, self._first_garbled = 0, ""
        self._headings: dict[str, int] = {}  # Names of signals among the samples, and their first rows.
        spools, times, no_sample = [Spool() for _ in leads], Spool(), [set[float]() for _ in leads]
        for values in self._pieces(table, leads):
            keep = ~np.isnan(values).all(axis=0) if table.axis and table.key is None else slice(None)
            for spool, piece in zip([*spools, times], values, strict=False):
                spool.append(piece[keep])
            no_sample = [found | no_sample_values(x) for found, x in zip(no_sample, values, strict=False)]
        cells = sum(map(len, spools))
        self._check(table.layout, rows=cells if leads[0].stream else len(spools[0]), cells=cells + len(times))

        alike = [i for i, spool in enumerate(spools) if len(spool) == len(spools[0])]  # Streams may differ.
        is_empty = np.ravel(np.isnan([spools[i][-MIN_ROWS:] for i in alike]).all(axis=0)).tolist()
        self.kept = _timed_rows(times, is_empty) if table.axis else _untimed_rows(spools[0], is_empty)
        self.leads, self.times = [leads[i] for i in alike], times.view(self.kept)
        self.samples = Spooled([(spools[i].view(self.kept), no_sample[i]) for i in alike])

    def _pieces(self, table: TextTable, leads: list[Column]) -> Iterator[list[Floats]]:
        layout, axis, key = table.layout, table.axis, table.key
        numeric = [*leads, axis] if axis and not axis.clock else leads
        decimal = "," if layout.separator != "," and any(c.decimal == "," for c in numeric) else "."
        marks = {column.position: column.decimal or decimal for column in numeric}
        days = [position for position, kind in enumerate(layout.kinds) if kind == "date"][:1]
        used = {*marks, *days, *(n for n in (axis.position if axis else None, key) if n is not None)}
        # pandas parses the plain columns; the others, and any piece with a stray word in it, come as text.
        as_text = {position for position in used if marks.get(position) != decimal}
        for frame in layout.pieces(self.remarks, usecols=list(used), as_text=as_text, decimal=decimal):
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

    def _check(self, layout: Layout, *, rows: int, cells: int) -> None:
        above = [[*filter(None, split(line, layout.separator))] for line in layout.preamble]
        below = ([*filter(None, split(line, layout.separator))] for line in set(self.remarks))
        names = [split_unit(cell.lstrip("# "))[0] for row in below if row not in above for cell in row]
        names += [name for name, row in self._headings.items() if row < rows - MIN_ROWS]
        if name := next(filter(names_signal, names), None):
            raise ReadError(
                f"{layout.path} has leads stacked one below the other, as a second heading names {name}; "
                "save it with a column for each lead, or a file for each"
            )
        if self._garbled > FOOTER_ROWS + MAX_GARBLED * cells:
            raise ReadError(
                f"{layout.path}: {self._garbled:,} cells are not numbers, the first being "
                f"{self._first_garbled}; write all numbers one way"
            )


def _untimed_rows(samples: Spool, is_empty: list[bool]) -> range:
    """Without a first row that counts the others, and a few last rows with no number. Many are a gap."""
    count, head = len(samples) - int(np.argmin([*is_empty[::-1], True])), samples[:MARGIN]
    return range(int(count > MIN_ROWS and head[0] == count - 1 and not any(head[1:] >= head[0])), count)


def _timed_rows(times: Spool, is_empty: list[bool]) -> range:
    """The rows that are samples, oldest first."""
    kept = range(len(times) - (is_empty[-2:] == [False, True]))  # The last row was cut short.
    head, tail = times.view(kept)[:MARGIN], times.view(kept)[-MARGIN:]
    if np.isnan(head).sum() <= 0.1 * len(head) > 0:  # Unless stamped by packet: totals have numbers, no time.
        kept = kept[int(np.isnan(head).argmin()) : len(kept) - int(np.isnan(tail)[::-1].argmin())]
    head, tail = head[~np.isnan(head)], tail[~np.isnan(tail)]
    if len(head) and len(tail) > 2 and abs(tail[-1] - tail[-2]) > abs(tail[-2] - head[0]) > 0:
        kept = kept[:-1]  # A total of the times, too.
    return kept[::-1] if np.sum(np.diff(head) < 0) > 10 * np.sum(np.diff(head) > 0) else kept
