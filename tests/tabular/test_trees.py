import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from ecgsig.tabular import (
    ADTreeClassifier,
    C45Classifier,
    NaiveBayesClassifier,
    NBTreeClassifier,
    information_gain,
)
from ecgsig.tabular._c45 import _leaf_errors
from ecgsig.tabular._entropy import rate_splits, sorted_columns
from ecgsig.tabular._nbtree import _fit_part


def obvious_split(values, y, weights):
    """Threshold, gain and gain ratio by trying every cut."""

    def bits(rows):
        return weights[rows].sum() * entropy(np.bincount(y[rows], weights[rows]), base=2)

    known = ~np.isnan(values)
    distinct = np.unique(values[known])
    least = max(2, min(0.1 * weights[known].sum() / 3, 25))
    cuts = [
        (bits(known) - bits(values <= cut) - bits(values > cut), cut)
        for cut in (distinct[1:] + distinct[:-1]) / 2
        if min(weights[values <= cut].sum(), weights[values > cut].sum()) >= least
    ]
    gain, cut = max(cuts)
    gain = (gain - np.log2(len(cuts))) / weights.sum()
    sides = [weights[rows].sum() for rows in (values <= cut, values > cut, ~known)]
    return (cut, gain, gain / entropy(sides, base=2)) if gain > 0 else (0, 0, 0)


def test_splits_equal_the_obvious_search(blobs, rng):
    X, y = blobs
    X = np.where(rng.uniform(size=X.shape) < 0.1, np.nan, X.round(1))[:, :4]
    weights = rng.uniform(0.2, 2, len(y))
    found = np.array(rate_splits(*sorted_columns(X), y, weights, 3, 2.0)).T
    np.testing.assert_allclose(found, [obvious_split(values, y, weights) for values in X.T])
    assert (found[:2, 1] > 0.3).all()


@pytest.mark.parametrize(("rows", "rate"), [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_pessimistic_error_is_the_binomial_bound(rows, rate):
    assert _leaf_errors(np.array([rows, 0.0]), 0.25, 0.6745) == pytest.approx(rows * rate, abs=0.005)


def test_pruning_removes_noise_and_keeps_the_rule(rng):
    X = rng.integers(0, 2, (600, 6)).astype(float)
    y = (X[:, 0] > 0) ^ (rng.uniform(size=600) < 0.15)
    assert len(C45Classifier(confidence=None).fit(X, y).column_) > 15
    assert list(C45Classifier().fit(X, y).column_) == [0, -1, -1]


def test_a_missing_value_goes_down_both_branches():
    X = np.r_[np.zeros(30), np.ones(10)][:, None]
    tree = C45Classifier().fit(X, X[:, 0])
    np.testing.assert_allclose(tree.predict_proba([[np.nan], [0], [1]]), [[0.75, 0.25], [1, 0], [0, 1]])
    tree.fit(np.r_[X, np.full((4, 1), np.nan)], np.r_[X[:, 0], np.ones(4)])
    np.testing.assert_allclose(tree.counts_[1:], [[30, 3], [0, 11]])


def test_neighbouring_floats_are_separated():
    X = np.repeat([1 + 2.0**-52, 1 + 2.0**-51], 10)[:, None]
    assert C45Classifier().fit(X, np.arange(20) // 10).score(X, np.arange(20) // 10) == 1


def test_information_gain_is_the_mutual_information_of_a_clean_cut(blobs):
    X, y = blobs
    gains = information_gain(np.c_[y == 0, X[:, 2]], y)
    np.testing.assert_allclose(gains, [mutual_info_score(y == 0, y) / np.log(2), 0])


def test_adtree_values_are_half_log_odds_and_a_missing_value_ends_the_path():
    X = np.r_[np.zeros(29), np.ones(9)][:, None]
    tree = ADTreeClassifier(n_tests=1).fit(X, X[:, 0])
    assert tree.predict_proba([[np.nan]])[0, 1] == pytest.approx(10 / 40)
    assert list(tree.predict([[0], [1]])) == [0, 1]


@pytest.mark.parametrize("tree", [ADTreeClassifier(), NBTreeClassifier(), C45Classifier()], ids=str)
def test_trees_learn_an_interaction_that_naive_bayes_cannot(tree, rng):
    X = rng.uniform(-1, 1, (900, 3))
    y = (X[:, 0] > 0.3) ^ (X[:, 1] > 0.2)
    assert tree.fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.95
    assert NaiveBayesClassifier().fit(X[:600], y[:600]).score(X[600:], y[600:]) < 0.85


def test_nbtree_stays_one_leaf_where_naive_bayes_suffices(blobs):
    assert len(NBTreeClassifier().fit(np.c_[blobs[1], blobs[0]], blobs[1]).leaves_) == 1


def test_nbtree_leave_one_out_equals_recounting(rng):
    y = rng.integers(0, 3, 90)
    X = y[:, None] + rng.normal(0, 0.7, (90, 3))
    part = _fit_part(*sorted_columns(X), y, 3)
    errors = 0
    for row in range(90):
        others = np.arange(90) != row
        chances = np.bincount(y[others]) + 1.0
        for column, cuts, _ in part.leaf[1]:
            same = np.searchsorted(cuts, X[:, column]) == np.searchsorted(cuts, X[row, column])
            chances *= (np.bincount(y[others & same], minlength=3) + 1) / (
                np.bincount(y[others]) + len(cuts) + 1
            )
        errors += chances.argmax() != y[row]
    assert part.errors == errors > 0
