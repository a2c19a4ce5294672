"""Open a WFDB record of one segment or many."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.io.kinds import kind_of
from ecgsig.io.leads import LeadChoice, choose_leads
from ecgsig.io.units import standard_unit
from ecgsig.io.wfdb.header import Header, Signal, read_header
from ecgsig.io.wfdb.signal import SignalFile
from ecgsig.record import Record, check_limits

GAP = "~"  # The name of a segment, or of a signal file, that holds nothing.
NULL_FORMAT = "0"  # That of a signal which is stored nowhere.
LOAD_SAMPLES = 4_000_000  # A record up to this size (90 minutes of MIT-BIH) is decoded once, when opened.

_Key: TypeAlias = tuple[str, int]  # What identifies a signal across segments.


@dataclass(frozen=True)
class _Segment:
    """Frames ``start:stop`` of the record. Each file comes with its (signal number, lead number) pairs."""

    start: int
    stop: int
    files: list[tuple[SignalFile, list[tuple[int, int]]]]


@dataclass(frozen=True)
class _Samples:
    segments: list[_Segment]
    leads: int
    per_frame: int

    def __call__(self, start: int, stop: int) -> Floats:
        first, last = start // self.per_frame, -(-stop // self.per_frame)
        rows = np.full((self.leads, (last - first) * self.per_frame), np.nan)
        begin = bisect.bisect_right(self.segments, first, key=lambda segment: segment.stop)
        end = bisect.bisect_left(self.segments, last, key=lambda segment: segment.start)
        for segment in self.segments[begin:end]:
            low, high = max(first, segment.start), min(last, segment.stop)
            part = rows[:, (low - first) * self.per_frame : (high - first) * self.per_frame]
            for file, pairs in segment.files:
                targets = [(number, part[lead]) for number, lead in pairs]
                file.read_into(targets, low - segment.start, high - segment.start)
        skipped = first * self.per_frame
        return rows[:, start - skipped : stop - skipped].T


def read_wfdb(path: Path, lead: LeadChoice, _fs: float | None) -> Record:
    """The record whose header is ``path``, at its first lead's own rate."""
    header = read_header(path)
    parts = _segment_headers(header) if header.segments else [(0, header)]
    signals = parts[0][1].signals if parts else ()
    shown = choose_leads(path, [s.name for s in signals], [s.unit for s in signals], lead)
    per_frame = signals[next(iter(shown))].per_frame
    chosen = [number for number in shown if signals[number].per_frame == per_frame]
    fs = header.frame_rate * per_frame
    check_limits(str(path), fs=fs, length=0)

    # Only a record with a layout segment, which holds nothing, may have its signals in any order.
    has_layout = bool(header.segments) and header.segments[0][1] == 0
    keys = _names if has_layout else _positions
    wanted = [keys(signals)[number] for number in chosen]
    segments = [
        _open_segment(part, start, keys(part.signals), wanted, per_frame)
        for start, part in parts[has_layout:]
    ]
    frames = sum(length for _, length in header.segments) if header.segments else segments[0].stop
    if frames == 0:
        raise ReadError(f"{path}: its signal file is empty; copy or download it again")
    check_limits(str(path), fs=fs, length=frames * per_frame)

    files = [file for segment in segments for file, _ in segment.files]
    if sum(file.frames * signal.per_frame for file in files for signal in file.signals) <= LOAD_SAMPLES:
        for file in files:
            file.load()
    paths = [path, *(part.path for _, part in parts), *(file.path for file in files)]
    return Record(
        name=path.stem,
        fs=fs,
        length=frames * per_frame,
        leads=tuple(shown[number] for number in chosen),
        source=_Samples(segments, len(wanted), per_frame),
        files=tuple(dict.fromkeys(paths)),
        units=_units(segments, len(wanted)),
        start=header.start,
    )


def _units(segments: list[_Segment], leads: int) -> tuple[str, ...]:
    """Each lead's unit, if all segments agree on one."""
    seen: list[set[str]] = [set() for _ in range(leads)]
    for file, pairs in (entry for segment in segments for entry in segment.files):
        for number, lead in pairs:
            seen[lead].add(_unit(file.signals[number]))
    return tuple(units.pop() if len(units) == 1 else "" for units in seen)


def _unit(signal: Signal) -> str:
    """Millivolts are the format's default, and get written for pressures and pulses too."""
    unit, kind = standard_unit(signal.unit or "mV"), kind_of(signal.name)
    is_default = unit == "mV" and (kind == "other" or (kind != "ecg" and not signal.unit))
    return unit if signal.is_calibrated and not is_default else ""


def _segment_headers(header: Header) -> list[tuple[int, Header]]:
    """The first frame and header of each segment that is not a gap, the layout segment included."""
    parts, start = [], 0
    for number, (name, frames) in enumerate(header.segments):
        is_listed = name != GAP and (frames or number == 0)
        part = read_header(header.path.parent / f"{name}.hea") if is_listed else None
        if part and (not frames or part.segments or any(map(_is_stored, part.signals))):
            if part.segments or not math.isclose(part.frame_rate, header.frame_rate, rel_tol=1e-6):
                raise ReadError(f"{part.path} is not a plain segment at the rate of {header.path.name}")
            if frames and part.frames not in (None, frames):
                raise ReadError(f"{part.path} states {part.frames} samples, but {header.path.name} {frames}")
            parts.append((start, replace(part, frames=frames)))
        start += frames
    if header.frames not in (None, start):
        raise ReadError(f"{header.path} states {header.frames:,} samples, but its segments hold {start:,}")
    return parts


def _is_stored(signal: Signal) -> bool:
    return signal.file != GAP and signal.format != NULL_FORMAT


def _positions(signals: Sequence[Signal]) -> list[_Key]:
    return [("", number) for number in range(len(signals))]


def _names(signals: Sequence[Signal]) -> list[_Key]:
    """Each signal's name, and how many before it share that name."""
    seen: dict[str, int] = {}
    keys = []
    for signal in signals:
        seen[signal.name] = seen.get(signal.name, -1) + 1
        keys.append((signal.name, seen[signal.name]))
    return keys


def _open_segment(
    header: Header, start: int, keys: list[_Key], wanted: list[_Key], per_frame: int
) -> _Segment:
    leads = {key: lead for lead, key in enumerate(wanted)}
    by_file: dict[str, list[tuple[Signal, int | None]]] = {}
    for signal, key in zip(header.signals, keys, strict=True):
        if key in leads and signal.per_frame != per_frame:
            raise ReadError(f"{header.path}: a lead changes its sampling rate in this segment")
        by_file.setdefault(signal.file, []).append((signal, leads.get(key)))
    files = []
    for name, members in by_file.items():
        pairs = [(number, lead) for number, (_, lead) in enumerate(members) if lead is not None]
        if pairs and _is_stored(members[0][0]):
            signals = [signal for signal, _ in members]
            files.append((SignalFile(header.path.parent / name, signals, header.frames), pairs))
    frames = header.frames or max((file.frames for file, _ in files), default=0)
    return _Segment(start, start + frames, files)
