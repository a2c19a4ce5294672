import numpy as np
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import FunctionTransformer

from ecgsig import tabular as t
from ecgsig.errors import InputError
from ecgsig.tabular import Table, _cost, compare, make_classifier, plan_splits

STEPS = [
    (kind, name)
    for kind in ("imputer", "resampler", "selector", "outliers")
    for name in t.describe_names()[kind]
]


@pytest.fixture(scope="module")
def shuffled():
    """Informative columns with gaps, and labels that have been shuffled away from them."""
    rng = np.random.default_rng(1)
    y = np.repeat([0, 1, 2], [160, 100, 60])
    X = rng.normal(size=(320, 10)) + y[:, None] * (np.arange(10) < 3)
    X[rng.uniform(size=320) < 0.1, 0] = np.nan
    return Table(X, rng.permutation(y))


def beats_chance(comparison, name):
    """Whether accuracy or kappa exceeds the majority baseline's by three standard errors."""
    model, baseline = comparison.results[name], comparison.results["majority"]
    error = 0.5 / np.sqrt(model.confusion.sum())
    gain = {key: model.figures[key].value - baseline.figures[key].value for key in ("accuracy", "kappa")}
    return gain["accuracy"] > 3 * error or gain["kappa"] > 6 * error


@pytest.mark.parametrize("name", t.classifier_names())
def test_with_shuffled_labels_no_model_beats_the_baseline(name, shuffled):
    assert not beats_chance(compare(shuffled, [name], train_shares=[0.4]), name)


@pytest.mark.parametrize(("kind", "name"), STEPS)
def test_with_shuffled_labels_no_step_beats_the_baseline(kind, name, shuffled):
    model = make_classifier("knn", **{kind: name.replace("NUMBER", "9")})
    assert not beats_chance(compare(shuffled, {"knn": model}, train_shares=[0.5]), "knn")


def test_the_shuffled_label_test_catches_steps_fitted_before_the_split(shuffled, rng):
    smoted = Table(*t.PerClassSMOTE(random_state=0).fit_resample(np.nan_to_num(shuffled.X), shuffled.y))
    assert beats_chance(compare(smoted, ["knn"], folds=5), "knn")
    wide = Table(rng.normal(size=(100, 2000)), np.arange(100) % 2)
    selector = t.CorrelationSelector(threshold=0.2)
    assert beats_chance(
        compare(Table(selector.fit_transform(wide.X, wide.y), wide.y), ["svm"], folds=5), "svm"
    )
    assert not beats_chance(
        compare(wide, {"svm": t.Method(t.SVMClassifier(), preparation=[selector])}, folds=5), "svm"
    )


def test_steps_see_only_training_rows_and_every_test_row_is_scored(blobs):
    fitted_on = []

    class Spy(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            fitted_on.append(set(X[:, 0]))
            return self

        def transform(self, X):
            return X

    X, y = np.c_[np.arange(140), blobs[0][:140]], blobs[1][:140]
    X[::7, 3] = np.nan
    splits = plan_splits(y, folds=4)
    model = t.Method(preparation=[t.CaseDeletion(), Spy(), t.PerClassSMOTE()])
    result = compare(Table(X, y), {"spy": model}, splits=splits).results["spy"]
    assert set(map(frozenset, fitted_on)) == {frozenset(train[train % 7 > 0]) for train, _ in splits}
    assert result.confusion.sum(axis=1).tolist() == np.bincount(y).tolist()


def test_figures_equal_scikit_learns(rng):
    y = rng.choice(3, 300, p=[0.6, 0.3, 0.1])
    X = rng.normal(size=(300, 3)) + np.eye(3)[y]
    splits = plan_splits(y, folds=5)
    result = compare(Table(X, y), {"model": LogisticRegression()}, splits=splits).results["model"]
    proba = cross_val_predict(LogisticRegression(), X, y, cv=splits, method="predict_proba")
    said = proba.argmax(axis=1)
    areas = [
        metrics.roc_auc_score(y[test], proba[test], multi_class="ovr", average="weighted")
        for _, test in splits
    ]
    expected = {
        "accuracy": metrics.accuracy_score(y, said),
        "accuracy_sd": np.std([np.mean(said[test] == y[test]) for _, test in splits], ddof=1),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, said),
        "kappa": metrics.cohen_kappa_score(y, said),
        "mae": metrics.mean_absolute_error(np.eye(3)[y], proba),
        "rmse": np.sqrt(metrics.mean_squared_error(np.eye(3)[y], proba)),
        "roc_area": np.mean(areas),
    }
    assert {key: result.to_dict()[key] for key in expected} == pytest.approx(expected)
    assert result.sensitivity["2"].value == pytest.approx(metrics.recall_score(y == 2, said == 2))
    assert result.specificity["2"].value == pytest.approx(metrics.recall_score(y != 2, said != 2))


