"""Find the table in a text file, from the file's first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.text.cells import PADDING, CellKind, kind_of_cell

HEAD_BYTES = 1 << 18
SPACES = " "  # As a separator: any run of white space.
MAX_COLUMNS = 1000
PROBES = 200  # Rows, spread over the head, from which the separator and the kinds of column are judged.
SPACING_ROWS = 3  # Up to this many empty rows above the data are layout; more are a gap.
MAX_PREAMBLE = 2000
# A table has too few letters to tell more apart: among all encodings, a lone "µs" passes for Chinese.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


@dataclass(frozen=True)
class Layout:
    """How a file is laid out.

    Attributes
    ----------
    preamble
        The lines above the data, the header among them.
    rows
        The first rows of data, without empty lines, as stripped cells.
    kinds
        What most cells of each column hold.
    blank_is_gap
        Whether an empty line is an empty cell, as it is in a table of one column that is not double-spaced.
    """

    encoding: str
    separator: str
    preamble: list[str]
    rows: list[list[str]]
    kinds: list[CellKind]
    quoted: bool
    blank_is_gap: bool


def read_layout(path: Path) -> Layout:
    """Raises `NoEcgError` for text that holds no table of numbers."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    is_cut = len(head) == HEAD_BYTES
    head = head.rstrip(bytes(range(128, 256))) if is_cut else head  # Not in the middle of a character.
    decoded = charset_normalizer.from_bytes(head, cp_isolation=ENCODINGS).best()
    if decoded is None or (text := str(decoded).rstrip("\0")).count("\0") > 1 + len(text) / 1000:
        raise ReadError(f"{path} is not WFDB, EDF or text; a WFDB signal file needs its .hea beside it")
    lines = re.split(r"\r\n|\r|\n", text)
    if len(lines[0]) > MAX_COLUMNS and re.match(rf"\W?([-+.\deE]+[,;\s]+){{{MAX_COLUMNS}}}", lines[0]):
        raise ReadError(f"{path} has its samples along a line; save it with one sample a row")
    if is_cut:
        lines.pop()

    probes = [line for line in lines if re.search(r"\d", line) and not line.startswith("#")]
    probes = probes[:: max(1, len(probes) // PROBES) | 1]
    separator = _separator(probes)
    kinds = _column_kinds([split(line, separator) for line in probes])
    if len(kinds) == 1:
        separator = "\t"  # So that a line such as "900 samples" is one cell, and no number.
    start = _first_data_line(lines, separator, kinds) if "number" in kinds else None
    if start is None or len(kinds) > MAX_COLUMNS:
        raise NoEcgError(f"{path} holds no table of samples")

    body = lines[start:]
    rows = [row + [""] * (len(kinds) - len(row)) for line in body if any(row := split(line, separator))]
    filled = "".join("x" if line.strip() else " " for line in body)
    double_spaced = filled.count("xx") < filled.count("x x") / 10
    quoted = any('"' in line for line in body)
    return Layout(
        decoded.encoding, separator, lines[:start], rows, kinds, quoted, len(kinds) == 1 and not double_spaced
    )


def split(line: str, separator: str) -> list[str]:
    """The stripped cells of a line."""
    if '"' not in line:
        cells = line.split(None if separator == SPACES else separator)
    else:
        line = re.sub(r"\s", " ", line.strip()) if separator == SPACES else line
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    return [cell.strip(PADDING) for cell in cells]


def _separator(lines: list[str]) -> str:
    for separator in "\t;|":
        if sum(len(split(line, separator)) > 1 for line in lines) > len(lines) / 2:
            return separator
    by_comma, by_space = ([split(line, separator) for line in lines] for separator in (",", SPACES))
    comma_share, space_share = _share_of_values(by_comma), _share_of_values(by_space)
    if abs(comma_share - space_share) > 0.1:
        return "," if comma_share > space_share else SPACES
    numbers = [row[0] for row in by_space if len(row) == 1 and kind_of_cell(row[0]) == "number"]
    if len(numbers) < len(lines) / 2:
        return "," if sum(len(row) > 1 for row in by_comma) > len(lines) / 2 else SPACES
    return SPACES if _commas_are_in_numbers(numbers) else ","


def _commas_are_in_numbers(lines: list[str]) -> bool:
    """Whether lines such as ``-0,085`` or ``825,930`` are one number each, or two."""
    pairs = [line.split(",") for line in lines if "," in line]
    if sum(len(pair) > 2 for pair in pairs) > len(lines) / 2:
        return False
    if len(pairs) < 0.98 * len(lines) or not pairs:
        return True
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    if len(set(firsts)) == len(firsts) or any(re.match(r"-?0\d", first) for first in firsts):
        return False  # A counter, or padded whole numbers.
    # One fraction in ten starts with a zero; a whole number never does.
    return (
        "-0" in firsts or max(map(len, seconds)) == 1 or any(re.match(r"0\d", second) for second in seconds)
    )


def _share_of_values(rows: list[list[str]]) -> float:
    kinds = [kind_of_cell(cell) for row in rows for cell in row if cell]
    return 1 - kinds.count("text") / max(1, len(kinds))


def _column_kinds(rows: list[list[str]]) -> list[CellKind]:
    widths = sorted(map(len, rows))
    kinds: list[CellKind] = []
    for column in range(min(widths[len(widths) * 3 // 4], MAX_COLUMNS + 1) if rows else 0):
        counts = Counter(kind_of_cell(row[column]) for row in rows if column < len(row))
        missing = counts.pop("missing", 0)
        kind, count = max(
            counts.items(), key=lambda item: (item[1], item[0] != "text"), default=("missing", 0)
        )
        kinds.append("missing" if kind == "text" and count < missing else kind)
    return kinds


def _first_data_line(lines: list[str], separator: str, kinds: list[CellKind]) -> int | None:
    """The first of three rows running that fit the columns."""
    run: list[int] = []
    empty = 0
    for number, line in enumerate(lines):
        cells = split(line, separator)
        if not any(cells):
            empty += 1
            continue
        if not _fits(cells, kinds):
            run = []
        else:
            run.append(number - empty if empty > SPACING_ROWS else number)
        empty = 0
        if len(run) == 3 or (number > MAX_PREAMBLE and not run):
            break
    return run[0] if run else None


def _fits(cells: list[str], kinds: list[CellKind]) -> bool:
    if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:
        return False  # The header that pandas writes for an array.
    found = [(kind_of_cell(cell), kind) for cell, kind in zip(cells, kinds, strict=False) if cell]
    values = [(cell, kind) for cell, kind in found if kind not in ("text", "missing")]
    is_rule = all(re.fullmatch(r"-{3,}|", cell) for cell in cells)
    is_short = len(cells) < len(kinds) / 2 or (len(cells) == 1 < len(kinds) and kinds[0] != "number")
    return (
        bool(values)
        and not is_rule
        and not is_short
        and all(cell in (kind, "missing") for cell, kind in values)
    )
