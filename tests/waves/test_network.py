import numpy as np

from ecgsig.waves import network
from ecgsig.waves.marks import FINE_TIMES_S


def naive_outputs(weights, given):
    def convolve(x, matrix, dilation):
        padded = np.pad(x, ((dilation, dilation), (0, 0)))
        taps = [padded[step : step + 2 * dilation + 1 : dilation].ravel() for step in range(len(x))]
        return np.array(taps) @ matrix[:-1] + matrix[-1]

    steps = given.reshape(-1, network.STRIDE * network.CHANNELS).astype(float)
    layers = weights.layers
    state = np.maximum(convolve(steps, layers["stem"], 1) + layers["time"][:-1], 0)
    for number, dilation in enumerate(network.DILATIONS):
        state = state + np.maximum(convolve(state, layers[f"along_{number}"], dilation), 0)
    return state @ layers["head"][:-1] + layers["head"][-1]


def test_equals_a_plain_convolution():
    weights = network.load_network()
    given = np.random.default_rng(0).normal(size=(3, len(FINE_TIMES_S), network.CHANNELS)).astype(np.float32)
    expected = [naive_outputs(weights, one) for one in given]
    np.testing.assert_allclose(weights.log_odds(given), expected, rtol=1e-3, atol=1e-2)


def test_a_reading_does_not_depend_on_the_other_beats_or_on_scale():
    beats = np.random.default_rng(0).normal(size=(2, 20, len(FINE_TIMES_S))).cumsum(axis=2).astype(np.float32)
    neighbours_s = np.linspace([-1, 0.5], [-0.5, 1], 20)
    together = network.load_network().read(beats, neighbours_s)
    alone = network.load_network().read(1024 * beats[1:, 19:], neighbours_s[19:])
    for all_of_them, one in zip(together, alone, strict=True):
        np.testing.assert_allclose(all_of_them[1, 19], one[0, 0], atol=1e-3)
