import numpy as np
import pytest

from ecgsig.models.forest import constant
from ecgsig.models.perceptron import Blend
from ecgsig.training.perceptrons import Descent
from ecgsig.training.rows import Rows

COUNT = 20_000


def table(seed):
    """Whether two measures have one sign. Dropout needs each in several columns. The first gives it away."""
    points = np.random.default_rng(seed).normal(size=(COUNT, 2))
    yes = points.prod(axis=1) > 0
    return np.column_stack((yes, np.tile(points * [1000, 0.001] + [5000, 0], 6))).astype(np.float32), yes


def fitted(**options):
    matrix, yes = table(0)
    rows = Rows((matrix,), np.arange(COUNT), np.arange(1, 13), yes, np.ones(COUNT))
    return Descent(rounds=60, width=32, **options)(rows)


@pytest.fixture(scope="module")
def perceptron():
    return fitted(bags=2)


def test_it_learns_an_interaction_from_its_own_columns(perceptron):
    matrix, yes = table(1)
    matrix[:, 0] = ~yes
    assert np.mean((perceptron.log_odds(matrix.T) > 0) == yes) > 0.9
    assert perceptron.is_sound(13)
    assert not perceptron.is_sound(12)


def test_the_same_rows_give_the_same_perceptron(perceptron):
    assert np.array_equal(fitted(bags=2).second, perceptron.second)


def test_bags_are_averaged(perceptron):
    """The first bag is the one that is fitted alone, and the log odds are the mean of two like it."""
    matrix, alone = table(1)[0].T, fitted()
    assert np.array_equal(perceptron.first[:32], alone.first)
    other = 2 * perceptron.log_odds(matrix) - alone.log_odds(matrix)
    assert np.polyfit(alone.log_odds(matrix), other, 1)[0] == pytest.approx(1, abs=0.3)
    assert perceptron.output[0, :16] == pytest.approx(alone.output[0, :16] / 2)


def test_it_equals_the_obvious_sums(perceptron):
    matrix = table(1)[0][:200].T.copy()
    matrix[1, :3], matrix[2, 3] = np.nan, 1e6
    x = (matrix[1:].T.astype(float) - perceptron.scaling[:, 0]) / perceptron.scaling[:, 1]
    x = np.nan_to_num(np.clip(x / np.sqrt(1 + np.abs(x)), -4, 4))
    for layer in (perceptron.first, perceptron.second):
        x = np.maximum(np.column_stack((x, np.ones(200))) @ layer.T, 0)
    expected = np.column_stack((x, np.ones(200))) @ perceptron.output[0]
    assert perceptron.log_odds(matrix) == pytest.approx(expected, abs=1e-3)
    assert Blend.mean_of(constant(3), perceptron).log_odds(matrix) == pytest.approx(
        (expected + 3) / 2, abs=1e-3
    )
