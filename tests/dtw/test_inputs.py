import numpy as np
import pandas as pd
import pytest

from ecgsig import dtw
from ecgsig.errors import InputError

X = np.random.default_rng(0).integers(-9, 9, size=(6, 10)).astype(float)
for_pairs = pytest.mark.parametrize("function", [dtw.distance, dtw.warping_path])
for_sets = pytest.mark.parametrize("function", [dtw.distance_matrix, dtw.nearest, dtw.k_nearest])


@pytest.mark.parametrize(
    "same",
    [
        X.tolist(),
        tuple(X),
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X.astype(">f8"),
        X.astype(np.int16),
        X.astype(np.longdouble),
        X[:, :, None],
        np.ma.array(X, mask=False),
        pd.DataFrame(X),
        pd.Series(list(X)),
    ],
)
def test_any_container_or_layout_gives_the_same(same):
    np.testing.assert_array_equal(dtw.distance_matrix(same, X), dtw.distance_matrix(X), strict=True)


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [("f4", "f4", "f4"), ("f2", "f4", "f4"), ("f4", "f8", "f8"), ("f4", "i2", "f8"), ("?", "?", "f8")],
)
def test_the_type_follows_the_inputs(first, second, result):
    assert dtw.distance_matrix(X.astype(first), X.astype(second)).dtype == result


def test_long_float32_series_still_give_float32():
    x = np.ones((2, 4000), np.float32)
    assert dtw.distance_matrix(x, radius=1).dtype == dtw.nearest(x, x, radius=1).distances.dtype == np.float32


@pytest.mark.parametrize("scale", [1, 1e-200])
def test_inputs_stay_unchanged_and_writable(scale):
    x = X * scale
    dtw.distance(x[0], x[1]), dtw.warping_path(x[0], x[1]), dtw.distance_matrix(x), dtw.nearest(x, x)
    dtw.search(x[0, :4], x[1]), dtw.barycenter(x, initial=x[0])
    np.testing.assert_array_equal(x, X * scale)
    assert x.flags.writeable


def test_a_huge_or_numpy_radius_is_accepted():
    assert dtw.distance(X[0], X[1], radius=10**30) == dtw.distance(X[0], X[1])
    assert dtw.distance(X[0], X[1], radius=np.uint8(2)) == dtw.distance(X[0], X[1], radius=2)


@for_pairs
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([], "y is empty"),
        (3.0, r"y has shape \(\)"),
        (np.ones((2, 2, 2)), r"expected \(samples,\) or \(samples, channels\)"),
        (np.ones((5, 2)), "1 and 2 channels"),
        ([[1, 2], [3]], "y has rows of different lengths"),
        ([1, np.nan], "y holds NaN"),
        ([1, -np.inf], "y holds NaN, infinite"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
        ([1j], "real numbers"),
        (["1"], "real numbers"),
        ([1, None], "real numbers"),
    ],
)
def test_a_bad_series_is_named(function, bad, message):
    with pytest.raises(InputError, match=message):
        function(X[0], bad)


@for_sets
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([], "x is empty"),
        (np.ones((0, 5)), "x is empty"),
        (np.ones((5, 0)), "x is empty"),
        ([[1, 2], []], r"x\[1\] is empty"),
        (X[0], r"expected \(series, samples\)"),
        (np.ones((2, 1, 10)), r"as in aeon and sktime, pass np.swapaxes\(x, 1, 2\)"),
        ([np.ones((1, 4)), np.ones((1, 5))], "transpose each"),
        (np.ones((2, 5, 3)), "3 and 1 channels"),
        ([np.ones((4, 2)), np.ones(5)], "mixes series of 1 and 2 channels"),
        ([[1, 2], [3, 4], [5, np.nan]], r"x\[2\] holds NaN"),
        ([[1, 2], [np.inf]], r"x\[1\] holds NaN"),
        ([np.ones(2), np.ma.array([1, 2], mask=[0, 1])], r"x\[1\] holds .* masked"),
        ([np.ones(3), np.ma.array([1, 2], mask=[0, 1])], r"x\[1\] holds .* masked"),
        (None, "real numbers"),
    ],
)
def test_a_bad_set_is_named(function, bad, message):
    with pytest.raises(InputError, match=message):
        function(bad, X)


@for_pairs
def test_a_pair_with_its_channel_first_is_refused(function):
    with pytest.raises(InputError, match=r"pass x\.T and y\.T"):
        function(X[:1], X[1:2])


def test_a_bad_template_is_named():
    with pytest.raises(InputError, match=r"templates\[1\] holds NaN"):
        dtw.nearest(X, [[1.0], [np.nan]])


@pytest.mark.parametrize("function", [dtw.distance, dtw.warping_path, dtw.distance_matrix, dtw.nearest])
@pytest.mark.parametrize("radius", [-1, 0.1, np.inf, "3", True])
def test_a_bad_radius_is_refused(function, radius):
    with pytest.raises(InputError, match="radius must be"):
        function(X, X, radius=radius)


@for_sets
@pytest.mark.parametrize("threads", [0, -1, 1.5])
def test_a_bad_thread_count_is_refused(function, threads):
    with pytest.raises(InputError, match="threads must be"):
        function(X, X, threads=threads)
