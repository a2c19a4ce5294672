import numpy as np
import pytest

from ecgsig.features.atrial import _PEER_REACH, _PEER_RR, _peer_mean
from tests.features.tables import measured
from tests.signals import FS, sinus, steady

TIMES = steady(60, 90)


def with_p_waves(heights):
    """The sample's beat, with a further wave 0.17 s before it."""
    t = np.arange(90 * FS) / FS
    waves = (h * np.exp(-0.5 * ((t - at + 0.17) / 0.025) ** 2) for at, h in zip(TIMES, heights, strict=True))
    return measured(sinus(TIMES, 90) + sum(waves), TIMES)


def test_an_inverted_p_wave_stands_out():
    table = with_p_waves(np.where(np.arange(len(TIMES)) == 40, -0.4, 0.2))
    assert table["p_fit"][0, 40] < 0 < 0.9 < table["p_fit"][0, 20]
    assert table["p_gain"][0, 20] == pytest.approx(1, abs=0.15)
    assert table["p_residue"][0].argmax() == table["p_dtw"][0].argmax() == 40


def test_waves_that_change_from_beat_to_beat_are_neither_steady_nor_clear():
    steady_p, chaos = (
        with_p_waves(np.full(len(TIMES), 0.2)),
        with_p_waves(np.random.default_rng(0).normal(0, 1, len(TIMES))),
    )
    assert chaos["p_steadiness"][0, 45] < 0.5 < 0.9 < steady_p["p_steadiness"][0, 45]
    assert chaos["usual_p_clarity"][0, 45] < 2 < 5 < steady_p["usual_p_clarity"][0, 45]


def test_the_mean_over_peers_equals_the_obvious_version():
    rng = np.random.default_rng(0)
    p, log_rr = rng.normal(size=(2, 3, 120)).astype("f4"), rng.normal(0, 0.2, 120).astype("f4")
    ordinary, beats = rng.random((2, 120)) < 0.8, np.arange(120)
    mean, count = _peer_mean(p, log_rr, ordinary)
    for lead, beat in np.ndindex(2, 120):
        peers = ordinary[lead] & (abs(log_rr - log_rr[beat]) < _PEER_RR) & (abs(beats - beat) <= _PEER_REACH)
        peers[beat] = True
        assert count[lead, beat] == peers.sum()
        assert mean[lead, :, beat] == pytest.approx(p[lead][:, peers].mean(axis=1), abs=1e-5)
