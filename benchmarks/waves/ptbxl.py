"""The records of PTB-XL, and what their statements say of their P waves."""

import csv
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.databases import DATA
from benchmarks.waves.ludb import FOLDS

FOLDERS = ("ptbxl", "ptbxl-scaled")
FIRST_TEST_FOLD = 9


class Case(NamedTuple):
    """``fold`` is the one of ours that holds its patient out, and None for a test record."""

    path: Path
    fold: int | None
    statements: frozenset[str]

    @property
    def has_p(self) -> bool | None:
        if self.statements & {"AFIB", "AFLT"}:
            return False
        is_sinus = self.statements & {"SR", "SBRAD", "STACH", "SARRH"}
        return True if is_sinus and not self.statements & {"PACE", "2AVB", "3AVB"} else None

    @property
    def has_long_pr(self) -> bool:
        return bool(self.statements & {"1AVB", "LPR"})


def cases() -> list[Case]:
    """From each folder's ``STATEMENTS.csv``, whose columns are record, patient, fold and statements."""
    tables = [table for name in FOLDERS if (table := DATA / name / "STATEMENTS.csv").exists()]
    if not tables:
        sys.exit(f"{DATA / FOLDERS[0]} lacks STATEMENTS.csv; docs/waves.md says what it holds")
    return [
        Case(
            table.parent / row["record"],
            int(row["patient"]) % FOLDS if int(row["fold"]) < FIRST_TEST_FOLD else None,
            frozenset(row["statements"].split()),
        )
        for table in tables
        for row in csv.DictReader(table.read_text().splitlines())
    ]
