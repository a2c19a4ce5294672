from dataclasses import replace

import numpy as np
import pytest
import xgboost

from ecgsig.models import forest


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(1001, 6)).round(1).astype(np.float32)  # Rounded, so that rows lie on thresholds.
    yes = rows[:, 0] * rows[:, 1] + rows[:, 2] > 0
    rows[rng.random(rows.shape) < 0.15] = np.nan
    options = {"objective": "binary:logistic", "base_score": 0.5, "grow_policy": "lossguide", "nthread": 1}
    return rows, xgboost.train(options, xgboost.DMatrix(rows, yes), 20)


def test_the_kernel_equals_xgboost(fitted):
    rows, booster = fitted
    expected = booster.predict(xgboost.DMatrix(rows), output_margin=True)
    assert np.allclose(
        forest.from_xgboost(booster).log_odds(np.ascontiguousarray(rows.T)), expected, atol=1e-4
    )


@pytest.mark.parametrize("count", [0, 1, 63, 65])
def test_a_rows_answer_does_not_depend_on_the_other_rows(fitted, count):
    matrix, trees = fitted[0].T, forest.from_xgboost(fitted[1])
    assert np.array_equal(trees.log_odds(matrix[:, 7 : 7 + count]), trees.log_odds(matrix)[7 : 7 + count])
    assert forest.constant(1.5).log_odds(matrix[:, :count]).tolist() == [1.5] * count


def test_trees_that_would_read_outside_their_arrays_are_unsound(fitted):
    trees = forest.from_xgboost(fitted[1])
    assert trees.is_sound(6)
    assert not trees.is_sound(2)
    assert not replace(trees, left=trees.left + 1000).is_sound(6)
    assert not replace(trees, left=trees.left - 1000).is_sound(6)
    assert not replace(trees, value=trees.value[:, :-1]).is_sound(6)


def test_leaves_of_equal_value_stay_apart():
    column, left = np.array([[[0, 1, 1, -1, -1, -1, -1]], [[1, 3, 5, -1, -1, -1, -1]]], np.int32)
    trees = forest.Forest(column, np.array([[0, 0, 0, 2, 5, 7, 5]], np.float32), left, np.zeros_like(left))
    matrix = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]], np.float32)
    assert trees.log_odds(matrix) == pytest.approx([2, 5, 7, 5])


def test_forests_give_together_what_each_gives_alone(fitted):
    matrix, forests = fitted[0].T, (forest.from_xgboost(fitted[1]), forest.constant(1.5))
    assert np.array_equal(forest.log_odds_of(forests, matrix), [x.log_odds(matrix) for x in forests])
