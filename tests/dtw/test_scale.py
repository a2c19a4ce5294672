import numpy as np
import pytest

from ecgsig import dtw
from tests.dtw import naive

SERIES = np.random.default_rng(0).normal(size=(5, 18))
EXPECTED = naive.distance_matrix(SERIES, SERIES, 3)
SCALES = [(np.float32, 10.0**k) for k in (-36, -25, -13, -10, -9, 0, 9, 10, 20, 36)]
SCALES += [(np.float64, 10.0**k) for k in (-300, -170, -13, 12, 170, 300)]


@pytest.mark.parametrize(("dtype", "scale"), SCALES)
def test_the_unit_does_not_matter(dtype, scale):
    x = (SERIES * scale).astype(dtype)
    found = dtw.distance_matrix(x, radius=3)
    assert found.dtype == dtype
    np.testing.assert_allclose(found, EXPECTED * scale, rtol=20 * np.finfo(dtype).eps)
    assert dtw.distance(x[0], x[1], radius=3) == found[0, 1]
    assert dtw.nearest(x[:1], x[1:], radius=3).distances == found[0, 1:].min()
    np.testing.assert_array_equal(dtw.warping_path(x[0], x[1]), dtw.warping_path(SERIES[0], SERIES[1]))


@pytest.mark.parametrize(("dtype", "offset"), [(np.float32, 1e5), (np.float64, 1e12), (np.int64, 2**40)])
def test_an_offset_costs_nothing_beyond_the_input_s_own_rounding(dtype, offset):
    x = (100 * SERIES + offset).astype(dtype)
    np.testing.assert_array_equal(dtw.distance_matrix(x), dtw.distance_matrix(x - dtype(offset)))


def test_series_of_very_different_scales_do_not_spoil_each_other():
    x = np.concatenate([SERIES[:2] * scale for scale in (1e30, 0, 1, 1e-30, 1e-12)]).astype(np.float32)
    found = dtw.distance_matrix(x, radius=3)
    np.testing.assert_allclose(found, naive.distance_matrix(x, x, 3), rtol=1e-5)
    np.testing.assert_array_equal(dtw.distance_matrix(x, x[3:], radius=3), found[:, 3:])
    assert found.tolist() == [[dtw.distance(a, b, radius=3) for b in x] for a in x]


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64])
def test_integers_do_not_wrap(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    assert dtw.distance(np.array([low], dtype), np.array([high], dtype)) == pytest.approx(high - low)
