"""Fitting the network to a stream of distorted sequences of beats. Nothing else needs PyTorch."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch

from ecgsig.arrays import Floats
from ecgsig.features.network import Network, layer_shapes
from ecgsig.training.sequences import Batch

_HIDDEN, _WIDTH = 96, 48
_RATE, _DECAY, _WARM_SHARE, _LARGEST_GRADIENT = 5e-3, 0.2, 0.1, 0.3
_DROPOUT = 0.2  # Of the encoded beats. It and the decay were chosen by cross-validation.
_RESIDUAL_GAIN = 0.3  # The layers along the beats start small, so that their sum does not grow.


@dataclass(frozen=True)
class _Learning(Network):
    xp: ClassVar[Any] = torch

    def _rectified(self, values: torch.Tensor) -> torch.Tensor:
        return values.relu()


def fit_network(batches: Iterable[Batch], steps: int) -> Network:
    """On one thread, which is repeatable."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("medium")  # bfloat16, where the processor has it.
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    layers = {
        name: torch.from_numpy(_initial(name, *shape, rng)).requires_grad_()
        for name, shape in layer_shapes(_HIDDEN, _WIDTH).items()
    }
    network = _Learning(layers)
    optimiser = torch.optim.AdamW(layers.values(), _RATE, (0.9, 0.98), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, steps, pct_start=_WARM_SHARE, anneal_strategy="linear", cycle_momentum=False
    )
    for batch in batches:
        waveforms, lead_weight, context, present, yes, weights = map(torch.from_numpy, batch)
        encoded = torch.nn.functional.dropout(network.encode(waveforms, lead_weight, context), _DROPOUT)
        odds = network.log_odds(encoded, present)
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(odds, yes, weights).backward()
        torch.nn.utils.clip_grad_norm_(layers.values(), _LARGEST_GRADIENT)
        optimiser.step()
        schedule.step()
    return Network({name: layer.detach().numpy() for name, layer in layers.items()})


def _initial(name: str, inputs: int, outputs: int, rng: np.random.Generator) -> Floats:
    spread = np.sqrt(2 / inputs) * (_RESIDUAL_GAIN if name.startswith(("along", "head")) else 1)
    return np.vstack((rng.normal(0, spread, (inputs, outputs)), np.zeros(outputs))).astype(np.float32)
