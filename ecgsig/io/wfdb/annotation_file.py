"""Decode and encode WFDB annotation files.

``wfdb.rdann`` never returns on some notes, fetches URLs and accepts truncated files, and ``wfdb.wrann``
refuses ordinary file names and takes longer than labelling does. The tests compare this module with both.

A file is a run of 16-bit words: a 6-bit code above a 10-bit value, which for an annotation is the time
since the one before. A zero word ends it.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ecgsig.arrays import Ints, Labels, Mask, Positions
from ecgsig.errors import InputError, ReadError
from ecgsig.io.formats import local_path, main_file, record_name
from ecgsig.io.wfdb.files import HEADER
from ecgsig.io.wfdb.header import read_header
from ecgsig.paths import PathLike

NOTE, LAST_CODE, SKIP, SUBTYPE, AUX = 22, 49, 59, 61, 63
MAX_STEP = (1 << 10) - 1
MAX_SKIP = (1 << 31) - 1
MAX_BYTES = 256 << 20  # 62 days at 250 beats a minute are 180 MB if every beat needs a skip.
RATE_NOTE = "## time resolution: "

_STANDARD = ' NLRaVFJASEj/Q~_|_sT*D"=pB^t+u?![]en@xf()r'.ljust(LAST_CODE + 1, "_")
SYMBOLS = np.array([f"[{code}]" if symbol == "_" else symbol for code, symbol in enumerate(_STANDARD)])
"""The symbol of each code; ``[42]`` for one that the standard leaves to users."""
_BY_SYMBOL = np.argsort(SYMBOLS)


@dataclass(frozen=True, eq=False)
class Annotations:
    """Annotations in time order: an array of each field, and the rate in hertz that ``samples`` count in."""

    samples: Positions
    symbols: Labels
    subtypes: Ints
    notes: np.ndarray
    fs: float

    def __len__(self) -> int:
        return len(self.samples)

    def at_rate(self, fs: float) -> "Annotations":
        """The same annotations, at the nearest samples of another rate."""
        if fs == self.fs:
            return self
        return replace(self, samples=np.floor(self.samples * (fs / self.fs) + 0.5).astype(np.int64), fs=fs)


def read_annotations(record_path: PathLike, annotator: str, *, fs: float | None = None) -> Annotations:
    """Read ``RECORD.ANNOTATOR``. The record may be named with or without its extension, and need not exist.

    The file counts time at the rate that it states, or else at that of the header beside it, or else at
    ``fs``. When ``fs`` is given, the result is converted to it.
    """
    record = local_path(record_path)
    path = Path(f"{record}.{annotator}")
    try:
        if not path.is_file():
            path = record.parent / f"{record_name(main_file(record))}.{annotator}"
        if not path.is_file():
            raise ReadError(f"the annotation file {path} is missing")
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        annotations = decode(path.read_bytes())
    except OSError as error:
        raise ReadError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise ReadError(f"{path} is damaged or is not a WFDB annotation file: {error}") from None
    if not annotations.fs:
        header = main_file(path.with_name(path.name.removesuffix(f".{annotator}")))
        rate = read_header(header).frame_rate if header.suffix.lower() == HEADER and header.is_file() else fs
        if rate is None:
            raise ReadError(f"{path} states no sampling rate and has no header beside it; pass fs (--fs)")
        annotations = replace(annotations, fs=float(rate))
    return annotations if fs is None else annotations.at_rate(fs)


def decode(data: bytes) -> Annotations:
    """The annotations in a file's bytes, with a rate of 0 if it states none. Damage raises `ValueError`."""
    words = np.frombuffer(data, "<u2", len(data) // 2)
    codes, values = words >> 10, (words & MAX_STEP).astype(np.int64)
    is_word, skips, texts = _scan(data, words)
    if np.any(is_word & (codes > LAST_CODE) & (codes < SKIP)):
        raise ValueError("it holds an undefined annotation code")
    is_annotation = is_word & (codes <= LAST_CODE)
    steps = np.where(is_annotation, values, 0)
    steps[list(skips)] = list(skips.values())
    samples, kinds = np.cumsum(steps)[is_annotation], codes[is_annotation]

    owners = np.cumsum(is_annotation) - 1
    is_subtype = is_word & (codes == SUBTYPE)
    if np.any(is_word & (codes > SKIP) & (owners < 0)):
        raise ValueError("it does not start with an annotation")
    subtypes = np.zeros(len(samples), np.int8)
    subtypes[owners[is_subtype]] = values[is_subtype].astype(np.int8)
    notes = np.full(len(samples), "", object)
    notes[owners[list(texts)]] = list(texts.values())

    is_preamble = (kinds == NOTE) & (samples == 0)
    keep = np.flatnonzero(~is_preamble & (kinds != 0))
    keep = keep[np.argsort(samples[keep], kind="stable")]
    if len(keep) and samples[keep[0]] < 0:
        raise ValueError("it holds a time before the start of the record")
    fs = _stated_rate(notes[is_preamble])
    return Annotations(samples[keep], SYMBOLS[kinds[keep]], subtypes[keep], notes[keep], fs)


def encode(annotations: Annotations) -> bytes:
    """The bytes of an annotation file that states its rate."""
    samples = np.asarray(annotations.samples, np.int64)
    steps = samples.copy()
    steps[1:] -= samples[:-1]
    if np.count_nonzero(steps < 0):
        raise InputError("annotations must be in time order, from sample 0 on")
    codes = _BY_SYMBOL.take(SYMBOLS.searchsorted(annotations.symbols, sorter=_BY_SYMBOL), mode="clip")
    if np.count_nonzero(wrong := SYMBOLS[codes] != annotations.symbols):
        raise InputError(f"{str(annotations.symbols[wrong][0])!r} is not a WFDB annotation symbol")

    # A row for each annotation: a skip and its two halves, the annotation, its subtype. Most use one word.
    repeats, rest = np.divmod(steps, MAX_SKIP)
    far = rest > MAX_STEP
    words, used = np.empty((len(steps), 5), "<u2"), np.empty((len(steps), 5), bool)
    words[:, 0], words[:, 1], words[:, 2] = SKIP << 10, rest >> 16, rest & 0xFFFF
    words[:, 3] = codes << 10 | rest * ~far
    words[:, 4] = SUBTYPE << 10 | annotations.subtypes.astype(np.int64) & MAX_STEP
    used[:, :3], used[:, 3], used[:, 4] = far[:, None], True, annotations.subtypes != 0
    body = words[used].tobytes()
    edges = 2 * np.concatenate([[0], used.sum(axis=1).cumsum()])

    # The rate is a note at time 0. A step back and a null annotation close the preamble, as WFDB's own do.
    rate = np.format_float_positional(annotations.fs, trim="-")
    pieces, done = [_word(NOTE), _note(RATE_NOTE + rate), _skip(-1), _word(0, 1)], 0
    for i in ((repeats > 0) | (annotations.notes != "")).nonzero()[0]:
        pieces += [body[done : edges[i]], _skip(MAX_SKIP) * repeats[i], body[edges[i] : edges[i + 1]]]
        pieces.append(_note(annotations.notes[i]))
        done = edges[i + 1]
    return b"".join([*pieces, body[done:], _word(0)])


def _scan(data: bytes, words: Ints) -> tuple[Mask, dict[int, int], dict[int, str]]:
    """Which words are not payload or padding, and the skips and notes by the position of their word."""
    is_word = np.ones(len(words), bool)
    skips: dict[int, int] = {}
    texts: dict[int, str] = {}
    resume = 0
    special = np.flatnonzero((words == 0) | (words >> 10 == SKIP) | (words >> 10 == AUX))
    for at in map(int, special):
        if at < resume:
            continue
        word, payload = int(words[at]), 2 * at + 2
        if word == 0:
            if data[payload:].strip(b"\0"):
                raise ValueError("it goes on after its end mark")
            is_word[at:] = False
            return is_word, skips, texts
        size = 4 if word >> 10 == SKIP else word & 0xFF
        field = data[payload : payload + size]
        if word >> 10 == SKIP:
            skips[at] = int.from_bytes(field[2:] + field[:2], "little", signed=True)
        else:
            texts[at] = field.partition(b"\0")[0].decode("latin-1")
        resume = at + 1 + (size + 1) // 2
        is_word[at + 1 : resume] = False
    raise ValueError("it has no end mark, so it may be truncated")


def _stated_rate(preamble: np.ndarray) -> float:
    for note in preamble:
        if note.startswith(RATE_NOTE):
            text = note.removeprefix(RATE_NOTE).strip()
            if not re.fullmatch(r"\d+\.?\d*(e[-+]?\d+)?", text) or not 1e-3 <= float(text) <= 1e9:
                raise ValueError(f"its sampling rate is {text[:20]!r}")
            return float(text)
    return 0.0


def _word(code: int, value: int = 0) -> bytes:
    return (code << 10 | value).to_bytes(2, "little")


def _skip(step: int) -> bytes:
    field = step.to_bytes(4, "little", signed=True)
    return _word(SKIP) + field[2:] + field[:2]


def _note(text: str) -> bytes:
    field = text.encode("latin-1", "replace")[:255]
    return _word(AUX, len(field)) + field + b"\0" * (len(field) % 2) if field else b""
