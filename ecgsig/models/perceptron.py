"""A multilayer perceptron over a stage's columns, kept as plain arrays.

Trees draw boxes around the few training patients. A perceptron draws a smooth boundary, which holds better
for a patient who lies between them.
"""

from dataclasses import dataclass, replace

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel
from ecgsig.models.forest import Forest, weighted_sum

_FARTHEST = np.float32(4)  # After compression, which is about 20 spreads before it.


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Two rectified layers and an output. The last column of each ``(outputs, inputs)`` matrix is its bias.

    Attributes
    ----------
    inputs
        The columns that it reads.
    scaling
        ``(inputs, 2)`` the middle and the spread of each.
    """

    inputs: Ints
    scaling: Floats
    first: Floats
    second: Floats
    output: Floats

    def log_odds(self, matrix: Floats) -> Floats:
        """``(rows,)`` for a float32 ``(columns, rows)`` matrix."""
        state = standardised(np.ascontiguousarray(matrix, np.float32), self.inputs, self.scaling)
        for layer in (self.first, self.second):
            state = np.maximum(layer[:, :-1] @ state + layer[:, -1:], 0)
        return self.output[0, :-1] @ state + self.output[0, -1]

    def is_sound(self, columns: int) -> bool:
        """Whether evaluation stays within its arrays. The kernel does not check bounds."""
        numbers = (self.scaling, self.first, self.second, self.output)
        return bool(
            self.inputs.dtype == np.int32
            and self.inputs.shape == (len(self.scaling),)
            and np.all((self.inputs >= 0) & (self.inputs < columns))
            and all(x.ndim == 2 and x.dtype == np.float32 and np.isfinite(x).all() for x in numbers)
            and [x.shape[1] for x in numbers] == [2, *(len(x) + 1 for x in numbers[:-1])]
            and np.all(self.scaling[:, 1] > 0)
        )


@dataclass(frozen=True)
class Blend:
    """Trees and a perceptron, whose log odds are added."""

    trees: Forest
    perceptron: Perceptron

    @classmethod
    def mean_of(cls, trees: Forest, perceptron: Perceptron) -> "Blend":
        return cls(weighted_sum([trees], [0.5]), replace(perceptron, output=perceptron.output / 2))

    def log_odds(self, matrix: Floats) -> Floats:
        return self.trees.log_odds(matrix) + self.perceptron.log_odds(matrix)


@kernel
def standardised(matrix: Floats, inputs: Ints, scaling: Floats) -> Floats:
    """``(inputs, rows)`` in spreads from the middle, with the tails compressed. A missing value is zero."""
    out = np.empty((len(inputs), matrix.shape[1]), np.float32)
    for i in range(len(inputs)):
        values, middle, gain = matrix[inputs[i]], scaling[i, 0], np.float32(1) / scaling[i, 1]
        for row in range(len(values)):
            x = (values[row] - middle) * gain
            x = min(max(x / np.sqrt(np.float32(1) + abs(x)), -_FARTHEST), _FARTHEST)
            out[i, row] = x if values[row] == values[row] else np.float32(0)
    return out
