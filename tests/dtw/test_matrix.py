import itertools
import multiprocessing
import os
import platform
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from dtaidistance import dtw as peer
from hypothesis import given, settings
from hypothesis import strategies as st

from ecgsig import dtw
from ecgsig.dtw import _lanes, _tiles
from tests.dtw import naive

both_types = pytest.mark.parametrize("dtype", [np.float32, np.float64])


@pytest.fixture
def small_tiles(monkeypatch):
    """Make even a small matrix into many tiles."""
    monkeypatch.setattr(_tiles, "MIN_TILE_CELLS", 1)


def noise(*shape, dtype=np.float64):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


@settings(max_examples=60)
@given(
    counts=st.tuples(st.integers(1, 70), st.integers(1, 3)).flatmap(st.permutations),
    lengths=st.lists(st.integers(2, 22), min_size=1, max_size=8),
    channels=st.sampled_from([(), (2,), (3,)]),
    radius=st.none() | st.integers(0, 6),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_equals_the_naive_version_and_the_single_pair(counts, lengths, channels, radius, dtype):
    rng = np.random.default_rng(counts)
    x, y = ([rng.normal(size=(n, *channels)).astype(dtype) for n in rng.choice(lengths, k)] for k in counts)
    found = dtw.distance_matrix(x, y, radius=radius)
    assert found.dtype == dtype
    assert found.flags.c_contiguous
    np.testing.assert_allclose(found, naive.distance_matrix(x, y, radius), rtol=100 * np.finfo(dtype).eps)
    assert found.tolist() == [[dtw.distance(a, b, radius=radius) for b in y] for a in x]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-4), (np.float64, 1e-9)])
@pytest.mark.parametrize("radius", [0, 12, None])
def test_equals_dtaidistance_on_an_ecg(sample_signal, dtype, tolerance, radius):
    pieces = sample_signal[: 42 * 128].reshape(42, 128).copy()
    window = None if radius is None else radius + 1
    expected = [[peer.distance(a, b, window=window, use_c=True) for b in pieces[40:]] for a in pieces[:40]]
    found = dtw.distance_matrix(pieces[:40].astype(dtype), pieces[40:].astype(dtype), radius=radius)
    np.testing.assert_allclose(found, expected, rtol=tolerance)


@both_types
@pytest.mark.usefixtures("small_tiles")
def test_bits_depend_on_neither_threads_nor_position(dtype):
    x, y = noise(203, 31, dtype=dtype), noise(7, 33, dtype=dtype)
    expected = dtw.distance_matrix(x, y, radius=4)
    order = np.random.default_rng(0).permutation(len(x))
    for threads, count in itertools.product([1, 2, 5, None], [1, 3, 33, 203]):
        found = dtw.distance_matrix(x[order[:count]], y, radius=4, threads=threads)
        np.testing.assert_array_equal(found, expected[order[:count]])


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("count", [1, 2, 32, 33, 101])
@pytest.mark.parametrize("ragged", [False, True])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_set_against_itself(count, ragged, threads):
    x = [row[: 20 - ragged * (k % 3)] for k, row in enumerate(noise(count, 20, dtype=np.float32))]
    found = dtw.distance_matrix(x, radius=3, threads=threads)
    np.testing.assert_array_equal(found, dtw.distance_matrix(x, x, radius=3))


def test_very_long_series_are_taken_one_at_a_time():
    x = noise(3, 600_000)
    assert _lanes.vector_lanes(x.shape[1], x.dtype) == 1
    assert dtw.distance_matrix(x, radius=2).tolist() == [[dtw.distance(a, b, radius=2) for b in x] for a in x]


@pytest.mark.parametrize("radius", [0, 1, 5, None])
def test_series_that_all_differ_in_length(radius):
    x = [noise(n).cumsum() for n in np.random.default_rng(0).permutation(np.arange(1, 90))]
    found = dtw.distance_matrix(x, radius=radius)
    assert found.tolist() == [[dtw.distance(a, b, radius=radius) for b in x] for a in x]
    window = None if radius is None else radius + 1
    np.testing.assert_allclose(found, peer.distance_matrix_fast(x, window=window, parallel=False), rtol=1e-9)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (32, 32), (2000, 32), (77, 500)])
@pytest.mark.parametrize("pair_cells", [1, 3000, 10**7, 10**12])
@pytest.mark.parametrize("threads", [1, 2, 64])
def test_tiles_cover_each_pair_once(rows, columns, pair_cells, threads):
    covered = np.zeros((rows, columns), int)
    for top, bottom, left, right in _tiles.cut(
        rows, columns, row_step=32, pair_cells=pair_cells, threads=threads
    ):
        covered[top:bottom, left:right] += 1
    assert (covered == 1).all()


def test_threads_share_the_tiles_and_an_error_stops_them(monkeypatch):
    caller, both, taken = threading.current_thread(), threading.Barrier(2, timeout=600), []
    helper = ThreadPoolExecutor(1)
    monkeypatch.setattr(_tiles, "_pool", lambda process_id: helper)

    def fill(tile, halt):
        taken.append(tile)
        both.wait()
        if threading.current_thread() is not caller:
            raise MemoryError
        helper.shutdown()  # Waits until it has failed.

    with pytest.raises(MemoryError):
        _tiles.share(list(range(50)), fill, threads=2, cells=1)
    assert sorted(taken) == [0, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_child_gets_threads_of_its_own():
    def meet():
        both = threading.Barrier(2, timeout=600)
        _tiles.share([0, 1], lambda tile, halt: both.wait(), threads=2, cells=1)

    meet()
    child = multiprocessing.get_context("fork").Process(target=meet)
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="picks an x86 instruction set")
def test_is_right_without_avx512_or_fused_arithmetic(tmp_path, pytestconfig):
    script = """
import numpy as np
from ecgsig import dtw
from ecgsig.simd import VECTOR_BYTES
from tests.dtw import naive
assert VECTOR_BYTES == 64
for dtype in (np.float32, np.float64):
    x = np.random.default_rng(0).normal(size=(19, 21)).astype(dtype)
    found = dtw.distance_matrix(x, x[:2], radius=3)
    np.testing.assert_allclose(found, naive.distance_matrix(x, x[:2], 3), rtol=10 * np.finfo(dtype).eps)
starts, distances = dtw.search(x[0, :9], x[1:].ravel(), k=3, radius=2)
np.testing.assert_allclose((starts, distances), naive.search(x[0, :9], x[1:].ravel(), 3, 2))
"""
    plain = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | plain, cwd=pytestconfig.rootpath, check=True
    )
