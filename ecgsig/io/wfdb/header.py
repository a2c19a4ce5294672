"""Parse a WFDB header strictly.

``wfdb.rdheader`` reads a rate that it cannot parse as 250 Hz, and drops the accents from file names, so a
damaged header would give wrong results and a sound one could fail. Comments are never kept.
"""

import math
import re
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from ecgsig.errors import ReadError

MAX_BYTES = 16 << 20  # A header of 100,000 segments is 2 MB.
DEFAULT_FS = 250.0  # What the format prescribes when a header states no rate,
DEFAULT_GAIN = 200.0  # and no gain or a gain of zero.

_FORMAT = re.compile(r"(\d+)(?:x(\d{1,6}))?(?::(\d{1,9}))?(?:\+(\d{1,15}))?")
_GAIN = re.compile(r"([^(/]+)(?:\(([-+]?\d{1,15})\))?(?:/(.*))?")
_AFTER_RATE = re.compile(r"[/(]")
_FORBIDDEN = re.compile(r"[\\:\x00]")
_INTEGER = re.compile(r"[-+]?\d{1,15}")


class Signal(NamedTuple):
    """One signal line. ``skew`` counts frames; ``offset`` counts bytes, or samples in a FLAC file."""

    file: str
    format: str
    per_frame: int
    skew: int
    offset: int
    gain: float
    is_calibrated: bool
    baseline: int
    unit: str
    first_value: int
    checksum: int | None
    name: str


@dataclass(frozen=True)
class Header:
    """A record of ``signals``, or of ``segments`` given as (name, frames). ``frames`` may be unstated."""

    path: Path
    frame_rate: float
    frames: int | None
    signals: tuple[Signal, ...] = ()
    segments: tuple[tuple[str, int], ...] = ()
    start: datetime | time | None = None


def read_header(path: Path) -> Header:
    """Parse a ``.hea`` file, or raise `ReadError`."""
    try:
        if not S_ISREG((status := path.stat()).st_mode):
            raise FileNotFoundError
        if status.st_size > MAX_BYTES:
            raise ReadError(f"{path} is not a valid WFDB header: it is larger than {MAX_BYTES >> 20} MB")
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a third of the time of `read_text`)
            data = file.read().removeprefix(BOM_UTF8).rstrip(b"\0\x1a")
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise ReadError(f"the header {path} is missing") from None
    except OSError as error:
        raise ReadError(f"cannot read {path}: {error.strerror}") from error
    try:
        lines = [line.decode(errors="replace").strip() for line in data.splitlines()]
        if " " in path.stem:  # The format has no way to quote a name, so this one is found again below.
            lines = [re.sub(rf"^{re.escape(path.stem)}(?=[ ./])", "record", line) for line in lines]
        return _parse(path, [line for line in lines if line and not line.startswith("#")])
    except (ValueError, OSError) as error:
        raise ReadError(f"{path} is not a valid WFDB header: {error}") from None


def _parse(path: Path, lines: list[str]) -> Header:
    fields = lines[0].split() if lines else []
    if len(fields) < 2:
        raise ValueError("it has no record line")
    name, segmented, segments = fields[0].partition("/")
    what = "segments" if segmented else "signals"
    count = _count(segments if segmented else fields[1], f"number of {what}")
    rate = _number(_AFTER_RATE.split(fields[2])[0], "sampling rate") if len(fields) > 2 else DEFAULT_FS
    if rate <= 0:
        raise ValueError(f"the sampling rate is {rate:g} Hz")
    frames = (_count(fields[3], "length") or None) if len(fields) > 3 else None
    if len(lines) - 1 < count:
        raise ValueError(f"it announces {count} {what} and describes {len(lines) - 1}")
    lines = lines[: count + 1]  # As in the WFDB library, further lines describe nothing.
    start = parse_start(*fields[4:6]) if fields[4:] else None
    if segmented:
        return Header(path, rate, frames, segments=tuple(_segment(line) for line in lines[1:]), start=start)
    signals = (_signal(line, number) for number, line in enumerate(lines[1:]))
    return Header(
        path, rate, frames, signals=tuple(_renamed(signal, name, path) for signal in signals), start=start
    )


def beside(header: Path, name: str) -> Path:
    """A file that a header lists."""
    return header.parent / name if "/" in name or name == "." else header.with_name(name)


def parse_start(clock: str = "", day: str = "") -> datetime | time | None:
    """``[[HH:]MM:]SS[.sss]`` and ``DD/MM/YYYY``. A field that is nonsense counts as not stated."""
    try:
        hours, minutes, seconds = ["0", "0", *clock.split(":")][-3:]
        second, microsecond = divmod(round(float(seconds) * 1e6), 10**6)
        at = time(int(hours), int(minutes), second, microsecond)
    except (ValueError, OverflowError):
        return None
    with suppress(ValueError, OverflowError):
        day_of_month, month, year = map(int, day.split("/"))
        if year >= 1000:
            return datetime.combine(date(year, month, day_of_month), at)
    return at if at != time() else None  # "0:0:0 0/0/0" is how programs write that they do not know.


def _renamed(signal: Signal, old_name: str, header: Path) -> Signal:
    """People rename ``100.hea`` and ``100.dat`` together, and leave the old name inside the header."""
    stem, dot, extension = signal.file.rpartition(".")
    if (
        stem == old_name != header.stem
        and (file := header.with_name(header.stem + dot + extension)).is_file()
    ):
        return signal._replace(file=file.name)
    return signal


def _segment(line: str) -> tuple[str, int]:
    name, length, *_ = [*line.split(), ""]
    return _file_name(name), _count(length, "segment length")


def _signal(line: str, number: int) -> Signal:
    fields = line.split(maxsplit=8)
    file, layout, scale, *rest = fields + [""] * (3 - len(fields))
    storage, gain = _FORMAT.fullmatch(layout), _GAIN.fullmatch(scale or "0")
    if not storage or not gain:
        raise ValueError(f"signal {number} has no valid {'gain' if storage else 'format'}")
    # Resolution, zero, first value, checksum and block size may stop early; the rest is the description.
    numbers: list[int] = []
    while rest and len(numbers) < 5 and _INTEGER.fullmatch(rest[0]):
        numbers.append(int(rest.pop(0)))
    zero = numbers[1] if len(numbers) > 1 else 0
    return Signal(
        file=_file_name(file),
        format=storage[1],
        per_frame=(per_frame := int(storage[2] or 1) or 1),
        skew=(2 * int(storage[3] or 0) + per_frame) // (2 * per_frame),  # Stated in samples, and rounded.
        offset=int(storage[4] or 0),
        gain=(stated_gain := _number(gain[1], "gain")) or DEFAULT_GAIN,
        is_calibrated=stated_gain != 0,
        baseline=int(gain[2] or zero),
        unit=gain[3] or "",
        first_value=numbers[2] if len(numbers) > 2 else zero,
        checksum=numbers[3] if len(numbers) > 3 else None,
        name=" ".join(rest) or f"signal {number}",
    )


def _file_name(name: str) -> str:
    if _FORBIDDEN.search(name) or {"", ".."} & set(name.split("/")) or len(name) > 200:
        raise ValueError(f"{name[:40]!r} is not the name of a file in the header's folder or below it")
    return name


def _count(text: str, what: str) -> int:
    if not _INTEGER.fullmatch(text) or int(text) < 0:
        raise ValueError(f"the {what} is {text[:20]!r}")
    return int(text)


def _number(text: str, what: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not (value == 0 or 1e-30 < abs(value) < 1e30):
        raise ValueError(f"the {what} is {text[:20]!r}")
    return value
