"""A patient's own recurring beat shapes, found without labels."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.dtw import distance_matrix
from ecgsig.features.windows import cut, mean
from ecgsig.jit import kernel

_POLL = 96  # Beats that vote. A shape with 3% of the beats is then nearly always seen.
_ALIKE = 0.22  # DTW distance between unit-norm complexes within which two beats are of one shape.
_NOISE_MARGIN = 1.5  # Times the least squared distance within which some beat has a quarter of the others.
_WARP = 3  # 25 ms: absorbs jitter in the peak's position, but not a difference in width.


def warped_distance(windows: Floats, template: Floats, radius: int) -> Floats:
    """``(leads, beats)`` DTW distance from each window to its lead's ``(samples, 1)`` template."""
    out = np.empty(windows.shape[::2], np.float32)
    for lead in range(len(out)):
        out[lead] = distance_matrix(windows[lead].T, template[lead].T, radius=radius)[:, 0]
    return out


def recurring_shapes(
    complexes: Floats, weight: Floats, eligible: Mask, *, count: int, preference: Floats | None = None
) -> Floats:
    """Up to ``count`` common shapes, the commonest first, as each beat's share in the mean of each.

    That is ``(beats, shapes)``, so ``windows @ shares`` gives the shapes' mean windows.

    Parameters
    ----------
    complexes
        ``(leads, samples, beats)`` unit-norm QRS windows.
    weight
        ``(leads, beats)`` each lead's weight.
    eligible
        The beats that vote; all do if none is.
    preference
        ``(beats,)`` multiplies the votes for a shape.
    """
    pool = eligible.nonzero()[0] if np.count_nonzero(eligible) else np.arange(len(eligible))
    poll = pool[np.linspace(0, len(pool) - 1, _POLL).astype(int)] if len(pool) > _POLL else pool
    voters, lead_share = complexes.take(poll, axis=2), mean(weight.take(poll, axis=1))
    squared = np.zeros((len(poll), len(poll)), np.float32)
    for lead in range(len(voters)):
        squared += lead_share[lead, 0] * np.square(distance_matrix(voters[lead].T, radius=_WARP))
    # In a noisy record even beats of one shape lie far apart.
    alike = max(_ALIKE**2, _NOISE_MARGIN * float(np.sort(squared, axis=1)[:, len(poll) // 4].min()))
    votes = np.exp(squared / -alike)
    if preference is not None:
        votes *= preference[poll, None]
    shares = np.zeros((len(eligible), count), np.float32)
    return shares[:, : _elect(squared, votes, alike, poll, shares)]


@kernel
def _elect(squared: Floats, votes: Floats, alike: float, poll: Ints, shares: Floats) -> int:
    """The beat with most votes founds a shape, and those near it then vote no more. Returns how many did."""
    free = np.ones(len(poll), np.bool_)
    for shape in range(shares.shape[1]):
        medoid, most, members = 0, -1.0, 0
        for beat in range(len(poll)):
            support = 0.0
            for voter in range(len(poll)):
                support += votes[beat, voter] * free[voter]
            if free[beat] and support > most:
                medoid, most = beat, support
        for voter in range(len(poll)):
            members += free[voter] and squared[medoid, voter] <= alike
        if shape and members < 2:
            return shape
        for voter in range(len(poll)):
            shares[poll[voter], shape] = (free[voter] and squared[medoid, voter] <= alike) / members
            free[voter] &= squared[medoid, voter] > 2 * alike
    return shares.shape[1]


def slid(templates: Floats, shifts: Floats, length: int) -> Floats:
    """``(leads, length, templates * shifts)``: the middle of each template, delayed by each shift in turn."""
    leads, samples, count = templates.shape
    windows = cut(templates.swapaxes(1, 2).reshape(-1, samples), (samples - length) / 2 - shifts, length)
    return windows.reshape(leads, count, length, -1).swapaxes(1, 2).reshape(leads, length, -1)


def best_shift(windows: Floats, templates: Floats, weight: Floats) -> tuple[Ints, Floats]:
    """For each window, the template that fits all leads best, and that fit. Both are of unit norm."""
    weighted = (windows * weight[:, None]).reshape(-1, windows.shape[2])
    fit = weighted.T @ templates.reshape(len(weighted), -1)
    best = fit.argmax(axis=1)
    return best, fit[np.arange(len(best)), best]
