"""Load the chosen columns of a text table, a piece at a time."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats, Mask
from ecgsig.errors import ReadError
from ecgsig.io.text.cells import PADDING, Clock, NumberStyle, kind_of_cell
from ecgsig.io.text.columns import Column, TextTable
from ecgsig.io.text.layout import SPACES, split

PIECE_ROWS = 100_000
MAX_GARBLED = 0.01  # A serial link garbles the odd cell, which becomes a gap. More is a misread format.
FOOTER_ROWS = 20


def load(table: TextTable, leads: list[Column]) -> tuple[Floats, Floats | None]:
    """The ``(rows, leads)`` samples, NaN where a cell holds no number, and the axis's value for each row."""
    layout, axis = table.layout, table.axis
    numeric = [*leads, axis] if axis and axis.role != "clock" else leads
    decimal = "," if layout.separator != "," and any(c.style.decimal == "," for c in numeric) else "."
    styles = {c.position: NumberStyle(c.style.decimal or decimal, c.style.grouping) for c in numeric}
    # pandas parses the plain columns; the others, and any piece with a stray word in it, come as text.
    as_text = {position for position, style in styles.items() if style != NumberStyle(decimal)}
    day = layout.kinds.index("date") if "date" in layout.kinds else None
    clock = Clock() if axis and axis.role == "clock" else None
    if axis and clock:
        as_text |= {axis.position} if day is None else {axis.position, day}

    pieces: list[Floats] = []
    garbled: list[tuple[int, str, str]] = []
    rows = count = 0
    for frame in _frames(table, {0, *styles, *as_text}, as_text, decimal):
        if axis is None:
            frame = frame[~_is_remark(frame[0], layout.preamble, layout.separator)]
        piece = np.empty((len(frame), len(numeric)))
        for values, column in zip(piece.T, numeric, strict=True):
            values[:], wrong = _numbers(frame[column.position], styles[column.position])
            garbled += [(rows + row, column.title, cell) for row, cell in wrong[: FOOTER_ROWS - len(garbled)]]
            count += len(wrong)
        if axis and clock:
            clock.add(frame[axis.position], None if day is None else frame[day])
        pieces.append(piece)
        rows += len(piece)
    if count > FOOTER_ROWS + MAX_GARBLED * rows * len(numeric):
        row, title, cell = garbled[0]
        raise ReadError(
            f"{table.path}: {count:,} cells are not numbers, the first being {cell[:20]!r} in {title}, "
            f"data row {row + 1:,}; write all numbers one way"
        )
    values = np.concatenate(pieces)
    values[~(np.abs(values) < 1e100)] = np.nan
    return values[:, : len(leads)], clock.seconds() if clock else values[:, -1] if axis else None


def _frames(table: TextTable, wanted: set[int], as_text: set[int], decimal: str) -> Iterator[pd.DataFrame]:
    layout = table.layout
    encoding = "utf_8_sig" if layout.encoding == "utf_8" else layout.encoding
    try:
        with table.path.open(encoding=encoding, errors="replace") as file:
            for _ in islice(file, len(layout.preamble)):
                pass
            yield from pd.read_csv(
                _WithHeader(file, len(layout.kinds), layout.separator),
                sep=r"\s+" if layout.separator == SPACES else layout.separator,
                header=0,
                names=range(len(layout.kinds)),
                index_col=False,
                usecols=sorted(wanted),
                dtype=dict.fromkeys(as_text, object),
                decimal=decimal,
                quoting=csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE,
                skipinitialspace=True,
                skip_blank_lines=not layout.blank_is_gap,
                chunksize=PIECE_ROWS,
                low_memory=False,
            )
    except (ValueError, OverflowError) as error:
        raise ReadError(f"{table.path} is not a well-formed table: {' '.join(str(error).split())}") from error


class _WithHeader:
    """A text stream behind a header of full width. pandas would otherwise trust the first row's width."""

    def __init__(self, file: TextIO, width: int, separator: str) -> None:
        self._file, self._header = file, separator.join(map(str, range(width))) + "\n"

    def read(self, size: int = -1) -> str:
        header, self._header = self._header, ""
        return header + self._file.read(size)

    def __iter__(self) -> Iterator[str]:
        return iter(self.read().splitlines(keepends=True))


def _numbers(cells: pd.Series, style: NumberStyle) -> tuple[Floats, list[tuple[int, str]]]:
    """A column's numbers, and the row and text of each cell that has a digit and yet is no number."""
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(np.float64), []
    texts = cells.astype(object).where(cells.notna(), "").map(str)
    values = style.parse(texts)
    unread = texts.to_numpy()
    return values, [
        (int(i), unread[i]) for i in np.flatnonzero(np.isnan(values)) if any(map(str.isdigit, unread[i]))
    ]


def _is_remark(firsts: pd.Series, preamble: list[str], separator: str) -> Mask:
    """Rows that are a comment or a repeat of the header. They take no time, unlike an empty cell."""
    if firsts.dtype.kind in "iuf":
        return np.zeros(len(firsts), bool)
    headers = {cells[0] for line in preamble if (cells := split(line, separator))}
    texts = [cell.strip(PADDING) if isinstance(cell, str) else "" for cell in firsts]
    return np.array(
        [(text in headers or text[:1] == "#") and kind_of_cell(text) == "text" for text in texts], bool
    )
