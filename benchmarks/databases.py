"""Where the databases are, and their reference beats."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from ecgsig import Beats, Record, io

DATA = Path(os.environ.get("ECGSIG_DATA", "data"))


def mitdb() -> Path:
    folder = DATA / "mitdb"
    if not (folder / "100.hea").exists():
        sys.exit(f"{folder} is missing; run 'ecgsig fetch mitdb', or set ECGSIG_DATA")
    return folder


def reference_of(
    path: Path, like: Record | Beats, annotator: str = "atr", classes: Mapping[str, str] = io.BEAT_CLASSES
) -> Beats:
    """The annotated beats of the record at ``path``, at the rate and length of ``like``."""
    annotations = io.read_annotations(path, annotator)
    return io.annotations_to_beats(annotations, fs=like.fs, length=like.length, classes=classes)
