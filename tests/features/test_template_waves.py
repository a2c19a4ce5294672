import numpy as np
import pytest

from ecgsig.columns import ColumnTable
from ecgsig.models import registry
from ecgsig.templates.bank import BEFORE, LENGTH

LAGS = np.arange(LENGTH) - BEFORE


def hump(at, width):
    return np.exp(-0.5 * ((LAGS - at) / width) ** 2)


def against_resting(wave):
    """The columns of one template, beside a narrow one whose P wave comes 20 samples before it."""
    waves = np.array([[wave, hump(0, 1.5) + 0.12 * hump(-20, 2.5)]], np.float32).swapaxes(1, 2)
    columns = {"waves": waves, "sizes": np.ones((1, 2), np.float32), "weight": np.ones((1, 1), np.float32)}
    table = ColumnTable(registry.TEMPLATES, columns, (0,), 1)
    return lambda name: table[name].item()


@pytest.mark.parametrize("earlier", [0, 4, 8])
def test_the_resting_p_wave_is_found_before_a_wide_complex_at_any_distance(earlier):
    column = against_resting(hump(0, 4) + 0.12 * hump(-22 - earlier, 2.5))
    assert column("resting_p_lag") == pytest.approx(-2 - earlier, abs=1)
    assert column("resting_p_lead_match") > 0.9
    assert column("resting_p_gain") == pytest.approx(1, abs=0.15)


def test_a_wide_complex_without_a_p_wave_shows_none():
    column = against_resting(hump(0, 4))
    assert column("resting_p_match") < 0.5
    assert column("qrs_onset_vs_resting") < -4
    assert column("qrs_duration") > 2 * (column("qrs_duration") - column("qrs_duration_vs_resting"))
