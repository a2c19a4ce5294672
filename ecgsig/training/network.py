"""Fitting a network to a stream of distorted batches. Nothing else needs PyTorch."""

from typing import Any, ClassVar

import numpy as np
import torch

from ecgsig.arrays import Floats
from ecgsig.layers import Layers
from ecgsig.training.batches import Batches

_RATE, _DECAY, _WARM_SHARE, _LARGEST_GRADIENT = 5e-3, 0.2, 0.1, 0.3  # Chosen by cross-validation.
_RESIDUAL_GAIN = 0.3  # The layers along the beats start small, so that their sum does not grow.


class _InTorch(Layers):
    xp: ClassVar[Any] = torch

    def _dropped(self, values: torch.Tensor, share: float) -> torch.Tensor:
        """Random bytes are several times as quick to draw as `torch.nn.functional.dropout`'s mask."""
        draws = torch.randint(2**62, (values.numel() // 7 + 1,)).view(torch.uint8).reshape(-1, 8)[:, :7]
        return values * ((draws.reshape(-1)[: values.numel()] >= 256 * share) / (1 - share)).view(
            values.shape
        )

    def _dense(self, name: str, inputs: torch.Tensor, *, rectified: bool = True) -> torch.Tensor:
        outputs = torch.nn.functional.linear(inputs, self.layers[name][:-1].T, self.layers[name][-1])
        return outputs.relu() if rectified else outputs


def fit_network(batches: Batches, *, without_fold: int) -> Layers:
    """On one thread, which is repeatable."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("medium")  # bfloat16, where the processor has it.
    torch.manual_seed(0)
    rng, kind = np.random.default_rng(0), batches.network
    layers = {
        name: torch.from_numpy(_initial(name, *shape, rng)).requires_grad_()
        for name, shape in kind.SHAPES.items()
    }
    network = type("Learning", (_InTorch, kind), {})(layers)
    optimiser = torch.optim.AdamW(layers.values(), _RATE, (0.9, 0.98), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, batches.steps, pct_start=_WARM_SHARE, anneal_strategy="linear", cycle_momentum=False
    )
    for batch in batches.without_fold(without_fold):
        *inputs, yes, weights = (torch.from_numpy(x).float() for x in (*batch.inputs, *batch[1:]))
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(
            network.log_odds(*inputs), yes, weights
        ).backward()
        torch.nn.utils.clip_grad_norm_(layers.values(), _LARGEST_GRADIENT)
        optimiser.step()
        schedule.step()
    torch.set_flush_denormal(False)  # It holds for every library in the process.
    return kind({name: layer.detach().numpy() for name, layer in layers.items()})


def _initial(name: str, inputs: int, outputs: int, rng: np.random.Generator) -> Floats:
    spread = np.sqrt(2 / inputs) * (_RESIDUAL_GAIN if name.startswith(("along", "head")) else 1)
    return np.vstack((rng.normal(0, spread, (inputs, outputs)), np.zeros(outputs))).astype(np.float32)
