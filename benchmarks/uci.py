"""The public tables of the papers, from the folder ``uci`` under ECGSIG_DATA."""

import sys
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.databases import DATA
from ecgsig.tabular import Table, read_table


def _read(name: str, target: str) -> Table:
    path = DATA / "uci" / name
    if not path.exists():
        sys.exit(f"{path} is missing; docs/development.md says where to get it")
    return read_table(path, target=target)


@cache
def arrhythmia() -> Table:
    return _read("arrhythmia.data", "last")


def arrhythmia_binary() -> Table:
    """Normal against the rest."""
    return arrhythmia().against_rest(1)


@cache
def ecoli() -> Table:
    """The five largest classes."""
    table = _read("ecoli.data", "last")
    classes, sizes = np.unique(table.y, return_counts=True)
    kept = np.isin(table.y, classes[np.argsort(sizes)[-5:]])
    return replace(table, X=table.X[kept], y=table.y[kept])


@cache
def spectf() -> Table:
    """Both files joined."""
    train, test = _read("SPECTF.train", "first"), _read("SPECTF.test", "first")
    return replace(train, X=np.vstack([train.X, test.X]), y=np.concatenate([train.y, test.y]))
