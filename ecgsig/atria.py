"""The rhythms that only the atria's own waves show. Each beat has that of the interval before it."""

import numpy as np

from ecgsig.arrays import Ints, Positions
from ecgsig.spans import Span, Spans

ATRIAL_RHYTHMS = ("av_block_2", "av_block_3", "junctional", "flutter")
"""A beat's number is 1 for the first of these, and so on, or 0 for none."""

BLOCK_2, BLOCK_3, JUNCTIONAL, FLUTTER = range(1, 5)

BLOCK_NAMES = {
    "av_block_3": "Suspected complete heart block",
    "av_block_2": "Suspected second-degree heart block",
}
"""Those that raise a warning, the gravest first."""

_CONDUCTED = 6
"""The most beats between two dropped ones of one episode, as in a long Wenckebach period."""

_FEWEST_DISSOCIATED = 4  # Intervals. In fewer, two separate rhythms cannot be seen.


def atrial_spans(samples: Positions, atria: Ints | None, others: Spans) -> Spans:
    """Each from the beat before its first interval to the one after its last.

    They follow the ``others``, as a review leaves those. Flutter lies in ``af``. The rest lie outside every
    span, since a rhythm has been named there or none can be.
    """
    if atria is None or not atria.any():
        return Spans()
    before = np.append(samples[0], samples[:-1])
    hidden = Spans(x for x in others if x.kind != "af").holds(before + 1, samples - 1)
    atria = np.where(hidden | (others.of_kind("af").holds(samples) != (atria == FLUTTER)), 0, atria)
    spans: list[Span] = []
    for number, kind in enumerate(ATRIAL_RHYTHMS, 1):
        runs = Spans.from_mask(kind, atria == number).merged(_CONDUCTED * (number == BLOCK_2)).bounds
        runs = runs[np.diff(runs)[:, 0] >= _FEWEST_DISSOCIATED * (number == BLOCK_3)]
        spans += Spans.from_bounds(kind, samples[np.maximum(runs - 1, 0)] + np.array([0, 1]))
    return Spans(x for x in spans if x.stop - x.start > 1)
