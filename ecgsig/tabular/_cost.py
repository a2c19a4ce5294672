"""How long a fit took, and how long one will take on a large table."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numba.core import event
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from ._base import SklearnEstimator, fit_member
from ._folds import stratified_sample

FIRST_PILOT_ROWS = 250
LONGEST_PILOT_S = 2.0
NEGLIGIBLE_S = 5.0
SMALL_TABLE_ROWS = 16 * FIRST_PILOT_ROWS
"""Below this, three pilots would cost about as much as the fit that they foretell."""


Returned = TypeVar("Returned")


def timed(work: Callable[[], Returned]) -> tuple[Returned, float]:
    """What `work` returns, and its processor time. Work that had to import or compile is timed again."""
    modules, start = len(sys.modules), time.process_time()
    with event.install_recorder("numba:compiler_lock") as compiling:
        value = work()
    seconds = time.process_time() - start
    if (compiling.buffer or len(sys.modules) > modules) and seconds < 30:
        start = time.process_time()
        value = work()
        seconds = time.process_time() - start
    return value, seconds


def estimate_seconds(
    estimator: SklearnEstimator, X: ArrayLike, y: ArrayLike, *, rows: int | None = None
) -> float:
    """Rough processor time to fit on `rows` rows (all by default) and predict a tenth as many.

    Pilots on samples of doubling size take a few seconds, and their growth is extrapolated. The answer is
    zero for under 4,000 rows, which are not worth a pilot.
    """
    table, codes = np.asarray(X), np.unique(y, return_inverse=True)[1]
    rows = rows or len(codes)
    rng = np.random.RandomState(0)
    if rows < SMALL_TABLE_ROWS:
        return 0.0
    times: list[float] = []
    with threadpool_limits(1):
        while (size := FIRST_PILOT_ROWS * 2 ** len(times)) <= rows / 4:
            sample = stratified_sample(codes, size, rng)
            start = time.process_time()
            fit_member(estimator, table[sample], codes[sample]).predict(table[sample[::10]])
            times.append(time.process_time() - start + 1e-6)
            scale = rows / size
            # The first pilot also pays for imports and compilation, so it never counts.
            if len(times) > 2 and (times[-1] > LONGEST_PILOT_S or times[-1] * scale**2 < NEGLIGIBLE_S):
                break
    return _extrapolate(times[-2], times[-1], scale)


def _extrapolate(half_s: float, full_s: float, scale: float) -> float:
    """The time for `scale` times the rows, from the times for half the rows and for all of them."""
    power = np.log2(full_s / half_s)
    if power < 1:  # a fixed cost, which will not grow, and a linear one
        return full_s + 2 * max(full_s - half_s, 0) * (scale - 1)
    return float(full_s * scale ** min(power, 2.3))  # libsvm, the steepest here, stays below this


def in_words(seconds: float) -> str:
    if seconds < 5400:
        return f"{max(1, round(seconds / 60))} min"
    return f"{seconds / 3600:.0f} hours" if seconds < 172_800 else f"{seconds / 86_400:.0f} days"
