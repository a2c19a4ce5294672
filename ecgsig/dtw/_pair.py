"""The distance and the warping path of one pair of series."""

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import FLOAT64, as_radius, as_series, flat, shared_channels, working_type
from ecgsig.dtw._lanes import open_band, width_of
from ecgsig.dtw._paths import choose_steps, make_steps, walk_back
from ecgsig.dtw._recurrence import add_cost, pruned_sweep
from ecgsig.dtw._scale import exponents, is_ordinary, scaled
from ecgsig.dtw._tiles import interruptibly
from ecgsig.errors import InputError
from ecgsig.jit import exact_kernel
from ecgsig.simd import spread, store


def distance(x: ArrayLike, y: ArrayLike, *, radius: int | None = None) -> float:
    """The square root of the summed squared differences along the cheapest warping path.

    Parameters
    ----------
    x, y
        ``(samples,)`` or ``(samples, channels)``. The lengths may differ. All channels share one path.
    radius
        Sample i of `x` may meet sample j of `y` only if ``|i - j| <= radius``. For unequal lengths the band
        widens on one side by the difference. None means no band.

    Returns
    -------
    float
        The distance, in the series' unit.

    Raises
    ------
    InputError
        For an empty series, a value that is not finite, a wrong shape or a wrong radius.

    Examples
    --------
    >>> from ecgsig import dtw
    >>> dtw.distance([0, 5, 0, 0], [0, 0, 3, 0])
    2.0
    """
    first, second, channels, exponent = _prepare(x, y)
    n, m, reach = len(first), len(second), as_radius(radius)
    cells = (n + m) * (reach + 1 + abs(n - m)) if reach < n else n * m  # roughly
    found = interruptibly(cells, _pair_distance, first, second, channels, reach)
    return float(scaled(np.array(found), exponent)) if exponent else found


def warping_path(x: ArrayLike, y: ArrayLike, *, radius: int | None = None) -> Ints:
    """The cheapest path, from the first samples to the last. Diagonal steps win ties.

    Parameters
    ----------
    x, y, radius
        As for `distance`.

    Returns
    -------
    numpy.ndarray
        ``(steps, 2)`` indices into `x` and `y`.

    Examples
    --------
    >>> from ecgsig import dtw
    >>> dtw.warping_path([0, 5, 0], [0, 0, 5, 0]).tolist()
    [[0, 0], [0, 1], [1, 2], [2, 3]]
    """
    first, second, channels, _ = _prepare(x, y)
    first, second = (flat(series, FLOAT64) for series in (first, second))
    n, m, reach = len(first) // (channels or 1), len(second) // (channels or 1), as_radius(radius)
    steps = make_steps(n, n, m, reach, 1)
    row, paths = np.empty(n), np.full((n + m, 1, 2), -1)
    interruptibly(steps.size * (channels or 1), _pair_path, first, second, channels, reach, row, steps, paths)
    return paths[paths[:, 0, 1].argmin() - 1 :: -1, 0].copy()


def _prepare(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, int | None, int]:
    """Both series as the kernels take them, their channels, and the power of two they were divided by."""
    (first, x_channels), (second, y_channels) = as_series(x, "x"), as_series(y, "y")
    channels = shared_channels(x_channels, y_channels)
    if channels and len(first) == len(second) == 1:
        raise InputError(
            f"x and y have shape {first.shape}, which means one sample of {channels} channels; if they are "
            "(channels, samples), as in aeon and sktime, pass x.T and y.T"
        )
    dtype = working_type(first, second, first.size + second.size)
    first, second = flat(first, dtype), flat(second, dtype)
    if is_ordinary(first, None) and is_ordinary(second, None):
        return first, second, channels, 0
    exponent = int(max(exponents(first, None, "x")[0], exponents(second, None, "y")[0]))
    return flat(scaled(first, -exponent), dtype), flat(scaled(second, -exponent), dtype), channels, exponent


@exact_kernel
def _pair_distance(x: Floats, y: Floats, channels: int | None, radius: int, halt: Ints) -> float:
    """No cell of the cheapest path costs more than a whole straight path, which spares many cells."""
    width = width_of(channels)
    n, m = len(x) // width, len(y) // width
    row, allowed = np.empty(n, x.dtype), np.empty(n, x.dtype)
    operands, straight = (x, y, channels, row), spread(0, x)
    for k in range(max(n, m)):
        start = min(k, m - 1) * width
        straight = add_cost(straight, min(k, n - 1), start, spread(y[start], x), operands)
    for j in range(n):
        store(allowed, j, straight)
    store(row, 0, pruned_sweep(open_band(n, n, m, radius, row, None), operands, None, allowed, halt))
    return row[0]


@exact_kernel
def _pair_path(
    x: Floats, y: Floats, channels: int | None, radius: int, row: Floats, steps: Ints, paths: Ints, halt: Ints
) -> None:
    band = open_band(len(row), len(row), len(steps), radius, row, None)
    if choose_steps(band, (x, y, channels, row), None, steps, halt):
        walk_back(steps, 1, band, paths)
