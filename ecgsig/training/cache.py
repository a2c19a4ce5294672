"""What training has computed, kept on disk so that memory stays bounded and a second run is quick."""

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from ecgsig import io

_PACKAGE = Path(__file__).parents[1]

_EXAMPLE_CODE: tuple[str, ...] = (
    "training/augment/*",
    "training/references",
    "training/strips",
    "training/folds",
    "training/sequences",
    "spans",
)
_EXAMPLE_CODE += ("training/clear_beats", "leads/*", "detection/*", "templates/*")
_TABLE_CODE: tuple[str, ...] = ("leads/*", "detection/*", "templates/*", "features/*", "labelling/*", "dtw/*")
_TABLE_CODE += ("columns", "layers", "models/decoder", "models/stages", "training/tables")
_CODE = {"examples": _EXAMPLE_CODE, "tables": _TABLE_CODE, "stages": ("training/*", "models/*", "tabular/*")}


@dataclass(frozen=True)
class Entry:
    """A file that is named after all that its content depends on. It is a pickle, so it must be trusted."""

    path: Path

    def fill(self, compute: Callable[[], Any]) -> None:
        if not self.path.exists():
            value = compute()
            with io.atomic(self.path) as partial, partial.open("wb") as file:
                pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)

    def load(self) -> Any:
        with self.path.open("rb") as file:
            return pickle.load(file)


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._code = {level: code_digest(level) for level in _CODE}

    def entry(self, level: str, name: str, *inputs: Any) -> Entry:
        """``level`` is ``examples``, ``tables`` or ``stages``. A change to its code gives new entries."""
        names = [x.path.name if isinstance(x, Entry) else x for x in inputs]
        return Entry(self.folder / level / f"{name}-{joblib.hash((self._code[level], names))}")


def code_digest(level: str) -> str:
    files = sorted(file for pattern in _CODE[level] for file in _PACKAGE.glob(f"{pattern}.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
