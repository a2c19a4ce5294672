"""The table of a whole record's beats. Pieces of signal fill it, and it holds no samples."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from ecgsig.arrays import Mask
from ecgsig.columns import ColumnTable
from ecgsig.features import registry
from ecgsig.features.timing import overall_rhythm
from ecgsig.models.model import Model
from ecgsig.models.stages import STAGE_OUTPUTS

BLOCK_BEATS = 18_000
"""The columns that need only the table are computed for this many beats at a time, to bound their memory."""

MARGIN_BEATS = 1_200
"""Of context on either side of a block: three searches for lookalikes, one upon another."""

_ALWAYS = ("position", "beat_chance", "weight", "rr_s", "quality")


def measured_columns(columns: Iterable[str]) -> set[str]:
    """What a piece must measure for the table to give these columns."""
    return registry.BEATS.roots([*columns, *_ALWAYS]) - STAGE_OUTPUTS - {"overall_log_rr"}


def columns_of(model: Model) -> list[str]:
    """Those that labelling with this model reads."""
    return ["traits", *(name for stage in model.stages_for("beats").values() for name in stage.columns)]


class BeatTable:
    """Detached tables of consecutive pieces, read back in blocks that take no account of the seams."""

    def __init__(self, parts: Iterable[ColumnTable] = ()) -> None:
        self._parts = deque(parts)

    def add(self, part: ColumnTable, own: Mask, offset: int) -> None:
        """The rows ``own`` of a piece that starts at sample ``offset``."""
        if own.any():
            self._parts.append(part.take(own))
            self._parts[-1].values["position"] = part["position"][own] + offset

    def blocks(self) -> Iterator[tuple[ColumnTable, slice]]:
        """Each block with its margins, and the rows that are its own. This empties the table."""
        if not self._parts:
            return
        whole = overall_rhythm(np.concatenate([part["rr_s"] for part in self._parts]))
        total, passed = sum(map(len, self._parts)), 0
        for start in range(0, total, BLOCK_BEATS):
            first, stop = max(start - MARGIN_BEATS, 0), start + BLOCK_BEATS + MARGIN_BEATS
            while passed + len(self._parts[0]) <= first:
                passed += len(self._parts.popleft())
            rows, at = [], passed
            for part in self._parts:
                if at < stop:
                    rows.append(part.take(slice(max(first - at, 0), stop - at)))
                at += len(part)
            block = ColumnTable.join(rows)
            block.values |= {name: column[first:stop] for name, column in whole.items()}
            yield block, slice(start - first, start - first + BLOCK_BEATS)
        self._parts.clear()
