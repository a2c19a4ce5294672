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


def test_unequal_lengths_all_differ_and_their_cells_are_counted():
    case = Case("unequal", 5, 2, 6, 2, 1)
    rows, columns = ([len(series) for series in part] for part in case.inputs())
    assert sorted(rows + columns) == list(range(3, 10))
    cells = [sum(naive.in_band(i, j, n, m, 2) for i, j in np.ndindex(n, m)) for n in rows for m in columns]
    assert case.pair_cells == int(np.mean(cells))


def test_no_candidate_is_a_copy_and_no_window_is_the_query():
    queries, candidates = Case("nearest", 200, 5000, 16, 2, 1).inputs()
    assert len(np.unique(np.concatenate([queries, candidates]), axis=0)) == 5200
    signal, (query,) = Case("search", 20_000, 1, 16, 2, 1).inputs()
    windows = np.lib.stride_tricks.sliding_window_view(signal, 16)
    assert len(windows) == 20_000
    assert not (windows == query).all(axis=1).any()
