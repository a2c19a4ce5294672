"""The small convolutional network that marks the waves of one beat in one lead.

It gives each mark a probability at every time of the window. `benchmarks/waves` trains it.
"""

import os
from functools import cache
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.jit import kernel
from ecgsig.layers import Layers, Shapes
from ecgsig.waves.marks import BEFORE_S, FINE_HZ, FINE_TIMES_S, MARKS

SHIPPED = Path(__file__).parents[1] / "data" / "waves.npz"

STRIDE = 4  # The layers work on steps of this many samples.
CHANNELS, WIDTH = 4, 32
DILATIONS = (1, 2, 4, 8, 16, 1, 2, 4, 8, 1)  # Of the residual layers: each step sees 0.8 s to either side.

_TIMES = len(FINE_TIMES_S)
_STEPS = _TIMES // STRIDE
_PEAK, _QRS_REACH = round(BEFORE_S * FINE_HZ), round(0.08 * FINE_HZ)
_NEIGHBOUR_S = 0.3  # Half the width of the tent that shows where a neighbouring beat is.
_LEVEL_GAIN, _SLOPE_GAIN = 8.0, 50.0  # P waves fill about half the range of the compressed channels.
_NEAR = round(0.05 * FINE_HZ)  # A mark is the mean of its probabilities this near to the likeliest time.
_BATCH = 16  # Beats whose activations stay in the processor's cache.


class Reading(NamedTuple):
    """What the network makes of some beats.

    Attributes
    ----------
    times_s, spreads_s
        ``(..., marks)`` from the beat's centre, and their standard deviations.
    odds
        ``(..., 2)`` log odds that there is a P wave, and a T wave.
    """

    times_s: Floats
    spreads_s: Floats
    odds: Floats


class Network(Layers):
    """The layer ``time`` has a row for each step, which tells the others where in the window they are."""

    SHAPES: ClassVar[Shapes] = {
        "stem": (3 * STRIDE * CHANNELS, WIDTH),
        "time": (_STEPS, WIDTH),
        **{f"along_{number}": (3 * WIDTH, WIDTH) for number in range(len(DILATIONS))},
        "head": (WIDTH, STRIDE * len(MARKS) + 2),
    }

    def read(self, beats: Floats, neighbours_s: Floats) -> Reading:
        """Mark ``(leads, beats, times)``, given the ``(beats, 2)`` times of the peaks before and after."""
        leads, count = beats.shape[:2]
        given = inputs(beats.reshape(-1, _TIMES), np.concatenate([neighbours_s] * leads))
        parts = [_decode(self.log_odds(given[i : i + _BATCH])) for i in range(0, len(given), _BATCH)]
        return Reading(*(np.concatenate(x).reshape(leads, count, -1) for x in zip(*parts, strict=True)))

    def log_odds(self, given: Floats) -> Floats:
        """``(beats, steps, STRIDE * marks + 2)``: of the marks at each time, and then of the two waves."""
        steps = given.reshape(len(given), _STEPS, -1).swapaxes(0, 1)
        state = (self._convolved("stem", steps, 1, rectified=False) + self.layers["time"][:-1, None]).clip(0)
        for number, dilation in enumerate(DILATIONS):
            state += self._convolved(f"along_{number}", state, dilation)
        return self._dense("head", state, rectified=False).swapaxes(0, 1).copy()


@cache
def load_network(path: str | os.PathLike[str] = SHIPPED) -> Network:
    with np.load(path) as arrays:
        return Network({name: arrays[name].astype(np.float32) for name in arrays.files})


@kernel
def inputs(beats: Floats, neighbours_s: Floats) -> Floats:
    """``(beats, times, CHANNELS)``: the beat in QRS heights, level and slope compressed, and neighbours."""
    out = np.zeros((len(beats), _TIMES, CHANNELS), np.float32)
    middle = (_TIMES - 1) / 2
    for row in range(len(beats)):
        beat = beats[row]
        qrs = beat[_PEAK - _QRS_REACH : _PEAK + _QRS_REACH]
        gain = 1 / max(qrs.max() - qrs.min(), 0.3 * (beat.max() - beat.min()), 1e-12)
        drift = (
            beat[_TIMES // 2 :].mean() - beat[: _TIMES // 2].mean()
        ) / _TIMES  # Half: T waves tilt it too.
        level = beat[: _PEAK - _QRS_REACH].mean() - drift * ((_PEAK - _QRS_REACH) / 2 - middle)
        for i in range(_TIMES):
            value = gain * (beat[i] - level - drift * (i - middle))
            slope = gain * (beat[min(i + 1, _TIMES - 1)] - beat[max(i - 1, 0)]) / 2
            out[row, i, 0] = 2 * value
            out[row, i, 1] = 2 * _LEVEL_GAIN * value / (1 + _LEVEL_GAIN * abs(value))
            out[row, i, 2] = 2 * _SLOPE_GAIN * slope / (1 + _SLOPE_GAIN * abs(slope))
            for neighbour_s in neighbours_s[row]:
                away = abs((i - _PEAK) / FINE_HZ - neighbour_s) / _NEIGHBOUR_S
                if away < 1:  # Never for a neighbour that is unknown.
                    out[row, i, 3] += 1 - away
    return out


@kernel
def _decode(outputs: Floats) -> tuple[Floats, Floats, Floats]:
    count, marks = len(outputs), len(MARKS)
    times_s, spreads_s, odds = np.empty((count, marks)), np.empty((count, marks)), np.empty((count, 2))
    logits = np.empty(_TIMES, np.float32)
    for row in range(count):
        for mark in range(marks):
            for i in range(_TIMES):
                logits[i] = outputs[row, i // STRIDE, i % STRIDE * marks + mark]
            best = logits.argmax()
            total = squares = near = moment = 0.0
            for i in range(_TIMES):
                if logits[i] > logits[best] - 12:
                    chance = np.exp(logits[i] - logits[best])
                    total, squares = total + chance, squares + chance * (i - best) ** 2
                    if abs(i - best) <= _NEAR:
                        near, moment = near + chance, moment + chance * i
            times_s[row, mark] = (moment / near - _PEAK) / FINE_HZ
            spreads_s[row, mark] = np.sqrt(squares / total + 1) / FINE_HZ
        for wave in range(2):
            odds[row, wave] = outputs[row, :, STRIDE * marks + wave].max()
    return times_s, spreads_s, odds
