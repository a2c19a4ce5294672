"""A patient's own recurring beat shapes, found without labels."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.dtw import distance_matrix
from ecgsig.features.windows import cut, mean, unit

_POLL = 96  # Beats that vote. A shape with 3% of the beats is then nearly always seen.
_ALIKE = 0.22  # DTW distance between unit-norm complexes within which two beats are of one shape.
_NOISE_MARGIN = 1.5  # Times the least squared distance within which some beat has a quarter of the others.
_WARP = 3  # 25 ms: absorbs jitter in the peak's position, but not a difference in width.


def warped_distance(windows: Floats, template: Floats, radius: int) -> Floats:
    """``(leads, beats)`` DTW distance from each window to its lead's ``(samples, 1)`` template."""
    pairs = zip(windows, template, strict=True)
    return np.array([distance_matrix(w.T, t.T, radius=radius, threads=1)[:, 0] for w, t in pairs])


def recurring_shapes(
    complexes: Floats, weight: Floats, eligible: Mask, *, count: int, preference: Floats | None = None
) -> list[Ints]:
    """The members of up to ``count`` common shapes, the commonest first, each with its DTW medoid first.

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
    pool = eligible.nonzero()[0] if eligible.any() else np.arange(len(eligible))
    poll = pool[np.linspace(0, len(pool) - 1, _POLL).astype(int)] if len(pool) > _POLL else pool
    squared = np.zeros((len(poll), len(poll)), np.float32)
    for lead, share in zip(complexes, mean(weight[:, poll]), strict=True):
        voters = np.ascontiguousarray(lead[:, poll].T)
        squared += share * distance_matrix(voters, radius=_WARP, threads=1) ** 2
    # In a noisy record even beats of one shape lie far apart.
    alike = max(_ALIKE**2, _NOISE_MARGIN * float(np.sort(squared, axis=1)[:, len(poll) // 4].min()))
    votes = np.exp(-squared / alike)
    shapes: list[Ints] = []
    unclaimed = np.ones(len(poll), bool)
    while len(shapes) < count and unclaimed.any():
        support = votes @ unclaimed * (1 if preference is None else preference[poll])
        medoid = np.where(unclaimed, support, -1).argmax()
        members = (unclaimed & (squared[medoid] <= alike)).nonzero()[0]
        if shapes and len(members) < 2:
            break
        shapes.append(poll[members[squared[medoid, members].argsort(kind="stable")]])
        unclaimed &= squared[medoid] > 2 * alike
    return shapes


def slid(template: Floats, shifts: Floats, length: int) -> Floats:
    """``(leads, length, shifts)``: the middle of a ``(leads, samples)`` template, delayed by each shift."""
    return cut(template, (template.shape[1] - length) / 2 - shifts, length)


def best_shift(windows: Floats, templates: Floats, weight: Floats) -> tuple[Ints, Floats]:
    """For each unit-norm window, the column of ``templates`` that fits all leads best, and that fit."""
    weighted = (windows * weight[:, None]).reshape(-1, windows.shape[2])
    fit = weighted.T @ unit(templates).reshape(len(weighted), -1)
    best = fit.argmax(axis=1)
    return best, fit[np.arange(len(best)), best]
