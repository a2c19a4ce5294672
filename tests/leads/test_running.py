import numpy as np
import pandas as pd
import pytest

from ecgsig.leads.running import median, median_among, running_mean, running_quantile, shifted


def case(seed):
    """Few distinct values, so that there are ties, and many missing."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 9, (2, rng.integers(1, 60))).astype(np.float32)
    values[rng.random(values.shape) < rng.random()] = np.nan
    return values, int(rng.integers(0, 12)), int(rng.integers(0, 12)), rng.random()


def naive(statistic, values, before, after):
    windows = [[row[max(i - before, 0) : i + after + 1] for i in range(len(row))] for row in values]
    return [[statistic(w[~np.isnan(w)]) if np.isfinite(w).any() else np.nan for w in row] for row in windows]


@pytest.mark.parametrize("seed", range(25))
def test_running_statistics_equal_the_obvious_ones(seed):
    values, before, after, share = case(seed)
    quantiles = naive(lambda window: np.quantile(window, share), values, before, after)
    assert np.allclose(running_quantile(values, before, after, share), quantiles, equal_nan=True, atol=1e-5)
    assert np.allclose(
        running_mean(values, before, after), naive(np.mean, values, before, after), equal_nan=True
    )


def test_the_median_among_chosen_values_is_that_around_the_latest():
    values, chosen = np.array([50, 1, 60, 3, 8, 70.0]), np.array([0, 1, 0, 1, 1, 0], bool)
    assert median_among(values, chosen, 1).tolist() == [2, 2, 2, 3, 5.5, 5.5]


@pytest.mark.parametrize("seed", range(10))
def test_they_equal_pandas(seed):
    values, reach, by, _ = case(seed)
    frame = pd.DataFrame(values.T)
    rolling = frame.rolling(2 * reach + 1, center=True, min_periods=1).median()
    assert np.allclose(running_quantile(values, reach, reach), rolling.T, equal_nan=True)
    assert np.allclose(median(values)[:, 0], frame.quantile(0.5), equal_nan=True)
    assert np.allclose(shifted(values, by - 6), frame.shift(6 - by).T, equal_nan=True)


@pytest.mark.parametrize("shape", [(5,), (3, 4), (2, 9, 6), (20, 7)])
@pytest.mark.parametrize("missing", [0, 1])
def test_the_median_equals_numpys(shape, missing):
    values = np.random.default_rng(0).normal(size=shape)
    values.flat[:missing] = np.nan
    assert median(values) == pytest.approx(np.nanmedian(values, axis=-1, keepdims=True))
