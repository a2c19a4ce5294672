import numpy as np
import pytest

from ecgsig import tabular as t
from ecgsig.tabular._out_of_bag import OutOfBagForest, _losses


def test_regression_fills_from_the_line_but_not_beyond_the_observed_range():
    x = np.arange(11.0)
    imputer = t.RegressionImputer().fit(np.c_[x, np.where(x == 5, np.nan, 2 * x)])
    filled = imputer.transform([[2.5, np.nan], [50, np.nan], [np.nan, 7]])
    np.testing.assert_allclose(filled, [[2.5, 5], [50, 10], [5, 7]])


def test_boosted_neighbours_follow_a_curve_among_noise(rng):
    X = rng.uniform(0, 1, (400, 30))
    X[:, 0] = X[:, 1] ** 3
    holed = X.copy()
    holed[::5, 0] = np.nan
    filled = t.BoostedKNNImputer(n_columns=3, random_state=0).fit_transform(holed)
    assert np.abs(filled - X)[::5, 0].mean() < np.abs(X[:, 0] - X[:, 0].mean()).mean() / 3
    np.testing.assert_array_equal(filled[:, 1:], X[:, 1:])


def test_hot_deck_copies_from_the_nearest_row_whatever_the_units():
    X = np.array([[0, 1000, 1], [0, 9000, 1], [1, 1100, 2], [1, 9000, 2]], dtype=float)
    model = t.make_classifier("knn", imputer="hot-deck").fit(X, [0, 0, 1, 1])
    scaler, imputer = model.transformers_[:2]
    assert scaler.inverse_transform(imputer.transform(scaler.transform([[1, 1000, np.nan]])))[0, 2] == 2


def test_smote_interpolates_within_each_class_however_small(rng):
    y = np.repeat(["big", "some", "two", "one"], [40, 8, 2, 1])
    X = rng.uniform(size=(51, 2)) + 10 * np.unique(y, return_inverse=True)[1][:, None]
    new_X, new_y = t.PerClassSMOTE(random_state=0).fit_resample(X, y)
    np.testing.assert_array_equal(new_X[:51], X)
    for label in set(y):
        made, real = new_X[new_y == label], X[y == label]
        assert len(made) == 40
        assert ((made >= real.min(axis=0)) & (made <= real.max(axis=0))).all()
        assert len(np.unique(made, axis=0)) == (1 if label == "one" else 40)
    doubled = t.PerClassSMOTE(growth=2).fit_resample(X, y)[1]
    assert dict(zip(*np.unique(doubled, return_counts=True), strict=True)) == {
        "big": 40,
        "some": 16,
        "two": 4,
        "one": 2,
    }


@pytest.mark.parametrize(("deletion", "bad"), [(t.CaseDeletion(), np.nan), (t.OutlierDeletion(), 5000)])
def test_deletion_drops_bad_rows_but_never_a_class(deletion, bad):
    X = np.arange(20.0)[:, None]
    X[[3, 19]] = bad
    kept, labels = deletion.fit_resample(X, [0] * 19 + [1])
    np.testing.assert_array_equal(kept, np.delete(X, 3, axis=0))
    assert labels[-1] == 1


def test_outlier_fences_come_from_training_and_spare_flags():
    masker = t.OutlierMasker().fit(np.c_[np.arange(101.0), np.arange(101) == 0])
    np.testing.assert_array_equal(masker.transform([[225, 1], [226, 1]]), [[225, 1], [np.nan, 1]])


@pytest.mark.parametrize(
    "selector",
    [
        t.InformationGainSelector(),
        t.CorrelationSelector(threshold=0.25),
        t.MutualInformationSelector(share=0.25, random_state=0),
        t.BorutaSelector(n_estimators=30, random_state=0),
        t.KPartLassoSelector(random_state=0),
        t.ForestEliminationSelector(step=0, n_estimators=30, random_state=0),
    ],
    ids=lambda x: type(x).__name__,
)
def test_selectors_keep_the_signal_and_drop_the_noise(selector, blobs):
    kept = selector.fit(*blobs).get_support(indices=True)
    assert list(kept[:2]) == [0, 1]
    assert len(kept) <= 3


def test_binary_and_constant_columns_are_dropped():
    X = np.array([[0, 1, 5, 1], [1, 2, 5, np.nan], [0, 3, 5, 2]])
    assert list(t.NonBinarySelector().fit(X, [0, 1, 0]).get_support()) == [False, True, False, False]


def test_permutation_losses_equal_shuffling_each_column(rng):
    X, y = rng.normal(size=(200, 5)).astype(np.float32), rng.integers(0, 3, 200)
    member = OutOfBagForest(n_estimators=1, random_state=0).fit(X, y).forest_.estimators_[0]
    tree, donors = member.tree_, rng.permutation(200)
    nodes = (tree.feature, tree.threshold, tree.children_left, tree.children_right)
    expected = [
        member.score(X, y) - member.score(np.where(np.arange(5) == i, X[donors], X), y) for i in range(5)
    ]
    np.testing.assert_allclose(_losses(nodes, tree.value[:, 0].argmax(axis=1), X, y, donors), expected)


def test_out_of_bag_accuracy_is_chance_on_noise(rng):
    forest = OutOfBagForest(n_estimators=30, random_state=0).fit(
        rng.normal(size=(300, 4)), np.arange(300) % 2
    )
    assert 0.4 < forest.accuracy_ < 0.6
