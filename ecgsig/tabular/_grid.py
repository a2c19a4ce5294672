"""Find the header and the rows of a labelled table."""

import csv
import io
import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pandas as pd

from ecgsig.delimited import (
    ENCODINGS,
    OTHER_SCRIPTS,
    PROBES,
    Delimited,
    decimal_mark,
    kind_of_cell,
    words,
)
from ecgsig.errors import ReadError

MAX_BYTES = 2**30


@dataclass(frozen=True)
class Grid:
    """``cells`` is indexed by line number. Its columns are numbers where pandas could read them so."""

    cells: pd.DataFrame
    decimal: str
    has_header: bool
    skipped_lines: list[int]


def read_grid(path: Path, *, header: bool | None, expected: str | None, decimal: str | None) -> Grid:
    """A row that holds the column name `expected` is the header; `header` overrides the guess."""
    if path.stat().st_size > MAX_BYTES:
        raise ReadError(f"{path} is larger than 1 GiB, the limit for a table; keep fewer rows")
    file = Delimited.open(path, if_binary="save it as CSV", encodings=ENCODINGS + OTHER_SCRIPTS)
    if (width := len(file.kinds)) < 2:
        raise ReadError(
            f"{path} has no table of two or more columns; separate them by commas, tabs or spaces"
        )
    head = [cells for _, cells in islice(file.numbered_rows(), PROBES)]
    start = _first_row(head, width, expected)
    if header is None:
        header = _holds(head[start], expected) or _is_header(file, head[start], head[start + 1 :])
    titles = head[start] if header else []

    text, lines, skipped = io.StringIO(), [], []
    writer = csv.writer(text)
    for number, (line, row) in enumerate(file.numbered_rows()):
        is_note = (width > 2 or len(row) == 1) and not any(row[1:]) and _is_word(row[0])
        if number < start or is_note or row == titles:
            skipped += [] if header and number == start else [line]
        elif len(row) < width or _filled(row[width:]):
            raise ReadError(
                f"{path} line {line} has {len(row)} cells where others have {width}; mend or delete it"
            )
        else:
            writer.writerow(row[:width])
            lines.append(line)
    if not lines:
        raise ReadError(f"{path} has a header but no rows; check that it was saved whole")
    file = replace(file, separator=",")
    cells = file.parse(text.getvalue()).set_axis(lines)
    if decimal == "," or _spellings(cells.select_dtypes(exclude=["number", "bool"]), ",").size:
        cells = file.parse(text.getvalue(), as_text=range(width)).set_axis(lines)
        decimal = decimal or _decimal(cells, path)
    return Grid(_named(cells, titles), decimal or ".", header, skipped)


def plain(name: str) -> str:
    """A column's name as it is matched: without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def without_unit(text: pd.Series) -> pd.Series:
    """``412 ms`` as ``412``, for the commonest unit in a column. Other units stay, and so are not numbers."""
    units = text.str.extract(r"^[-+\u2212(]?[\d.,]*\d\)?(%| [^\d\s]+|[^\W\d]{2,})$")[0].dropna()
    return text.str.removesuffix(units.mode()[0]) if len(units) > len(text) / 2 else text


def _first_row(rows: list[list[str]], width: int, expected: str | None) -> int:
    """Where the table starts, below any title."""
    for number, cells in enumerate(rows):
        if len(cells) >= width - 1 and _filled(cells) > width / 2 and _holds(cells, expected):
            return number
    usual = sorted(map(_filled, rows))[len(rows) // 2] if rows else 0
    counts = [sum(map(_is_word, cells)) for cells in rows[:40]]
    all_words = 2 * counts.count(width) > len(counts)
    for number, (cells, count) in enumerate(zip(rows, counts, strict=False)):
        # In a narrow table 'Exported,today' could pass for a header, but a fuller row of words follows it.
        outdone = not all_words and max(counts[number + 1 : number + 10], default=0) >= width > _filled(cells)
        if not count or (len(cells) >= width - 1 and _filled(cells) > usual / 2 and not outdone):
            return number
    return 0


def _is_header(file: Delimited, first: list[str], below: list[list[str]]) -> bool:
    counting = [cell.strip() for cell in first if cell.strip() and not _is_word(cell)]
    if len(counting) > 2 and counting == [str(number) for number in range(len(counting))]:
        return True  # pandas' default column names
    if "number" not in file.kinds:
        return not any(cell == other for row in below for cell, other in zip(first, row, strict=False))
    above = [
        _is_word(c) for c, kind in zip(first, file.kinds, strict=False) if kind == "number" and c.strip()
    ]
    if 0 < 2 * sum(above) < len(above):
        raise ReadError(
            f"{file.path} starts with a row that mixes words and numbers, as a header or a faulty row may; "
            "pass --header or --no-header"
        )
    return any(above)


def _spellings(cells: pd.DataFrame, marks: str) -> pd.Series:
    """The distinct cells that are like a number with one of these marks, by line."""
    text = pd.concat(
        [pd.Series(dtype=object), *(without_unit(words(cells[c].drop_duplicates())) for c in cells)]
    )
    return text[text.str.fullmatch(rf"[\d\W]*[{marks}]\d[\deE\W]*").astype(bool)]


def _decimal(cells: pd.DataFrame, path: Path) -> str:
    marked = _spellings(cells, ".,")
    doubtful = marked[[kind_of_cell(cell) == "number" and "," in cell for cell in marked]]
    if not (mark := decimal_mark(marked)) and len(doubtful):
        raise ReadError(
            f"{path} line {doubtful.index[0]}: the comma in {doubtful.iloc[0]} may mark decimals or "
            "thousands; pass --decimal , or --decimal ."
        )
    return mark


def _named(cells: pd.DataFrame, titles: list[str]) -> pd.DataFrame:
    """The columns that are in use, each with a name of its own. One with no title is named by its number."""
    # A header that is one short names neither the empty column after a trailing separator nor R's row names.
    if len(titles) == cells.shape[1] - 1 and cells.iloc[:, -1].notna().any():
        titles = ["", *titles]
    padded = zip(cells, [title.strip() for title in titles] + [""] * cells.shape[1], strict=False)
    used = {column: title for column, title in padded if title or cells[column].notna().any()}
    names = [
        title if title and list(used.values()).count(title) == 1 else f"{title} ({n})" if title else str(n)
        for n, title in enumerate(used.values(), 1)
    ]
    return cells[list(used)].set_axis(names, axis=1)


def _is_word(cell: str) -> bool:
    return kind_of_cell(cell.strip()) not in ("number", "missing")


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _holds(cells: list[str], name: str | None) -> bool:
    return name is not None and plain(name) in map(plain, cells)
