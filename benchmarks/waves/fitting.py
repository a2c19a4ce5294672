"""The network of `ecgsig.waves.network` in PyTorch, and its training."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.waves.examples import Examples, distorted
from ecgsig.arrays import Floats
from ecgsig.waves.marks import FINE_TIMES_S, MARKS
from ecgsig.waves.network import CHANNELS, DILATIONS, STRIDE, WIDTH, Network, inputs

BATCH = 48
LEARNING_RATE, WEIGHT_DECAY = 8e-3, 0.05
BLURS_S = (0.006, 0.006, 0.006, 0.004, 0.004, 0.006, 0.008)  # Of each mark's target.
ERROR_UNIT_S = 0.02  # An error of this much in a mark's mean costs as much as one nat.
STEPS = len(FINE_TIMES_S) // STRIDE


class Trainee(nn.Module):
    """Convolutions are two-dimensional with channels last, which is PyTorch's fast case on a CPU."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(width, WIDTH, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False)
            for width, dilation in [(STRIDE * CHANNELS, 1), *((WIDTH, dilation) for dilation in DILATIONS)]
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(WIDTH) for _ in self.convolutions)
        for norm in self.norms[1:]:
            nn.init.constant_(norm.weight, 0.4)
        self.time = nn.Parameter(torch.zeros(1, WIDTH, 1, STEPS))
        self.head = nn.Linear(WIDTH, STRIDE * len(MARKS) + 2)

    def forward(self, given: torch.Tensor) -> torch.Tensor:
        given = given.reshape(len(given), 1, STEPS, -1).permute(0, 3, 1, 2)
        state = torch.relu(self.norms[0](self.convolutions[0](given)) + self.time)
        for convolution, norm in zip(self.convolutions[1:], self.norms[1:], strict=True):
            state = state + torch.relu_(norm(convolution(state)))
        return self.head(state.permute(0, 2, 3, 1).reshape(len(given), STEPS, WIDTH))

    @torch.no_grad()
    def as_arrays(self) -> dict[str, Floats]:
        """The layers of `Network`, with each normalisation folded into its convolution."""
        weights, biases = [], []
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
            weights.append(convolution.weight[:, :, 0].permute(2, 1, 0).reshape(-1, WIDTH) * gain)
            biases.append((norm.bias - gain * norm.running_mean)[None])
        layers = [torch.cat(pair) for pair in zip(weights, biases, strict=True)]
        arrays = {
            "stem": layers[0],
            "time": torch.cat((self.time[0, :, 0].T, torch.zeros(1, WIDTH))),
            **{f"along_{number}": layer for number, layer in enumerate(layers[1:])},
            "head": torch.cat((self.head.weight.T, self.head.bias[None])),
        }
        return {name: array.detach().contiguous().numpy() for name, array in arrays.items()}


def fit(examples: Examples, batches: int) -> dict[str, Floats]:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    random, trainee = np.random.default_rng(0), Trainee().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(trainee.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, batches, pct_start=0.1)
    for rows in random.choice(
        len(examples.beats), (batches, BATCH), p=examples.weight / examples.weight.sum()
    ):
        batch = distorted(examples.take(rows), random)
        given = torch.from_numpy(inputs(batch.beats, batch.neighbours_s))
        optimiser.zero_grad()
        _loss(trainee(given), batch).backward()
        nn.utils.clip_grad_norm_(trainee.parameters(), 2.0, foreach=True)
        optimiser.step()
        schedule.step()
    arrays = trainee.eval().as_arrays()
    np.testing.assert_allclose(Network(arrays).log_odds(given.numpy()), trainee(given).detach(), atol=0.01)
    return arrays


def _loss(outputs: torch.Tensor, batch: Examples) -> torch.Tensor:
    times_s, marks_s, present = (
        torch.tensor(x, dtype=torch.float32) for x in (FINE_TIMES_S, batch.marks_s, batch.present)
    )
    logits = outputs[:, :, :-2].reshape(len(outputs), -1, len(MARKS)).transpose(1, 2).contiguous()
    log_chances, marked, marks_s = logits.log_softmax(2), ~marks_s.isnan(), marks_s.nan_to_num()
    away = (times_s - marks_s[:, :, None]) / torch.tensor(BLURS_S)[:, None]
    target = (-0.5 * away**2).clamp(min=-30).softmax(2)
    error = functional.smooth_l1_loss(log_chances.exp() @ times_s, marks_s, reduction="none", beta=0.01)
    where = (error / ERROR_UNIT_S - (target * log_chances).sum(2)) * marked
    whether = functional.binary_cross_entropy_with_logits(
        outputs[:, :, -2:].amax(1), present.nan_to_num(), (~present.isnan()).float()
    )
    return where.mean() + 2 * whether
