"""Give a text file's samples as rows, apart from the lines above and among them."""

import csv
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, Any

from ecgsig.delimited import Delimited, find_separator, is_larger, kind_of_cell, split
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.kinds import standard_name
from ecgsig.record import MAX_ARRAY_LEADS

if TYPE_CHECKING:
    import pandas as pd

MAX_COLUMNS = 1000
MAX_PREAMBLE = 2000
PIECE_CELLS = 400_000
SPACING_ROWS = 3  # Up to this many empty rows above the data are layout; more are a gap.
CHANNEL_COUNT = re.compile(r"(\d{1,3}) channels?\W*")  # BIOPAC's, above a name and a unit for each.

MAX_FOLDED_BYTES = 64 << 20  # Each line is split whole.
HEAD_ROWS = 10_000
HEADER_FIELDS = 32  # Cells at the start of a line among which a word after a number shows a header.
LONGEST_PACKET = 2048  # Samples. A longer list is a whole recording.

_ITEM = r"(?:[-+\u2212]?[\d.][\d.eE+-]*+|[nN]a[nN]|null)"
# A list in a cell is in brackets or quotes, or is long and has its own separator. A short one may be leads.
_CELL = re.compile(
    rf'(?:"?\[ *|(?<!^)"|"(?=.{{2000}}))({_ITEM}(?:[,; ]+{_ITEM}){{15,}}+)[,; ]*(?:\]"?|"|$)|'
    rf"(?<=[;\t])({_ITEM}(?:,{_ITEM}){{200,}}+)|(?<=[,;\t])({_ITEM}(?: {_ITEM}){{200,}}+)"
)
_LINE = re.compile(rf"(?<![\d.])(?:{_ITEM}[,;\s]++){{200}}")


