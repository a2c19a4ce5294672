"""The dominant beat as formats 1 and 2 learnt it: the commonest shape on time in a piece, from a poll."""

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.leads.running import running_quantile, shifted
from ecgsig.templates.distances import squared_among
from ecgsig.templates.history import RHYTHM_REACH
from ecgsig.templates.windows import differences, norm

_POLL = 96  # Beats that vote. A shape with 3% of the beats is then nearly always seen.
_ALIKE = 0.22  # DTW distance between unit-norm complexes within which two beats are of one shape.
_NOISE_MARGIN = 1.5  # Times the least squared distance within which some beat has a quarter of the others.
_WARP = 3  # 25 ms: absorbs jitter in the peak's position, but not a difference in width.
_EARLY_FOR_RHYTHM, _EARLY_FOR_NEXT = 0.9, 0.8  # Shares of the local and the next interval; sinus varies less.


def polled_dominant(complexes: Floats, weight: Floats, rr_s: Floats) -> Mask:
    """Beats of the shape that is common, on time and narrow. In bigeminy the PVC is only common."""
    early = rr_s < _EARLY_FOR_RHYTHM * running_quantile(rr_s, RHYTHM_REACH, RHYTHM_REACH)
    early |= rr_s < _EARLY_FOR_NEXT * shifted(rr_s, 1)
    narrowness = (weight * norm(differences(complexes))).sum(axis=0)
    return recurring_shapes(complexes, weight, ~early, count=1, preference=narrowness**2)[:, 0] > 0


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
    squared = squared_among(complexes, weight, poll, _WARP)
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
