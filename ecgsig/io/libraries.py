"""Call the library that reads a format.

Libraries return patient fields too, and may quote them in errors, warnings and logs. So only signals and
times are taken from them, and none of their messages is passed on.
"""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ecgsig.errors import EcgsigError, ReadError
from ecgsig.io.quiet import quiet

MAX_BYTES = 1 << 30  # Of a file that is loaded whole, which takes four times its size or more.

_LOGGERS = ("pydicom", "bioread", "mne")
_ONE_AT_A_TIME = threading.RLock()  # Catching warnings changes the whole process, and this bounds memory.


def check_size(path: Path, name: str, size: int | None = None) -> None:
    """``size`` is that of the contents of a compressed file."""
    if max(size or 0, path.stat().st_size) > MAX_BYTES:
        raise ReadError(f"{path} is over the limit of {MAX_BYTES >> 30} GB for {name}; export it as EDF")


def damaged(path: Path, name: str) -> ReadError:
    return ReadError(f"{path} is damaged, truncated, or a kind of {name} that is not read; export it again")


@contextmanager
def reading(path: Path, name: str) -> Iterator[list[warnings.WarningMessage]]:
    """Whatever goes wrong inside is a `ReadError` about a file of the format ``name``."""
    try:
        with _ONE_AT_A_TIME, warnings.catch_warnings(record=True) as caught, ExitStack() as stack:
            warnings.simplefilter("always")
            for logger in _LOGGERS:
                stack.enter_context(quiet(logging.getLogger(logger)))
            yield caught
    except ImportError:
        raise ReadError(
            f"{path} is {name}, which needs an extra; in ecgsig's clone, run pip install '.[formats]'"
        ) from None
    except MemoryError:
        raise ReadError(f"{path} does not fit in memory; export it as EDF") from None
    except (EcgsigError, PermissionError):
        raise
    except Exception:
        raise damaged(path, name) from None
