"""Write files that appear whole or not at all and displace nobody else's, and cells that stay text."""

import hashlib
import itertools
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ecgsig.errors import EcgsigError, InputError
from ecgsig.paths import PathLike, as_path

FORMULA_STARTS = ("=", "+", "-", "@")
SIGNATURE_WITHIN = 1 << 20  # Bytes. A PDF names its maker at its end.

# A file object, or the buffer of `hashlib.file_digest`, takes longer to make than a short file to hash.
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_BLOCK_BYTES = 1 << 16


class WriteError(EcgsigError):
    """An output cannot be written. Its ``__cause__`` is the system's error."""


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write, which becomes ``path`` only if the block ends without an error.

    Missing folders are made. A killed process leaves at most a hidden ``.*.part`` file.
    """
    path = as_path(path)
    partial = path.parent / f".{secrets.token_hex(8)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def keeping_edits(path: PathLike, notify: Callable[[str], object]) -> Iterator[Path]:
    """As `atomic`, for a table that people edit: one that is not as ecgsig left it is kept as ``.old``.

    A hidden file beside the table holds its hash.
    """
    path = as_path(path)
    seal = path.with_name(f".{path.name}.sha256")
    with atomic(path) as partial:
        yield partial
        written = sha256(partial)
        known = (written, seal.read_text(errors="replace") if seal.is_file() else "")
        if path.is_file() and path.stat().st_size and sha256(path) not in known:
            notify(f"{path} was not as ecgsig left it, so it is kept as {set_aside(path).name}")
        seal.write_text(written)


def sha256(path: PathLike) -> str:
    """The hash of a file, or ``""`` if it cannot be read."""
    digest = hashlib.sha256()
    try:
        file = os.open(path, _READING)
        try:
            left = os.fstat(file).st_size  # A pipe or a device, which may never end, counts as empty.
            while left > 0 and (block := os.read(file, min(left, _BLOCK_BYTES))):
                digest.update(block)
                left -= len(block)
        finally:
            os.close(file)
    except (OSError, ValueError):
        return ""
    return digest.hexdigest()


def check_replaceable(path: PathLike, signature: bytes, *, force: bool) -> None:
    """Refuse, unless forced, to write over a file in which the pattern ``signature`` is not found.

    The signature is what a command writes into each of its files. Of a zip archive, the first member counts.
    """
    path = as_path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device; name a file to write")
    if not force and path.exists() and path.stat().st_size and not re.search(signature, _beginning(path)):
        raise InputError(
            f"{path} exists, and this command did not write it; write elsewhere, or pass --force"
        )


def set_aside(path: Path) -> Path:
    """Rename a file to end in ``.old``, or else ``.old2`` and so on, and return its new path."""
    choices = (Path(f"{path}.old{number if number > 1 else ''}") for number in itertools.count(1))
    return path.rename(next(choice for choice in choices if not os.path.lexists(choice)))


def _beginning(path: Path) -> bytes:
    import zipfile

    with suppress(Exception), zipfile.ZipFile(path) as archive, archive.open(archive.infolist()[0]) as member:
        return member.read(SIGNATURE_WITHIN)
    with path.open("rb") as file:
        return file.read(SIGNATURE_WITHIN)


def escaped(cell: Any) -> Any:
    """With escapes for the bytes of a file name that are not UTF-8, which pandas cannot always hold."""
    return cell.encode(errors="backslashreplace").decode() if isinstance(cell, str) else cell


def as_text_cell(text: str) -> str:
    """``text``, `escaped`, and behind an apostrophe if a spreadsheet would run it as a formula."""
    text = escaped(text)
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(FORMULA_STARTS)
    return f"'{text}" if risky else text
