"""Dynamic time warping."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.dtw._kernels import fill_matrix

__all__ = ["distance_matrix"]


def distance_matrix(x: Floats, y: Floats, *, radius: int | None = None, threads: int = 1) -> Floats:
    """The distance from each row of `x` to each row of `y`."""
    dtype = np.result_type(x, y, np.float32)
    x, y = np.ascontiguousarray(x, dtype), np.ascontiguousarray(y, dtype)
    out = np.empty((len(x), len(y)), dtype)
    spans = [
        np.array([(k, k * a.shape[1], a.shape[1]) for k in range(len(a))]).reshape(-1, 3) for a in (x, y)
    ]
    fill_matrix(x.ravel(), spans[0], y.ravel(), spans[1], None, 1 << 40 if radius is None else radius, out)
    return out
