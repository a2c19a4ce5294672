"""Stretches of a signal, as ``(stretches, 2)`` arrays of start and stop."""

import numpy as np

from ecgsig.arrays import Mask, Positions


def runs(mask: Mask) -> Positions:
    """The stretches of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def inside(at: Positions, stretches: Positions) -> Mask:
    """Which positions lie in stretches that are in order and apart."""
    return np.searchsorted(stretches.ravel(), at, side="right") % 2 == 1


def without(stretches: Positions, removed: Positions) -> Positions:
    """What is left of ``stretches`` outside ``removed``, in no particular order."""
    for start, stop in removed:
        before = np.column_stack((stretches[:, 0], np.minimum(stretches[:, 1], start)))
        after = np.column_stack((np.maximum(stretches[:, 0], stop), stretches[:, 1]))
        stretches = np.concatenate((before, after))
        stretches = stretches[stretches[:, 0] < stretches[:, 1]]
    return stretches
