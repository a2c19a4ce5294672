import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ecgsig.features.neighbours import find_lookalikes
from ecgsig.features.usual import local_mean


@pytest.mark.parametrize("beats", [2, 17, 300])
def test_the_nearest_lookalike_is_the_true_nearest(beats):
    points = np.random.default_rng(0).normal(size=(5, beats)).astype(np.float32)
    expected = cdist(points.T, points.T) + np.diag(np.full(beats, np.inf))
    assert np.allclose(find_lookalikes(points).distance[:, 0], expected.min(axis=1), rtol=1e-4)


@pytest.mark.parametrize("beats", [1, 40, 500, 770, 1003])
def test_the_lookalikes_are_the_nearest_of_each_hand_and_the_earliest_in_a_tie(beats):
    points = np.random.default_rng(0).integers(0, 4, (5, beats)).astype(np.float32)
    found, distances = find_lookalikes(points), cdist(points.T, points.T) + np.diag(np.full(beats, np.inf))
    for beat in [*range(0, beats, 23), *range(max(beats - 390, 0), beats, 7)]:
        first = max(0, min(beat - 384, beats + -beats % 16 - 768))
        hands = [np.arange(first + hand, min(first + 768, beats), 16) for hand in range(16)]
        nearest = [x[distances[beat, x].argmin()] for x in hands if np.isfinite(distances[beat, x]).any()]
        assert np.allclose(found.distance[beat, : len(nearest)], np.sort(distances[beat, nearest]))
        assert np.isinf(found.distance[beat, len(nearest) :]).all()
        assert set(nearest) <= set(found.index[beat])


def test_a_rare_shape_hears_only_its_own_kind():
    rare = np.arange(200) % 21 == 0
    points = np.random.default_rng(0).normal(0, 0.1, (3, 200)) + 5 * rare
    assert np.allclose(find_lookalikes(points.astype(np.float32)).mean(rare), rare, atol=1e-3)


def test_a_beats_local_template_is_the_mean_of_the_other_ordinary_beats_nearby():
    rng = np.random.default_rng(0)
    windows, ordinary = rng.normal(size=(1, 4, 60)).astype(np.float32), rng.random(60) < 0.7
    means, chosen = local_mean(windows, ordinary[None], 3), np.flatnonzero(ordinary)
    for rank in range(3, len(chosen) - 3):
        others = np.delete(chosen[rank - 3 : rank + 4], 3)
        assert np.allclose(means[0, :, chosen[rank]], windows[0][:, others].mean(axis=1), atol=1e-5)
