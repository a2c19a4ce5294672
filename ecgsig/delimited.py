"""The one reader of delimited text: its encoding, its separator, and what its cells hold."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Self

import chardet

from ecgsig.errors import ReadError

if TYPE_CHECKING:
    import pandas as pd

CellKind = Literal["number", "clock", "date", "missing", "text"]

HEAD_BYTES = 1 << 18
PROBES = 200  # Lines, spread over the head, from which the separator and the kinds of column are judged.
SPACES = " "  # As a separator: any run of white space.
PADDING = " \t\n'\"\u00a0\ufeff"
# A recording has too few letters to tell more apart: above its digits, "Durée" passes for Japanese.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

_SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
MISSING = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *_SPREADSHEET_ERRORS]
NO_NUMBER = re.compile(  # Missing among numbers only: in a column of words, "none" or "-" may be a value.
    r"(?i)|[-+]?(?:nan|inf|infinity)|#?n/?a|<na>|null|none|nil|missing|invalid|leads? ?off|"
    r"[-\u2013\u2014]+|[.?*]|#[\w/]+[!?]"
)
_SPACERS = " '\u2019"  # What groups thousands, besides a point or a comma.
_UNSIGNED = {  # By decimal mark.
    mark: rf"(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_SPACERS}][0-9]{{3}})+)"
    rf"(?:[{mark}][0-9]+|\.)?|[{mark}][0-9]+)(?:[eE][-+\u2212]?[0-9]+)?"
    for mark, other in (".,", ",.")
}
# Accountants write -85 as (85) or 85-.
NUMBER = {mark: re.compile(rf"(?:[-+\u2212]?{n}|\({n}\)|{n}-)") for mark, n in _UNSIGNED.items()}
_DAY = r"\d{1,4}[-./ ] ?(?:\d{1,2}|[^\W\d]{3,9}\.?)[-./ ] ?\d{1,4}|[^\W\d]{3,9}\.? \d{1,2},? \d{4}"
CLOCK = re.compile(
    rf"\[?(?:(?P<day>{_DAY}|\d+ days?),?[T _]+)?"
    r"(?:(?P<h>\d{1,4}):)?(?P<m>\d{1,5}):(?P<s>\d\d?)(?:[.,:](?P<fraction>\d{1,12}))?"
    r" ?(?P<half>[AaPp][Mm])? ?(?:Z|UTC|GMT)?(?:(?P<zone_h>[-+]\d\d):?(?P<zone_m>\d\d)?)?"
    rf"(?: (?P<day_after>{_DAY}))?\]?"
)
_KINDS: dict[CellKind, re.Pattern[str]] = {
    "number": re.compile("|".join(pattern.pattern for pattern in NUMBER.values())),
    "missing": NO_NUMBER,
    "clock": CLOCK,
    "date": re.compile(_DAY),
}


class Delimited:
    """Text whose ``lines()`` hold a table. Its ``head`` shows the ``kinds`` of most cells of each column."""

    def __init__(self, path: Path, lines: Callable[[], Iterator[str]], head: list[str]) -> None:
        self.path, self.lines, self.head = path, lines, head
        filled = [line for line in head if line.strip() and not line.startswith("#")]
        numeric = [line for line in filled if re.search(r"\d", line)]
        probes = numeric if len(numeric) > min(10, len(filled) / 2) else filled
        probes = probes[:: max(1, len(probes) // PROBES) | 1]
        self.separator = find_separator(probes[len(probes) // 4 :])  # Titles may outnumber a short table.
        rows = [split(line, self.separator) for line in probes]
        width = sorted(map(len, rows))[len(rows) * 3 // 4] if rows else 0
        self.kinds = [_column_kind(row[n] for row in rows if n < len(row)) for n in range(width)]
        self.numeric = [n for n, kind in enumerate(self.kinds) if kind == "number"]

    @classmethod
    def open(cls, path: Path, *, if_binary: str, encodings: Iterable[str] = ENCODINGS) -> Self:
        """``if_binary`` is the advice to give about a file that is not text."""
        with opened(path, "rb") as raw:
            start = raw.read(HEAD_BYTES).replace(bytes(4), b"")  # Loggers pad their files with zeros.
        if not (encoding := chardet.detect(start, include_encodings=encodings)["encoding"]):
            raise ReadError(f"{path} is not text; {if_binary}")

        def lines() -> Iterator[str]:
            with opened(path, "rt", encoding=encoding, errors="replace") as file:
                yield from file

        with opened(path, "rt", encoding=encoding, errors="replace") as file:
            text = file.read(HEAD_BYTES) + file.readline(HEAD_BYTES)
        return cls(path, lines, text.rstrip("\0\x1a").split("\n"))

    def numbered_rows(self) -> Iterator[tuple[int, list[str]]]:
        """The line number and the cells of each row that has any. A quoted cell may span lines."""
        lines = (" ".join(line.split()) if self.separator == SPACES else line for line in self.lines())
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        yield from ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))

    def parse(self, text: str, separator: str, *, as_text: Iterable[int], **options: Any) -> "pd.DataFrame":
        """Some of the table's lines, with columns by number. ``options`` go to `pandas.read_csv`."""
        import pandas as pd

        columns = range(len(self.kinds))
        header = separator.join(map(str, columns))  # pandas would otherwise trust the first row's width.
        try:
            return pd.read_csv(
                io.BytesIO(f"{header}\n{text}".encode()),
                sep=r"\s+" if separator == SPACES else separator,
                header=0,
                names=columns,
                index_col=False,
                dtype=dict.fromkeys(as_text, object),
                na_values=MISSING,
                keep_default_na=False,
                skipinitialspace=True,
                low_memory=False,
                **options,
            )
        except (ValueError, OverflowError) as error:
            cause = " ".join(str(error).split())
            raise ReadError(f"{self.path} is not a well-formed table: {cause}") from error


