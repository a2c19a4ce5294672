import numpy as np
import pytest

from ecgsig.features.network import NETWORK
from tests.features.tables import table_of

BEATS = 400


def likeness(suspected, change, gain=1.0, ventricular=False):
    """Of noisy P waves, of which those of the ``suspected`` beats differ by so many standard deviations."""
    is_suspected = np.isin(np.arange(BEATS), suspected)
    p = np.random.default_rng(0).normal(5, 1, (1, 8, BEATS))
    p[0, 2] += change * is_suspected
    odds = dict.fromkeys(NETWORK, np.full(BEATS, -12.0))
    for name in ["network_atrial_odds"] + ["network_ventricular_odds"] * ventricular:
        odds[name] = np.where(is_suspected, 12.0, -12.0)
    everywhere = np.ones((1, BEATS), bool)
    table = table_of(p_coordinates=gain * p, ordinary=everywhere, weight=everywhere * 1.0, **odds)
    return table["ectopic_p_likeness"][0]


def test_a_change_that_one_p_wave_would_hide_shows_in_the_template():
    many = np.arange(2, BEATS, 5)
    assert likeness(many, 0) > 0.8
    assert likeness(many, 1.5) == pytest.approx(np.exp(-(1.5**2)), abs=0.07)
    assert likeness(many, 1.5, gain=30) == pytest.approx(likeness(many, 1.5), abs=0.01)


def test_a_lone_beat_needs_a_plainly_different_p_wave():
    assert likeness([200], 8) < 0.05 < 0.4 < likeness([200], 1.5)


def test_there_is_no_template_without_conducted_suspects():
    assert min(likeness([], 0), likeness(np.arange(2, BEATS, 5), 3, ventricular=True)) > 0.999


def test_a_rhythm_that_is_all_suspect_has_nothing_to_differ_from():
    assert likeness(np.arange(BEATS), 3) > 0.95


def test_fibrillation_is_nearby_for_fifty_beats():
    odds = np.where(np.arange(BEATS) < 200, 20.0, -20.0)
    nearby = table_of(af_odds=odds, network_af_odds=odds)["af_nearby"]
    assert nearby[[149, 200, 249, 250]] == pytest.approx([1, 50 / 101, 1 / 101, 0], abs=1e-4)


def test_only_a_rate_that_is_reached_by_degrees_is_speeding():
    def speeding(*parts):
        rr_s = np.concatenate(([np.nan], *parts), dtype=np.float32)
        return table_of(rr_s=rr_s, ordinary=np.ones((1, len(rr_s)), bool))["run_speeding"]

    rest, fast = np.full(30, 1.0), np.full(5, 0.6)
    assert speeding(rest, np.linspace(1, 0.6, 12), fast)[-1] == pytest.approx(np.log(1 / 0.6) - 0.15)
    assert not speeding(rest, np.linspace(0.66, 0.6, 12), fast, rest).any()
    assert speeding().tolist() == [0]
