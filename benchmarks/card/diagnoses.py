"""Records that have only a diagnosis: what it states, beside what is found.

A record counts as atrial fibrillation or flutter if over half of it is marked, and as PVC or PAC with one
such beat.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import ecgsig
from benchmarks.databases import DATA
from ecgsig import Model, io

SNOMED = {  # Bigeminy and trigeminy are premature beats too.
    "af": {"164889003", "164890007"},
    "V": {"17338001", "11157007", "251180001"},
    "S": {"284470004", "251173003"},
}
SCP = {"af": {"AFIB", "AFLT"}, "V": {"PVC"}, "S": {"PAC"}}
LUDB = {"af": "rhythm: atrial f", "V": "ventricular extrasystole", "S": "atrial extrasystole"}


def tallies(models: Mapping[str, Model | None]) -> dict[str, list[dict[str, Any]]]:
    """By database, for the records named that have a diagnosis."""
    databases = defaultdict(list)
    for name, model in models.items():
        if (diagnosis := _diagnosis(DATA / name)) is None:
            continue
        beats = ecgsig.label(ecgsig.read(DATA / name), model=model)
        found = {"af": beats.spans_of("af").covered > beats.length / 2} | {x: x in beats.labels for x in "VS"}
        databases[name.split("/")[0].removesuffix("-scaled")].append(
            {
                "stated": diagnosis[0],
                "normal": diagnosis[1],
                "found": found,
                "not_n": bool(np.any(beats.labels != "N")),
                "s_share": float(np.sum(beats.labels == "S") / max(len(beats), 1)),
            }
        )
    return databases


def untouched() -> dict[str, list[dict[str, Any]]]:
    """The records that the shipped model never learnt from."""
    headers = (path for folder in ("aftdb", "ludb-waves") for path in sorted((DATA / folder).glob("*.hea")))
    names = [f"{path.parent.name}/{path.stem}" for path in headers]
    return tallies(dict.fromkeys([*names, *_ptb_xl_tests()]))


@cache
def _ptb_xl_tests() -> dict[str, set[str]]:
    """The statements of each record in folds 9 and 10."""
    found = {}
    for folder in ("ptbxl", "ptbxl-scaled"):
        with (DATA / folder / "STATEMENTS.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if int(row["fold"]) >= 9]
        found |= {f"{folder}/{row['record']}": set(row["statements"].split()) for row in rows}
    return found


def _diagnosis(path: Path) -> tuple[dict[str, bool], bool] | None:
    """The findings that it speaks of, and whether it is normal. None for a record that is not scored."""
    comments = " ".join(io.header_comments(path.with_suffix(".hea"))).casefold()
    match path.parent.name:
        case "challenge-2017" if int(path.name[1:]) % 3 == 1:  # The others are extra fibrillation and noise.
            verdict = _verdicts(path.parent)[path.name]
            return {"af": verdict == "A"}, verdict == "N"
        case "chapman":
            codes = set(re.findall(r"\d+", comments.partition("dx:")[2]))
            return {finding: bool(codes & own) for finding, own in SNOMED.items()}, False
        case "ptbxl" | "ptbxl-scaled" if codes := _ptb_xl_tests().get(f"{path.parent.name}/{path.name}"):
            return {finding: bool(codes & own) for finding, own in SCP.items()}, False
        case "ludb-waves":
            return {finding: words in comments for finding, words in LUDB.items()}, False
        case "aftdb":
            return {"af": True}, False
        case "nsrdb":
            return {}, True
    return None


@cache
def _verdicts(folder: Path) -> dict[str, str]:
    with (folder / "REFERENCE.csv").open() as file:
        return dict(csv.reader(file))
