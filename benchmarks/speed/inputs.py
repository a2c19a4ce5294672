"""Inputs that are made from the MIT-BIH records."""

import itertools
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from benchmarks.databases import mitdb
from benchmarks.measuring import ECGSIG, measure
from ecgsig.io.wfdb.header import read_header
from ecgsig.scoring.splits import MITDB

FS, FRAMES = 360, 650_000  # Of every MIT-BIH record, which all share one format, gain and baseline too.
FEW = ("101", "119", "203", "208")  # From clean sinus rhythm to noise and many shapes.


def join_records(path: Path, names: Sequence[str], hours: float) -> None:
    """Write a record of about so many hours from these, end to end and over again."""
    count = max(1, round(hours * 3600 * FS / FRAMES))
    parts = [mitdb() / name for name in itertools.islice(itertools.cycle(names), count)]
    headers = [read_header(part.with_suffix(".hea")) for part in parts]
    with path.with_suffix(".dat").open("wb") as file:
        for part in parts:
            file.write(part.with_suffix(".dat").read_bytes())
    lines = [f"{path.name} 2 {FS} {FRAMES * len(parts)}"]
    for lead, first in enumerate(headers[0].signals):
        checksum = sum(header.signals[lead].checksum or 0 for header in headers) % 65536
        lines.append(f"{path.name}.dat 212 200 11 1024 {first.first_value} {checksum} 0 ECG{lead + 1}")
    path.with_suffix(".hea").write_text("\n".join(lines) + "\n")


@cache
def long_record(folder: Path, hours: int) -> Path:
    join_records(path := folder / f"hours{hours}", MITDB, hours)
    return path


@cache
def labelled(folder: Path) -> Path:
    """The outputs for all 48."""
    measure(*ECGSIG, "label", mitdb(), "--records", ",".join(MITDB), "-o", folder / "labelled")
    return folder / "labelled"