class Layout(Delimited):
    """A table of samples below a preamble."""

    @cached_property
    def preamble(self) -> list[str]:
        """The lines above the first of three rows running that fit the columns, the header among them."""
        run: list[int] = []
        empty = 0
        for number, line in enumerate(self.head if self.numeric else ()):
            if not any(cells := split(line, self.separator)):
                empty += 1
                continue
            run = [*run, number - empty if empty > SPACING_ROWS else number] if self._fits(cells) else []
            empty = 0
            if len(run) == 3 or (number > MAX_PREAMBLE and not run):
                break
        if not run or len(self.kinds) > MAX_COLUMNS:
            raise NoEcgError(f"{self.path} holds no table of samples")
        counts_samples = any(map(CHANNEL_COUNT.fullmatch, self.head[: run[0]])) and re.fullmatch(
            r"[\s,;]*([1-9]\d+)([\s,;]+[1-9]\d+)*[\s,;]*", self.head[run[0]]
        )
        return self.head[: run[0] + bool(counts_samples)]

    @cached_property
    def rows(self) -> list[list[str]]:
        """The first rows of data, without empty lines, as stripped cells."""
        rows = (split(line, self.separator) for line in self.head[len(self.preamble) :])
        return [self.padded(row) for row in rows if any(row)]

    def padded(self, cells: list[str]) -> list[str]:
        return (cells + [""] * len(self.kinds))[: len(self.kinds)]

    def pieces(self, remarks: list[str], **options: Any) -> "Iterator[pd.DataFrame]":
        """The whole table. Comments and repeats of its preamble take no time, and go to ``remarks``."""
        firsts = {cell for line in self.preamble for cell in split(line, self.separator)[:1]}
        keys = "|".join(re.escape(cell) for cell in firsts if kind_of_cell(cell) == "text") or "(?!)"
        remark = re.compile(rf"\n[ \"']*(?:#(?![\w/]+[!?]|N/?A)|(?:{keys})(?=[ \"']*[{self.separator}\n])).*")
        body = self.head[len(self.preamble) :]
        options["quoting"] = csv.QUOTE_MINIMAL if any('"' in line for line in body) else csv.QUOTE_NONE
        # In a table of one column an empty line is an empty cell, unless the file is double-spaced.
        filled = "".join("x" if line.strip() else " " for line in body)
        options["skip_blank_lines"] = len(self.kinds) > 1 or filled.count("xx") < filled.count("x x") / 10
        lines, done = islice(self.lines(), len(self.preamble), None), 0
        while text := "".join(islice(lines, PIECE_CELLS // max(4, len(self.kinds)))):
            if found := remark.findall(text := f"\n{text}"):
                remarks += map(str.strip, found)
                text = remark.sub("", text)
            frame = self.parse(text[1:], self.separator, **options)
            yield frame.set_axis(frame.index + done)
            done += len(frame)

    def _fits(self, cells: list[str]) -> bool:
        found = [(kind_of_cell(cell), kind) for cell, kind in zip(cells, self.kinds, strict=False) if cell]
        values = [cell in (kind, "missing") for cell, kind in found if kind not in ("text", "missing")]
        is_numbering = len(cells) > 1 and cells == [str(n) for n in range(len(cells))]  # pandas' header.
        is_rule = all(re.fullmatch(r"-{3,}|", cell) for cell in cells)
        width = len(self.kinds)
        is_short = len(cells) < width / 2 or (len(cells) == 1 < width and self.kinds[0] != "number")
        return bool(values) and all(values) and not (is_numbering or is_rule or is_short)


def unfold(layout: Layout) -> Layout:
    """With a sample in each row, where they run along a line or fill a cell. Otherwise ``layout`` itself."""
    if any(_CELL.search(line) for line in layout.head[:50]):
        rows = _from_cells
    elif 0 < sum(len(line) > 400 and bool(_LINE.search(line)) for line in layout.head) <= MAX_ARRAY_LEADS:
        rows = _from_lines
    else:
        return layout
    if is_larger(layout.path, MAX_FOLDED_BYTES):
        raise ReadError(
            f"{layout.path} is over the limit of {MAX_FOLDED_BYTES >> 20} MB for samples along a line or in "
            "a cell; save it with one sample a row"
        )
    return Layout(layout.path, lambda: rows(layout), [row[:-1] for row in islice(rows(layout), HEAD_ROWS)])


def _from_lines(layout: Layout) -> Iterator[str]:
    long = []
    for line in layout.lines():
        if _LINE.search(line):
            long.append(line.strip("[] \n"))
        elif not long:
            yield line
    if len(long) > MAX_ARRAY_LEADS:
        raise NoEcgError(f"{layout.path} is a table of something other than samples")
    separator = find_separator([line[:10_000] for line in long])
    signals = [split(line.replace('"', ""), separator) for line in long]
    if any(re.search("number.*text", " ".join(map(kind_of_cell, x[:HEADER_FIELDS]))) for x in signals):
        raise ReadError(
            f"{layout.path} has header fields on the line of its samples, and they cannot be told apart; "
            "remove them, and pass the sampling rate with --fs"
        )
    for cells in zip_longest(*signals, fillvalue=""):
        yield "\t".join(cells) + "\n"


def _from_cells(layout: Layout) -> Iterator[str]:
    """Each row once for every sample of its lists, so that its time stamps them as a packet."""
    recordings = 0
    for line in layout.lines():
        parts = [part for part in _CELL.split(line.rstrip("\n")) if part is not None]
        lists = [re.split(r"[,; ]+", part) for part in parts[1::2]]
        if lists and len(lists[0]) > LONGEST_PACKET:
            recordings += not any(map(standard_name, re.split(r"[,;\t]", "".join(parts[::2]))))
        if recordings > 1:
            raise ReadError(f"{layout.path} holds a recording in each row; save each in a file of its own")
        for samples in zip_longest(*lists, fillvalue="") if lists else [()]:
            parts[1::2] = samples
            yield "".join(parts) + "\n"
