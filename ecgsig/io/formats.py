"""The table of formats: which files are recordings, which belong to them, and what reads them."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ecgsig.errors import ReadError
from ecgsig.io import signatures
from ecgsig.io.leads import LeadChoice
from ecgsig.io.wfdb import files as wfdb_files
from ecgsig.paths import PathLike, as_path
from ecgsig.record import Record

CHECKSUMS = "SHA256SUMS.txt"  # Comes with every database, which then needs no reader of text.


@dataclass(frozen=True)
class Format:
    """All that the rest of the package knows about one format.

    Attributes
    ----------
    suffixes
        Those of the main file, which stands for a recording, in lower case.
    read
        ``read(main_file, lead, fs)``. Only a file that states no rate uses ``fs``.
    signature
        For formats that a suffix does not settle: whether a file's first bytes show one.
    is_recording
        Whether a file with such a suffix, met in a folder, deserves a result.
    part_suffixes, parts, main_file
        For a recording of several files: the others' suffixes, those of a main file, and the main file of a
        part or of a bare name.
    whole
        The main file of the recording that this one would be an excerpt of.
    lost
        ``lost(folder, names)`` gives the main files that a folder should hold, present or not.
    """

    suffixes: tuple[str, ...]
    read: Callable[[Path, LeadChoice, float | None], Record]
    signature: Callable[[Path], object] | None = None
    is_recording: Callable[[Path], bool] = lambda path: True
    part_suffixes: tuple[str, ...] = ()
    parts: Callable[[Path], Iterable[Path]] = lambda path: ()
    main_file: Callable[[Path], Path | None] = lambda path: None
    whole: Callable[[Path], Path | None] = lambda path: None
    lost: Callable[[Path, Collection[str]], Iterable[str]] = lambda folder, names: ()


def _late(name: str) -> Callable[..., Any]:
    """A function of this package, imported on its first call, so that each format costs only its users."""
    return lambda *arguments: resolve_name(f"ecgsig.io.{name}")(*arguments)


FORMATS = {
    "WFDB": Format(
        (wfdb_files.HEADER,),
        _late("wfdb.record:read_wfdb"),
        part_suffixes=wfdb_files.SIGNAL_SUFFIXES,
        parts=wfdb_files.parts,
        main_file=wfdb_files.header_of,
        whole=wfdb_files.whole_record,
        lost=wfdb_files.listed_headers,
    ),
    "PhysioBank MATLAB": Format(
        (".info",),
        _late("wfdb.matlab:read_matlab"),
        is_recording=_late("wfdb.matlab:is_recording"),
        part_suffixes=(".mat",),
        parts=lambda path: [path.with_suffix(".mat")],
        main_file=wfdb_files.info_of,
    ),
    "Holter and hospital": Format(
        (".ecg", ".ishne", ".dcm", ".dicom", ".xml", ".scp", ".acq"),
        _late("hospital:read_hospital"),
        signature=signatures.hospital_format,
        is_recording=signatures.is_recording,
    ),
    "EDF": Format((".edf", ".bdf"), _late("edf:read_edf")),
    "text": Format(
        (".csv", ".tsv", ".txt"),
        _late("text.record:read_text"),
        is_recording=_late("text.table:is_recording"),
    ),
}
TEXT = FORMATS["text"]


def format_of(path: Path) -> Format | None:
    """The format whose main files have the suffix of ``path``."""
    suffix = path.suffix.lower()
    return next((each for each in FORMATS.values() if suffix in each.suffixes), None)


def is_recording(path: Path) -> bool:
    """Whether a file met in a folder deserves a result. One with no suffix needs a signature."""
    if path.name == CHECKSUMS:
        return False
    candidates = [format_of(path)] if path.suffix else [each for each in FORMATS.values() if each.signature]
    return any(each and each.is_recording(path) for each in candidates)


def format_to_read(path: Path) -> Format:
    """The format that a file's suffix settles, else the one that its first bytes show, else text."""
    if (named := format_of(path)) and not named.signature:
        return named
    return next((each for each in FORMATS.values() if each.signature and each.signature(path)), TEXT)


def local_path(path: PathLike) -> Path:
    """``path``, unless it is a URL: reading never uses the network."""
    local = as_path(path)
    if re.match(r"\w{2,}:/", os.fspath(path)) and not os.path.lexists(local):
        raise ReadError(f"{path} is a URL, not a local file; download it first (see ecgsig fetch)")
    return local


def main_file(path: Path) -> Path:
    """The file that stands for the recording that ``path`` names or is a part of; otherwise ``path``."""
    if not path.name or (format_of(path) and os.path.isfile(path)):  # noqa: PTH113
        return path
    return next((file for each in FORMATS.values() if (file := each.main_file(path))), path)


def record_name(path: Path) -> str:
    """A main file's name without its extension. A dot in a bare record name is part of the name."""
    is_part = any(path.suffix.lower() in each.part_suffixes for each in FORMATS.values())
    return path.stem if is_part or format_of(path) else path.name
