"""A patient's own recurring beat shapes, found without labels."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.dtw import distance_matrix
from ecgsig.features.windows import cut, mean

_POLL = 96  # Beats that vote. A shape with 3% of the beats is then nearly always seen.
_ALIKE = 0.22  # DTW distance between unit-norm complexes within which two beats are of one shape.
_NOISE_MARGIN = 1.5  # Times the least squared distance within which some beat has a quarter of the others.
_WARP = 3  # 25 ms: absorbs jitter in the peak's position, but not a difference in width.


def warped_distance(windows: Floats, template: Floats, radius: int) -> Floats:
    """``(leads, beats)`` DTW distance from each window to its lead's ``(samples, 1)`` template."""
    pairs = zip(windows, template, strict=True)
    return np.array([distance_matrix(w.T, t.T, radius=radius)[:, 0] for w, t in pairs])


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
    squared = np.zeros((len(poll), len(poll)), np.float32)
    for voters, share in zip(complexes.take(poll, axis=2), mean(weight.take(poll, axis=1)), strict=True):
        squared += share * np.square(distance_matrix(voters.T, radius=_WARP))
    # In a noisy record even beats of one shape lie far apart.
    alike = max(_ALIKE**2, _NOISE_MARGIN * float(np.sort(squared, axis=1)[:, len(poll) // 4].min()))
    votes = np.exp(squared / -alike) * (1 if preference is None else preference[poll, None])
    shares, unclaimed = np.zeros((len(eligible), count), np.float32), np.ones(len(poll), np.float32)
    for shape in range(count):
        distances = squared[(votes.dot(unclaimed) * unclaimed).argmax()]
        members = poll[(unclaimed * (distances <= alike)).nonzero()]
        if shape and len(members) < 2:
            return shares[:, :shape]
        shares[members, shape], unclaimed[distances <= 2 * alike] = 1 / len(members), 0
    return shares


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
