"""Open the ``NAME.mat`` and ``NAME.info`` that PhysioBank exports for MATLAB."""

import re
from pathlib import Path

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.io.leads import LeadChoice, choose_leads
from ecgsig.io.units import standard_unit
from ecgsig.io.wfdb.header import DEFAULT_GAIN, MAX_BYTES, parse_start
from ecgsig.record import Record, check_limits

MAX_MAT_BYTES = 1 << 30  # The matrix is loaded whole.

_NUMBER = r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d{1,2})?"
_RATE = re.compile(rf"^Sampling frequency: *({_NUMBER}) *Hz", re.MULTILINE)
_START = re.compile(r"Start: *\[([\d:.]+) ?([\d/]*)\]")
_SIGNAL = re.compile(
    rf"^\d+[ \t]+(.*?)[ \t]+({_NUMBER})[ \t]+({_NUMBER})(?:[ \t]+(\S*))?[ \t]*$", re.MULTILINE
)


def is_recording(info: Path) -> bool:
    """Where there is also a WFDB header, that stands for the recording."""
    try:
        is_alone = info.with_suffix(".mat").is_file() and not info.with_suffix(".hea").is_file()
        return is_alone and bool(_RATE.search(_text(info)))
    except OSError:
        return True  # Reading it will say why.


def read_matlab(info: Path, lead: LeadChoice, _fs: float | None) -> Record:
    text, path = _text(info), info.with_suffix(".mat")
    rate, signals = _RATE.search(text), _SIGNAL.findall(text)
    if not rate or not signals:
        raise ReadError(f"{info} does not give the sampling rate and the signals of a PhysioBank .mat file")
    names, gains, baselines, units = zip(*signals, strict=True)
    chosen = choose_leads(info, names, units, lead)
    counts = _matrix(path, len(names))[list(chosen)]
    check_limits(str(info), fs=float(rate[1]), length=counts.shape[1])
    scales = np.array([[float(gains[i]) or DEFAULT_GAIN, float(baselines[i])] for i in chosen])
    is_whole = counts.dtype.kind == "i" or counts.dtype == np.uint8  # Eight bits are stored with an offset.
    invalid = np.iinfo(counts.dtype if is_whole else np.int16).min

    def source(start: int, stop: int) -> Floats:
        span = counts[:, start:stop].T
        return np.where(span == invalid, np.nan, (span - scales[:, 1]) / scales[:, 0])

    leads = tuple(chosen.values())
    known = tuple(standard_unit(units[i]) if float(gains[i]) else "" for i in chosen)
    start = parse_start(*found.groups()) if (found := _START.search(text)) else None
    return Record(info.stem, float(rate[1]), counts.shape[1], leads, source, (info, path), known, start)


def _text(info: Path) -> str:
    with info.open(encoding="utf-8-sig", errors="replace") as file:
        return "\n".join(line[:200] for line in file.read(MAX_BYTES).splitlines())


def _matrix(path: Path, signals: int) -> np.ndarray:
    from scipy.io import loadmat

    if path.stat().st_size > MAX_MAT_BYTES:
        raise ReadError(f"{path} is over the limit of {MAX_MAT_BYTES >> 30} GB; give it a WFDB header")
    try:
        with path.open("rb") as file:
            counts = np.asarray(loadmat(file, variable_names=["val"])["val"])
    except Exception as error:  # scipy raises many kinds.
        raise ReadError(f"{path} is damaged or holds no matrix 'val'; copy or download it again") from error
    if counts.ndim != 2 or len(counts) != signals or not counts.size or counts.dtype.kind not in "iuf":
        raise ReadError(f"{path} does not hold the {signals} rows of samples that its .info file describes")
    return counts
