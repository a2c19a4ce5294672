"""The two conventions for sorting annotation symbols into beat classes."""

from collections.abc import Mapping
from typing import Literal

from ecgsig import io
from ecgsig.errors import InputError

Classes = Literal["ec57", "literature"]

_ESCAPES = ("e", "j")  # Atrial and junctional escape beats: S to EC57, N to most papers.


def beat_classes(classes: Classes) -> Mapping[str, str]:
    """The class of each beat symbol, for `ecgsig.io.annotations_to_beats`."""
    if classes == "ec57":
        return io.BEAT_CLASSES
    if classes == "literature":
        return {**io.BEAT_CLASSES, **dict.fromkeys(_ESCAPES, "N")}
    raise InputError(f"there are no classes called {classes!r}; choose ec57 or literature")
