import numpy as np
import pytest

from ecgsig.features.dominant import _elect, recurring_shapes, slid
from ecgsig.features.windows import unit


@pytest.mark.parametrize("seed", range(8))
def test_the_election_equals_the_obvious_version(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rng.integers(1, 40), 2)).astype(np.float32)
    squared, poll = np.square(points - points[:, None]).sum(axis=2), 2 * np.arange(len(points))
    votes, free, shapes = rng.random(squared.shape, np.float32), np.ones(len(points), bool), []
    while len(shapes) < 4 and free.any():
        medoid = np.where(free, votes @ free, -1).argmax()
        members = free & (squared[medoid] <= 0.5)
        if shapes and members.sum() < 2:
            break
        shapes.append(members / members.sum())
        free &= squared[medoid] > 1
    shares = np.zeros((2 * len(points), 4), np.float32)
    assert _elect(squared, votes, 0.5, poll, shares) == len(shapes)
    assert np.allclose(shares[poll, : len(shapes)].T, shapes) and not shares[1::2].any()


def test_the_shares_give_the_mean_of_each_shape_and_the_commonest_first():
    shapes = unit(np.array([np.sin(np.arange(27) / 2), np.hanning(27)]).T[None])
    complexes = shapes[..., [1, 0, 0, 1, 0, 0, 0, 1]]
    shares = recurring_shapes(complexes, np.ones((1, 8), np.float32), np.ones(8, bool), count=4)
    assert np.allclose(complexes @ shares, shapes, atol=1e-6)


def test_each_template_is_slid_by_each_shift_in_turn():
    templates = np.random.default_rng(0).normal(size=(2, 9, 3)).astype(np.float32)
    expected = [templates[:, 2 - shift : 7 - shift, number] for number in range(3) for shift in (-1, 1)]
    assert np.allclose(slid(templates, np.array([-1.0, 1]), 5), np.stack(expected, axis=2))
