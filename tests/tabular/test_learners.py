from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ecgsig import tabular as t
from ecgsig.errors import InputError
from ecgsig.tabular import _svm
from ecgsig.tabular._kernels import pearson_kernel


@pytest.fixture
def overlapping(rng):
    y = np.arange(400) % 4
    return rng.normal(size=(400, 3)) + rng.normal(size=(4, 3))[y], y


@pytest.fixture
def ring(rng):
    X = rng.uniform(-1, 1, (900, 2))
    return X, (X**2).sum(axis=1) < 0.6


def unseen_score(model, X, y):
    return model.fit(X[:600], y[:600]).score(X[600:], y[600:])


def test_naive_bayes_agrees_with_scikit_learn_on_smooth_columns(overlapping):
    X, y = overlapping
    np.testing.assert_allclose(
        t.NaiveBayesClassifier().fit(X, y).predict_proba(X),
        GaussianNB().fit(X, y).predict_proba(X),
        atol=0.02,
    )


def test_kernel_densities_learn_two_humps(rng):
    y = np.arange(900) % 2
    X = np.where(y, rng.choice([-1, 1], 900) + rng.normal(0, 0.03, 900), rng.normal(size=900))[:, None]
    assert unseen_score(t.NaiveBayesClassifier(density="kernel"), X, y) > 0.85
    assert unseen_score(t.NaiveBayesClassifier(), X, y) < 0.75


def test_genetic_search_finds_a_planted_rule_and_none_in_noise(rng):
    X = rng.uniform(size=(900, 10))
    y = np.where((X[:, 3] > 0.5) & (X[:, 7] <= 0.4), "ill", "well")
    model = t.GeneticRuleClassifier(random_state=0)
    assert unseen_score(model, X, y) > 0.95
    assert {(column, above) for column, above, _ in model.rules_[0]} == {(3, True), (7, False)}
    assert model.describe()[0].startswith("if x3 > 0.")
    assert model.fit(X, rng.permutation(y)).describe() == ["otherwise well"]


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("scheme", ["ovo", "ova"])
@pytest.mark.parametrize("gram_rows", [0, 6000])
def test_svm_answers_as_scikit_learn_does(kernel, scheme, gram_rows, overlapping, monkeypatch):
    monkeypatch.setattr(_svm, "GRAM_ROWS", gram_rows)
    X, y = overlapping
    peer = SVC(kernel=kernel, gamma=0.3, degree=2, coef0=1, break_ties=True)
    peer = (peer if scheme == "ovo" else OneVsRestClassifier(peer)).fit(X, y)
    ours = t.SVMClassifier(kernel=kernel, scheme=scheme, gamma=0.3).fit(X, y)
    assert np.mean(ours.predict(X) == peer.predict(X)) >= 0.99


@pytest.mark.parametrize("gram_rows", [0, 6000])
def test_svm_finishes_on_rows_that_stall_libsvm(gram_rows, monkeypatch):
    """Each class lies on a line far from the origin, as SMOTE leaves a class of two rows."""
    rng = np.random.default_rng(27)
    ends, along = rng.uniform(size=(2, 2, 20)) + 30, rng.uniform(size=(2, 60, 1))
    X, y = (ends[:, :1] * along + ends[:, 1:] * (1 - along)).reshape(120, 20), np.arange(120) // 60
    iterations = []

    class Counting(SVC):
        def fit(self, X, y):
            assert self.max_iter > 0
            iterations.append(super().fit(X, y).n_iter_[0])

    monkeypatch.setattr(_svm, "SVC", Counting)
    monkeypatch.setattr(_svm, "GRAM_ROWS", gram_rows)
    assert t.SVMClassifier(kernel="linear", random_state=0).fit(X, y).score(X, y) == 1
    assert gram_rows == 0 or max(iterations) < 10_000


def test_svm_confidence_is_near_its_accuracy(rng):
    y = np.arange(1600) % 2
    X = rng.normal(size=(1600, 2)) + y[:, None]
    model = t.SVMClassifier(random_state=0)
    assert unseen_score(model, X, y) == pytest.approx(
        model.predict_proba(X[600:]).max(axis=1).mean(), abs=0.06
    )


@pytest.mark.parametrize("n_classes", range(3, 18))
def test_code_words_are_far_apart_and_every_machine_has_two_sides(n_classes):
    code = _svm.code_matrix("ecoc", n_classes)
    assert min((a != b).sum() for a, b in combinations(code, 2)) > code.shape[1] / 2
    assert (np.ptp(code, axis=0) == 2).all()


@pytest.mark.parametrize("omega", [0.5, 1, 3])
def test_pearson_kernel_is_one_half_at_half_its_width(omega):
    np.testing.assert_allclose(
        pearson_kernel(np.zeros((1, 1)), np.c_[[0, 1.5]], omega=omega, sigma=3), [[1, 0.5]]
    )


def test_pearson_svm_on_landmarks_stays_close_to_the_exact_one(ring, monkeypatch):
    exact = t.SVMClassifier(kernel="puk").fit(*ring).predict(ring[0])
    monkeypatch.setattr(_svm, "GRAM_ROWS", 100)
    assert np.mean(t.SVMClassifier(kernel="puk").fit(*ring).predict(ring[0]) == exact) > 0.98


