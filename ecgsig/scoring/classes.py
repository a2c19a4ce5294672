"""The two conventions for sorting annotation symbols into beat classes."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from ecgsig.errors import InputError

if TYPE_CHECKING:
    from ecgsig.io import Annotations

Classes = Literal["ec57", "literature"]

_ESCAPES = ("e", "j")  # Atrial and junctional escape beats: S to EC57, N to most papers.


def with_classes(annotations: "Annotations", classes: Classes) -> "Annotations":
    """Annotations whose symbols give the chosen classes in `ecgsig.io.annotations_to_beats`."""
    if classes == "ec57":
        return annotations
    if classes != "literature":
        raise InputError(f"there are no classes called {classes!r}; choose ec57 or literature")
    symbols = np.asarray(annotations.symbols)
    return replace(annotations, symbols=np.where(np.isin(symbols, _ESCAPES), "N", symbols))
