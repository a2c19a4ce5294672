"""Open an EDF, EDF+, BDF or BDF+ file.

edfio decodes the signals. It would load all of a BDF file, join the parts of a discontinuous one and only
warn about a truncated one, so it is handed the header with just the data records that a span needs.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

import edfio
import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.io.gaps import Runs, WithGaps
from ecgsig.io.leads import LeadChoice, choose_leads
from ecgsig.io.units import standard_unit
from ecgsig.record import Record, check_limits

# The fields of the header's fixed part that give the file its shape. Each signal adds as many bytes again.
FIXED_BYTES = 256
SIZE, VARIANT, RECORDS = slice(184, 192), slice(192, 197), slice(236, 244)
RECORDING, START = slice(88, 168), slice(168, 184)
DURATION, SIGNALS = slice(244, 252), slice(252, 256)
BLOCK_BYTES = 4 << 20  # Decoded at a time, so that other channels cost little memory.
FIRST_YEAR = 1985  # Two-digit years count from here, and its first day stands for an unknown date.
ONSET_TOLERANCE_S = 0.001  # Recorders round the time of a data record.

_ONSET = re.compile(rb"[+-]\d{1,12}(?:\.\d*)?(?=\x14\x14)")


@dataclass(frozen=True)
class _File:
    """``clock`` is where in a data record its time is written, in an EDF+ or BDF+ file."""

    path: Path
    header: bytes
    records: int
    record_bytes: int
    record_s: float
    clock: slice | None

    @property
    def lowest(self) -> int:
        return -(1 << 23) if _is_bdf(self.header) else -(1 << 15)

    def signals(self, first: int, last: int) -> Sequence[Any]:
        """edfio's signals for data records ``first:last``."""
        count = str(last - first).ljust(8).encode()
        data = self.header[: RECORDS.start] + count + self.header[RECORDS.stop :] + self._bytes(first, last)
        read = edfio.read_bdf if _is_bdf(self.header) else edfio.read_edf
        try:
            return read(data, header_encoding="latin-1").signals
        except (ValueError, ArithmeticError) as error:
            raise ReadError(f"{self.path} has a damaged header: {error}") from error

    def onsets_s(self, first: int, last: int) -> Floats:
        """When each of data records ``first:last`` starts; NaN if it does not say."""
        assert self.clock is not None
        onsets = []
        for low, high in self.blocks(first, last):
            data = self._bytes(low, high)
            for at in range(0, len(data), self.record_bytes):
                found = _ONSET.match(data, at + self.clock.start, at + self.clock.stop)
                onsets.append(float(found[0]) if found else math.nan)
        return np.array(onsets)

    def blocks(self, first: int, last: int) -> list[tuple[int, int]]:
        step = max(1, BLOCK_BYTES // self.record_bytes)
        return [(low, min(low + step, last)) for low in range(first, last, step)]

    def _bytes(self, first: int, last: int) -> bytes:
        size = (last - first) * self.record_bytes
        try:
            with self.path.open("rb") as file:
                file.seek(len(self.header) + first * self.record_bytes)
                data = file.read(size)
        except OSError as error:
            raise ReadError(f"cannot read {self.path}: {error.strerror}") from error
        if len(data) < size:
            raise ReadError(f"{self.path} was truncated while it was being read")
        return data


@dataclass(frozen=True)
class _Stored:
    file: _File
    channels: list[int]
    per_record: int

    def __call__(self, start: int, stop: int) -> Floats:
        first, last = start // self.per_record, -(-stop // self.per_record)
        rows = np.empty((len(self.channels), (last - first) * self.per_record))
        for low, high in self.file.blocks(first, last):
            signals = self.file.signals(low, high)
            part = rows[:, (low - first) * self.per_record : (high - first) * self.per_record]
            for row, signal in zip(part, (signals[channel] for channel in self.channels), strict=True):
                row[:] = signal.data if _is_calibrated(signal) else signal.digital
                if _is_calibrated(signal) and signal.digital_min > (lowest := self.file.lowest) // 2:
                    row[signal.digital == lowest] = np.nan  # Far below its range, this means "no sample".
        skipped = first * self.per_record
        return rows[:, start - skipped : stop - skipped].T


def read_edf(path: Path, lead: LeadChoice, _fs: float | None) -> Record:
    """The ECG channels that share the first one's rate. Time counts from the first data record."""
    file = _open(path)
    signals = file.signals(0, 0)
    names = [signal.label.strip() or f"signal {number}" for number, signal in enumerate(signals)]
    filled = [number for number, signal in enumerate(signals) if signal.samples_per_data_record]
    dimensions = [signals[number].physical_dimension for number in filled]
    shown = choose_leads(path, [names[number] for number in filled], dimensions, lead)
    chosen = [filled[i] for i in shown]
    per_record = signals[chosen[0]].samples_per_data_record
    chosen = [number for number in chosen if signals[number].samples_per_data_record == per_record]
    if file.records == 0:
        raise ReadError(f"{path} holds a header and no samples")
    fs = round(per_record / file.record_s, 9)
    check_limits(str(path), fs=fs, length=file.records * per_record)
    runs = _runs(file, per_record, fs)
    check_limits(str(path), fs=fs, length=runs.length)
    source = WithGaps(_Stored(file, chosen, per_record), runs, len(chosen))
    leads = tuple(shown[filled.index(number)] for number in chosen)
    units = tuple(_unit(signals[number]) for number in chosen)
    return Record(path.stem, fs, runs.length, leads, source, (path,), units, _start(file))


def _unit(signal: Any) -> str:
    # The header is ASCII by the standard; a micro sign comes as Latin-1 or as UTF-8.
    return standard_unit(signal.physical_dimension.removeprefix("\xc2")) if _is_calibrated(signal) else ""


def _start(file: _File) -> datetime | time | None:
    """The header's time, and the part of a second that EDF+ adds. An anonymised file has lost its date."""
    try:
        day, month, year, hour, minute, second = map(int, re.findall(rb"\d\d", file.header[START]))
        start = datetime(
            year + (1900 if year >= FIRST_YEAR % 100 else 2000), month, day, hour, minute, second
        )
        is_dated = not file.header[RECORDING].startswith(b"Startdate X") and (year, month, day) != (
            FIRST_YEAR % 100,
            1,
            1,
        )
        if not is_dated and start.time() == time():
            return None
        start += timedelta(seconds=float(np.nan_to_num(file.onsets_s(0, 1)[0])) if file.clock else 0)
    except (ValueError, OverflowError):
        return None
    return start if is_dated else start.time()


def _open(path: Path) -> _File:
    with path.open("rb") as file:
        header = file.read(FIXED_BYTES)
        if not (header[:8].strip() == b"0" or _is_bdf(header)):
            raise ReadError(f"{path} is not an EDF or BDF file")
        count = int(_field(path, header[SIGNALS], "number of signals", least=1))
        header += file.read(FIXED_BYTES * count)
    if len(header) < FIXED_BYTES * (count + 1):
        raise ReadError(f"{path} is truncated inside its header; copy it again")
    if _field(path, header[SIZE], "header size") != len(header):
        raise ReadError(f"{path} has a damaged header: its size does not fit its {count} signals")

    record_bytes, clock, clocks = 0, None, 0
    for number in range(count):
        label, samples = FIXED_BYTES + 16 * number, FIXED_BYTES + 216 * count + 8 * number
        size = int(_field(path, header[samples : samples + 8], "number of samples per record"))
        size *= 3 if _is_bdf(header) else 2
        if header[label + 1 : label + 16].rstrip() == b"DF Annotations":
            clock, clocks = clock or (slice(record_bytes, record_bytes + size) if size else None), clocks + 1
        record_bytes += size
    if not record_bytes:
        raise ReadError(f"{path} has a damaged header: its data records hold no samples")
    # Only a file of annotations alone may have data records of no duration.
    record_s = _field(path, header[DURATION], "record duration", least=0 if clocks == count else 1e-9)

    # A recorder that is switched off leaves -1 or a stale count, so the file's size has the last word.
    records = (path.stat().st_size - len(header)) // record_bytes
    if records < (stated := _field(path, header[RECORDS], "number of records", least=-1)):
        raise ReadError(
            f"{path} is truncated: it holds {records:,} of the {stated:,.0f} data records that its header "
            "states; copy it again"
        )
    return _File(path, header, records, record_bytes, record_s, clock)


def _runs(file: _File, per_record: int, fs: float) -> Runs:
    unbroken = Runs.unbroken(file.records * per_record)
    tolerance_s = max(ONSET_TOLERANCE_S, 0.5 / fs)
    discontinuous = file.header[VARIANT].endswith(b"+D")
    if file.clock is None:
        if discontinuous:
            raise ReadError(f"{file.path} is damaged: it is marked discontinuous but gives no times")
        return unbroken
    if not discontinuous:  # Its ends show, without a scan, whether it is as continuous as it says.
        elapsed_s = file.onsets_s(file.records - 1, file.records)[0] - file.onsets_s(0, 1)[0]
        if not elapsed_s > (file.records - 1) * file.record_s + tolerance_s:
            return unbroken
    onsets_s = file.onsets_s(0, file.records)
    pauses_s = np.diff(onsets_s) - file.record_s
    if len(wrong := np.flatnonzero(~(pauses_s >= -2 * tolerance_s))):
        raise ReadError(
            f"{file.path} is damaged: data record {wrong[0] + 2} has no time, or goes back in time"
        )
    firsts = np.flatnonzero(np.concatenate([[True], pauses_s > tolerance_s]))
    return Runs.at(np.append(firsts, file.records) * per_record, np.nan_to_num(onsets_s[firsts]) * fs)


def _field(path: Path, raw: bytes, what: str, *, least: float = 0) -> float:
    try:
        value = float(raw)
    except ValueError:
        value = math.nan
    if not least <= value < 1e8:
        raise ReadError(f"{path} has a damaged header: the {what} is {raw.decode('latin-1').strip()!r}")
    return value


def _is_bdf(header: bytes) -> bool:
    return header.startswith(b"\xffBIOSEMI")


def _is_calibrated(signal: Any) -> bool:
    """Labelling needs no scale, so a channel with a useless range is read as raw integers."""
    try:
        gain = (signal.physical_max - signal.physical_min) / (signal.digital_max - signal.digital_min)
    except (ValueError, ZeroDivisionError):
        return False
    return bool(1e-30 < abs(gain) < 1e30)