@contextmanager
def opened(path: Path, mode: str, **options: Any) -> Iterator[IO[Any]]:
    """Through gzip if it ends in ``.gz``."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, mode, **options) as file:
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise ReadError(f"{path} is truncated, damaged or no gzip file; copy it again") from None


def is_larger(path: Path, limit: int) -> bool:
    """Whether a file has more bytes than that, once it is unpacked."""
    with opened(path, "rb") as file:
        file.seek(limit)
        return bool(file.read(1))


def split(line: str, separator: str) -> list[str]:
    """The stripped cells of a line."""
    if '"' not in line:
        cells = line.split(None if separator == SPACES else separator)
    else:
        line = re.sub(r"\s", " ", line.strip()) if separator == SPACES else line
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    return [cell.strip(PADDING) for cell in cells]


def find_separator(lines: list[str]) -> str:
    """Of those that split most lines, the one that leaves most in numbers and times. A tab for one column."""
    scores = {}
    for separator in "\t;|," + SPACES:  # The first wins a tie: decimal commas split a row regularly too.
        rows = [split(line, separator) for line in lines]
        if sum(len(row) > 1 for row in rows) > len(rows) / 2:
            scores[separator] = sum(len(cell) for row in rows for cell in row if kind_of_cell(cell) != "text")
    if SPACES in scores:  # Prose and dates have spaces too, and leave the true separator inside a cell.
        joined = [
            cell for row in rows for cell in row if re.search("[;|,]", cell) and kind_of_cell(cell) == "text"
        ]
        scores[SPACES] -= sum(map(len, joined)) + sum(map(len, lines)) // 10
    best = max(scores, key=scores.__getitem__, default="\t")
    return "\t" if best == "," and _commas_are_in_numbers([line.strip() for line in lines]) else best


def kind_of_cell(cell: str) -> CellKind:
    """What a cell holds, once stripped of `PADDING`."""
    cell = unicodedata.normalize("NFKC", cell[:81])
    return next((kind for kind, form in _KINDS.items() if len(cell) <= 80 and form.fullmatch(cell)), "text")


def words(cells: "pd.Series") -> "pd.Series":
    """The known cells of a column as trimmed text. A float that is whole loses its decimals."""
    spell = "{:.15g}".format if cells.dtype.kind == "f" else str
    text = cells.dropna().map(spell).astype(object).str.normalize("NFKC").str.strip(PADDING)
    return text[~text.isin(MISSING)]


def numbers(cells: "pd.Series", decimal: str) -> "pd.Series":
    """The value of each cell that is a number with this decimal mark, and NaN for the others."""
    import pandas as pd

    if cells.dtype.kind in "iuf":
        return cells.astype(float)
    text = words(cells)
    changes = str.maketrans({**dict.fromkeys(_SPACERS + ".,)"), decimal: ".", "\u2212": "-", "(": "-"})
    valid = text[text.str.fullmatch(NUMBER[decimal]).astype(bool)]
    valid = valid.mask(valid.str.endswith("-").astype(bool), "-" + valid.str[:-1])
    return pd.to_numeric(valid.str.translate(changes), errors="coerce").astype(float).reindex(cells.index)


def decimal_mark(cells: Collection[str]) -> str:
    """The mark that most numbers need. Empty if each can be read with either, as 12 and 1,234 can."""
    point, comma = (sum(bool(NUMBER[mark].fullmatch(cell)) for cell in cells) for mark in ".,")
    return "" if point == comma else "." if point > comma else ","


def _commas_are_in_numbers(lines: list[str]) -> bool:
    """Whether lines such as ``-0,085`` or ``825,930`` are one number each, or two."""
    numbers = [line for line in lines if kind_of_cell(line) == "number"]
    pairs = [line.split(",") for line in numbers if line.count(",") == 1]
    if len(numbers) <= len(lines) / 2 or len(pairs) < len(numbers) / 2:
        return False
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    if len(pairs) < 0.98 * len(numbers) or any(re.search(r"^\(|-$", line) for line in numbers):
        return True
    if len(set(firsts)) == len(firsts) or any(re.match(r"-?0\d", first) for first in firsts):
        return False  # A counter, or padded whole numbers.
    # One fraction in ten starts with a zero; a whole number never does.
    return "-0" in firsts or max(map(len, seconds)) == 1 or any(re.match(r"0\d", cell) for cell in seconds)


def _column_kind(cells: Iterable[str]) -> CellKind:
    counts = Counter(map(kind_of_cell, cells))
    missing = counts.pop("missing", 0)
    kind: CellKind = max(counts, key=lambda kind: (counts[kind], kind != "text"), default="missing")
    return "missing" if kind == "text" and counts[kind] < missing else kind
