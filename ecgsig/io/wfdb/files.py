"""Which files make up a WFDB record."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ecgsig.errors import ReadError
from ecgsig.io.wfdb.header import beside, read_header

HEADER = ".hea"
SIGNAL_SUFFIXES = (".dat", ".mat")
EXCERPT = "x_"


def header_of(path: Path) -> Path | None:
    """The header of the record that ``path`` names or is a file of. That of a lone ``.dat`` may be lost."""
    is_signal_file = path.suffix.lower() in SIGNAL_SUFFIXES
    for stem in [path.name, path.stem] if is_signal_file or os.path.lexists(path) else [path.name]:
        for suffix in (HEADER, HEADER.upper()):
            if os.path.isfile(header := path.with_name(stem + suffix)):  # noqa: PTH113
                return header
    if not os.path.lexists(path) and os.path.isfile(f"{path}.dat"):  # noqa: PTH113
        return path.with_name(path.name + HEADER)
    return _owner(path) if is_signal_file else None


def info_of(path: Path) -> Path | None:
    """What describes a ``.mat`` file that has no header, or the record of that name."""
    info = Path(f"{path.with_suffix('') if path.suffix.lower() == '.mat' else path}.info")
    is_named = path.suffix.lower() == ".mat" or not os.path.lexists(path)
    return info if is_named and os.path.isfile(info) else None  # noqa: PTH113


def whole_record(path: Path) -> Path | None:
    """PhysioNet keeps an excerpt of ``DATABASE/NAME`` as ``DATABASE/x_DATABASE/x_NAME``."""
    if path.name.startswith(EXCERPT) and (folder := path.absolute().parent).name.startswith(EXCERPT):
        return folder.parent / path.name.removeprefix(EXCERPT)
    return None


def parts(path: Path) -> list[Path]:
    """The segments and signal files that a header lists, which are no recordings of their own."""
    try:
        header = read_header(path)
    except (ReadError, OSError):
        return []
    names = {name + HEADER for name, _ in header.segments} | {signal.file for signal in header.signals}
    return [beside(path, name) for name in sorted(names - {path.name})]


def listed_headers(folder: Path, files: Collection[str]) -> list[str]:
    """Headers that ``RECORDS`` and a signal file both call for. A wholly absent record was not wanted."""
    with suppress(OSError):
        if "RECORDS" in files and (folder / "RECORDS").is_file():
            names = (folder / "RECORDS").read_text(encoding="utf-8", errors="replace").split()
            return [name + HEADER for name in names if f"{name}.dat" in files]
    return []


def _owner(signal_file: Path) -> Path | None:
    """The header that lists a signal file such as ``NAME_e.dat``, if it is called ``NAME.hea``."""
    for end in range(len(signal_file.stem) - 1, 0, -1):
        if signal_file in parts(header := signal_file.with_name(signal_file.stem[:end] + HEADER)):
            return header
    return None
