import numpy as np
import pytest

from ecgsig.features.equally_early import among_equally_early
from tests.features.tables import table_of


def table(rr_s):
    rr_s = np.array(rr_s, np.float32)
    return table_of(rr_s=rr_s, rr_vs_previous=np.diff(np.log(rr_s), prepend=np.float32(np.nan)))


def test_it_is_the_weighted_mean_over_all_pairs_of_beats():
    rng = np.random.default_rng(0)
    beats, (values, weights) = table(rng.uniform(0.5, 0.9, 200)), rng.random((2, 200))
    alike = np.ones((199, 199))
    for series in (np.log(beats["rr_s"]), beats["rr_vs_previous"]):
        shares = np.maximum(1 - np.abs(series[1:, None] / 0.05 - np.arange(-30, 31)), 0)
        alike *= shares @ shares.T
    expected = alike @ (weights * values)[1:] / (alike @ weights[1:])
    assert among_equally_early(values, weights, beats)[1:] == pytest.approx(expected, abs=1e-4)


def test_early_beats_share_their_values_and_the_others_keep_theirs():
    beats = table([np.nan, 0.8, 0.8, 0.5, 1.0, 0.8, 0.8, 0.5, 1.0, 0.8, 9.0])
    values = np.array([5, 6, 0, 1, 0, 0, 0, 3, 0, 0, 7], np.float32)
    means = among_equally_early(values, np.ones(11, np.float32), beats)
    assert means == pytest.approx([5, 6, 0, 2, 0, 0, 0, 2, 0, 0, 7], abs=1e-4)
