import numpy as np
import pytest
from dtaidistance import dtw_barycenter as peer
from hypothesis import given, settings
from hypothesis import strategies as st

from ecgsig import dtw
from ecgsig.dtw import _barycenter
from ecgsig.errors import InputError
from tests.dtw import naive

WALKS = np.random.default_rng(0).normal(size=(37, 30)).cumsum(axis=1)


@settings(max_examples=60)
@given(
    count=st.integers(1, 40),
    lengths=st.lists(st.integers(2, 20), min_size=1, max_size=6),
    length=st.integers(1, 20),
    channels=st.sampled_from([(), (2,)]),
    radius=st.none() | st.integers(0, 6),
    whole=st.booleans(),
)
def test_equals_the_naive_version(count, lengths, length, channels, radius, whole):
    """Whole numbers make ties, which every lane must break as a single path does."""
    rng = np.random.default_rng([count, length])
    initial, *series = (
        rng.normal(size=(n, *channels)).round(0 if whole else 9)
        for n in [length, *rng.choice(lengths, count)]
    )
    found = dtw.barycenter(series, radius=radius, initial=initial, iterations=1)
    np.testing.assert_allclose(found, naive.average_once(series, initial, radius), atol=1e-12, strict=True)


@pytest.mark.parametrize("radius", [0, 4, 29])
def test_equals_dtaidistance(radius):
    expected = peer.dba_loop(WALKS, WALKS[0].copy(), max_it=5, thr=None, use_c=True, window=radius + 1)
    found = dtw.barycenter(WALKS, radius=radius, initial=WALKS[0], iterations=5)
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_each_iteration_comes_nearer():
    averages = [dtw.barycenter(WALKS, radius=3, iterations=count) for count in range(5)]
    assert (np.diff((dtw.distance_matrix(averages, WALKS, radius=3) ** 2).sum(axis=1)) < 0).all()


def test_starts_from_the_most_central_series_of_the_median_length():
    series = [[3, 3], [0, 0, 0], [4, 4, 4], [9, 9, 9], [4, 4, 4, 4]]
    assert dtw.barycenter(series, iterations=0).tolist() == [4, 4, 4]


def test_one_lane_gives_the_same_bits(monkeypatch):
    series = [walk[: 20 + k % 9] for k, walk in enumerate(WALKS)]
    expected = dtw.barycenter(series, radius=2)
    monkeypatch.setattr(_barycenter, "MAX_ROOM_BYTES", 0)
    np.testing.assert_array_equal(dtw.barycenter(series, radius=2), expected)


@pytest.mark.parametrize("scale", [2.0**-700, 2.0**700])
@pytest.mark.parametrize("given", [False, True])
def test_the_unit_does_not_matter(scale, given):
    plain, found = (dtw.barycenter(x, initial=x[3] if given else None) for x in (WALKS, WALKS * scale))
    np.testing.assert_array_equal(found, plain * scale)


def test_float32_gives_float32():
    assert dtw.barycenter(WALKS.astype(np.float32)).dtype == np.float32


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        ([[1, 2], [1, np.nan]], {}, r"series\[1\] holds NaN"),
        (WALKS * 1e200, {"initial": [1, np.nan]}, "initial holds NaN"),
        (WALKS, {"initial": np.ones((4, 2))}, "1 and 2 channels"),
        (WALKS, {"iterations": -1}, "iterations must be"),
        (np.ones((2, 50_000)), {}, "smaller radius"),
    ],
)
def test_a_wrong_call_is_refused(series, options, message):
    with pytest.raises(InputError, match=message):
        dtw.barycenter(series, **options)
