"""Heart block and the other atrial rhythms: made from each training patient's own waves, and in real records.

Training plays the same scripts, with other draws.
"""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ecgsig
from benchmarks.databases import DATA, reference_of
from ecgsig import Beats, Model, Span, Spans, io
from ecgsig.atria import BLOCK_NAMES, atrial_spans
from ecgsig.training.augment.synthesis import synthesise
from ecgsig.training.augment.waves import take_apart
from ecgsig.training.strips import Strip, Truth

MADE = {
    "wenckebach": ("Made Wenckebach periods give `av_block_2`", "av_block_2"),
    "dropping": ("Made dropped beats and 2:1 block give `av_block_2`", "av_block_2"),
    "complete_block": ("Made complete block gives `av_block_3`", "av_block_3"),
    "escaping": ("Made escape rhythms without P waves give `junctional`", "junctional"),
    "pausing": ("Made sinus pauses and blocked early P waves give `av_block_2`, wrongly", "av_block_2"),
}
NAMES = {"challenge-2017": "Handheld records", "nsrdb": "NSRDB records", "chapman": "Chapman records"}


def rhythms_of(beats: Beats) -> Spans:
    return atrial_spans(beats.samples, beats.atria, beats.spans)


def made(path: Path, model: Model | None) -> Iterator[tuple[str, float, float]]:
    record, rng = ecgsig.read(path), np.random.default_rng(zlib.crc32(path.name.encode()))
    reference, signal = reference_of(path, record), record.read()
    truth = Truth(reference.samples, reference.labels, rhythms=reference.spans_of("af"))
    donor = take_apart(Strip(signal - np.nanmedian(signal, axis=0), record.fs, truth))
    for script, (row, kind) in MADE.items() if donor else ():
        strip = synthesise(donor, script, seconds=120, fs=record.fs, recorded=[], rng=rng)
        yield row, bool(rhythms_of(ecgsig.label(strip.samples, strip.fs, model=model)).of_kind(kind)), 1


def real(path: Path, model: Model | None) -> Iterator[tuple[str, float, float]]:
    found, name = rhythms_of(ecgsig.label(ecgsig.read(path), model=model)), path.parent.name
    yield f"{NAMES.get(name, 'Holter records')} with any block", bool(found.of_kind(*BLOCK_NAMES)), 1


def real_block() -> dict[str, dict[str, tuple[float, float]]]:
    """The one test record that marks a second-degree block."""
    beats = ecgsig.label(ecgsig.read(path := DATA / "mitdb" / "231"))
    marks = io.read_annotations(path, "atr")
    changes = np.flatnonzero(marks.symbols == "+")
    edges = [*marks.samples[changes].tolist(), beats.length]
    stated = Spans(Span(marks.notes[x].strip("\0"), *edges[i : i + 2]) for i, x in enumerate(changes))
    stated = stated.of_kind("(BII")
    part = (stated & rhythms_of(beats).of_kind("av_block_2")).covered
    return {"Test record 231, time in 2:1 block that is `av_block_2`": {"231": (part, stated.covered)}}
