"""What the public functions accept as a path."""

import os
from collections.abc import Iterable
from pathlib import Path

from ecgsig.errors import InputError

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def as_path(path: PathLike) -> Path:
    """``path``, with a leading ``~`` expanded as a shell would."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a path, as a str or a pathlib.Path, but got {type(path).__name__}")
    expanded = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on a name such as ~$notes)
    # pathlib drops the dot of "./~", which would then be taken for the home folder.
    return expanded.absolute() if expanded.parts[:1] == ("~",) else expanded


def as_paths(paths: Paths) -> list[Path]:
    """One path or several."""
    several = isinstance(paths, Iterable) and not isinstance(paths, str)
    return [as_path(path) for path in (paths if several else [paths])]  # type: ignore[arg-type, union-attr]
