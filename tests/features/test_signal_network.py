import numpy as np
import pytest

from ecgsig.features import signal_network
from ecgsig.features.signal_network import SECOND_LOOKS, WINDOW, SignalNetwork
from ecgsig.labelling.analysis import find_beats
from ecgsig.models import load_model
from tests.signals import FS, two_leads


def naive(layers, window):
    """One step of one convolution at a time."""

    def dense(name, inputs):
        return np.append(inputs, 1) @ layers[name]

    x = window - window.mean()
    x = x / np.sqrt(np.mean(x[128:-128] ** 2))
    x = x / (1 + x**2) ** 0.25
    steps = [dense("stem", x[i : i + 12]).clip(0) for i in range(0, WINDOW - 11, 4)]
    for number in range(4):
        steps = [dense(f"halving_{number}", steps[i : i + 4]).clip(0) for i in range(0, len(steps) - 3, 2)]
    return dense("head", dense("hidden", steps).clip(0))


def test_the_network_equals_a_naive_one():
    rng = np.random.default_rng(0)
    layers = {
        name: rng.normal(0, (2 / i) ** 0.5, (i + 1, o)) for name, (i, o) in SignalNetwork.SHAPES.items()
    }
    windows = rng.normal(3, 5, (3, WINDOW))
    assert SignalNetwork(layers).log_odds(windows) == pytest.approx(
        np.array([naive(layers, x) for x in windows])
    )


def test_only_doubtful_seconds_get_a_second_look_whatever_the_unit_or_block(sample_signal, monkeypatch):
    def odds_of(signal):
        seconds = find_beats(signal, FS, load_model()).seconds
        return seconds.stack(SECOND_LOOKS), seconds.stack(SECOND_LOOKS.values())

    signal = two_leads(sample_signal)
    joint, trees = odds_of(signal)
    doubtful = trees[0] > -4
    assert 0 < doubtful.mean() < 1
    assert np.array_equal(np.any(joint != trees, axis=0), doubtful)
    monkeypatch.setattr(signal_network, "_BLOCK", 5)
    assert np.mean(np.abs(odds_of(signal * [1000, 0.01])[0] - joint) < 0.01) > 0.99
