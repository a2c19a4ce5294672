"""The table of formats: which files are recordings, which belong to them, and what reads them."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ecgsig.errors import NoEcgError, ReadError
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
    is_a_copy
        Whether such files are often conversions, which leave the bare name to a namesake of another format.
    is_self_contained
        Whether reading depends only on the bytes of the main file, of its parts and of theirs.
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
    is_a_copy: bool = False
    is_self_contained: bool = False


def _late(name: str) -> Callable[..., Any]:
    """A function of this package, imported on its first call, so that each format costs only its users."""
    function = cache(partial(resolve_name, f"ecgsig.io.{name}"))
    return lambda *arguments: function()(*arguments)


UNREAD = {
    **dict.fromkeys((".h5", ".hdf5", ".nwb"), "HDF5"),
    **{".adicht": "LabChart", ".atc": "AliveCor", ".cnt": "Neuroscan or ANT", ".gdf": "GDF", ".mwf": "MFER"},
    **{".poly5": "TMSi", ".set": "EEGLAB", ".smr": "Spike2", ".smrx": "Spike2", ".tdms": "LabVIEW"},
}
"""Formats of recordings that nothing here reads. Such a file is listed with that reason."""

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_NO_SAMPLES = re.compile(
    r"[-_](epo|ave|cov|fwd|inv|trans|src|bem|sol|ica|proj|eve|head|fiducials)$"
)  # MNE's.


def _refuse(path: Path, lead: LeadChoice, fs: float | None) -> Record:
    name = UNREAD[suffix_of(path)]
    raise NoEcgError(f"{path} is in the format {name}, which is not read; export it as EDF or CSV")


def _first_split(path: Path) -> Path:
    """MNE goes on in ``NAME-1.fif`` or ``NAME_split-02_meg.fif`` where a file would pass 2 GB."""
    return path.with_name(
        re.sub(r"(?<=raw|meg|eeg)-\d+(?=\.fif)|(?<=_split-)\d+", lambda x: "01" * x[0].isdigit(), path.name)
    )


FORMATS = {
    "WFDB": Format(
        (wfdb_files.HEADER,),
        _late("wfdb.record:read_wfdb"),
        part_suffixes=wfdb_files.SIGNAL_SUFFIXES,
        parts=wfdb_files.parts,
        main_file=wfdb_files.header_of,
        whole=wfdb_files.whole_record,
        lost=wfdb_files.listed_headers,
        is_self_contained=True,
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
    "EDF": Format((".edf", ".bdf"), _late("edf:read_edf"), is_self_contained=True),
    "text": Format(
        _TEXT_SUFFIXES,
        _late("text.record:read_text"),
        is_recording=_late("text.table:is_recording"),
    ),
    "other tables": Format(
        (
            *(f"{x}.gz" for x in _TEXT_SUFFIXES),
            ".xlsx",
            ".xlsm",
            ".xls",
            ".ods",
            ".parquet",
            ".npy",
            ".mat",
            ".xdf",
        ),
        _late("text.record:read_text"),
        is_recording=lambda path: main_file(path) == path and TEXT.is_recording(path),
        is_a_copy=True,
    ),
    "BrainVision and FIF": Format(
        (".vhdr", ".fif", ".fif.gz"),
        _late("lab:read_mne"),
        is_recording=lambda path: not _NO_SAMPLES.search(record_name(path)),
        main_file=lambda path: (
            x if path.suffix in (".eeg", ".vmrk") and (x := path.with_suffix(".vhdr")).is_file() else None
        ),
        whole=lambda path: None if (first := _first_split(path)) == path else first,
        is_a_copy=True,
    ),
    "unread": Format(tuple(UNREAD), _refuse, is_a_copy=True),
}
TEXT: Format = FORMATS["text"]
_BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes}
_PART_SUFFIXES = {suffix for each in FORMATS.values() for suffix in each.part_suffixes}


def suffix_of(path: Path) -> str:
    """In lower case, and with the one before it if that is ``.gz``."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() + suffix if suffix == ".gz" else suffix


def format_of(path: Path) -> Format | None:
    """The format whose main files have the suffix of ``path``."""
    return _BY_SUFFIX.get(suffix_of(path))


def could_be_recording(name: str) -> bool:
    """False for a hidden file, Excel's lock, and the commonest files that lie beside recordings."""
    return name != CHECKSUMS and not name.startswith((".", "~$")) and not name.endswith(".dat")


def is_recording(path: Path) -> bool:
    """Whether a file that `could_be_recording` deserves a result. One with no suffix needs a signature."""
    if named := format_of(path):
        return named.is_recording(path)
    return not path.suffix and any(each.is_recording(path) for each in FORMATS.values() if each.signature)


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
    if not path.name or (format_of(path) and not _is_part(path) and os.path.isfile(path)):  # noqa: PTH113
        return path
    return next((file for each in FORMATS.values() if (file := each.main_file(path))), path)


def record_name(path: Path) -> str:
    """A main file's name without its extension. A dot in a bare record name is part of the name."""
    return path.name[: -len(suffix_of(path))] if _is_part(path) or format_of(path) else path.name


def _is_part(path: Path) -> bool:
    return path.suffix.lower() in _PART_SUFFIXES
