import numpy as np
import pytest

from ecgsig.features.beat_shape import SHAPE
from tests.features.tables import measured
from tests.signals import FS, normal_beat, sinus, steady

TIMES, ODD = steady(60, 60), 30
LAG = np.arange(-72, 130)


def with_odd_beat(beat):
    signal = sinus(np.delete(TIMES, ODD), 60)
    signal[round(TIMES[ODD] * FS) + LAG] += beat
    return measured(signal, TIMES)


def test_a_wider_beat_is_wider_and_less_steep_than_the_usual_one():
    table = with_odd_beat(np.interp(LAG - np.clip(LAG, -32, 32) / 2, LAG, normal_beat()))
    assert table["qrs_width_vs_usual"][0, ODD] > 1.5
    assert table["qrs_steepness_vs_usual"][0, ODD] < 0.8
    assert table["qrs_width_vs_usual"][0, 10] == pytest.approx(1, abs=0.1)
    for column, beat in (("qrs_dtw", ODD), ("previous_residue", ODD + 1), ("next_residue", ODD - 1)):
        assert np.nanargmax(table[column][0]) == beat
    assert table["like_previous"][0, ODD] == table["like_next"][0, ODD - 1] < 0.9


def test_a_taller_beat_differs_in_size_alone():
    table = with_odd_beat(2 * normal_beat())
    assert table["qrs_size_vs_usual"][0, ODD] == pytest.approx(2, rel=0.05)
    assert table["qrs_residue"][0, ODD] == pytest.approx(1, rel=0.1)
    assert table["qrs_fit"][0, ODD] > 0.99


def test_unit_and_polarity_change_no_column(sample_signal):
    at = np.arange(1, 59, 0.7)
    one, other = (measured(gain * sample_signal[: 60 * FS], at) for gain in (1, -1000))
    assert np.allclose(*(x.matrix(SHAPE, per_lead=True) for x in (one, other)), atol=0.01, equal_nan=True)
