"""Samples that arrive as text: a line for each, and a column for each lead."""

import math
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError

_READ_BYTES = _LONGEST_LINE = 1 << 16
_GAPS_AT_ONCE = 1 << 16
_MOST_WAITING = 8  # Lines that are remembered while the leads are not known.


_Cells = list[float | None]
"""A line's numbers: NaN for a missing one, and None for a word."""


class SampleLines:
    """Any line without a number for each lead is one of the ``gaps``.

    The leads are the columns of numbers in the first two lines that agree on them. One line is not enough,
    since a port that is opened gives the end of a line first.
    """

    def __init__(self) -> None:
        self.gaps = self._width = 0
        self._leads: list[int] = []
        self._waiting: deque[_Cells] = deque(maxlen=_MOST_WAITING)

    def chunks(self, source: Any) -> Iterator[Floats]:
        """``(samples, leads)`` of the whole lines in a binary stream, as soon as they are there."""
        rest, is_first = b"", True
        while block := source.read1(_READ_BYTES):
            text, is_first = (rest + block).removeprefix(b"\xef\xbb\xbf" * is_first), False
            *lines, rest = re.split(rb"\r*\n|\r(?=[^\r\n])", text)
            if len(rest) > _LONGEST_LINE:
                raise ReadError("the input has a line of over 64 KiB; send one sample a line, as text")
            yield from self._parsed(lines)
        yield from self._parsed([rest] if rest.strip() else [])

    def _parsed(self, lines: list[bytes]) -> Iterator[Floats]:
        rows: list[_Cells] = []
        for cells in map(_cells, lines):
            if self._leads:
                rows.append(cells)
            elif (layout := _layout(cells))[1] and layout in map(_layout, self._waiting):
                self._width, self._leads = layout
                self.gaps -= len(self._waiting)
                for start in range(0, self.gaps, _GAPS_AT_ONCE):
                    yield np.full((min(self.gaps - start, _GAPS_AT_ONCE), len(self._leads)), np.nan)
                rows = [*self._waiting, cells]
            else:
                self._waiting.append(cells)
                self.gaps += 1
        if rows:
            whole = [x if len(x) == self._width else [None] * self._width for x in rows]
            samples = np.array(whole, np.float64)[:, self._leads]
            samples[np.isinf(samples)] = np.nan
            self.gaps += int(np.isnan(samples).any(axis=1).sum())
            yield samples


def _layout(cells: _Cells) -> tuple[int, list[int]]:
    """The number of cells, and which of them are leads. A line without a number has none."""
    leads = [i for i, x in enumerate(cells) if x is not None]
    return len(cells), leads * any(x is not None and math.isfinite(x) for x in cells)


def _cells(line: bytes) -> _Cells:
    """Where semicolons or tabs part the cells, a comma is a decimal mark. An empty cell is like a word."""
    line = line.replace("\u2212".encode(), b"-").replace(b'"', b"")
    if b";" in line or b"\t" in line:
        texts = re.split(rb"[;\t]", line.replace(b",", b"."))
    else:
        texts = line.split(b"," if b"," in line else None)
    cells: _Cells = [None] * len(texts)
    for number, text in enumerate(texts):
        with suppress(ValueError):
            cells[number] = float(text)
    return cells
