"""Write files that appear whole or not at all, and cells that stay text."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ecgsig.errors import EcgsigError

FORMULA_STARTS = ("=", "+", "-", "@")


class WriteError(EcgsigError):
    """An output cannot be written. Its ``__cause__`` is the system's error."""


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write, which becomes ``path`` only if the block ends without an error.

    Missing folders are made. A killed process leaves at most a hidden ``.*.part`` file.
    """
    path = Path(path)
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


def as_text_cell(text: str) -> str:
    """``text``, behind an apostrophe if a spreadsheet would run it as a formula."""
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(FORMULA_STARTS)
    return f"'{text}" if risky else text
