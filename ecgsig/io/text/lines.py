"""Samples that arrive as text: a line for each, and a column for each lead."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError

_READ_BYTES = _LONGEST_LINE = 1 << 16
_GAPS_AT_ONCE = 1 << 16


class SampleLines:
    """The first line of numbers decides the leads. Any line that is not like it is one of the ``gaps``."""

    def __init__(self) -> None:
        self.gaps = self._leads = 0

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
        rows = []
        for line in lines:
            row = _numbers(line)
            if not self._leads and row and not any(map(math.isnan, row)):
                self._leads = len(row)
                for start in range(0, self.gaps, _GAPS_AT_ONCE):
                    yield np.full((min(self.gaps - start, _GAPS_AT_ONCE), self._leads), np.nan)
            row = row if len(row) == self._leads else [math.nan] * self._leads
            self.gaps += not row or any(map(math.isnan, row))
            rows += [row] if row else []
        if rows:
            yield np.array(rows)


def _numbers(line: bytes) -> list[float]:
    """NaN for a cell that is none. Where semicolons or tabs part the cells, a comma is a decimal mark."""
    if b";" in line or b"\t" in line:
        cells = re.split(rb"[;\t]", line.replace(b",", b".").strip(b"; \r"))
    else:
        cells = line.strip(b", \r").split(b",") if b"," in line else line.split()
    values = [math.nan] * len(cells)
    for number, cell in enumerate(cells):
        with suppress(ValueError):
            values[number] = value if math.isfinite(value := float(cell)) else math.nan
    return values
