"""Tables of named columns, which are computed in groups when they are first read."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from ecgsig.arrays import Floats

Columns: TypeAlias = dict[str, Any]
"""Arrays by name: ``(rows,)``, ``(leads, rows)`` or ``(leads, k, rows)``. NaN is a missing value."""

_LARGEST = np.float32(1e6)  # Classifiers refuse infinity.


@dataclass(eq=False, slots=True)
class _Stack:
    names: tuple[str, ...]
    array: Floats


def stacked(names: tuple[str, ...], array: Any) -> Columns:
    """The columns along the first axis, for a `ColumnTable` to read.

    They stay one array: to part a thousand columns and join them again takes a sixth of a short record.
    """
    assert len(names) == len(array)
    return dict.fromkeys(_rows(names), _Stack(names, np.asarray(array, np.float32)))


@lru_cache(maxsize=256)
def _rows(names: tuple[str, ...]) -> dict[str, int]:
    return {name: row for row, name in enumerate(names)}


@lru_cache(maxsize=1024)
def _shared(names: tuple[str, ...], wanted: tuple[str, ...]) -> tuple[Any, ...]:
    """Where the columns that are in both lie in each: as a slice if they are in a row, which copies less."""
    rows = _rows(names)
    pairs = np.array([(rows[name], row) for row, name in enumerate(wanted) if name in rows]).T
    return tuple(slice(x[0], x[-1] + 1) if (np.diff(x) == 1).all() else x.copy() for x in pairs)


@dataclass(frozen=True)
class ColumnGroup:
    """Columns that are computed together.

    Attributes
    ----------
    needs
        The columns that `compute` reads, or ``None`` if it reads samples, from the table's ``signal``.
    """

    name: str
    columns: tuple[str, ...]
    needs: tuple[str, ...] | None
    compute: Callable[["ColumnTable"], Columns]


def column_group(
    columns: Iterable[str], *, needs: Iterable[str] | None = None
) -> Callable[[Callable[["ColumnTable"], Columns]], ColumnGroup]:
    """Make a `ColumnGroup` that is named after the decorated function."""
    return lambda compute: ColumnGroup(
        compute.__name__, tuple(columns), None if needs is None else tuple(needs), compute
    )


def of_some_rows(columns: tuple[str, ...]) -> ColumnGroup:
    """Columns for a table whose ``signal`` is a larger table, of which its column ``row`` takes some."""

    def some_rows(table: "ColumnTable") -> Columns:
        return stacked(columns, table.signal.stack(columns).take(table["row"], axis=-1))

    return column_group(columns)(some_rows)


class Registry(dict[str, ColumnGroup]):
    """The group of every column that one kind of table can compute."""

    def __init__(self, *groups: ColumnGroup) -> None:
        super().__init__({column: group for group in groups for column in group.columns})

    def roots(self, columns: Iterable[str]) -> set[str]:
        """What the table must hold to give ``columns`` without samples."""
        roots, seen, waiting = set(), set(), list(columns)
        while waiting:
            group = self.get(column := waiting.pop())
            if group is None or group.needs is None:
                roots.add(column)
            elif group.name not in seen:
                seen.add(group.name)
                waiting += group.needs
        return roots


@dataclass(eq=False)
class ColumnTable:
    """A row for each beat, or for each candidate or second, with the rows innermost in every column.

    Attributes
    ----------
    values
        The columns computed so far.
    leads
        The record's number for each lead of the columns.
    signal
        What the groups that need samples read. ``None`` once the table has left its piece.
    """

    registry: Registry = field(repr=False)
    values: Columns = field(repr=False)
    leads: tuple[int, ...]
    rows: int
    signal: Any = field(default=None, repr=False)

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, column: str) -> Any:
        found = self.values[column] if column in self.values else self._computed(column)
        return found.array[_rows(found.names)[column]] if type(found) is _Stack else found

    def _computed(self, column: str) -> Any:
        computed = self.registry[column].compute(self)
        if not self.values.keys().isdisjoint(computed.keys()):
            computed = computed | self.values
        self.values |= computed
        return computed[column]

    def shape(self, *, per_lead: bool) -> tuple[int, ...]:
        return (len(self.leads), self.rows) if per_lead else (self.rows,)

    def stack(self, columns: Iterable[str], shape: tuple[int, ...] | None = None) -> Floats:
        """Columns along a new first axis, so that one call can work on them all.

        They take the ``shape`` of the first, unless one is given.
        """
        columns, values = tuple(columns), self.values
        found = [values[name] if name in values else self._computed(name) for name in columns]
        out = np.empty((len(columns), *(shape or self[columns[0]].shape)), np.float32)
        for stack in {x for x in found if type(x) is _Stack}:
            source, target = _shared(stack.names, columns)
            out[target] = stack.array[source] if stack.array.ndim == out.ndim else stack.array[source, None]
        for row, column in enumerate(found):
            if type(column) is not _Stack:
                out[row] = column
        return out

    def matrix(self, columns: Sequence[str], *, per_lead: bool) -> Floats:
        """``(columns, rows)`` float32. If ``per_lead``, the rows are repeated for each lead in turn."""
        matrix = self.stack(columns, shape := self.shape(per_lead=per_lead))
        return matrix.clip(-_LARGEST, _LARGEST, out=matrix).reshape(len(columns), math.prod(shape))

    def detached(self, columns: Iterable[str]) -> "ColumnTable":
        """A table without samples that holds these columns alone."""
        return replace(self, values={name: self[name] for name in columns}, signal=None)
