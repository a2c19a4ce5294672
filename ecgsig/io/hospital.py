"""Open Holter and hospital formats through ecgdatakit, and BIOPAC files through bioread.

The libraries also return patient fields, and may quote them in errors, warnings and logs. Only the signals
and the start time are taken from them, and none of their messages is passed on.
"""

import logging
import re
import threading
import warnings
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io.formats import record_name
from ecgsig.io.leads import Kind, LeadChoice, choose_leads, kind_of
from ecgsig.io.no_sample import no_sample_values
from ecgsig.io.quiet import quiet
from ecgsig.io.signatures import hospital_format, is_recording
from ecgsig.io.spool import Spool, Spooled, windows
from ecgsig.io.units import standard_unit
from ecgsig.record import Record, check_limits

MAX_BYTES = 1 << 30  # The libraries load a file whole, and hold four times its size or more.
PHILIPS_S, PHILIPS_ECG_S = 11, 10  # The last second holds a calibration pulse.

# ecgdatakit's warnings of damaged samples. A header's checksum is left wrong by anonymisers, and may pass.
_DAMAGE = re.compile(r"may be truncated|CRC32 mismatch in lead|CRC mismatch in:.*Section 6")
_ONE_AT_A_TIME = threading.Lock()  # Catching warnings changes the whole process, and this bounds memory.


@dataclass(frozen=True)
class _Signal:
    """Physical values are ``samples * scale + offset``."""

    name: str
    unit: str
    fs: float
    samples: Floats
    scale: float = 1.0
    offset: float = 0.0


def read_hospital(path: Path, lead: LeadChoice, _fs: float | None) -> Record:
    """The leads that share the first one's rate and length."""
    name = hospital_format(path)
    if not is_recording(path):
        raise NoEcgError(f"{path} is a {name} file that holds no ECG waveform")
    if path.stat().st_size > MAX_BYTES:
        raise ReadError(f"{path} is over the limit of {MAX_BYTES >> 30} GB for {name}; export it as EDF")
    with _ONE_AT_A_TIME:
        signals, start = _load(path, name)
        kinds: list[Kind] = [kind_of(signal.name, signal.unit) for signal in signals]
        if name != "BIOPAC":  # These are formats for ECG, whatever they call a lead.
            kinds = ["other" if kind == "other" else "ecg" for kind in kinds]
        names, units = [signal.name for signal in signals], [signal.unit for signal in signals]
        leads = [signals[i] for i in choose_leads(path, names, units, lead, kinds=kinds)]
        fs, length = leads[0].fs, len(leads[0].samples)
        leads = [each for each in leads if (each.fs, len(each.samples)) == (fs, length)]
        check_limits(str(path), fs=fs, length=length)
        if name == "Philips XML" and length == PHILIPS_S * fs:
            length = round(PHILIPS_ECG_S * fs)
        source = Spooled([_spooled(each, length) for each in leads])
    titles, known = tuple(each.name for each in leads), tuple(standard_unit(each.unit) for each in leads)
    return Record(record_name(path), fs, length, titles, source, (path,), known, start)


def _load(path: Path, name: str | None) -> tuple[list[_Signal], datetime | None]:
    damaged = ReadError(
        f"{path} is damaged, truncated, or a kind of {name} that is not read; export it again"
    )
    try:
        with warnings.catch_warnings(record=True) as caught, quiet(logging.getLogger("pydicom")):
            warnings.simplefilter("always")
            signals, start = (_biopac(path), None) if name == "BIOPAC" else _ecgdatakit(path)
    except ImportError:
        raise ReadError(
            f"{path} is {name}, which needs an extra; in ecgsig's clone, run pip install '.[formats]'"
        ) from None
    except MemoryError:
        raise ReadError(f"{path} does not fit in memory; export it as EDF") from None
    except Exception:
        raise damaged from None
    if any(_DAMAGE.search(str(warning.message)) for warning in caught):
        raise damaged
    return [signal for signal in signals if len(signal.samples)], start


def _ecgdatakit(path: Path) -> tuple[list[_Signal], datetime | None]:
    from ecgdatakit import FileParser

    def signal(lead: Any) -> _Signal:
        if lead.is_raw and lead.resolution and lead.resolution_unit:
            scale = lead.resolution, lead.offset
            return _Signal(lead.label, lead.resolution_unit, float(lead.sampling_rate), lead.samples, *scale)
        return _Signal(lead.label, "" if lead.is_raw else lead.units, float(lead.sampling_rate), lead.samples)

    record = FileParser.parse(path, auto_scale=False)
    return [signal(lead) for lead in record.leads], record.recording.date


def _biopac(path: Path) -> list[_Signal]:
    import bioread

    with quiet(logging.getLogger("bioread")):
        channels = bioread.read(str(path)).channels
    return [_Signal(each.name, each.units, float(each.samples_per_second), each.data) for each in channels]


def _spooled(signal: _Signal, length: int) -> tuple[Spool, set[float]]:
    spool, no_sample = Spool(), set()
    for span, own in windows(length):
        raw = np.asarray(signal.samples[span][own], np.float64)
        no_sample |= {value * signal.scale + signal.offset for value in no_sample_values(raw)}
        spool.append(raw * signal.scale + signal.offset)
    return spool, no_sample
