"""The corrections that an output folder keeps."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ecgsig import review
from ecgsig.errors import ReadError

# Not the name under which the page saves, so that a download into the folder cannot replace it.
KEPT_CORRECTIONS = ".kept-corrections.json"


def kept_in(
    output: Path, *, boundary: str = "", damaged: Callable[[ReadError], None] | None = None
) -> Iterator[tuple[str, "review.Corrections"]]:
    """The folder's corrections by name, the oldest first.

    Sub-folders that hold a file named ``boundary`` are left out. A damaged file is an error, unless there is
    a ``damaged`` to tell.
    """
    paths: list[Path] = []
    for folder, children, files in os.walk(output):
        if boundary in files and Path(folder) != output:
            children.clear()
        else:
            paths += (Path(folder, file) for file in files if file.endswith(KEPT_CORRECTIONS))
    for path in sorted(paths, key=lambda path: path.lstat().st_mtime_ns):
        try:
            name = path.relative_to(output).as_posix().removesuffix(KEPT_CORRECTIONS)
            yield name, review.Corrections.load(path)
        except ReadError as error:
            if damaged is None:
                raise
            damaged(error)
