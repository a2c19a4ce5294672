"""A labelled table, as the comparison needs it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Self

import numpy as np

from ecgsig.arrays import Floats, Ints, Labels, Mask
from ecgsig.errors import InputError

from ._entropy import information_gain


@dataclass(frozen=True, eq=False)
class Table:
    """Rows to classify.

    Attributes
    ----------
    X, y
        ``(rows, columns)`` numbers with NaN for missing, and ``(rows,)`` labels.
    columns
        The names of the columns of `X`.
    groups
        ``(rows,)`` values such as a patient's number. No group is ever on both sides of a split.
    train_only
        ``(rows,)`` true for rows that must never be tested on.
    notes
        What the reader decided without being told, a sentence each.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> classes, codes = tabular.Table(X, y).coded()
    >>> classes.tolist()
    ['0', '1', '2']
    """

    X: Floats = field(repr=False)
    y: np.ndarray = field(repr=False)
    columns: tuple[str, ...] = ()
    groups: np.ndarray | None = field(default=None, repr=False)
    train_only: Mask | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        X = np.asarray(self.X, dtype=float)
        if X.ndim != 2 or not X.size or np.isinf(X).any():
            raise InputError("X must be a (rows, columns) array of finite numbers, with NaN for missing ones")
        columns = tuple(map(str, self.columns if len(self.columns) else getattr(self.X, "columns", ())))
        object.__setattr__(self, "X", X)
        object.__setattr__(self, "columns", columns or tuple(str(i + 1) for i in range(X.shape[1])))
        if len(self.columns) != X.shape[1]:
            raise InputError(f"there are {len(self.columns)} names for {X.shape[1]} columns")
        for name, dtype in (("y", None), ("groups", None), ("train_only", bool)):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, np.asarray(getattr(self, name), dtype=dtype))
                if getattr(self, name).shape != (len(X),):
                    raise InputError(f"{name} must have one entry for each of the {len(X)} rows")

    def coded(self) -> tuple[Labels, Ints]:
        """The classes as text, in natural order (2 before 10), and each row's place among them."""
        classes, codes = np.unique(self.y.astype(str), return_inverse=True)
        order = np.argsort([name.zfill(20) if name.isdigit() else name for name in classes])
        return classes[order], np.argsort(order)[codes]

    def against_rest(self, label: object) -> Self:
        """The same rows with two classes: `label`, and all others together."""
        labels = self.y.astype(str)
        if str(label) not in labels:
            raise InputError(
                f"no row has the class {str(label)!r}; the classes are {', '.join(self.coded()[0])}"
            )
        return replace(self, y=np.where(labels == str(label), labels, f"not {label}"))

    def with_columns(self, patterns: Iterable[str]) -> Self:
        """Only these columns. ``rr_*`` is a wildcard, and ``3-15`` a range of unnamed columns."""
        chosen = match_columns(self.columns, patterns)
        return replace(self, X=self.X[:, chosen], columns=tuple(self.columns[i] for i in chosen))

    def ranking(self) -> list[tuple[str, float]]:
        """Columns by falling information gain in bits, over all rows. No model uses this ranking."""
        gains = information_gain(self.X, self.y)
        return [(self.columns[i], float(gains[i])) for i in np.argsort(-gains, kind="stable")]


def match_columns(columns: Iterable[str], patterns: Iterable[str]) -> list[int]:
    """The positions of the columns that `patterns` name. A column of words brings its indicators."""
    names = [name.casefold() for name in columns]
    chosen: set[int] = set()
    for pattern in patterns:
        wanted = pattern.strip().casefold()
        first, _, last = wanted.partition("-")
        span = range(int(first), int(last) + 1) if first.isdecimal() and last.isdecimal() else range(0)
        found = [i for i, name in enumerate(names) if wanted in (name, name.partition("=")[0])] or [
            i
            for i, name in enumerate(names)
            if fnmatchcase(name, wanted) or (name.isdecimal() and int(name) in span)
        ]
        if not found:
            raise InputError(f"no column matches {pattern.strip()!r}; check its spelling against the header")
        chosen.update(found)
    return sorted(chosen)
