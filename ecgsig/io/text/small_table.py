"""A small table with a header that is known by one of its headings, wherever it lies."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats
from ecgsig.delimited import NO_NUMBER, PADDING, Delimited, decimal_mark, is_larger, kind_of_cell, numbers
from ecgsig.errors import ReadError

MAX_BYTES = 256 << 20
HEADER_WITHIN = 100  # Rows.


@dataclass(frozen=True)
class SmallTable:
    """The ``cells`` below the ``headings``, as stripped text, indexed by their line."""

    path: Path
    headings: list[str]
    cells: pd.DataFrame

    @classmethod
    def read(cls, path: Path, known: re.Pattern[str]) -> "SmallTable":
        """Without a heading that matches ``known``, the table starts at its first number and has none."""
        try:
            if is_larger(path, MAX_BYTES):
                raise ReadError(f"{path} is over the limit of {MAX_BYTES >> 20} MB; split it")
            rows = {
                n: [x.strip(PADDING) for x in row]
                for n, row in Delimited.open(path, if_binary="save it as CSV").numbered_rows()
            }
        except (OSError, csv.Error) as error:
            raise ReadError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
        top = list(rows)[:HEADER_WITHIN]
        headers = [n for n in top if any(known.fullmatch(key_of(x)) for x in rows[n])]
        headings = rows[headers[0]] if headers else []
        first = (
            headers[0] + 1 if headers else next((n for n in top if kind_of_cell(rows[n][0]) == "number"), 0)
        )
        body = {
            n: row for n, row in rows.items() if n >= first and row != headings and not _is_comment(row[0])
        }
        cells = pd.DataFrame(list(body.values()), list(body), dtype=object)
        return cls(
            path, headings, cells.reindex(columns=range(max(len(headings), cells.shape[1]))).fillna("")
        )

    def find(self, pattern: re.Pattern[str]) -> int | None:
        return next(
            (n for n, heading in enumerate(self.headings) if pattern.fullmatch(key_of(heading))), None
        )

    def numbers(self, column: int) -> Floats:
        """NaN for an empty cell. Any other that is no number is an error."""
        cells = self.cells[column].astype(object)
        values = numbers(cells, decimal_mark(set(cells[:5000])) or ".").to_numpy()
        for line, cell in cells[np.isnan(values)].items():
            if not NO_NUMBER.fullmatch(cell):
                raise ReadError(f"{self.path}, line {line}: column {column + 1} holds no number")
        return values


def _is_comment(cell: str) -> bool:
    return cell.startswith("#") and not NO_NUMBER.fullmatch(cell)  # Unlike a spreadsheet's #DIV/0!.


def key_of(heading: str) -> str:
    """``rr_ms`` for ``RR (ms)``."""
    return "_".join(re.findall(r"[^\W_]+", heading[:100].casefold()))
