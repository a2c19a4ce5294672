import numpy as np

from ecgsig.leads.conditioning import prepare
from ecgsig.waves.carrying import _misfit
from ecgsig.waves.marks import FINE_TIMES_S
from ecgsig.waves.shapes import find_shapes, fine_averages
from tests.signals import FS
from tests.waves.drawn import train

PEAKS_S = 1 + 0.9013 * np.arange(12)


def test_beats_are_sorted_by_shape_and_kind_and_line_up_despite_misplaced_peaks():
    leads = prepare((train(PEAKS_S[::2], 13) - train(PEAKS_S[1::2], 13))[:, None], FS)
    peaks = np.rint(PEAKS_S * FS).astype(np.int64) + np.random.default_rng(0).integers(-8, 9, 12)
    shapes = find_shapes(leads, peaks, np.array([0] * 10 + [1, 1]))
    assert shapes.shape.tolist() == [0, 1] * 5 + [2, 3]
    assert np.ptp((shapes.centres_s - PEAKS_S)[shapes.shape == 0]) < 0.002


def test_an_average_is_the_weighted_mean_and_a_noisy_beat_weighs_little():
    signal = train(PEAKS_S, 13)
    signal[round(PEAKS_S[4] * FS) + 70 :][:40] += 1
    leads = prepare(signal[:, None], FS)
    shapes = find_shapes(leads, np.rint(PEAKS_S * FS).astype(np.int64), np.zeros(12, np.int64))
    assert shapes.weights[0].argmin() == 4 and shapes.weights[0, 4] < 0.02
    # At 360 Hz each point is the mean of two, a quarter of a step to either side.
    at = (shapes.centres_s[:, None, None] + FINE_TIMES_S[:, None] + np.array([-1, 1]) / 960) * FS
    windows = np.interp(at, np.arange(len(signal)), leads.original[0]).mean(axis=2)
    np.testing.assert_allclose(fine_averages(leads, shapes)[0, 0], shapes.weights[0] @ windows, atol=1e-3)


def test_a_misfit_ignores_level_and_slope():
    samples, wave = np.random.default_rng(0).normal(size=(2, 17)).astype(np.float32)
    expected = np.polyfit(np.arange(17), samples - wave, 1, full=True)[1][0]
    np.testing.assert_allclose(_misfit(samples, wave), expected, rtol=1e-4)
