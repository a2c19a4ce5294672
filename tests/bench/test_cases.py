import numpy as np
import pytest

from ecgsig.bench import Case
from tests.dtw import naive


@pytest.mark.parametrize("radius", [0, 1, 5, 8, 9, 50, None])
def test_cells_are_those_in_the_band(radius):
    expected = sum(naive.in_band(i, j, 9, 9, radius) for i in range(9) for j in range(9))
    assert Case("pair", 1, 1, 9, radius, 1).pair_cells == expected


def test_inputs_are_centred_beats_and_no_beat_is_its_own_template():
    beats, templates = Case("matrix", 2000, 32, 128, 12, 1).inputs()
    assert (beats.shape, templates.shape) == ((2000, 128), (32, 128))
    assert np.median(beats, axis=0).argmax() in range(62, 66)
    assert not (beats[:, None] == templates).all(axis=2).any()
