import tracemalloc

import numpy as np
import pytest
from dtaidistance import dtw as peer
from hypothesis import given, settings
from hypothesis import strategies as st

from ecgsig import dtw
from ecgsig.dtw import _search, _windows
from ecgsig.errors import InputError
from tests.dtw import naive

WALK = np.random.default_rng(0).normal(size=3000).cumsum()


@settings(max_examples=80)
@given(
    length=st.integers(5, 14) | st.integers(15, 35),
    more=st.integers(0, 250),
    channels=st.sampled_from([(), (2,)]),
    k=st.integers(1, 30),
    radius=st.none() | st.integers(0, 5),
    gaps=st.integers(0, 3),
    threads=st.integers(1, 2),
)
def test_equals_the_naive_version(length, more, channels, k, radius, gaps, threads):
    rng = np.random.default_rng([length, more])
    query, series = (rng.normal(size=(n, *channels)).cumsum(axis=0) for n in (length, length + more))
    series.flat[rng.integers(series.size, size=gaps)] = rng.choice([np.nan, np.inf, -np.inf], gaps)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_search, "FIRST_WINDOWS", 7)
        patch.setattr(_search, "MOST_WINDOWS", 50)
        patch.setattr(_windows, "WINDOWS_A_JOB", 16)
        found = dtw.search(query, series, k, radius=radius, threads=threads)
    starts, distances = naive.search(query, series, k, radius)
    assert found.starts.tolist() == starts
    np.testing.assert_allclose(found.distances, distances, rtol=1e-10)


def test_a_late_match_frees_what_the_displaced_one_overlapped(monkeypatch):
    """Good windows overlap in a periodic signal, and here they improve as it goes on."""
    monkeypatch.setattr(_search, "FIRST_WINDOWS", 1)
    monkeypatch.setattr(_search, "MOST_WINDOWS", 1)
    for seed in range(40):
        rng = np.random.default_rng(seed)
        query = np.sin(np.arange(8) * np.pi / 2)
        series = np.sin(np.arange(40) * np.pi / 2) + rng.normal(size=40) * np.linspace(0.3, 0.1, 40)
        assert dtw.search(query, series, 3, radius=1).starts.tolist() == naive.search(query, series, 3, 1)[0]


def test_equals_dtaidistance_on_an_ecg(sample_signal):
    query, series = sample_signal[9000:9128], sample_signal[:5000]
    expected = naive.search(
        query, series, 5, 12, lambda x, y, radius: peer.distance_fast(x, y, window=radius + 1)
    )
    np.testing.assert_allclose(dtw.search(query, series, 5, radius=12), expected, rtol=1e-9)


def test_copies_are_at_distance_zero_and_come_in_order():
    starts, distances = dtw.search(WALK[20:50], np.tile(WALK[:333], 9), k=4, radius=3)
    assert (starts.tolist(), distances.tolist()) == ([20, 353, 686, 1019], [0, 0, 0, 0])


def test_a_flat_stretch_counts_as_zeros():
    series = np.concatenate([WALK[:700], np.full(50, 0.1), WALK[700:]])
    starts, distances = dtw.search(np.full(20, 7.3), series, k=3, radius=2)
    assert starts[:2].tolist() == [700, 720]
    np.testing.assert_allclose(distances, [0, 0, 20**0.5])
    np.testing.assert_allclose(dtw.search(WALK[:20], np.full(900, 0.1), k=2), [[0, 20], [20**0.5] * 2])


def test_only_gaps_give_no_match():
    for series in (np.full(600, np.nan), np.ma.array(WALK, mask=np.arange(len(WALK)) % 9 == 0)):
        starts, distances = dtw.search(WALK[:10], series, k=2)
        assert (starts.shape, starts.dtype, distances.shape) == ((0,), np.int64, (0,))


@pytest.mark.parametrize(("gain", "offset"), [(1e-250, 0), (1e250, 0), (1, 2**45)])
def test_neither_unit_nor_offset_matters(gain, offset):
    whole = (WALK * 100).round()
    found = dtw.search(whole[:40] * gain + offset, whole[40:] * gain + offset, k=3, radius=4)
    np.testing.assert_allclose(found, dtw.search(whole[:40], whole[40:], k=3, radius=4), rtol=1e-12)


@pytest.mark.parametrize("flat", [False, True])
def test_a_long_file_is_read_in_pieces(tmp_path, flat):
    """On a flat line every window ties, and none can be pruned."""
    series = np.memmap(tmp_path / "signal", np.int16, "w+", shape=4_000_000)
    series[:] = 0 if flat else np.resize(WALK * 10, len(series))
    series[-8:] = query = [0, 900, 0, -900, 0, 900, 900, 0]
    dtw.search(query, WALK)
    tracemalloc.start()
    try:
        starts = dtw.search(query, series, k=2, radius=1).starts
        assert tracemalloc.get_traced_memory()[1] < len(series) * 8 / 2
    finally:
        tracemalloc.stop()
    assert starts[0] == len(series) - 8


@pytest.mark.parametrize(
    ("query", "series", "k", "message"),
    [
        (WALK, WALK[:9], 1, "the query comes first"),
        ([1, np.nan], WALK, 1, "query holds NaN"),
        (np.ones((5, 2)), WALK, 1, "2 and 1 channels"),
        (WALK[None, :9], WALK[None, :9], 1, "at least two samples"),
        (WALK[:9], [], 1, "series is empty"),
        (WALK[:9], WALK, 0, "k must be"),
    ],
)
def test_a_wrong_call_is_refused(query, series, k, message):
    with pytest.raises(InputError, match=message):
        dtw.search(query, series, k)
