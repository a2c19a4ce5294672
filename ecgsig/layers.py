"""The one runtime of the small networks: named matrices, and code that runs on numpy and on torch alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.jit import nan_free_kernel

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

    def _dense(self, name: str, inputs: Any, *, rectified: bool = True) -> Any:
        layer = self.layers[name]
        outputs = inputs.reshape(-1, len(layer) - 1) @ layer[:-1]  # One large product is the fastest.
        _finish(outputs, np.ascontiguousarray(layer[-1]), 0.0 if rectified else -np.inf)
        return outputs.reshape(*inputs.shape[:-1], -1)

    def _convolved(self, name: str, state: Any, dilation: int, *, rectified: bool = True) -> Any:
        """Three taps along the first axis, with zeros beyond its ends."""
        width = state.shape[-1]
        taps = self.xp.zeros((*state.shape[:-1], 3 * width), dtype=state.dtype)
        taps[dilation:, ..., :width], taps[:-dilation, ..., -width:] = state[:-dilation], state[dilation:]
        taps[..., width:-width] = state
        return self._dense(name, taps, rectified=rectified)

    def _dropped(self, values: Any, share: float) -> Any:
        """Dropout, which only fitting applies."""
        return values


@nan_free_kernel
def _finish(products: Floats, bias: Floats, least: float) -> None:
    """In place, and several times as fast as numpy's two passes over such short rows."""
    floor = np.float32(least)
    for row in range(len(products)):
        for i in range(len(bias)):
            products[row, i] = max(products[row, i] + bias[i], floor)