def test_comparing_a_method_equals_fitting_it(blobs):
    X, y = blobs
    model, split = (
        make_classifier("svm", resampler="smote", selector="pca"),
        (np.arange(100), np.arange(100, 150)),
    )
    shared = {"other": make_classifier("knn", resampler="smote", selector="pca"), "model": model}
    proba = compare(Table(X, y), shared, splits=[split]).results["model"].trials[0].proba
    np.testing.assert_allclose(proba, model.fit(X[:100], y[:100]).predict_proba(X[100:]))


@pytest.mark.parametrize("seed", range(20))
def test_splits_keep_groups_whole_and_never_test_training_only_rows(seed):
    rng = np.random.default_rng(seed)
    y, groups = rng.integers(0, 4, 60), rng.integers(0, rng.integers(3, 30), 60)
    flagged = np.arange(60) == 0
    folds = plan_splits(y, groups=groups, train_only=flagged, folds=5, seed=seed)
    for train, test in folds + plan_splits(y, groups=groups, train_only=flagged, train_share=0.7, seed=seed):
        assert sorted([*train, *test]) == list(range(60))
        assert not set(groups[train]) & set(groups[test])
        assert 0 in train
    assert sorted(np.concatenate([test for _, test in folds])) == list(np.flatnonzero(groups != groups[0]))


def test_folds_and_holdouts_are_stratified_and_repeats_differ():
    y = np.repeat([0, 1, 2], [50, 20, 2])
    splits = plan_splits(y, folds=10, repeats=2)
    assert {tuple(np.bincount(y[test])[:2]) for _, test in splits} == {(5, 2)}
    assert set(splits[0][1]) != set(splits[10][1])
    assert np.bincount(y[plan_splits(y, train_share=0.8)[0][1]])[:2].tolist() == [10, 4]


def test_splits_that_leak_are_refused(blobs):
    rows = np.arange(150)
    with pytest.raises(InputError, match="no group"):
        compare(Table(*blobs, groups=rows % 10), ["c45"], splits=[(rows[:100], rows[100:])])
    with pytest.raises(InputError, match="only train"):
        compare(Table(*blobs, train_only=rows == 120), ["c45"], splits=[(rows[:100], rows[100:])])


def test_a_failing_model_costs_only_its_own_result(blobs):
    broken = t.Method(preparation=[FunctionTransformer(lambda X: 1 / 0)])
    comparison = compare(Table(*blobs), {"broken": broken, "c45": make_classifier("c45")}, folds=3)
    assert list(comparison.to_frame().index) == ["majority", "c45"]
    assert comparison.failures == {"broken": "ZeroDivisionError: division by zero"}


def test_importances_follow_columns_through_a_selector(blobs):
    table = Table(blobs[0][:, ::-1], blobs[1], tuple("abcdefgh"))
    models = {name: make_classifier("c45", selector=name) for name in ("information-gain", "pca")}
    results = compare(table, models, folds=3).results
    assert {name for name, share in results["information-gain"].importances.items() if share} == {"g", "h"}
    assert results["pca"].importances is None


@pytest.fixture
def pretend(monkeypatch):
    """``pretend(cost)`` is a model whose fit advances a false processor clock by ``cost(rows)``."""
    clock, sizes = [0.0], []
    monkeypatch.setattr(_cost.time, "process_time", lambda: clock[0])

    def model(cost):
        class Pretender(DummyClassifier):
            def fit(self, X, y):
                clock[0] += cost(len(y))
                sizes.append(len(y))
                return super().fit(X, y)

        return Pretender()

    model.sizes = sizes
    return model


@pytest.mark.parametrize("cost", [lambda n: 3e-8 * n**2, lambda n: 1e-3 * n, lambda n: 5 + 1e-5 * n])
def test_the_forecast_follows_quadratic_linear_and_fixed_costs(cost, pretend):
    seconds = t.estimate_seconds(pretend(cost), np.zeros((200_000, 1)), np.arange(200_000) % 2)
    assert seconds == pytest.approx(cost(200_000), rel=0.05)


def test_a_model_that_would_take_hours_says_so_and_is_not_run(pretend):
    table, said = Table(np.zeros((100_000, 1)), np.arange(100_000) % 2), []
    slow = {"slow": pretend(lambda n: 2e-6 * n**2)}
    comparison = compare(table, slow, folds=2, say=said.append)
    assert "about 3 hours" in said[0]
    assert list(comparison.failures) == ["slow"]
    assert max(pretend.sizes) < 5000
    assert "slow" in compare(table, slow, folds=2, limit_s=None, say=said.append).results
    assert said[1].startswith("slow will take")
    assert compare(table, slow, folds=2, max_train_rows=1000).results["slow"].confusion.sum() == 100_000


@pytest.mark.parametrize(
    "parts", [{"X": [1, 2]}, {"X": [[np.inf], [1]]}, {"y": [0]}, {"groups": [1]}, {"columns": ("a", "b")}]
)
def test_a_misshapen_table_is_refused(parts):
    with pytest.raises(InputError):
        Table(**{"X": [[1], [2]], "y": [0, 1], **parts})
