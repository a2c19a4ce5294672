"""The distance and the warping path of one pair of series."""

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import as_radius, as_series, flat, shared_channels, working_type
from ecgsig.dtw._kernels import pair_distance
from ecgsig.dtw._scale import exponents, is_ordinary, scaled
from ecgsig.errors import InputError
from ecgsig.jit import exact_kernel

MAX_PATH_CELLS = 2_000_000_000  # A path takes one byte for each cell of the band.
_BOTH, _X_ONLY, _Y_ONLY = range(3)  # Which series advanced to reach a cell; ties go to the earlier name.


def distance(x: ArrayLike, y: ArrayLike, *, radius: int | None = None) -> float:
    """The square root of the summed squared differences along the cheapest warping path.

    Parameters
    ----------
    x, y
        ``(samples,)`` or ``(samples, channels)``. The lengths may differ. All channels share one path.
    radius
        Sample i of `x` may meet sample j of `y` only if ``|i - j| <= radius``. For unequal lengths the band
        widens on one side by the difference. None means no band.

    Raises
    ------
    InputError
        For an empty series, a value that is not finite, a wrong shape or a wrong radius.
    """
    first, second, channels, exponent = _prepare(x, y)
    found = pair_distance(first, second, channels, as_radius(radius))
    return float(scaled(np.array(found), exponent)) if exponent else found


def warping_path(x: ArrayLike, y: ArrayLike, *, radius: int | None = None) -> Ints:
    """The cheapest path, as ``(steps, 2)`` indices into `x` and `y`, from their first samples to their last.

    The arguments are those of `distance`. Among equally cheap paths, diagonal steps are preferred.
    """
    first, second, channels, _ = _prepare(x, y)
    first, second = (series.astype(np.float64).reshape(-1, channels or 1) for series in (first, second))
    n, m, reach = len(first), len(second), as_radius(radius)
    below, above = reach + max(0, n - m), reach + max(0, m - n)
    width = min(m, below + above + 1)
    if n * width > MAX_PATH_CELLS:
        raise InputError(
            f"a path between series of {n} and {m} samples needs {n * width / 1e9:.1f} GB, over the limit of "
            f"{MAX_PATH_CELLS / 1e9:g} GB; pass a smaller radius or shorter series"
        )
    steps = np.empty((n, width), np.uint8)
    _choose_steps(first, second, below, above, steps)
    return _walk_back(steps, m, below)[::-1].copy()


def _prepare(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, int | None, int]:
    """Both series as the kernels take them, their channels, and the power of two they were divided by."""
    (first, x_channels), (second, y_channels) = as_series(x, "x"), as_series(y, "y")
    channels = shared_channels(x_channels, y_channels)
    dtype = working_type(first, second, first.size + second.size)
    first, second = flat(first, dtype), flat(second, dtype)
    if is_ordinary(first, None) and is_ordinary(second, None):
        return first, second, channels, 0
    exponent = int(max(exponents(first, None, "x")[0], exponents(second, None, "y")[0]))
    return flat(scaled(first, -exponent), dtype), flat(scaled(second, -exponent), dtype), channels, exponent


@exact_kernel
def _choose_steps(x: Floats, y: Floats, below: int, above: int, steps: Ints) -> None:
    """Note how each cell of the band is best reached. Each row of `steps` starts where its band does."""
    costs = np.full(len(y), np.inf)
    for i in range(len(x)):
        first = max(0, i - below)
        corner = costs[first - 1] if first else np.inf if i else 0.0
        left = np.inf
        for j in range(first, min(len(y), i + above + 1)):
            up = costs[j]
            total = min(corner, up, left)
            steps[i, j - first] = _BOTH if total == corner else _X_ONLY if total == up else _Y_ONLY
            for channel in range(x.shape[1]):
                total += (x[i, channel] - y[j, channel]) ** 2
            corner = up
            costs[j] = left = total


@exact_kernel
def _walk_back(steps: Ints, m: int, below: int) -> Ints:
    """The path from the last cell to the first."""
    path = np.empty((len(steps) + m, 2), np.int64)
    i, j, count = len(steps) - 1, m - 1, 0
    while i >= 0:
        path[count, 0], path[count, 1] = i, j
        count += 1
        step = steps[i, j - max(0, i - below)]
        i, j = i - (step != _Y_ONLY), j - (step != _X_ONLY)
    return path[:count]