def test_twin_plane_minimises_its_objective(rng):
    own, others = rng.normal(size=(30, 3)), rng.normal(size=(41, 3)) + 1

    def objective(w):
        return (np.mean((own @ w) ** 2) + 0.01 * w @ w) / 2 + np.maximum(0, 1 - others @ w).mean()

    plane = t.TwinSVMClassifier()._plane(own, others, np.random.RandomState(0))
    assert objective(plane) <= minimize(objective, np.zeros(3), method="Powell").fun + 1e-4


def test_twin_svm_separates_crossing_lines(rng):
    along, y = rng.uniform(-0.4, 1, 900), np.arange(900) % 2
    X = np.c_[along, along * (2 * y - 1) + rng.normal(0, 0.02, 900)]
    assert unseen_score(t.TwinSVMClassifier(kernel="linear", C=0.01, ridge=1e-4), X, y) > 0.9
    assert unseen_score(t.SVMClassifier(kernel="linear"), X, y) < 0.85


@pytest.mark.parametrize("booster", [t.AdaBoostM1Classifier, t.MultiBoostClassifier])
def test_boosting_beats_its_member(booster, ring):
    weak = t.C45Classifier(max_depth=2)
    assert (
        unseen_score(booster(weak, n_estimators=30, random_state=0), *ring) > unseen_score(weak, *ring) + 0.1
    )


def test_adaboost_votes_by_the_log_odds_of_its_error(ring):
    model = t.AdaBoostM1Classifier(t.C45Classifier(max_depth=1), n_estimators=2).fit(*ring)
    right = model.estimators_[0].score(*ring)
    assert model.votes_[0] == pytest.approx(np.log(right / (1 - right)))


def test_boosting_goes_on_past_a_flawless_member(ring):
    model = t.AdaBoostM1Classifier(DecisionTreeClassifier(), random_state=0).fit(*ring)
    assert model.estimators_[0].score(*ring) == 1
    assert len(model.estimators_) == 10
    assert all(member.score(*ring) < 1 for member in model.estimators_[1:])


def test_dagging_deals_each_row_to_one_member(blobs):
    members = t.DaggingClassifier(n_estimators=5).fit(*blobs).estimators_
    assert [member.counts_[0].tolist() for member in members] == [[10, 10, 10]] * 5


@pytest.mark.parametrize("combiner", [t.StackingClassifier, t.GradingClassifier, t.NestedChoiceClassifier])
def test_combiners_trust_the_member_that_is_right(combiner, ring):
    useless = DummyClassifier(strategy="uniform")
    members = [
        t.Method(t.NeighboursClassifier()),
        useless if combiner is not t.GradingClassifier else DummyClassifier(),
    ]
    assert unseen_score(combiner(members, random_state=0), *ring) > 0.9


def test_nested_choice_is_not_fooled_by_a_model_that_memorises_groups(rng):
    groups = np.arange(600) // 10
    y = rng.integers(0, 2, 60)[groups]
    X = rng.normal(size=(60, 3))[groups] + rng.normal(0, 0.01, (600, 3))
    choice = t.NestedChoiceClassifier([t.NeighboursClassifier(), DummyClassifier()], random_state=0)
    assert choice.fit(X, y).shares_[0] == 1
    assert choice.fit(X, y, groups=groups).shares_[0] < 0.5


def test_threshold_search_finds_the_quantile_where_the_rule_flips(rng):
    X = rng.normal(size=(4000, 3))
    extreme = np.abs(X[:, 0]) > 1.2816  # the outer tenth at each end
    y = np.where(extreme, X[:, 1] < 0.8, X[:, 1] > 0.8)
    stump = t.C45Classifier(max_depth=1)
    model = t.ThresholdPartitionClassifier(stump, random_state=0).fit(X[:3000], y[:3000])
    assert model.quantile_ == 0.1
    assert 2 <= len(model.estimators_) <= 8
    assert set(model.regions(X)) == set(model.estimators_)
    assert model.score(X[3000:], y[3000:]) > 0.95 > 0.85 > unseen_score(stump, X, y)


def test_second_stage_learns_from_abnormal_rows_alone(blobs):
    model = t.TwoStageClassifier(t.C45Classifier(), normal=1).fit(*blobs)
    assert list(model.sorter_.classes_) == [0, 2]
    assert model.screen_.counts_[0].tolist() == [50, 100]


@pytest.mark.parametrize(
    "model",
    [
        t.C45Classifier(confidence=0.9),
        t.NaiveBayesClassifier(density="flat"),
        t.SVMClassifier(kernel="cubic"),
        t.SVMClassifier(scheme="all"),
        t.ThresholdPartitionClassifier(quantiles=[0.7]),
        t.TwoStageClassifier(normal="N"),
    ],
    ids=str,
)
def test_a_wrong_parameter_is_refused(model, blobs):
    with pytest.raises(InputError):
        model.fit(*blobs)
