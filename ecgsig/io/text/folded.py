"""Lay samples that run along a line, or fill a cell, out as a table with a sample in each row."""

import re
from collections.abc import Iterator
from itertools import islice, zip_longest

from ecgsig.delimited import find_separator, split
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.leads import standard_name
from ecgsig.io.text.layout import Layout
from ecgsig.record import MAX_ARRAY_LEADS

MAX_BYTES = 64 << 20  # Each line is split whole.
HEAD_ROWS = 10_000
LONGEST_PACKET = 2048  # Samples. A longer list is a whole recording.

_ITEM = r"(?:[-+\u2212]?[\d.][\d.eE+-]*+|[nN]a[nN]|null)"
# A list in a cell is in brackets or quotes, or is long and has its own separator. A short one may be leads.
_CELL = re.compile(
    rf'(?:"?\[ *|(?<!^)"|"(?=.{{2000}}))({_ITEM}(?:[,; ]+{_ITEM}){{15,}}+)[,; ]*(?:\]"?|"|$)|'
    rf"(?<=[;\t])({_ITEM}(?:,{_ITEM}){{200,}}+)|(?<=[,;\t])({_ITEM}(?: {_ITEM}){{200,}}+)"
)
_LINE = re.compile(rf"(?<![\d.])(?:{_ITEM}[,;\s]++){{200}}")


def unfold(layout: Layout) -> Layout:
    """``layout`` itself, if it already has a sample in each row."""
    if any(_CELL.search(line) for line in layout.head[:50]):
        rows = _from_cells
    elif 0 < sum(len(line) > 400 and bool(_LINE.search(line)) for line in layout.head) <= MAX_ARRAY_LEADS:
        rows = _from_lines
    else:
        return layout
    if layout.path.stat().st_size > MAX_BYTES:
        raise ReadError(
            f"{layout.path} is over the limit of {MAX_BYTES >> 20} MB for samples along a line or in a cell; "
            "save it with one sample a row"
        )
    return Layout.of(layout.path, lambda: rows(layout), [row[:-1] for row in islice(rows(layout), HEAD_ROWS)])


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
    for cells in zip_longest(*(split(line.replace('"', ""), separator) for line in long), fillvalue=""):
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
