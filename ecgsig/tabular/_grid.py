"""Find the header and the rows of a labelled table."""

import csv
import io
import re
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from ecgsig.delimited import ENCODINGS, PADDING, PROBES, Delimited, decimal_mark, kind_of_cell
from ecgsig.errors import ReadError

MAX_BYTES = 2**30
# Words in every row tell scripts apart, and mostly the Central European code page from the Western.
OTHER_SCRIPTS = ("cp932", "gb18030", "big5", "cp949", "cp1250", "cp1251", "cp1253", "cp1255", "cp1256")
_UNIT = r"(?<=[\d)])(%| [^\d\s]+|[^\W\d]{2,})$"


class Grid:
    """A table's ``cells``, by line number and by the ``names``. They are numbers where pandas could tell.

    A row that holds the column name `expected` is the header; `header` overrides the guess.
    """

    def __init__(self, path: Path, *, header: bool | None, expected: str | None, decimal: str | None) -> None:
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
        marked: dict[str, int] = {}  # Commas anywhere, and the first rows' points, with their lines.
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
                marked |= {c: line for c in row if ("," in c or number < PROBES) and c not in marked}
        if not lines:
            raise ReadError(f"{path} has a header but no rows; check that it was saved whole")
        self.path, self.has_header, self.skipped_lines = path, header, skipped
        self.decimal = decimal or _decimal(marked, path)
        as_text = range(width) if self.decimal == "," else ()  # pandas would take 1.011 for a fraction.
        cells = file.parse(text.getvalue(), ",", as_text=as_text)
        self.cells = _named(cells.set_axis(lines), titles)
        self.names: list[str] = list(self.cells.columns)


def plain(name: str) -> str:
    """A column's name as it is matched: without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def without_unit(text: pd.Series) -> pd.Series:
    """``412 ms`` as ``412``, for the commonest unit in a column. Other units stay, and so are not numbers."""
    units = text.str.extract(rf"^[-+\u2212(]?[\d.,]+\)?{_UNIT}")[0].dropna()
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
    if not file.numeric:
        return not any(cell == other for row in below for cell, other in zip(first, row, strict=False))
    above = [_is_word(cell) for n, cell in enumerate(first) if n in file.numeric and cell.strip()]
    if 0 < 2 * sum(above) < len(above):
        raise ReadError(
            f"{file.path} starts with a row that mixes words and numbers, as a header or a faulty row may; "
            "pass --header or --no-header"
        )
    return any(above)


def _decimal(lines: dict[str, int], path: Path) -> str:
    """The decimal mark of these cells, which may have a unit after the number."""
    bare = {re.sub(_UNIT, "", normalize("NFKC", cell).strip(PADDING)): line for cell, line in lines.items()}
    doubtful = next((cell for cell in bare if "," in cell and kind_of_cell(cell) == "number"), None)
    if doubtful and not decimal_mark(bare):
        raise ReadError(
            f"{path} line {bare[doubtful]}: the comma in {doubtful} may mark decimals or thousands; "
            "pass --decimal , or --decimal ."
        )
    return decimal_mark(bare) if doubtful else "."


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
