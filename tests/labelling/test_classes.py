"""How the log odds of single beats become those of their shape."""

import numpy as np
import pytest

import ecgsig
from ecgsig.labelling.classes import class_odds, classify
from tests.features.tables import measured
from tests.signals import median_pvc, sinus, steady, with_beats


@pytest.fixture
def judged():
    """Every fifth beat is a PVC."""
    times = steady(65, 120)
    early = np.arange(len(times)) % 5 == 2
    table = measured(with_beats(sinus(times[~early], 120), median_pvc(), times[early] - 0.35))
    assert np.array_equal(classify(table, ecgsig.load_model()).labels == "V", early)
    return table, early


def test_one_beat_cannot_outvote_its_template(judged):
    table, early = judged
    table["ventricular_odds"][:, [7, 8]] = -25, 25
    assert np.array_equal(class_odds(table, ecgsig.load_model())[1] > 0, early)


def test_all_the_beats_of_a_template_can(judged):
    table, early = judged
    table["ventricular_odds"][:, early] = -25
    assert np.all(class_odds(table, ecgsig.load_model())[1] < 0)
