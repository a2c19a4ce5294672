"""The columns that ``ecgsig features`` gives whether the model reads them or not, in their released order."""

from ecgsig.features.atrial import ATRIAL
from ecgsig.features.beat_shape import SHAPE
from ecgsig.features.class_templates import NEAREST
from ecgsig.features.lookalikes import LOOKALIKE_RHYTHM, LOOKALIKE_SHAPE
from ecgsig.features.network import NETWORK, NETWORK_IN_CONTEXT
from ecgsig.features.surroundings import SURROUNDINGS
from ecgsig.features.timing import TIMING

_SPIKE_MEASURES = ("size", "sharpness", "clarity", "place", "time_s", "jitter_s")

RELEASED = (
    *(*NEAREST, *SHAPE, *ATRIAL),
    *(f"{trace}_{measure}" for trace in ("spike", "early_spike") for measure in _SPIKE_MEASURES),
    *("own_spike_clarity", "noise", *LOOKALIKE_SHAPE, *TIMING, "beat_chance", *LOOKALIKE_RHYTHM),
    *(*NETWORK, *NETWORK_IN_CONTEXT, *SURROUNDINGS, "quality"),
)
