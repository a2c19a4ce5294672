"""Real sequences of beats that come without their signal: when each beat fell, its class and its rhythm."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ecgsig import io
from ecgsig.arrays import Floats, Ints, Labels
from ecgsig.delimited import PADDING, Delimited, decimal_mark, numbers
from ecgsig.errors import ReadError
from ecgsig.paths import PathLike, as_path
from ecgsig.training.rhythm_labels import RHYTHM_OF_NOTE

_POSSIBLE_S = (0.15, 6.0)  # Beyond these, a beat was marked twice or the signal was lost.
_UNSTATED_FS = 250.0  # WFDB's rate for a record that states none.
_HEADINGS = ("time_second", "beat_type", "rhythm_label", "bad_signal_quality")


class Atria(IntEnum):
    """What the atria do during a beat."""

    UNKNOWN = 0
    ORDERLY = 1
    FIBRILLATING = 2
    FLUTTERING = 3


_BY_NOTE = {
    x: Atria.ORDERLY for x, kind in RHYTHM_OF_NOTE.items() if kind in ("other", "vt", "idioventricular")
}
_BY_NOTE |= {"(AFIB": Atria.FIBRILLATING, "(AFL": Atria.FLUTTERING}
# VitalDB's rhythms. Multifocal atrial tachycardia is left unknown, since none of its beats is the normal one.
_BY_LABEL = dict.fromkeys(("N", "SR-MPVC-BT", "SR-MPAC-BT", "SND", "SVTA", "AVB", "VT"), Atria.ORDERLY)
_BY_LABEL |= {"AFIB/AFL": Atria.FIBRILLATING}


class BeatSequence(NamedTuple):
    """``(beats,)``: the interval before each or NaN, its class or ``""``, and its `Atria`."""

    rr_s: Floats
    labels: Labels
    atria: Ints

    def excerpt(self, start: int, stop: int) -> "BeatSequence":
        part = slice(start, stop)
        return BeatSequence(self.rr_s[part].copy(), self.labels[part].copy(), self.atria[part].copy())


def read_sequences(folder: PathLike) -> list[BeatSequence]:
    """One for each ``.atr`` file, whose beats may be in a ``.qrs`` file, and each of VitalDB's tables."""
    readers = {".atr": _annotated, ".csv": _tabulated}
    files = (x for x in sorted(as_path(folder).glob("*")) if x.suffix.lower() in readers)
    found = [x for file in files if (x := readers[file.suffix.lower()](file)) and x.atria.any()]
    if not found:
        raise ReadError(
            f"{folder} holds no beats with their rhythms, in .atr and .qrs files or in tables with the "
            f"columns {', '.join(_HEADINGS)}"
        )
    return found


def _annotated(file: Path) -> BeatSequence:
    name, apart = file.with_suffix(""), file.with_suffix(".qrs").exists()
    marks = io.read_annotations(name, file.suffix[1:], fs=_UNSTATED_FS)
    found = io.read_annotations(name, "qrs", fs=_UNSTATED_FS) if apart else marks
    beats = io.annotations_to_beats(found, fs=_UNSTATED_FS, length=int(found.samples.max(initial=0)) + 1)
    changes = marks.symbols == "+"
    kinds = [Atria.UNKNOWN, *(_BY_NOTE.get(x.strip("\0 "), Atria.UNKNOWN) for x in marks.notes[changes])]
    atria = np.array(kinds)[np.searchsorted(marks.samples[changes], beats.samples, side="right")]
    return _sequence(beats.times_s, np.full(len(beats), "") if apart else beats.labels, atria)


def _tabulated(file: Path) -> BeatSequence | None:
    """None for another kind of table, such as a list of the cases."""
    rows = (row for _, row in Delimited.open(file, if_binary="save it as CSV").numbered_rows())
    headings = ([cell.strip(PADDING).casefold() for cell in row] for row in rows)
    if not (heading := next((x for x in headings if set(_HEADINGS) <= set(x)), None)):
        return None
    cells = pd.DataFrame(list(rows)).reindex(columns=[heading.index(x) for x in _HEADINGS]).fillna("")
    times, labels, rhythms, bad = (x.astype(str).str.strip(PADDING).str.upper() for _, x in cells.items())
    times_s = numbers(times, decimal_mark(times[:50].tolist()) or ".").to_numpy(float)
    beats, sound = (labels != "").to_numpy(), ~bad.isin(("TRUE", "1")).to_numpy()
    if len(untimed := times[beats & ~np.isfinite(times_s)]):
        raise ReadError(
            f"{file} has a beat whose time_second is {untimed.iloc[0][:20]!r}, not a plain number"
        )
    atria = rhythms.map(_BY_LABEL).fillna(Atria.UNKNOWN).to_numpy(int) * sound
    return _sequence(times_s[beats], labels.to_numpy("U1")[beats], atria[beats])


def _sequence(times_s: Floats, labels: Labels, atria: Ints) -> BeatSequence:
    rr_s = np.diff(times_s, prepend=np.nan).astype(np.float32)
    rr_s[(rr_s < _POSSIBLE_S[0]) | (rr_s > _POSSIBLE_S[1])] = np.nan
    labels = np.where(np.isin(labels, ("N", "S", "V")), labels, "")
    labels[(labels == "S") & (atria >= Atria.FIBRILLATING)] = "N"
    return BeatSequence(rr_s, labels, atria.astype(np.int8))
