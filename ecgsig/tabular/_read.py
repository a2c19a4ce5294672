"""Reading a table: which column is the class, which identify rows, and which are features."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats, Mask
from ecgsig.delimited import NO_NUMBER, kind_of_cell, numbers, words
from ecgsig.errors import InputError, ReadError
from ecgsig.paths import PathLike, as_path

from ._grid import Grid, plain, without_unit
from ._table import Table, match_columns

MAX_CLASSES = 100
MAX_CATEGORIES = 32

TRAIN_ONLY = "template_source"
BOOKKEEPING = ("record", "sample", "time_s", "reference", TRAIN_ONLY)
"""The columns that `ecgsig features` writes before its features."""

REMARKS = ("status", "reason", "warnings", "unmeasured", "start_s", "stop_s")
"""What `ecgsig measure` and `ecgsig hrv` say about a row. Their tables are known by the first three."""

_NUMBERED = "(id|no|nr|num|number|name|code)?"
GROUP_NAMES = (
    f"(patient|subject|participant|person){_NUMBERED}|mrn|pid",
    f"(record|recording){_NUMBERED}",
    "id",
)
"""Rows that share a value in such a column are not independent. The widest unit comes first."""
IDENTIFIER_NAME = (
    r"(?i:index|idx|row|name|file ?_?(name)?|[ug]uid|unnamed: ?0|.*[ _.-]id|id[ _.-].*)|.*[a-z]I[Dd]"
)

_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def read_table(
    path: PathLike,
    *,
    target: str | None = None,
    groups: str | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    header: bool | None = None,
    decimal: str | None = None,
) -> Table:
    """Read a table separated by commas, semicolons, tabs, bars or spaces, with or without a header.

    Identifiers are left out, columns of a few words become indicator columns, and rows with no class are
    dropped. ``Table.notes`` reports each such decision.

    Parameters
    ----------
    path
        The file to read.
    target
        The column of classes: its name, its number from 1, ``"first"`` or ``"last"``. A table from
        ``ecgsig features`` needs none.
    groups
        The column whose values must not straddle a split, or ``"none"``. By default, one that is named like
        ``patient``, ``subject``, ``record`` or ``id`` and has repeats.
    ignore, keep
        Columns that are no features, and columns that are although they look like identifiers.
    header, decimal
        Whether the first row names the columns, and ``"."`` or ``","``, where the guess needs help.

    Returns
    -------
    Table
        The features and classes, for `compare`.

    Examples
    --------
    >>> import pandas as pd
    >>> from ecgsig import tabular
    >>> rows = pd.DataFrame({"qrs_ms": [88, 142, 95, 156], "label": ["N", "V", "N", "V"]})
    >>> rows.to_csv("rows.csv", index=False)
    >>> tabular.read_table("rows.csv", target="label").columns
    ('qrs_ms',)
    """
    by_position = target is not None and (target.isdecimal() or target.lower() in ("first", "last"))
    with _opened(as_path(path), header, None if by_position else target or TRAIN_ONLY, decimal) as reading:
        return reading.table(target, groups, list(ignore), list(keep))


def read_features(
    path: Path, columns: Sequence[str], *, header: bool | None, decimal: str | None
) -> tuple[pd.DataFrame, Floats]:
    """What identifies each row, and ``(rows, columns)`` of the features that `read_table` names so."""
    named = next((x.partition("=")[0] for x in columns if not x.isdecimal()), None)
    with _opened(path, header, named, decimal) as reading:
        return reading.identifiers(), np.column_stack(reading.named(columns))


@contextmanager
def _opened(
    path: Path, header: bool | None, expected: str | None, decimal: str | None
) -> Iterator["_Reading"]:
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    try:
        yield _Reading(path, header=header, expected=expected, decimal=decimal)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise ReadError(f"cannot read {path}: {error.strerror}; give the path of a CSV file") from error
    except csv.Error as error:
        raise ReadError(f"{path} cannot be split into cells ({error}); look for an unclosed quote") from error


class _Reading(Grid):
    """Gives each column of a grid its role, and notes what it decides."""

    def table(self, target: str | None, groups: str | None, ignore: list[str], keep: list[str]) -> Table:
        self.notes = (
            [] if self.has_header else ["There is no header, so columns are named by number, from 1."]
        )
        self._note("Lines that are not rows of the table are skipped", self.skipped_lines)
        flags = next((name for name in self.names if plain(name) == plain(TRAIN_ONLY)), None)
        if target is None and flags is None:
            raise InputError("say which column holds the class, with --target NAME, first or last")
        target = self._find(target or "reference")
        labels = self._labels(target)
        self.cells = self.cells.loc[labels.index]

        kept = {self.names[i] for i in match_columns(self.names, keep)}
        spent = {target, *(self.names[i] for i in match_columns(self.names, ignore))}
        if flags:
            spent |= {name for name in self.names if plain(name) in map(plain, BOOKKEEPING)}
        if set(map(plain, REMARKS[:3])) <= set(map(plain, self.names)):
            spent |= {name for name in self.names if plain(name) in map(plain, REMARKS)} - kept
        if groups is None:
            group = self._natural_group({target, *kept}, always=bool(flags))
        else:
            group = None if groups.lower() == "none" else self._find(groups)
        if group == target:
            raise InputError(f"{target} cannot be both the class and the groups; name another column")
        features = self._features([name for name in self.names if name not in {*spent, group}], kept)
        return Table(
            features.to_numpy(float),
            labels.to_numpy(str),
            tuple(features.columns),
            self._groups(group) if group else None,
            self._train_only(flags) if flags else None,
            tuple(self.notes),
        )

    def identifiers(self) -> pd.DataFrame:
        places = [plain(x) for x in ("sample", "time_s", "start_s", "stop_s")]
        names = [x for x in self.names if _is_titled(x) or plain(x) in places]
        return self.cells[names].rename_axis("line").reset_index()

    def named(self, columns: Sequence[str]) -> list[pd.Series]:
        """The features of these names, where ``NAME=WORD`` is 1 in the rows that hold the word."""
        self.notes, own = [], {plain(x): x for x in self.names} | {x: x for x in self.names}
        sources = [x if x in own else x.partition("=")[0] for x in columns]
        if missing := [x for x in dict.fromkeys(sources) if x not in own and plain(x) not in own]:
            raise InputError(f"the classifier needs columns that this table lacks: {_some(missing)}")
        features = []
        for column, source in zip(columns, sources, strict=True):
            name = own.get(source) or own[plain(source)]
            if column != source:
                text = self._keys(name)
                features.append((text == column.partition("=")[2]).astype(float).where(text.notna()))
            elif (values := self._numbers(name)) is None:
                raise InputError(f"column {name} holds words, where the classifier learnt from numbers")
            else:
                features.append(values)
        return features

    def _note(self, decision: str, items: Collection[object]) -> None:
        self.notes += [f"{decision}: {_some(items)}."] if items else []

    def _keys(self, name: str) -> pd.Series:
        """A column's words without case, and NaN where it has none."""
        return words(self.cells[name]).str.casefold().reindex(self.cells.index)

    def _find(self, wanted: str) -> str:
        alike = [name for name in self.names if name == wanted or plain(name) == plain(wanted) != ""]
        if wanted in alike or len(alike) == 1:
            return wanted if wanted in alike else alike[0]
        number = {"first": "1", "last": str(len(self.names))}.get(wanted.lower(), wanted)
        if number.isdecimal() and 1 <= int(number) <= len(self.names):
            return self.names[int(number) - 1]
        names = f"one of {_some(self.names)}" if self.has_header else "no name, since there is no header"
        raise InputError(
            f"no single column is called {wanted!r}; give first, last, a number from 1, or {names}"
        )

    def _labels(self, target: str) -> pd.Series:
        labels = words(self.cells[target])
        if (values := numbers(labels, self.decimal)).notna().all():
            labels = words(values)
        # 'Normal' and 'normal' are one class. Single letters are codes, in which case can matter.
        spellings: dict[str, str] = {}
        merged = {
            label: spellings.setdefault(label.casefold() if len(label) > 1 else label, label)
            for label in labels.value_counts().index
        }
        respelt = [f"{label} as {usual}" for label, usual in merged.items() if label != usual]
        self._note("Classes that differ only in case are merged", respelt)
        if len(spellings) < 2:
            found = f"only the class {labels.iloc[0]}" if spellings else "no classes"
            raise InputError(f"column {target} holds {found}; comparing needs labelled rows of two or more")
        if len(spellings) > min(MAX_CLASSES, max(2, 0.75 * len(labels))):
            raise InputError(
                f"column {target} has {len(spellings)} values in {len(labels)} rows, too many for classes; "
                "name another --target"
            )
        if unlabelled := len(self.cells) - len(labels):
            self.notes.append(f"Rows with no class are left out: {unlabelled}.")
        return labels.map(merged)

    def _natural_group(self, taken: set[str], *, always: bool) -> str | None:
        for pattern in GROUP_NAMES:
            for name in self.names:
                named = name not in taken and re.fullmatch(pattern, plain(name))
                if named and (always or self._keys(name).dropna().duplicated().any()):
                    return name
        return None

    def _groups(self, name: str) -> np.ndarray:
        values = self._keys(name)
        if values.isna().any():
            raise ReadError(
                f"{self.path} line {values.isna().idxmax()} has no {name}, by which rows are split; "
                "fill it in, or pass --groups"
            )
        if values.nunique() < 2:
            raise InputError(
                f"every row has the same {name}, and a fair test needs an unseen one; add another {name}"
            )
        self.notes.append(f"Rows are split by {name}, of which there are {values.nunique()}.")
        return values.to_numpy(str)

    def _train_only(self, name: str) -> Mask:
        flags = self._keys(name).map(_TRUTH)
        if flags.isna().any():
            raise ReadError(f"{self.path} line {flags.isna().idxmax()}: {name} must be True or False")
        if flags.all():
            raise InputError(
                f"every record shaped the model's templates ({name} is True), so no fair test is left; "
                "add records that the model was not trained on, or make the table with another --model"
            )
        if flags.any():
            self.notes.append(f"Rows whose {name} is True train but are never tested: {flags.sum()}.")
        return flags.to_numpy(bool)

    def _features(self, names: list[str], kept: set[str]) -> pd.DataFrame:
        found = {name: self._columns(name, kept=name in kept) for name in names}
        features = {title: values for columns in found.values() for title, values in columns.items()}
        left_out = [name for name in names if not found[name]]
        if not features:
            raise InputError(
                "no column is left to learn from; name identifiers that are features with --keep"
            )
        self._note("Identifiers, dates and free text are not features (--keep overrides)", left_out)
        return pd.DataFrame(features, index=self.cells.index)

    def _numbers(self, name: str) -> pd.Series | None:
        """The column's values, or ``None`` if it holds words."""
        values = self.cells[name]
        if not pd.api.types.is_numeric_dtype(values):
            text = words(values)
            text = without_unit(text[~text.str.fullmatch(NO_NUMBER).astype(bool)])
            values = numbers(text, self.decimal)
            if values.isna().sum() > len(values) / 2:
                return None
            if values.isna().any():
                line = values.isna().idxmax()
                raise ReadError(
                    f"{self.path} line {line}: {text[line][:40]!r} in column {name} is not a number; "
                    "mend it, empty it, or compare with --ignore for the column"
                )
        values = values.astype(float).reindex(self.cells.index)
        if np.isinf(values).any():
            self.notes.append(f"Infinite values in {name} count as missing.")
        return values.where(np.isfinite(values))

    def _columns(self, name: str, *, kept: bool) -> dict[str, pd.Series]:
        """Its numbers, or a column of 0 and 1 for each word (one for two words). None for an identifier."""
        if _is_titled(name) and not kept:
            return {}
        if (values := self._numbers(name)) is not None:
            return {} if _counts_rows(values) and not kept else {name: values}
        text = self._keys(name).dropna()
        levels = sorted(set(text))
        if kept and len(levels) > MAX_CATEGORIES:
            raise InputError(
                f"column {name} has {len(levels)} different words; at most {MAX_CATEGORIES} can be kept"
            )
        is_dates = any(levels) and all(kind_of_cell(level.upper()) in ("date", "clock") for level in levels)
        if not kept and (is_dates or len(levels) > min(MAX_CATEGORIES, max(2, len(text) / 2))):
            return {}
        self.notes.append(f"Column {name} holds words, taken as categories: {_some(levels)}.")
        return {f"{name}={level}": (text == level).astype(float) for level in levels[len(levels) == 2 :]}


def _is_titled(name: str) -> bool:
    """As an identifier."""
    return bool(re.fullmatch(IDENTIFIER_NAME, name) or re.fullmatch("|".join(GROUP_NAMES), plain(name)))


def _counts_rows(values: pd.Series) -> bool:
    """Whether a column holds a different whole number for each row, in order or with none skipped."""
    if len(values) < 10 or not (values % 1 == 0).all() or not values.is_unique:
        return False
    in_order = values.is_monotonic_increasing or values.is_monotonic_decreasing
    return bool(in_order or values.max() - values.min() == len(values) - 1)


def _some(items: Iterable[object], most: int = 8) -> str:
    shown = [str(item)[:40] for item in items]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")
