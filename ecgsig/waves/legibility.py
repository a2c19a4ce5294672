"""Which leads show a shape well enough to have a say in its marks."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.jit import kernel
from ecgsig.templates.windows import ratio
from ecgsig.waves.shapes import Shapes

# Of an average's energy, over that of the noise left in it. Noise alone gives about 1, and the network finds
# waves even in that.
_LEAST_CLARITY = 4.0


def legible_leads(shapes: Shapes) -> tuple[Mask, Floats]:
    """``(leads, shapes)``: whether each is clear, or live if none is, and then its beats' precision."""
    noise, left = _scatter(shapes.shape, shapes.weights, shapes.windows, shapes.templates)
    # A lone beat is its own average and shows no scatter, so the lead's other beats stand in.
    counts = np.bincount(shapes.shape) * (left > 0)
    usual = ratio((counts * noise).sum(axis=1), (counts * (1 - left)).sum(axis=1))[:, None]
    energy = np.square(shapes.templates).sum(axis=2)
    clear = (left > 0) & (energy > _LEAST_CLARITY * left * (noise + left * usual))
    legible = np.where(clear.any(axis=0), clear, left > 0)
    return legible, legible / noise


@kernel
def _scatter(shape: Ints, weights: Floats, windows: Floats, templates: Floats) -> tuple[Floats, Floats]:
    """The energy of a beat's difference from its average, and the share of that which averaging leaves."""
    noise, left = np.full(templates.shape[:2], 1e-9), np.zeros(templates.shape[:2])
    for lead in range(len(templates)):
        for beat, own in enumerate(shape):
            weight = weights[lead, beat]
            left[lead, own] += weight**2
            for i in range(windows.shape[2]):
                noise[lead, own] += weight * (windows[lead, beat, i] - templates[lead, own, i]) ** 2
    return noise, left
