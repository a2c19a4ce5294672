import numpy as np
import pytest

from tests.features.tables import table_of


def columns_of(rr_s):
    return table_of(rr_s=np.array(rr_s, np.float32), dominant_shape=np.ones((1, len(rr_s)), bool))


def test_an_early_beat_with_a_full_compensatory_pause():
    columns = columns_of([np.nan, *[1.0] * 20, 0.6, 1.4, *[1.0] * 20])
    assert columns["rr_vs_local"][21] == pytest.approx(np.log(0.6))
    assert columns["next_rr_vs_local"][21] == pytest.approx(np.log(1.4))
    assert columns["compensation"][21] == pytest.approx(0, abs=1e-6)
    assert columns["rr_vs_local"][10] == 0


def test_deep_in_a_run_only_its_abrupt_ends_show_that_it_is_one():
    columns = columns_of([np.nan, *[1.0] * 30, *[0.5] * 41, *[1.0] * 30])
    assert columns["rr_vs_local"][51] == 0
    assert (columns["run_start"][51], columns["run_end"][51]) == pytest.approx([np.log(0.5)] * 2)
    assert (columns["beats_into_run"][51], columns["beats_left_in_run"][51]) == (21, 21)


def test_bigeminy_repeats_itself_and_fibrillation_does_not():
    bigeminy = columns_of([0.6, 1.2] * 40)["rr_repeats"][40]
    fibrillation = columns_of(np.random.default_rng(0).uniform(0.5, 1.3, 80))["rr_repeats"][40]
    assert bigeminy > 0.4
    assert fibrillation < 0.1
