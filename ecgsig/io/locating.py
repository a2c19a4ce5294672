"""From what a user typed to the file that stands for a recording."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ecgsig.errors import ReadError
from ecgsig.io.wfdb_header import read_header

HEADER = ".hea"
EDF_SUFFIXES = (".edf", ".bdf")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
SIGNAL_SUFFIXES = (".dat", ".mat")
SUFFIXES = (HEADER, *EDF_SUFFIXES, *TEXT_SUFFIXES)


def local_path(path: str | os.PathLike[str]) -> Path:
    """``path``, unless it is a URL: reading never uses the network."""
    if re.match(r"\w{2,}:/", os.fspath(path)) and not os.path.lexists(path):
        raise ReadError(f"{path} is a URL, not a local file; download it first (see ecgsig fetch)")
    return Path(path)


def main_file(path: Path) -> Path:
    """The header of the WFDB record that ``path`` names or is a file of; otherwise ``path`` itself."""
    if not path.name or (path.suffix.lower() in SUFFIXES and os.path.isfile(path)):  # noqa: PTH113
        return path
    stems = (
        [path.name, path.stem]
        if path.suffix.lower() in SIGNAL_SUFFIXES or os.path.lexists(path)
        else [path.name]
    )
    for stem in stems:
        for suffix in (HEADER, HEADER.upper()):
            if os.path.isfile(header := path.with_name(stem + suffix)):  # noqa: PTH113
                return header
    return _owner(path) or path if path.suffix.lower() in SIGNAL_SUFFIXES else path


def record_name(path: Path) -> str:
    """A main file's name without its extension. A dot in a bare record name is part of the name."""
    return path.stem if path.suffix.lower() in (*SUFFIXES, *SIGNAL_SUFFIXES) else path.name


def _owner(signal_file: Path) -> Path | None:
    """The header that lists a signal file such as ``NAME_e.dat``, if it is called ``NAME.hea``."""
    for end in range(len(signal_file.stem) - 1, 0, -1):
        with suppress(ReadError, OSError):
            header = read_header(signal_file.with_name(signal_file.stem[:end] + HEADER))
            if any(signal.file == signal_file.name for signal in header.signals):
                return header.path
    return None
