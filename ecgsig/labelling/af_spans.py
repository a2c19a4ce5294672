"""From each beat's chance of atrial fibrillation to episodes."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.beats import Span
from ecgsig.detection.stretches import runs, without
from ecgsig.labelling.peaks import Peaks

_SHORTEST = 12  # Beats. Fewer cannot be told from a burst of atrial ectopy, unless they are the whole record.


def af_spans(peaks: Peaks, af_chance: Floats, length: int) -> list[Span]:
    """Runs of beats in atrial fibrillation, from midway between two beats, and never across another span."""
    samples = peaks.samples
    edges = np.concatenate(([0], (samples[:-1] + samples[1:]) // 2, [length]))
    shortest = min(_SHORTEST, max(len(samples), _SHORTEST // 2))
    episodes = runs(af_chance > 0.5)
    stretches = edges[episodes[episodes[:, 1] - episodes[:, 0] >= shortest]]
    others = np.array([(span.start, span.stop) for span in peaks.spans], np.int64).reshape(-1, 2)
    return [Span("af", start, stop) for start, stop in without(stretches, others).tolist()]
