"""PTB-XL's table of patients and SCP statements, as it is downloaded or as a short list."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ecgsig.delimited import PADDING, Delimited
from ecgsig.errors import ReadError

# Each file's headings for record, patient and statements, and how many folders above a record it lies.
_TABLES = {
    "STATEMENTS.csv": (("record", "patient", "statements"), 0),
    "ptbxl_database.csv": (("filename_lr", "patient_id", "scp_codes"), 2),
}
_CODE = re.compile(r"[\w/()]*[a-z][\w/()]*")  # Which leaves out the likelihoods.


class Statements(NamedTuple):
    patient: str
    codes: set[str]


def statements_of(record: Path) -> Statements | None:
    """Those of a record at either of its sampling rates, in lower case. None if no table lists it."""
    folders = record.absolute().parents
    for name, (headings, above) in _TABLES.items():
        if above < len(folders) and (path := folders[above] / name).is_file():
            return _read(path, headings, path.stat().st_mtime_ns).get(_key(record.name))
    return None


def _key(name: str) -> str:
    return re.sub(r"(_[lh]r)?(\.\w+)?$", "", Path(name).name.casefold()).lstrip("0")


@lru_cache(maxsize=4)
def _read(path: Path, headings: tuple[str, ...], _changes_with_the_file: int) -> Mapping[str, Statements]:
    columns: list[int] = []
    found: dict[str, Statements] = {}
    for number, row in Delimited.open(path, if_binary="save it as CSV").numbered_rows():
        cells = [cell.strip(PADDING).casefold() for cell in row]
        if not columns:
            columns = [cells.index(x) for x in headings] if set(headings) <= set(cells) else []
        elif len(cells) > max(columns) and cells[columns[0]]:
            record, patient, codes = (cells[column] for column in columns)
            entry = Statements(patient.removesuffix(".0") or record, set(_CODE.findall(codes)))
            if found.setdefault(_key(record), entry) != entry:
                raise ReadError(f"{path} line {number} gives a record a second entry; keep one")
    if not columns:
        raise ReadError(f"{path} must have the columns {', '.join(headings)}")
    return found
