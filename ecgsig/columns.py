"""Tables of named columns, which are computed in groups when they are first read."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from ecgsig.arrays import Floats

Columns: TypeAlias = dict[str, Any]
"""Arrays by name: ``(rows,)``, ``(leads, rows)`` or ``(leads, k, rows)``. NaN is a missing value."""

_LARGEST = 1e6  # Classifiers refuse infinity.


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


def of_some_rows(group: ColumnGroup) -> ColumnGroup:
    """The group for a table whose ``signal`` is a larger table, of which its column ``row`` takes some."""

    def compute(table: "ColumnTable") -> Columns:
        return {name: table.signal[name].take(table["row"], axis=-1) for name in group.columns}

    return ColumnGroup(group.name, group.columns, None, compute)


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
        if column not in self.values:
            computed = self.registry[column].compute(self)
            self.values |= computed | {x: self.values[x] for x in computed.keys() & self.values.keys()}
        return self.values[column]

    def stack(self, columns: Iterable[str]) -> Floats:
        """Columns of one shape along a new first axis, so that one call can work on them all."""
        return np.array([self[name] for name in columns], np.float32)

    def shape(self, *, per_lead: bool) -> tuple[int, ...]:
        return (len(self.leads), self.rows) if per_lead else (self.rows,)

    def matrix(self, columns: Sequence[str], *, per_lead: bool) -> Floats:
        """``(columns, rows)`` float32. If ``per_lead``, the rows are repeated for each lead in turn."""
        values, shape = self.values, self.shape(per_lead=per_lead)
        found = [values[name] if name in values else self[name] for name in columns]
        if not per_lead or len(self.leads) == 1:  # With nothing to repeat, one call copies them all.
            matrix = np.concatenate([x.ravel() for x in found], dtype=np.float32)
        else:
            matrix = np.empty((len(columns), *shape), np.float32)
            for row, column in enumerate(found):
                matrix[row] = column
        matrix.clip(-_LARGEST, _LARGEST, out=matrix)
        return matrix.reshape(len(columns), math.prod(shape))

    def detached(self, columns: Iterable[str]) -> "ColumnTable":
        """A table without samples that holds these columns alone."""
        return replace(self, values={name: self[name] for name in columns}, signal=None)
