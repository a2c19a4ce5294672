"""From each beat's chance of atrial fibrillation to episodes."""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.spans import Spans


def af_spans(samples: Positions, chance: Floats, others: Spans, length: int, *, shortest: int) -> Spans:
    """Runs of ``shortest`` beats or more, from midway between two beats, across unreadable time.

    Half as many beats will do if they are the whole record.
    """
    edges = np.concatenate(([0], (samples[:-1] + samples[1:]) // 2, [length]))
    runs = Spans.from_mask("af", chance > 0.5).bounds
    long_enough = runs[:, 1] - runs[:, 0] >= min(shortest, max(len(samples), shortest // 2))
    episodes = Spans.from_bounds("af", edges[runs[long_enough]])
    within = Spans.from_bounds("af", samples[runs[long_enough] - np.array([0, 1])])
    return episodes - (x for x in others if x.kind != "unreadable" or not within.holds(x.start))
