import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.signal import detrend

from ecgsig.leads.filters import WORK_HZ
from ecgsig.templates.windows import adaptive_windows, compare, cut, detrended, dot, half_widths, norm, unit


@pytest.mark.parametrize("step", [1.0, 3.0, 0.37])
def test_cutting_equals_scipys_spline(step):
    rng = np.random.default_rng(0)
    signal, first = rng.normal(size=(2, 300)).astype(np.float32), rng.uniform(2, 230, 17)
    spline = CubicHermiteSpline(np.arange(300), signal, np.gradient(signal, axis=1), axis=1)
    assert np.allclose(cut(signal, first, 20, step), spline(first + step * np.arange(20)[:, None]), atol=1e-5)


@pytest.mark.parametrize("beats", [1, 5, 131])
def test_the_arithmetic_of_windows_equals_numpys(beats):
    a, b = np.random.default_rng(0).normal(size=(2, 3, 30, beats)).astype(np.float32)[:, :, 2:-1]
    for other in (b, b[..., :1], b[:1, :, :1]):
        assert np.allclose(dot(a, other), (a * other).sum(axis=1), atol=1e-5)
    assert np.allclose(norm(a), np.linalg.norm(a, axis=1))
    assert np.allclose(unit(a), a / np.linalg.norm(a, axis=1, keepdims=True))
    assert np.allclose(detrended(a), detrend(a, axis=1), atol=1e-5)
    distance, size, other_size = np.linalg.norm([a - b, a, b], axis=2)
    fit = (a * b).sum(axis=1) / size / other_size
    assert np.allclose(compare(a, b), (fit, distance, size, other_size), atol=1e-5)
    assert not unit(np.zeros_like(a)).any() and not compare(np.zeros_like(a), b)[0].any()


def test_a_window_beyond_the_ends_holds_the_last_value():
    windows = cut(np.arange(1, 11, dtype=np.float32)[None], np.array([-2.0, 8.0]), 4)
    assert windows[0].T.tolist() == [[1, 1, 1, 2], [9, 10, 10, 10]]


def test_widths_follow_the_nearby_rate_or_the_records():
    rr_s = np.array([np.nan, *[1.0] * 30, *[0.5] * 30], np.float32)
    assert half_widths(rr_s, neighbours=8)[[0, -1]] / WORK_HZ == pytest.approx([0.5, 0.25])
    assert half_widths(rr_s, neighbours=None) / WORK_HZ == pytest.approx(0.375)


def test_a_faster_smaller_beat_gives_the_same_window():
    t = np.arange(400.0)
    signal = 5 * np.exp(-(((t - 100) / 20) ** 2)) + np.exp(-(((t - 300) / 10) ** 2))
    slow, fast = adaptive_windows(signal[None], np.array([100.0, 300]), np.array([60.0, 30]), 65)[0].T
    assert np.allclose(slow, fast, atol=1e-3)
    assert (slow.min(), slow.max(), slow.argmax()) == (0, 1, 32)
