import numpy as np
import pytest

from ecgsig.features import network
from ecgsig.features.network import DILATIONS, NETWORK, BeatNetwork
from ecgsig.features.surroundings import CONTEXT
from ecgsig.features.waveforms import POINTS
from tests.features.tables import measured
from tests.signals import FS, two_leads


def naive(layers, waveforms, weight, context):
    """One beat and one lead at a time."""

    def dense(name, *inputs):
        return np.concatenate([*inputs, [1]]) @ layers[name]

    def compressed(x, gain):
        return gain * x / np.sqrt(1 + gain * np.abs(x))

    states = []
    for beat in range(len(context)):
        leads = []
        for x in waveforms[:, beat]:
            points = compressed(np.append(x, x[:POINTS] - x[POINTS : 2 * POINTS]), 20)
            leads.append(dense("lead", dense("points", points).clip(0)))
        attention = [
            np.exp(x[0].clip(-5, 5)) * (w + 1e-4) for x, w in zip(leads, weight[:, beat], strict=True)
        ]
        pooled = np.average([x[1:].clip(0) for x in leads], axis=0, weights=attention)
        states.append(dense("beat", pooled, dense("context", compressed(context[beat], 15)).clip(0)).clip(0))
    for number, step in enumerate(DILATIONS):
        at, none = dict(enumerate(states)), 0 * states[0]
        states = [
            x + dense(f"along_{number}", at.get(i - step, none), x, at.get(i + step, none)).clip(0)
            for i, x in at.items()
        ]
    return np.array([dense("head", x) for x in states])


@pytest.mark.parametrize(("leads", "beats"), [(1, 1), (2, 3), (12, 17), (3, 40)])
def test_the_network_equals_a_naive_one(leads, beats):
    rng = np.random.default_rng(beats)
    layers = {name: rng.normal(0, i**-0.5, (i + 1, o)) for name, (i, o) in BeatNetwork.SHAPES.items()}
    given = rng.normal(0, 0.2, (leads, beats, 2 * POINTS + 2)), rng.random((leads, beats))
    context, net = rng.normal(0, 0.2, (beats, CONTEXT)), BeatNetwork(layers)
    assert net.is_sound()
    assert net.log_odds(*given, context) == pytest.approx(naive(layers, *given, context))


def odds_of(signal):
    return measured(signal).stack(NETWORK)


def test_its_columns_depend_on_no_block_size_unit_or_polarity(sample_signal, monkeypatch):
    signal = two_leads(sample_signal)
    whole = odds_of(signal)
    monkeypatch.setattr(network, "_BLOCK_ROWS", 14)
    assert odds_of(signal) == pytest.approx(whole, abs=1e-3)
    assert odds_of(signal * [-1000, 0.01]) == pytest.approx(whole, abs=0.05)


def test_it_reads_the_leads_that_were_not_chosen(sample_signal):
    signal = np.column_stack([two_leads(sample_signal), 0.6 * sample_signal + np.gradient(sample_signal)])
    table = measured(signal[: 60 * FS])
    assert (len(table.leads), len(table["waveforms"])) == (2, 3)
