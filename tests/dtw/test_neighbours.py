import tracemalloc

import numpy as np
import pytest
from dtaidistance import dtw as peer
from hypothesis import given, settings
from hypothesis import strategies as st

from ecgsig import dtw
from ecgsig.dtw import _neighbours, _pruning
from ecgsig.errors import InputError
from tests.dtw import naive

# Each compiles a kernel: the queries' lengths, the candidates' lengths, channels and the type.
KINDS = {
    "equal": ([19], [19], (), np.float64),
    "float32": ([12], [12], (), np.float32),
    "channels": ([10], [10], (2,), np.float64),
    "ragged": ([2, 9, 14, 30], [1, 2, 5, 11, 12, 13, 14, 15, 40], (), np.float64),
}


def always_prune(patch):
    patch.setattr(_neighbours, "_repays_pruning", lambda *_: True)
    patch.setattr(_pruning, "QUERIES_AT_ONCE", 3)
    patch.setattr(_pruning, "CANDIDATES_AT_ONCE", 90)
    patch.setattr(_pruning, "PROMISING", 0)


def assert_sorts_the_matrix(x, y, k, radius, threads=1):
    matrix = dtw.distance_matrix(x, y, radius=radius)
    indices, distances = dtw.k_nearest(x, y, k, radius=radius, threads=threads)
    np.testing.assert_array_equal(indices, matrix.argsort(axis=1, kind="stable")[:, :k], strict=True)
    np.testing.assert_array_equal(distances, np.sort(matrix, axis=1)[:, :k], strict=True)
    return distances


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=60)
@given(
    counts=st.tuples(st.integers(1, 7), st.integers(1, 200)),
    k=st.integers(1, 9),
    radius=st.none() | st.integers(0, 6),
    whole=st.booleans(),
    threads=st.integers(1, 2),
)
def test_pruning_changes_no_bit(kind, counts, k, radius, whole, threads):
    """Walks of whole numbers tie often. At radius 0 a bound equals its distance but for rounding."""
    *lengths, channels, dtype = KINDS[kind]
    rng = np.random.default_rng(counts)
    x, y = (
        [
            (rng.normal(size=(n, *channels)).cumsum(axis=0) / 3).round(0 if whole else 9).astype(dtype)
            for n in rng.choice(choices, count)
        ]
        for choices, count in zip(lengths, counts, strict=True)
    )
    with pytest.MonkeyPatch.context() as patch:
        always_prune(patch)
        distances = assert_sorts_the_matrix(x, y, min(k, len(y)), radius, threads)
    expected = np.sort(naive.distance_matrix(x[:1], y, radius))[0, :k]
    np.testing.assert_allclose(distances[0], expected, rtol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_in_a_bound_loses_no_neighbour(dtype, monkeypatch):
    """The same values in other orders are equally far from zeros, but for the order of the additions."""
    always_prune(monkeypatch)
    rng = np.random.default_rng(0)
    for _ in range(20):
        y = rng.permuted(np.tile(rng.normal(size=60), (300, 1)), axis=1).astype(dtype)
        assert_sorts_the_matrix(np.zeros((1, 60), dtype), y, 3, 2)


@pytest.mark.parametrize("k", [1, 2, 7, 8])
@pytest.mark.parametrize("scale", [1, 1e-200])
def test_the_plain_way_breaks_ties_alike(k, scale, monkeypatch):
    monkeypatch.setattr(_neighbours, "MATRIX_DISTANCES", 50)
    rng = np.random.default_rng(0)
    x = [rng.normal(size=18 + number % 2) * scale for number in range(70)]
    assert_sorts_the_matrix(x, np.tile(rng.normal(size=(4, 20)), (2, 1)) * scale, k, 3)


def test_equals_dtaidistance_on_an_ecg(sample_signal):
    pieces = sample_signal[: 904 * 64].reshape(904, 64).astype(np.float64)
    expected = np.array([[peer.distance(a, b, window=7, use_c=True) for b in pieces[4:]] for a in pieces[:4]])
    np.testing.assert_allclose(dtw.k_nearest(pieces[:4], pieces[4:], radius=6)[1], np.sort(expected)[:, :5])
    indices, distances = dtw.nearest(pieces[:4], pieces[4:], radius=6)
    np.testing.assert_array_equal(indices, expected.argmin(axis=1))
    np.testing.assert_allclose(distances, expected.min(axis=1))


@pytest.mark.parametrize("radius", [0, 3])
def test_the_matrix_is_never_held(radius):
    x = np.random.default_rng(0).normal(size=(5000, 8)).cumsum(axis=1)
    dtw.nearest(x[:99], x, radius=radius)
    tracemalloc.start()
    try:
        indices = dtw.nearest(x, x, radius=radius).indices
        assert tracemalloc.get_traced_memory()[1] < len(x) ** 2 * x.itemsize / 5
    finally:
        tracemalloc.stop()
    np.testing.assert_array_equal(indices, np.arange(len(x)))


@pytest.mark.parametrize(("k", "message"), [(0, "k must be"), (1.0, "k must be"), (4, "only 3 candidates")])
def test_a_wrong_k_is_refused(k, message):
    with pytest.raises(InputError, match=message):
        dtw.k_nearest(np.eye(3), np.eye(3), k=k)
