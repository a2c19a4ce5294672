"""The table of a whole record's beats. Pieces of signal fill it, and it holds no samples."""

import pickle
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.columns import ColumnTable
from ecgsig.features import registry
from ecgsig.features.network import NETWORK
from ecgsig.features.timing import overall_rhythm
from ecgsig.models.model import Model
from ecgsig.models.stages import STAGE_OUTPUTS

BLOCK_BEATS = 18_000
"""The columns that need only the table are computed for this many beats at a time, to bound their memory."""

MARGIN_BEATS = 1_200
"""Of context on either side of a block: three searches for lookalikes, one upon another."""

HELD_BEATS = 150_000
"""More than a day's. The rows after these, of half a kilobyte each, wait in a temporary file with no name."""

_ALWAYS = ("position", "beat_chance", "weight", "rr_s", "quality")


def measured_columns(columns: Iterable[str]) -> set[str]:
    """What a piece must measure for the table to give these columns."""
    return set(_roots((*columns, *_ALWAYS)))


@lru_cache(maxsize=8)
def _roots(columns: tuple[str, ...]) -> set[str]:
    return registry.BEATS.roots(columns) - STAGE_OUTPUTS - {"overall_log_rr"}


def columns_of(model: Model) -> list[str]:
    """Those that labelling with this model reads."""
    read = chain.from_iterable(stage.columns for stage in model.stages_for("beats").values())
    return ["traits", *read, *(NETWORK if "beats" in model.networks else ())]


class BeatTable:
    """Detached tables of consecutive pieces, read back in blocks that take no account of the seams."""

    def __init__(self, parts: Iterable[ColumnTable] = ()) -> None:
        self._parts = deque(parts)
        self._rr_s: list[Floats] = [part["rr_s"] for part in self._parts]
        self._file: IO[bytes] | None = None

    def add(self, part: ColumnTable, own: Mask, offset: int) -> None:
        """The rows ``own`` of a piece that starts at sample ``offset``."""
        if not np.count_nonzero(own):
            return
        part = part.take(own)
        part.values["position"] = part["position"] + offset
        self._rr_s.append(part["rr_s"])
        if sum(map(len, self._rr_s)) > HELD_BEATS:
            if self._file is None:
                self._file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            pickle.dump(part.values, self._file)
            part = replace(part, values={})
        self._parts.append(part)

    def blocks(self) -> Iterator[tuple[ColumnTable, slice]]:
        """Each block with its margins, and the rows that are its own. This empties the table."""
        if not self._parts:
            return
        rr_s, parts, near = np.concatenate(self._rr_s), self._emptied(), deque[ColumnTable]()
        whole, passed, reached = overall_rhythm(rr_s), 0, 0
        for start in range(0, len(rr_s), BLOCK_BEATS):
            first, stop = max(start - MARGIN_BEATS, 0), min(start + BLOCK_BEATS + MARGIN_BEATS, len(rr_s))
            while reached < stop:
                near.append(next(parts))
                reached += len(near[-1])
            while passed + len(near[0]) <= first:
                passed += len(near.popleft())
            rows, at = [], passed
            for part in near:
                rows.append(part.take(slice(max(first - at, 0), stop - at)))
                at += len(part)
            block = ColumnTable.join(rows)
            block.values |= {name: column[first:stop] for name, column in whole.items()}
            yield block, slice(start - first, start - first + BLOCK_BEATS)

    def _emptied(self) -> Iterator[ColumnTable]:
        if self._file:
            self._file.seek(0)
        while self._parts:
            part = self._parts.popleft()
            yield part if part.values or not self._file else replace(part, values=pickle.load(self._file))
