"""Find where the samples start in a text file."""

import re
from functools import cached_property

from ecgsig.delimited import Delimited, kind_of_cell, split
from ecgsig.errors import NoEcgError

MAX_COLUMNS = 1000
MAX_PREAMBLE = 2000
SPACING_ROWS = 3  # Up to this many empty rows above the data are layout; more are a gap.
CHANNEL_COUNT = re.compile(r"(\d{1,3}) channels?\W*")  # BIOPAC's, above a name and a unit for each.


class Layout(Delimited):
    """A table of samples below a preamble."""

    @cached_property
    def preamble(self) -> list[str]:
        """The lines above the first of three rows running that fit the columns, the header among them."""
        run: list[int] = []
        empty = 0
        for number, line in enumerate(self.head if "number" in self.kinds else ()):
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
        return [row + [""] * (len(self.kinds) - len(row)) for row in rows if any(row)]

    @property
    def blank_is_gap(self) -> bool:
        """Whether an empty line is an empty cell, as in a table of one column that is not double-spaced."""
        filled = "".join("x" if line.strip() else " " for line in self.head[len(self.preamble) :])
        return len(self.kinds) == 1 and filled.count("xx") >= filled.count("x x") / 10

    def _fits(self, cells: list[str]) -> bool:
        found = [(kind_of_cell(cell), kind) for cell, kind in zip(cells, self.kinds, strict=False) if cell]
        values = [cell in (kind, "missing") for cell, kind in found if kind not in ("text", "missing")]
        is_numbering = len(cells) > 1 and cells == [str(n) for n in range(len(cells))]  # pandas' header.
        is_rule = all(re.fullmatch(r"-{3,}|", cell) for cell in cells)
        width = len(self.kinds)
        is_short = len(cells) < width / 2 or (len(cells) == 1 < width and self.kinds[0] != "number")
        return bool(values) and all(values) and not (is_numbering or is_rule or is_short)
