import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from ecgsig import dtw
from ecgsig.errors import InputError
from ecgsig.tabular import make_classifier
from tests.dtw import naive


def bumps(lengths):
    """A narrow or a wide bump, anywhere: only warping tells them apart."""
    rng = np.random.default_rng(0)
    widths = np.resize([1, 3], len(lengths))
    series = [
        np.exp(-(((np.arange(n) - rng.uniform(6, n - 6)) / w) ** 2))
        for n, w in zip(lengths, widths, strict=True)
    ]
    return [(one > 0.5) * (4.0 - w) for one, w in zip(series, widths, strict=True)], widths


@parametrize_with_checks(
    [dtw.DTWNeighboursClassifier(), dtw.DTWNeighboursClassifier(3, radius=1, weights="distance")]
)
def test_is_a_scikit_learn_classifier(estimator, check):
    check(estimator)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("channels", [(), (2,)])
def test_votes_as_scikit_learn_does(weights, channels):
    rng = np.random.default_rng(0)
    x, labels = rng.normal(size=(40, 9, *channels)), rng.choice(list("NSV"), 30)
    ours = dtw.DTWNeighboursClassifier(4, radius=2, weights=weights).fit(x[:30], labels)
    matrix = naive.distance_matrix(x, x[:30], 2)
    theirs = KNeighborsClassifier(4, weights=weights, metric="precomputed").fit(matrix[:30], labels)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(matrix))
    np.testing.assert_array_equal(ours.predict(x), theirs.predict(matrix))


@pytest.mark.parametrize("container", [list, pd.Series])
def test_series_of_different_lengths_go_through_a_grid_search(container):
    x, labels = bumps(range(30, 60))
    search = GridSearchCV(dtw.DTWNeighboursClassifier(), {"radius": [0, 60]}, cv=3).fit(container(x), labels)
    assert (search.best_params_, search.best_score_) == ({"radius": 60}, 1)


def test_a_refit_on_different_lengths_forgets_the_length():
    x, labels = bumps(range(30, 40))
    model = dtw.DTWNeighboursClassifier().fit(np.eye(2), [0, 1]).fit(x, labels)
    assert model.predict(x[3][None]) == labels[3]


def test_the_catalogue_leaves_the_series_unscaled():
    x, labels = bumps([80] * 40)
    assert make_classifier("dtw").fit(x[:4], labels[:4]).score(x[4:], labels[4:]) == 1


@pytest.mark.parametrize(
    ("options", "x", "message"),
    [
        ({"weights": "near"}, np.eye(2), "weights must be"),
        ({"radius": 0.1}, np.eye(2), "radius must be"),
        ({"n_neighbors": 3}, np.eye(2), "but n_samples = 2"),
        ({}, np.ones((2, 1, 9)), "swapaxes"),
        ({}, [[1, 2], [np.nan]], r"X\[1\] holds NaN"),
        ({}, np.ma.array(np.eye(2), mask=np.eye(2)), "masked"),
    ],
)
def test_a_wrong_call_is_refused_by_fit(options, x, message):
    with pytest.raises(InputError, match=message):
        dtw.DTWNeighboursClassifier(**options).fit(x, [0, 1])


def test_scikit_learn_is_imported_only_for_the_classifier(pytestconfig):
    script = (
        "import sys; from ecgsig.dtw import barycenter, k_nearest, search; sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath, check=True)
