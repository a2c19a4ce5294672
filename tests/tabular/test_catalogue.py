import io
import zipfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import skops.io
from sklearn.tree import DecisionTreeClassifier

from ecgsig import tabular
from ecgsig.errors import InputError, ModelError
from ecgsig.tabular import classifier_names, describe_names, dumps, loads, make_classifier

NESTED = [
    "bagging:svm",
    "dagging:logistic",
    "threshold:knn",
    "multiboost:dagging:mlp",
    "stacking:c45+bagging:knn",
]
STEPS = [
    (kind, name.replace("NUMBER", "-1"))
    for kind in ("outliers", "imputer", "scaler", "resampler", "selector")
    for name in describe_names()[kind]
]


@pytest.fixture
def awkward(blobs, rng):
    """Gaps, a constant column, an empty one, and classes of one and two rows."""
    X, y = blobs
    X = np.c_[
        np.where(rng.uniform(size=(150, 3)) < 0.03, np.nan, X[:, :3]), np.ones(150), np.full(150, np.nan)
    ]
    labels = np.array(["N", "V", "S"])[y]
    labels[[0, 1, 4]] = "F", "Q", "Q"
    X.flags.writeable = False
    return X, labels


def check_round_trip(model, X, y, least=0.8):
    model.fit(X[:120], y[:120])
    unseen = np.vstack([X[120:], np.full(X.shape[1], np.nan)])
    proba = model.predict_proba(unseen)
    assert list(model.classes_) == ["F", "N", "Q", "S", "V"]
    assert proba.min() >= 0
    np.testing.assert_allclose(proba.sum(axis=1), 1)
    assert np.mean(model.classes_[proba[:-1].argmax(axis=1)] == y[120:]) >= least
    np.testing.assert_array_equal(loads(dumps(model)).predict_proba(unseen), proba)


@pytest.mark.parametrize("name", classifier_names() + NESTED)
def test_every_name_learns_an_awkward_table_and_survives_storage(name, awkward):
    weak = {"majority": 0.3, "multiboost:dagging:mlp": 0.7}
    model = make_classifier(name)
    if name.startswith("multiboost:"):
        model.set_params(model__n_estimators=2, model__estimator__n_estimators=2)
    check_round_trip(model, *awkward, least=weak.get(name, 0.8))


@pytest.mark.parametrize(("kind", "name"), STEPS)
def test_every_step_copes_with_an_awkward_table_and_survives_storage(kind, name, awkward):
    check_round_trip(make_classifier("knn", **{kind: name}), *awkward, least=0.6)


@pytest.mark.parametrize(
    "name", sorted(set(classifier_names()) - {"auto", "multi-tier-ensembles", "random-forest"})
)
def test_a_tiny_table_without_information(name):
    X = np.c_[np.ones(3), np.full(3, np.nan)]
    proba = make_classifier(name).fit(X, [7, 7, 9]).predict_proba(X)
    np.testing.assert_allclose(proba.sum(axis=1), 1)


def test_the_seed_decides_the_model(rng):
    X, y = rng.normal(size=(60, 3)), np.arange(60) % 2
    first, again, other = (
        make_classifier("dagging:mlp", seed=x).fit(X, y).predict_proba(X) for x in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_paper_is_its_steps_and_an_option_replaces_one():
    def parts(**steps):
        return [type(step).__name__ for step in make_classifier("smote-lasso-rfe", **steps).preparation]

    start = ["RegressionImputer", "MinMaxScaler"]
    assert parts() == [*start, "PerClassSMOTE", "KPartLassoSelector", "ForestEliminationSelector"]
    assert parts(resampler="none", selector="pca") == [*start, "PCA"]


@pytest.mark.parametrize(
    ("name", "steps", "words"),
    [
        ("random-forrest", {}, "did you mean random-forest"),
        ("c45:knn", {}, "follows a tier"),
        ("bagging:auto", {}, "whole method"),
        ("c45", {"imputer": "smote"}, "no imputer"),
        ("c45", {"imputer": "fixed=x"}, "needs a number"),
    ],
)
def test_a_wrong_name_is_explained(name, steps, words):
    with pytest.raises(InputError, match=words):
        make_classifier(name, **steps)


def test_a_foreign_type_is_neither_stored_nor_loaded(blobs):
    model = make_classifier("c45").fit(*blobs)
    model.extra_ = Fraction
    with pytest.raises(ModelError, match="Fraction"):
        dumps(model)
    with pytest.raises(ModelError, match="Fraction"):
        loads(skops.io.dumps({"format": 1, "estimator": model}))


def test_damaged_and_later_files_are_refused(blobs):
    model = make_classifier("c45").fit(*blobs)
    empty = io.BytesIO()
    zipfile.ZipFile(empty, "w").close()
    others = [skops.io.dumps(model), skops.io.dumps({"format": 1, "estimator": 3})]
    for data in (b"", dumps(model)[:-100], empty.getvalue(), *others):
        with pytest.raises(ModelError, match="damaged"):
            loads(data)
    with pytest.raises(ModelError, match="later release"):
        loads(skops.io.dumps({"format": 2, "estimator": model}))


def test_a_tree_that_points_outside_itself_is_refused(blobs):
    model = tabular.Method(DecisionTreeClassifier()).fit(*blobs)
    model.model_.tree_.children_right[0] = 10_000
    with pytest.raises(ModelError, match="damaged"):
        loads(dumps(model))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_file_from_the_first_release_still_opens():
    """It holds the learners written here, fitted on whether column 0 is positive."""
    model = loads(Path(__file__).with_name("format-1.skops").read_bytes())
    X = np.array([[-1.5, 0.0], [1.5, 0.0]])
    assert list(model.predict(X)) == ["low", "high"]
    for member in model.estimators_:
        assert list(model.classes_[member.predict(X)]) == ["low", "high"]
