"""What the small networks share: named matrices, and code that runs on numpy and on torch alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

Shapes = dict[str, tuple[int, int]]
"""Inputs and outputs of each layer. The last row of its matrix, beyond the inputs, is its bias."""


@dataclass(frozen=True)
class Layers:
    """A network of the layers `SHAPES`. Fitting runs its methods with torch as ``xp``."""

    layers: Mapping[str, Any] = field(repr=False)
    SHAPES: ClassVar[Shapes]
    xp: ClassVar[Any] = np

    def is_sound(self) -> bool:
        shapes = {name: (len(x) - 1, *x.shape[1:]) for name, x in self.layers.items()}
        return shapes == self.SHAPES and all(np.isfinite(x).all() for x in self.layers.values())

    def log_odds(self, *inputs: Any, **named: Any) -> Any:
        """The outputs, along the last axis."""
        raise NotImplementedError

    def _dense(self, name: str, inputs: Any) -> Any:
        return inputs @ self.layers[name][:-1] + self.layers[name][-1]

    def _rectified(self, values: Any) -> Any:
        return np.maximum(values, 0)

    def _dropped(self, values: Any, share: float) -> Any:
        """Dropout, which only fitting applies."""
        return values
