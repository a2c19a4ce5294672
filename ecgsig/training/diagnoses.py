"""What is stated of a whole recording: its diagnosis and its patient."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from requests.structures import CaseInsensitiveDict

from ecgsig import io
from ecgsig.delimited import PADDING, Delimited
from ecgsig.errors import ReadError
from ecgsig.io.formats import record_name
from ecgsig.record import Record
from ecgsig.spans import Span, Spans
from ecgsig.training.recordings import Recording
from ecgsig.training.rhythm_labels import RHYTHMS
from ecgsig.training.statements import statements_of

DIAGNOSES, PATIENTS = "REFERENCE.csv", "PATIENTS.csv"
"""Beside the recordings, each with two columns: a record's name, and its diagnosis or patient."""

QUALITY = "QUALITY.csv"
"""The same for the PhysioNet Challenge 2011. Whatever its verdict on a record, nobody was in arrest."""

_DIAGNOSES = {"n": "normal", "a": "af", "o": "other", "~": "noise"} | {kind: kind for kind in RHYTHMS}


class Vocabulary(NamedTuple):
    """The codes for each kind of finding. With one that is ``unsure``, a beat may be of any class."""

    af: set[str]
    sinus: set[str]
    atrial: set[str]
    pvc: set[str]
    unsure: set[str]
    flutter: str

    def rhythms(self, codes: set[str]) -> list[str]:
        kinds = ["af"] * bool(codes & self.af) + ["flutter"] * (self.flutter in codes)
        if not kinds and codes & (self.sinus | self.atrial):
            kinds = ["other" if codes & (self.atrial | self.pvc | self.unsure) else "normal"]
        if not kinds or codes & self.unsure:
            return kinds
        return [*kinds, "pvc_within" if codes & self.pvc else "conducted"]


# SNOMED CT codes, as in the PhysioNet Challenges of 2020 and 2021.
_SNOMED_AF = {"164889003", "164890007"}
_SNOMED_SINUS = {"426783006", "426177001", "427084000", "427393009"}
_SNOMED_PVC = {"17338001", "427172004", "164884008", "11157007", "251180001"}
_SNOMED_NOT_CONDUCTED = {"75532003", "13640000", "10370003"}  # Escape, fusion and paced beats.
_SNOMED_ATRIAL = {"284470004", "63593006", "251173003", "251164006", "426995002", "713422000", "426761007"}
_SNOMED = Vocabulary(
    _SNOMED_AF, _SNOMED_SINUS, _SNOMED_ATRIAL, _SNOMED_PVC, _SNOMED_NOT_CONDUCTED, "164890007"
)

# SCP-ECG statements, as in PTB-XL. Bigeminy, trigeminy and "premature complexes" may have either origin.
_SCP = Vocabulary(
    af={"afib", "aflt"},
    sinus={"sr", "stach", "sbrad", "sarrh"},
    atrial={"pac", "svarr", "svtac", "psvt"},
    pvc={"pvc"},
    unsure={"pace", "bigu", "trigu", "prc(s)", "3avb"},
    flutter="aflt",
)

# In the PhysioNet Challenge 2015, a record ends with an alarm, whose cause starts in its last ten seconds.
_ALARMS = ("asystole", "ventricular_flutter_fib", "ventricular_tachycardia", "bradycardia", "tachycardia")
_BEFORE_ALARM_S = 20.0
_CAUSE_S = 12.0


@dataclass(frozen=True)
class Database:
    """What a PhysioNet database states only in its documentation."""

    diagnosis: str = ""
    classifies_beats: bool = True
    patient: str = ""  # A pattern. The records whose names match it are kept in one fold.


_DATABASES = {
    "mitdb": Database(patient="20[12]"),
    "vfdb": Database(patient="425|605"),  # They hold the same episode.
    "nsrdb": Database(diagnosis="normal"),
    "cudb": Database(classifies_beats=False),
    "aftdb": Database(diagnosis="af", patient=".*"),  # It repeats patients, and does not say where.
}


def database_of(recording: Recording) -> Database:
    return _DATABASES.get(recording.folder.name, Database())


