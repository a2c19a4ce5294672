import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from ecgsig.training import learners
from ecgsig.training.rows import Rows

COUNT = 60_000


@pytest.fixture(scope="module")
def rows():
    """Only the middle column tells the classes apart, and the first is hidden."""
    matrix = np.random.default_rng(0).normal(size=(COUNT, 3)).astype(np.float32)
    return Rows(
        (matrix[:, :1], matrix[:, 1:]), np.arange(COUNT), np.array([1, 2]), matrix[:, 1] > 1, np.ones(COUNT)
    )


class Counting(DummyClassifier):
    def fit(self, matrix, yes):
        self.shape_ = matrix.shape
        return super().fit(matrix, yes)


def test_an_estimator_learns_from_as_many_rows_as_it_can_take(rows, monkeypatch):
    assert learners.AnyEstimator(Counting())(rows).fitted.shape_ == (COUNT, 2)
    assert learners.AnyEstimator(Counting(), rows=500)(rows).fitted.shape_[0] == pytest.approx(500, rel=0.2)
    monkeypatch.setattr(learners, "_MOST_FIT_S", 0)
    assert learners.AnyEstimator(Counting())(rows).fitted.shape_[0] < COUNT / 10


def test_trees_grown_without_a_column_read_the_whole_matrix(rows):
    forest = learners.Boosting(rounds=10, leaves=4, rows=5000, rate=0.5, column_share=1)(rows)
    assert 0 not in forest.column
    assert np.mean((forest.log_odds(np.hstack(rows.parts).T.copy()) > 0) == rows.yes) > 0.99
