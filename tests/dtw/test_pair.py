import itertools

import numpy as np
import pytest
from dtaidistance import dtw as peer
from dtaidistance import dtw_ndim as peer_ndim
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ecgsig import dtw
from ecgsig.errors import InputError
from tests.dtw import naive

seeded = settings(max_examples=150)
radii = st.none() | st.integers(0, 12)


@st.composite
def pairs(draw):
    """Two series with the same channels. Whole numbers make ties, which trouble a path most."""
    channels = draw(st.sampled_from([(), (1,), (2,), (3,)]))
    values = st.integers(-2, 2).map(float) | st.integers(-(10**6), 10**6).map(lambda k: k / 977)
    lengths = draw(st.permutations([draw(st.integers(1, 24)), draw(st.integers(2, 24))]))
    return [draw(arrays(float, (n, *channels), elements=values)) for n in lengths]


def test_a_worked_example():
    assert dtw.distance([0, 1, 2, 2], [0, 0, 1, 5]) == pytest.approx(10**0.5)
    assert dtw.distance([0, 1, 2, 2], [0, 0, 1, 5], radius=0) == pytest.approx(11**0.5)
    assert dtw.warping_path([0, 1, 2], [0, 0, 1, 2, 2]).tolist() == [[0, 0], [0, 1], [1, 2], [2, 3], [2, 4]]


def test_every_small_shape_and_band():
    rng = np.random.default_rng(0)
    for n, m, radius in itertools.product(range(1, 14), range(1, 14), [0, 1, 2, 3, 4, 7, None]):
        x, y = rng.normal(size=n), rng.normal(size=m)
        assert dtw.distance(x, y, radius=radius) == pytest.approx(naive.distance(x, y, radius), rel=1e-12)


@seeded
@given(pairs(), radii, st.sampled_from([(np.float64, 1e-12), (np.float32, 1e-5)]))
def test_equals_the_naive_version_either_way_round(pair, radius, precision):
    dtype, tolerance = precision
    x, y = (series.astype(dtype) for series in pair)
    found = dtw.distance(x, y, radius=radius)
    assert found == pytest.approx(naive.distance(x, y, radius), rel=tolerance)
    assert found == dtw.distance(y, x, radius=radius)


@seeded
@given(pairs(), radii)
def test_equals_dtaidistance(pair, radius):
    module = peer if pair[0].ndim == 1 else peer_ndim
    expected = module.distance(*pair, window=None if radius is None else radius + 1)
    assert dtw.distance(*pair, radius=radius) == pytest.approx(expected, rel=1e-9)


@seeded
@given(pairs(), radii)
def test_the_path_is_allowed_and_costs_the_distance(pair, radius):
    x, y = pair
    path = dtw.warping_path(x, y, radius=radius)
    assert path[[0, -1]].tolist() == [[0, 0], [len(x) - 1, len(y) - 1]]
    assert set(map(tuple, np.diff(path, axis=0))) <= {(0, 1), (1, 0), (1, 1)}
    assert all(naive.in_band(i, j, len(x), len(y), radius) for i, j in path)
    cost = np.linalg.norm(x[path[:, 0]] - y[path[:, 1]])
    assert cost == pytest.approx(naive.distance(x, y, radius), rel=1e-12)


@pytest.mark.parametrize("radius", [0, 1, 5, 30, None])
def test_skipping_dear_cells_of_similar_series_changes_no_bit(radius):
    """The matrix fills its whole band. Plateaus make the cheap cells wander and jump."""
    rng = np.random.default_rng(2)
    for _ in range(300):
        x = np.repeat(rng.normal(size=30), rng.choice([1, 1, 2, 25], 30))
        y = x[rng.choice([0, 0, 1, 3]) : len(x) - rng.choice([0, 0, 1, 20])]
        y = y + rng.normal(size=len(y)) * rng.choice([0, 0.001, 0.1])
        expected = dtw.distance_matrix([x], [y], radius=radius).item()
        assert dtw.distance(x, y, radius=radius) == dtw.distance(y, x, radius=radius) == expected


def test_the_path_equals_dtaidistance():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=60), rng.normal(size=47)
    assert list(map(tuple, dtw.warping_path(x, y, radius=5))) == peer.warping_path(x, y, window=6)


def test_equal_series_take_the_diagonal():
    assert dtw.warping_path(np.zeros(4), np.zeros(4)).tolist() == [[k, k] for k in range(4)]


def test_a_long_path_needs_a_band():
    x = np.arange(100_000.0)
    assert len(dtw.warping_path(x, x, radius=3)) == len(x)
    with pytest.raises(InputError, match="smaller radius"):
        dtw.warping_path(x, x)


def test_long_float32_series_keep_their_accuracy():
    x, y = np.full(1_000_000, 0.1, np.float32), np.zeros(1_000_000, np.float32)
    assert dtw.distance(x, y, radius=1) == pytest.approx(100, rel=1e-6)
