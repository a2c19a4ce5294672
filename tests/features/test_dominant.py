import numpy as np

from ecgsig.features.dominant import recurring_shapes, slid
from ecgsig.features.windows import unit


def test_the_shares_give_the_mean_of_each_shape_and_the_commonest_first():
    shapes = unit(np.array([np.sin(np.arange(27) / 2), np.hanning(27)]).T[None])
    complexes = shapes[..., [1, 0, 0, 1, 0, 0, 0, 1]]
    shares = recurring_shapes(complexes, np.ones((1, 8), np.float32), np.ones(8, bool), count=4)
    assert np.allclose(complexes @ shares, shapes, atol=1e-6)


def test_each_template_is_slid_by_each_shift_in_turn():
    templates = np.random.default_rng(0).normal(size=(2, 9, 3)).astype(np.float32)
    expected = [templates[:, 2 - shift : 7 - shift, number] for number in range(3) for shift in (-1, 1)]
    assert np.allclose(slid(templates, np.array([-1.0, 1]), 5), np.stack(expected, axis=2))