def patient_of(recording: Recording) -> str:
    """From `PATIENTS`, or a header comment such as ``patient 7``. Failing those, each record is a patient."""
    name, pattern = recording.record.name, database_of(recording).patient
    if (statements := statements_of(recording.path)) and not _listed(recording, PATIENTS):
        return f"PTB-XL:patient {statements.patient}"  # Its records lie in many folders.
    comments = (re.match(r"patient\W*(\d+)", line) for line in _comments(recording))
    stated = _listed(recording, PATIENTS) or next((match[1] for match in comments if match), "")
    if not stated and pattern and re.fullmatch(pattern, name):
        stated = pattern
    return f"{recording.folder}:patient {stated}" if stated else str(recording.folder / name)


def diagnosed_rhythms(recording: Recording) -> Spans | None:
    """The rhythm that a diagnosis implies, over the time that it speaks of. None if there is no diagnosis."""
    record, comments = recording.record, _comments(recording)
    if alarm := next((line for line in comments if line in _ALARMS), None):
        return _before_alarm(alarm, "true alarm" in comments, record)
    kind = database_of(recording).diagnosis
    if listed := _listed(recording, DIAGNOSES):
        if listed not in _DIAGNOSES:
            raise ReadError(
                f"{recording.folder / DIAGNOSES} gives {record.name} an unknown diagnosis; "
                f"use one of {', '.join(RHYTHMS)}"
            )
        kind = _DIAGNOSES[listed]
    elif codes := {code for line in comments if line.startswith("dx:") for code in re.findall(r"\d+", line)}:
        return Spans(Span(x, 0, record.length) for x in _SNOMED.rhythms(codes))
    elif statements := statements_of(recording.path):
        return Spans(Span(x, 0, record.length) for x in _SCP.rhythms(statements.codes))
    elif _listed(recording, QUALITY):
        kind = "not_lethal"
    elif stated := next((line for line in comments if line.startswith("rhythm:")), None):
        kind = "af" if "atrial f" in stated else "not_lethal" if "sinus" in stated else ""
    return Spans([Span(kind, 0, record.length)]) if kind else None


def _before_alarm(alarm: str, true: bool, record: Record) -> Spans:
    """The verdict speaks of the last seconds alone. Where in them a tachycardia lies is not stated."""
    onset, cause = (max(record.length - round(x * record.fs), 0) for x in (_BEFORE_ALARM_S, _CAUSE_S))
    if not true:
        return Spans([Span("not_lethal", onset, record.length)])
    spans = [Span("not_vf", 0, onset if alarm.startswith("ventricular") else record.length)]
    if alarm.startswith("ventricular"):
        spans.append(Span("vt_within", cause, record.length))
    if alarm == "tachycardia":
        spans.append(Span("not_lethal", onset, record.length))
    return Spans(spans)


def _comments(recording: Recording) -> list[str]:
    return [line.casefold() for line in io.header_comments(recording.path)]


def _listed(recording: Recording, file: str) -> str:
    path = recording.folder / file
    return _read_list(path, path.stat().st_mtime_ns).get(recording.record.name, "") if path.exists() else ""


@lru_cache(maxsize=16)
def _read_list(path: Path, _changes_with_the_file: int) -> Mapping[str, str]:
    """Each record's entry. A title or a header passes for a record that is not there."""
    file = Delimited.open(path, if_binary="save it as CSV")
    rows = [(number, [cell.strip(PADDING) for cell in cells]) for number, cells in file.numbered_rows()]
    if all(len(cells) < 2 for _, cells in rows):
        raise ReadError(f"{path} must have two columns, a record's name and its entry")
    entries: CaseInsensitiveDict[str] = CaseInsensitiveDict()
    for number, cells in rows:
        if len(cells) > 1 and cells[0] and (entry := cells[1].casefold()):
            name = record_name(path.parent / cells[0])
            if entries.setdefault(name, entry) != entry:
                raise ReadError(f"{path} line {number} gives a record a second entry; keep one")
    return entries
