"""The small network over each beat's waveform and its neighbours, whose log odds are columns.

Two dense layers encode a beat in each lead, attention pools the leads, and dilated convolutions run along
the beats. `ecgsig.training.network` fits it.
"""

from typing import Any, ClassVar

import numpy as np

from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.surroundings import CONTEXT
from ecgsig.features.waveforms import POINTS
from ecgsig.layers import Layers, Shapes
from ecgsig.leads.running import running_mean
from ecgsig.odds import chance_of

NETWORK = ("network_ventricular_odds", "network_fusion_odds", "network_atrial_odds", "network_af_odds")
NETWORK_IN_CONTEXT = ("network_af_nearby", "network_atrial_share")
DILATIONS = (1, 2, 4, 8, 16, 1)  # A beat sees 32 to each side.

_HIDDEN, _WIDTH, _DROPOUT = 96, 48, 0.2  # Chosen by cross-validation.
_POINT_GAIN, _CONTEXT_GAIN = 20.0, 15.0  # A P wave, or a beat 7% early, is about 1 before it is compressed.
_LEAST_WEIGHT = 1e-4
_BLOCK_ROWS = 512  # Beats times leads, whose encoding stays in the processor's cache.
_NEARBY = 24  # Beats to each side.


class BeatNetwork(Layers):
    SHAPES: ClassVar[Shapes] = {
        "points": (3 * POINTS + 2, _HIDDEN),
        "lead": (_HIDDEN, _WIDTH + 1),
        "context": (CONTEXT, _WIDTH),
        "beat": (2 * _WIDTH, _WIDTH),
        **{f"along_{number}": (3 * _WIDTH, _WIDTH) for number in range(len(DILATIONS))},
        "head": (_WIDTH, len(NETWORK)),
    }

    def log_odds(self, waveforms: Any, weight: Any, context: Any, present: Any = None) -> Any:
        return self.decode(self._dropped(self.encode(waveforms, weight, context), _DROPOUT), present)

    def encode(self, waveforms: Any, weight: Any, context: Any) -> Any:
        """``(..., width)`` from ``(leads, ..., points)``, ``(leads, ...)`` and ``(..., CONTEXT)``."""
        xp, difference = self.xp, waveforms[..., :POINTS] - waveforms[..., POINTS : 2 * POINTS]
        points = _compressed(xp.concatenate((waveforms, difference), -1), _POINT_GAIN)
        leads = self._dense("lead", self._dense("points", points), rectified=False)
        attention = xp.exp(leads[..., :1].clip(-5, 5)) * (weight[..., None] + _LEAST_WEIGHT)
        pooled = (leads[..., 1:].clip(0) * attention).sum(0) / attention.sum(0)
        timing = self._dense("context", _compressed(context, _CONTEXT_GAIN))
        return self._dense("beat", xp.concatenate((pooled, timing), -1))

    def decode(self, state: Any, present: Any = None) -> Any:
        """``(beats, ..., outputs)`` from the encoded beats. Beyond its ends a sequence is not ``present``."""
        for number, dilation in enumerate(DILATIONS):
            state = state if present is None else state * present
            state = state + self._convolved(f"along_{number}", state, dilation)
        return self._dense("head", state, rectified=False)


def _compressed(values: Any, gain: float) -> Any:
    """Small values scaled by ``gain``, and large ones by less, so that P waves count beside QRS complexes."""
    return gain * values / (1 + gain * abs(values)) ** 0.5


@column_group(NETWORK)
def network(table: ColumnTable) -> Columns:
    """``(beats,)`` log odds: ventricular, fusion if ventricular, atrial if not, and in fibrillation."""
    net, waveforms, weight = table["network"], table["waveforms"], table["waveform_weight"]
    step = max(_BLOCK_ROWS // len(weight), 1)
    blocks = (slice(start, start + step) for start in range(0, len(table), step))
    encoded = [
        net.encode(
            waveforms[..., x].transpose(0, 2, 1).astype(np.float32, copy=False),
            weight[:, x],
            table["context"].T[x],
        )
        for x in blocks
    ]
    return stacked(NETWORK, net.decode(np.concatenate(encoded)).T.copy())


@column_group(NETWORK_IN_CONTEXT, needs=NETWORK)
def network_in_context(table: ColumnTable) -> Columns:
    atrial = chance_of(table["network_atrial_odds"])
    af, share = running_mean(np.array([table["network_af_odds"], atrial]), _NEARBY, _NEARBY)
    return {
        "network_af_nearby": af,
        "network_atrial_share": share,
    }
