"""DTW distances between two sets of windows.

Windows lie with their beats innermost, as the DTW library wants them in its SIMD lanes. So its recurrence
runs on them as they are: on a short record, `ecgsig.dtw.distance_matrix` is mostly checks and copies.
"""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import FLOAT32, as_radius
from ecgsig.dtw._lanes import make_room, open_band
from ecgsig.dtw._recurrence import sweep
from ecgsig.jit import exact_kernel
from ecgsig.simd import get_lane, lanes, set_lane, store
from ecgsig.templates.windows import mean, norm

_LANES = lanes(FLOAT32.itemsize)
_NO_HALT = np.zeros(1, np.uint8)  # The work takes milliseconds, so Ctrl-C can wait for it.


def lead_distances(shapes: Floats, templates: Floats, radius: int) -> Floats:
    """``(leads, templates, beats)`` DTW distances, for two finite ``(leads, samples, count)`` sets."""
    leads, length, beats = shapes.shape
    out = np.empty((leads, templates.shape[2], beats), np.float32)
    x, y = np.ascontiguousarray(shapes, np.float32), np.ascontiguousarray(templates, np.float32)
    _sweep_all(
        x, y, as_radius(radius), templates is shapes, make_room(2, length, _LANES, FLOAT32), _NO_HALT, out
    )
    return out


def distances_to(templates: Floats, shapes: Floats, weight: Floats, radius: int) -> Floats:
    """``(templates, beats)`` RMS over the leads, by ``(leads, beats)`` weights.

    A template is zero in a lead that never showed it, and is infinitely far from a beat that shares no lead.
    """
    shown = weight[:, None] * np.sign(norm(templates))[..., None]
    squared, total = np.square(lead_distances(shapes, templates, radius)) * shown, shown.sum(axis=0)
    return np.sqrt(np.divide(squared.sum(axis=0), total, out=total + np.inf, where=total > 0))


def squared_among(shapes: Floats, weight: Floats, sample: Ints, radius: int) -> Floats:
    """Squared distances between each two beats of the ``sample``."""
    shapes, share = shapes.take(sample, axis=2), mean(weight.take(sample, axis=1))
    return (share[..., None] * np.square(lead_distances(shapes, shapes, radius))).sum(
        axis=0, dtype=np.float32
    )


@exact_kernel
def _sweep_all(
    shapes: Floats, templates: Floats, radius: int, mirror: bool, room: Floats, halt: Ints, out: Floats
) -> None:
    """With ``mirror`` the two sets are the same, and each pair is computed once."""
    (leads, length, beats), block, row = shapes.shape, room[0], room[1]
    for lead in range(leads):
        for start in range(0, beats, _LANES):
            used = min(_LANES, beats - start)
            for sample in range(length):
                for lane in range(used):
                    set_lane(block, sample, lane, shapes[lead, sample, np.uint64(start + lane)])
            for template in range(start if mirror else 0, templates.shape[2]):
                band = open_band(length, length, templates.shape[1], radius, row, None)
                store(row, 0, sweep(band, (block, templates[lead, :, template], None, row), None, halt))
                for lane in range(used):
                    out[lead, template, start + lane] = get_lane(row, 0, lane)
                    if mirror:
                        out[lead, start + lane, template] = get_lane(row, 0, lane)
