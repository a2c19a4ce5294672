"""Pair reference beats with test beats, as ANSI/AAMI EC57 and WFDB's ``bxb`` do."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Positions
from ecgsig.errors import InputError
from ecgsig.jit import kernel

# Stands for a beat that does not exist: further from any sample than a record is long, yet safe to subtract.
_NEVER = 2**61
_UNPAIRED = -1


class Matching(NamedTuple):
    """Indices into the two lists of beats. Beats outside the scored period appear nowhere.

    Attributes
    ----------
    reference, test
        ``reference[k]`` and ``test[k]`` are the same beat.
    missed
        Reference beats with no partner.
    extra
        Test beats with no partner.
    """

    reference: Positions
    test: Positions
    missed: Positions
    extra: Positions


def match(
    reference: ArrayLike, test: ArrayLike, *, window: int, start: int = 0, stop: int | None = None
) -> Matching:
    """Pair two sorted lists of sample positions.

    Parameters
    ----------
    window
        The largest distance, in samples, at which two beats can be the same one.
    start, stop
        The first and the last sample scored. A beat just outside can still be the partner of one inside.
    """
    last = _NEVER - 1 if stop is None else int(stop)
    steps = _walk(_padded(reference, "reference"), _padded(test, "test"), int(window), int(start), last)
    in_reference, in_test = steps[:, 0] != _UNPAIRED, steps[:, 1] != _UNPAIRED
    paired = in_reference & in_test
    return Matching(steps[paired, 0], steps[paired, 1], steps[~in_test, 0], steps[~in_reference, 1])


def _padded(positions: ArrayLike, name: str) -> Positions:
    samples = np.asarray(positions, dtype=np.int64)
    if samples.ndim != 1 or (samples[1:] < samples[:-1]).any():
        raise InputError(f"the {name} beats must be one list of sample positions in time order")
    return np.concatenate((samples, (_NEVER, _NEVER)))


@kernel
def _gap(a: int, b: int) -> int:
    return _NEVER if max(a, b) == _NEVER else abs(a - b)


@kernel
def _belong_together(early: int, late: int, after_early: int, after_late: int, window: int) -> bool:
    """Two beats in reach pair up, unless the next early one suits the late one better and has no other."""
    gap, rival = _gap(early, late), _gap(after_early, late)
    return gap <= window and (gap < rival or _gap(after_early, after_late) < rival)


@kernel
def _walk(reference: Positions, test: Positions, window: int, start: int, stop: int) -> Positions:
    """One row of (reference index, test index) per pair or lone beat."""
    steps = np.full((len(reference) + len(test), 2), _UNPAIRED, np.int64)
    count = r = t = 0
    while reference[r] < start:
        r += 1
    while test[t] < start:
        t += 1

    if start > 0:  # The partner of a beat next to the start may lie on the other side of it.
        gap = _gap(reference[r], test[t])
        if t > 0 and _gap(reference[r], test[t - 1]) <= min(window, gap - 1):
            steps[0, 0], steps[0, 1] = r, t - 1
            count += 1
            r += 1
        elif test[t] - start <= window and _gap(reference[r], test[t + 1]) < gap:
            t += 1

    while min(reference[r], test[t]) <= stop:
        reference_first = reference[r] <= test[t]
        if reference_first:
            paired = _belong_together(reference[r], test[t], reference[r + 1], test[t + 1], window)
        else:
            paired = _belong_together(test[t], reference[r], test[t + 1], reference[r + 1], window)
        if paired or reference_first:
            steps[count, 0] = r
            r += 1
        if paired or not reference_first:
            steps[count, 1] = t
            t += 1
        count += 1
    return steps[:count]
