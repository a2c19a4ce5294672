"""A long array that is written once and read in spans, and need not fit in memory."""

import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import Any, Self

import numpy as np

from ecgsig.arrays import Floats

MEMORY_BYTES = 8 << 20  # 48 minutes at 360 Hz. More goes to a temporary file that has no name.
WINDOW, MARGIN = 1 << 20, 1 << 13


class Spool:
    """Numbers that slice like an array of float64."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115
        self._lock, self._rows = threading.RLock(), range(0)
        weakref.finalize(self._lock, self._file.close)  # The lock lives as long as any view does.

    def append(self, values: Floats) -> None:
        self._file.seek(8 * len(self))
        self._file.write(values.astype(np.float64).tobytes())
        self._rows = range(len(self) + len(values))

    def view(self, rows: range) -> Self:
        """The given rows of the whole spool, which step by 1 or -1, without a copy."""
        view = object.__new__(type(self))
        vars(view).update(vars(self), _rows=rows)
        return view

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, span: slice) -> Floats:
        rows = self._rows[span]
        values = np.empty(len(rows))
        with self._lock:
            self._file.seek(8 * min(rows[0], rows[-1]) if rows else 0)
            self._file.readinto(values.data)
        return values[:: rows.step]

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self[:],)


@dataclass(frozen=True, eq=False)
class Spooled:
    """A record's source, made from each lead's spool and the values in it that stand for no sample."""

    leads: list[tuple[Spool, set[float]]]

    def __call__(self, start: int, stop: int) -> Floats:
        spans = [(spool[start:stop], list(no_sample)) for spool, no_sample in self.leads]
        return np.array([np.where(np.isin(span, no_sample), np.nan, span) for span, no_sample in spans]).T


def windows(length: int) -> Iterator[tuple[slice, slice]]:
    """Equal spans with a margin on either side, and the part of each that is not margin."""
    for start, stop in pairwise(np.linspace(0, length, length // WINDOW + 2).astype(int).tolist()):
        low = max(0, start - MARGIN)
        yield slice(low, min(length, stop + MARGIN)), slice(start - low, stop - low)
