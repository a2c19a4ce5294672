import numpy as np

from ecgsig import load_model
from ecgsig.features.fusion import by_quality
from ecgsig.features.peaks import _REACH_S, _higher_neighbours
from ecgsig.labelling.analysis import find_beats
from ecgsig.leads.filters import WORK_HZ
from tests.signals import FS, sinus, steady


def test_the_higher_neighbours_equal_the_obvious_ones():
    rng = np.random.default_rng(0)
    at, (height, fit) = np.cumsum(rng.integers(10, 200, 60)), rng.random((2, 60), np.float32)
    expected = np.full((2, 3, 60), np.nan)
    for side, row in np.ndindex(2, 60):
        apart_s = (at - at[row]) / WORK_HZ * (2 * side - 1)
        if len(rivals := np.flatnonzero((apart_s > 0) & (apart_s <= _REACH_S) & (height > height[row]))):
            rival = rivals[apart_s[rivals].argmin()]
            expected[side, :, row] = apart_s[rival], height[rival] / height[row], fit[rival] - fit[row]
    assert np.allclose(_higher_neighbours(at, height, fit), expected.reshape(6, 60), equal_nan=True)


def test_one_lead_is_ranked_as_it_is_beside_a_dead_one():
    column, quality = np.random.default_rng(0).random((2, 2, 5), np.float32)
    quality[1] = np.nan
    np.testing.assert_equal(by_quality(column[None, :1], quality[:1]), by_quality(column[None], quality))


def test_a_spike_alone_leaves_no_slow_wave_and_a_beat_does():
    signal, lone_s = sinus(steady(60, 10), 12), 11.0
    signal[round(lone_s * FS) :][:2] += (6, -6)
    table = find_beats(signal[:, None], FS, load_model()).candidates
    beats, spike = (
        np.abs(table["position"] / WORK_HZ - np.c_[x]).argmin(axis=1) for x in (steady(60, 10), [lone_s])
    )
    for name in ("best_body", "best_wake", "best_body_share"):
        assert table[name][spike] < table[name][beats].min() / 3, name
