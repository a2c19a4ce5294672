"""What is counted for each record, in a form that JSON can hold."""

from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import signal

import ecgsig
from benchmarks.databases import reference_of
from ecgsig import Beats, Model, io, scoring
from ecgsig.scoring.comparison import WINDOW_S, compare_episodes, scored_time

CONFIDENCE_EDGES = (0.0, 0.6, 0.75, 0.85, 0.95, 0.99)
HURRIED_BPM = 160
STRAP_HZ = (7, 24)

Tally = dict[str, Any]
Tallies = dict[str, Tally]


def tally(reference: Beats, beats: Beats, *, from_start: bool = False) -> Tally:
    def matrix(window_s: float) -> list[list[int]]:
        return scoring.compare(reference, beats, from_start=from_start, window_s=window_s).counts.tolist()

    spans = {
        kind: astuple(scoring.compare_spans(reference, beats, kind, from_start=True)) for kind in ("af", "vf")
    }
    return {
        "matrix": matrix(WINDOW_S),
        "matrix_50ms": matrix(0.05),
        "confidence": _confidence(reference, beats),
        "af_episodes": astuple(
            compare_episodes(reference, beats, "af", scored_time(reference, from_start=from_start))
        ),
        **spans,
    }


def standard(path: Path, model: Model | None = None, *, first_lead: bool = False) -> Tally:
    """End to end, by EC57."""
    record = ecgsig.read(path)
    beats = ecgsig.label(ecgsig.read(path, lead=record.leads[0]) if first_lead else record, model=model)
    return tally(reference_of(path, beats), beats)


def narrow_band(path: Path) -> Tally:
    """The first lead behind a sports strap's filter, which runs forwards only."""
    record = ecgsig.read(path)
    lead, sections = record.read()[:, 0], signal.butter(2, STRAP_HZ, "bandpass", fs=record.fs, output="sos")
    beats = ecgsig.label(signal.sosfilt(sections, lead - lead[0]), fs=record.fs)
    return tally(reference_of(path, beats), beats)


def hurried(path: Path) -> Tally:
    """Played at `HURRIED_BPM`, by stating a higher sampling rate."""
    record = ecgsig.read(path)
    reference = reference_of(path, record)
    beats = ecgsig.label(record.read(), fs=HURRIED_BPM / 60 * record.length / len(reference))
    return tally(reference, replace(beats, fs=record.fs))


def paced_only(path: Path) -> Tally:
    """With fusions of paced and normal beats, which EC57 also counts as Q, taken out of that class."""
    beats = ecgsig.label(ecgsig.read(path))
    return tally(reference_of(path, beats, classes={**io.BEAT_CLASSES, "f": "F"}), beats)


def literature(path: Path, model: Model) -> Tally:
    """As papers score: whole records, at the reference positions, with escape beats as N."""
    record = ecgsig.read(path)
    reference = reference_of(path, record, classes=scoring.beat_classes("literature"))
    beats = ecgsig.label(record, model=model, at=reference.samples[reference.samples < record.length])
    return tally(reference, beats, from_start=True)


def marked_span(path: Path) -> Tally:
    """LUDB leaves the beats at either end unmarked, so only those between its first and last marks count."""
    beats, marks = ecgsig.label(ecgsig.read(path)), io.read_annotations(path, "ii").samples
    inside = (beats.samples >= marks[0]) & (beats.samples <= marks[-1])
    beats = replace(
        beats, samples=beats.samples[inside], labels=beats.labels[inside], confidence=beats.confidence[inside]
    )
    return tally(reference_of(path, beats, "ii"), beats, from_start=True)


def _confidence(reference: Beats, beats: Beats) -> dict[str, list[list[float]]]:
    """Per label and band of confidence: the beats, and how many are right."""
    pairs = scoring.match(reference.samples, beats.samples, window=round(WINDOW_S * beats.fs))
    right = np.zeros(len(beats))
    right[pairs.test] = reference.labels[pairs.reference] == beats.labels[pairs.test]
    band = np.digitize(beats.confidence, CONFIDENCE_EDGES) - 1
    return {
        label: [
            np.bincount(band, values * (beats.labels == label), len(CONFIDENCE_EDGES)).tolist()
            for values in (1, right)
        ]
        for label in "NVS"
    }
