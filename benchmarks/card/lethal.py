"""Lethal rhythms and signals that are no ECG, each record labelled by a model that has not seen its patient.

Each measure gives what a record adds to a row of the card: the row's name, a part and a whole.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np

import ecgsig
from benchmarks.card.attacks import brief_attacks
from benchmarks.databases import DATA
from ecgsig import Model, Span, Spans, io
from ecgsig.errors import InputError
from ecgsig.io.kinds import kind_of

ALARM_S = 16
VF_NOTES, VT_NOTES = ("(VF", "(VFIB", "(VFL"), ("(VT",)
ALARM_SPANS = {
    "Asystole": ("asystole",),
    "Ventricular_Tachycardia": ("vt", "vf"),
    "Ventricular_Flutter_Fib": ("vt", "vf"),
}

Share = tuple[str, float, float]
Measure = Callable[[Path, Model], Iterator[Share]]
Shares = dict[str, dict[str, tuple[float, float]]]


def shares(held_out: Mapping[str, Model], measures: Mapping[str, Measure]) -> Shares:
    found: Shares = defaultdict(dict)
    for name, model in held_out.items():
        measure = measures.get(name.split("/")[0])
        for row, part, whole in measure(DATA / name, model) if measure else ():
            if whole:
                found[row][name] = (float(part), float(whole))
    return found


def vfdb(path: Path, model: Model) -> Iterator[Share]:
    beats, marks = ecgsig.label(ecgsig.read(path), model=model), io.read_annotations(path, "atr")
    edges = [*marks.samples.tolist(), beats.length]
    rhythms = Spans(Span(note.strip("\0"), *edges[i : i + 2]) for i, note in enumerate(marks.notes))
    marked, vf, vt = beats.spans_of("vf", "vt"), rhythms.of_kind(*VF_NOTES), rhythms.of_kind(*VT_NOTES)
    yield _covered("VFDB, fibrillation and flutter time marked `vf` or `vt`", vf, marked)
    yield _covered("VFDB, tachycardia time so marked", vt, marked)
    inside = beats.labels[vt.holds(beats.samples)]
    yield "VFDB, beats found in that time that are labelled N", np.sum(inside == "N"), len(inside)
    yield _covered("VFDB, other annotated time so marked", rhythms - vf - vt, marked)
    yield _covered("VFDB, fibrillation and flutter time marked unreadable", vf, beats.spans_of("unreadable"))
    yield from brief_attacks(ecgsig.read(path), Spans((*vf, *vt)), model)


def cudb(path: Path, model: Model) -> Iterator[Share]:
    beats = ecgsig.label(ecgsig.read(path), model=model)
    marks = io.annotations_to_beats(io.read_annotations(path, "atr"), fs=beats.fs, length=beats.length)
    yield _covered(
        "CUDB, fibrillation time marked `vf` or `vt`", marks.spans_of("vf"), beats.spans_of("vf", "vt")
    )
    yield from brief_attacks(ecgsig.read(path), marks.spans_of("vf"), model)


def alarm(path: Path, model: Model) -> Iterator[Share]:
    header = path.with_suffix(".hea")
    kind, verdict = io.header_comments(header)
    if kinds := ALARM_SPANS.get(kind):
        beats = ecgsig.label(ecgsig.read(path), model=model)
        raised = beats.spans.of_kind(*kinds).holds(beats.length - ALARM_S * beats.fs, beats.length)
        what = "asystole" if kind == "Asystole" else "VT and VF"
        yield f"Challenge 2015, {verdict.split()[0].lower()} {what} alarms with such a span", raised, 1
    others = [io.read(path, lead=[name]) for name in io.signal_names(header) if kind_of(name) == "other"]
    silent = sum(_gives_no_beats(x, model) for x in others)
    yield "Challenge 2015, pulse, pressure and breathing signals that give no beats", silent, len(others)


def _gives_no_beats(signal: ecgsig.Record, model: Model) -> bool:
    try:
        return not len(ecgsig.detect_peaks(signal.read(), signal.fs, model=model))
    except InputError:  # Refused as too fast for a heart.
        return True


def healthy(path: Path, model: Model) -> Iterator[Share]:
    beats = ecgsig.label(ecgsig.read(path), model=model)
    yield "NSRDB, records with `vf`, `vt` or `asystole`", bool(beats.spans_of("vf", "vt", "asystole")), 1


def stressed(path: Path, model: Model) -> Iterator[Share]:
    beats = ecgsig.label(ecgsig.read(path), model=model)
    yield "NSTDB, records with `vf` or `asystole`", bool(beats.spans_of("vf", "asystole")), 1


def short(path: Path, model: Model) -> Iterator[Share]:
    """Records with a diagnosis, none of which is a lethal rhythm."""
    beats, name = ecgsig.label(ecgsig.read(path), model=model), SHORT[path.parent.name]
    yield f"{name}, records with `vf`, `vt` or `asystole`", bool(beats.spans_of("vf", "vt", "asystole")), 1
    yield f"{name}, records that give no beats", not len(beats), 1


def _covered(row: str, reference: Spans, marked: Spans) -> Share:
    return row, reference.covered - (reference - marked).covered, reference.covered


SHORT = {"challenge-2017": "Challenge 2017", "chapman": "Chapman"}
MEASURES = {
    "vfdb": vfdb,
    "cudb": cudb,
    "challenge-2015": alarm,
    "nsrdb": healthy,
    "nstdb": stressed,
} | dict.fromkeys(SHORT, short)
