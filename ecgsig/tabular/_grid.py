"""From a delimited text file to named columns of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from ecgsig.errors import ReadError

from ._cells import MISSING, is_text

MAX_BYTES = 2**30
SEPARATORS = "\t;|, "
"""In order of preference: a file with decimal commas can look just as regular when split at its commas."""
HEAD_ROWS = 200
"""The layout is judged from this many rows."""

Row = tuple[int, list[str]]
"""A line number and its cells."""


@dataclass(frozen=True)
class Grid:
    """``cells`` is indexed by line number. Its columns are numbers where pandas could read them so."""

    cells: pd.DataFrame
    has_header: bool
    skipped_lines: list[int]


def read_grid(path: Path, *, header: bool | None, expected: str | None, as_text: bool = False) -> Grid:
    """A row that holds the column name `expected` is the header; `header` overrides the guess."""
    text = _decode(path)
    try:
        separator, width = _separator(text, path)
        head = list(islice(_rows(text, separator), HEAD_ROWS))
        start = _first_row(head, width, expected)
        if header is None:
            header = _is_header(head[start][1], [cells for _, cells in head[start + 1 :]], expected)
        if header is None:
            raise ReadError(
                f"{path} line {head[start][0]} mixes words and numbers, as a header or a faulty row may; "
                "pass --header or --no-header"
            )
        titles = head[start][1] if header else []
        body = islice(_rows(text, separator), start + header, None)
        clean, lines, skipped = _rectangle(body, width, titles, path)
    except csv.Error as error:
        raise ReadError(f"{path} cannot be split into cells ({error}); look for an unclosed quote") from error
    if not lines:
        raise ReadError(f"{path} has a header but no rows; check that it was saved whole")
    cells = pd.read_csv(
        clean,
        header=None,
        na_values=MISSING,
        keep_default_na=False,
        dtype=str if as_text else None,
        low_memory=False,
    )
    cells.index = pd.Index(lines)
    # A header that is one short names neither the empty column after a trailing separator nor R's row names.
    if len(titles) == width - 1 and cells[width - 1].notna().any():
        titles = ["", *titles]
    titles = [title.strip() for title in (titles + [""] * width)[:width]]
    used = [bool(title) or cells[column].notna().any() for column, title in enumerate(titles)]
    cells = cells.loc[:, used]
    cells.columns = _names([title for title, keep in zip(titles, used, strict=True) if keep])
    return Grid(cells, header, [line for line, _ in head[:start]] + skipped)


def plain(name: str) -> str:
    """A column's name as it is matched: without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def _decode(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ReadError(f"{path} is larger than 1 GiB, the limit for a table; keep fewer rows")
        match = charset_normalizer.from_bytes(path.read_bytes()).best()
    except OSError as error:
        raise ReadError(f"cannot read {path}: {error.strerror}; give the path of a CSV file") from error
    if match is None:
        raise ReadError(f"{path} is not a text table; save it as CSV")
    return str(match)


def _rows(text: str, separator: str) -> Iterator[Row]:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))


def _separator(text: str, path: Path) -> tuple[str, int]:
    """The separator that gives the most rows the same number of cells, and that number."""
    best, best_width, best_count = "", 0, 0
    for separator in SEPARATORS:
        widths = Counter(len(cells) for _, cells in islice(_rows(text[: 2**22], separator), HEAD_ROWS))
        for width, count in widths.most_common(1):
            if width > 1 and count > best_count * (1.25 if separator == " " else 1):
                best, best_width, best_count = separator, width, count
    if not best:
        raise ReadError(
            f"{path} has no table of two or more columns; separate them by commas, tabs or spaces"
        )
    return best, best_width


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _first_row(head: list[Row], width: int, expected: str | None) -> int:
    """Where the table starts, below any title."""
    rows = [cells for _, cells in head]
    for number, cells in enumerate(rows):
        if len(cells) >= width - 1 and _filled(cells) > width / 2 and _holds(cells, expected):
            return number
    usual = sorted(map(_filled, rows))[len(rows) // 2]
    all_words = 2 * sum(all(map(is_text, cells)) for cells in rows[:30]) > len(rows[:30])
    for number, cells in enumerate(rows):
        if not any(map(is_text, cells)):
            return number
        # In a narrow table 'Exported,today' could pass for a header, but a fuller row of words follows it.
        outdone = any(
            sum(map(is_text, later)) >= width > _filled(cells) for later in rows[number + 1 : number + 10]
        )
        if len(cells) >= width - 1 and _filled(cells) > usual / 2 and (all_words or not outdone):
            return number
    return 0


def _holds(cells: list[str], name: str | None) -> bool:
    return name is not None and plain(name) in map(plain, cells)


def _is_header(first: list[str], below: list[list[str]], expected: str | None) -> bool | None:
    """``None`` if the first row has words above only a few of the numeric columns."""
    if _holds(first, expected):
        return True
    counting = [cell.strip() for cell in first if cell.strip() and not is_text(cell)]
    if len(counting) > 2 and counting == [str(number) for number in range(len(counting))]:
        return True  # pandas' default column names
    columns = [[row[column] for row in below if column < len(row)] for column in range(len(first))]
    numeric = [2 * sum(map(is_text, column)) < len(column) for column in columns]
    if any(numeric):
        above = [
            is_text(cell) for cell, numbers in zip(first, numeric, strict=True) if numbers and cell.strip()
        ]
        return any(above) and (2 * sum(above) >= len(above) or None)
    return not any(cell in column for cell, column in zip(first, columns, strict=True))


def _rectangle(
    rows: Iterable[Row], width: int, titles: list[str], path: Path
) -> tuple[io.BytesIO, list[int], list[int]]:
    """The rows as regular CSV, their line numbers, and the lines that were notes or a repeated header."""
    clean = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="")
    writer = csv.writer(clean)
    lines, skipped = [], []
    for line, cells in rows:
        is_note = (width > 2 or len(cells) == 1) and is_text(cells[0]) and not any(cells[1:])
        if is_note or cells == titles:
            skipped.append(line)
        elif len(cells) < width or _filled(cells[width:]):
            raise ReadError(
                f"{path} line {line} has {len(cells)} cells where others have {width}; mend or delete it"
            )
        else:
            writer.writerow(cells[:width])
            lines.append(line)
    data = clean.detach()
    data.seek(0)
    return data, lines, skipped


def _names(titles: list[str]) -> list[str]:
    """A unique name for each column. One without a title is named by its number, from 1."""
    counts = Counter(titles)
    return [
        title if title and counts[title] == 1 else f"{title} ({number})" if title else str(number)
        for number, title in enumerate(titles, 1)
    ]
