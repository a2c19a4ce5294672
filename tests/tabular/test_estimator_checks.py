import numpy as np
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from ecgsig import tabular as t

TREE = t.C45Classifier()
ESTIMATORS = [
    TREE,
    t.ADTreeClassifier(n_tests=4),
    t.NBTreeClassifier(),
    t.NaiveBayesClassifier(),
    t.NaiveBayesClassifier(density="kernel"),
    t.GeneticRuleClassifier(population=20, generations=5),
    t.SVMClassifier(),
    t.SVMClassifier(kernel="puk", scheme="ecoc"),
    t.TwinSVMClassifier(),
    t.NeighboursClassifier(),
    t.XGBoostClassifier(n_estimators=5),
    t.AdaBoostM1Classifier(n_estimators=3),
    t.MultiBoostClassifier(n_estimators=4),
    t.DaggingClassifier(n_estimators=3),
    t.GradingClassifier(folds=2),
    t.StackingClassifier(folds=2),
    t.ThresholdPartitionClassifier(TREE, quantiles=(0.1, 0.25)),
    t.TwoStageClassifier(TREE),
    t.NestedChoiceClassifier([TREE, t.NaiveBayesClassifier()]),
    t.Method(t.NeighboursClassifier(), preparation=[t.PerClassSMOTE(random_state=0)]),
    t.BoostedKNNImputer(n_estimators=2),
    t.RegressionImputer(),
    t.OutlierMasker(),
    t.PerClassSMOTE(),
    t.CaseDeletion(),
    t.OutlierDeletion(),
    t.NonBinarySelector(),
    t.InformationGainSelector(),
    t.CorrelationSelector(),
    t.MutualInformationSelector(),
    t.BorutaSelector(n_estimators=3, max_iter=3),
    t.KPartLassoSelector(n_parts=1),
    t.ForestEliminationSelector(n_estimators=3, step=0.9),
]


def test_every_public_estimator_is_checked():
    public = [getattr(t, name) for name in t.__all__]
    assert {x for x in public if isinstance(x, type) and issubclass(x, BaseEstimator)} == set(
        map(type, ESTIMATORS)
    )


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda x: type(x).__name__)
def test_scikit_learn_checks(estimator):
    outcomes = check_estimator(estimator, on_skip=None, on_fail=None)
    assert len(outcomes) > 30
    assert {x["check_name"]: repr(x["exception"]) for x in outcomes if x["status"] == "failed"} == {}


def test_parts_work_in_a_pipeline_under_grid_search(blobs):
    X, y = blobs
    X = np.where(np.arange(X.size).reshape(X.shape) % 29 == 0, np.nan, X)
    pipeline = make_pipeline(
        t.RegressionImputer(), t.PerClassSMOTE(), t.InformationGainSelector(), t.C45Classifier()
    )
    search = GridSearchCV(pipeline, {"c45classifier__max_depth": [1, 3]}, cv=3).fit(X, y)
    assert search.best_params_ == {"c45classifier__max_depth": 3}
    assert search.best_score_ > 0.9
