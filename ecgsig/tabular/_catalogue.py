"""From names to estimators."""

import difflib
from collections.abc import Iterable
from itertools import takewhile

import numpy as np
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from ecgsig.checked import checked
from ecgsig.dtw import DTWNeighboursClassifier
from ecgsig.errors import InputError

from . import _select
from ._adapters import NeighboursClassifier, XGBoostClassifier
from ._adtree import ADTreeClassifier
from ._base import SklearnEstimator
from ._bayes import NaiveBayesClassifier
from ._boosting import AdaBoostM1Classifier, MultiBoostClassifier
from ._c45 import C45Classifier
from ._ensembles import DaggingClassifier, GradingClassifier, StackingClassifier
from ._genetic import GeneticRuleClassifier
from ._impute import BoostedKNNImputer, OutlierMasker, RegressionImputer
from ._method import Method, NestedChoiceClassifier
from ._names import MODELS, PAPERS, STEPS, TIERS, classifier_names
from ._nbtree import NBTreeClassifier
from ._partition import ThresholdPartitionClassifier, TwoStageClassifier
from ._resample import CaseDeletion, OutlierDeletion, PerClassSMOTE
from ._svm import SVMClassifier
from ._twin_svm import TwinSVMClassifier

NEEDS_SCALING = ("svm", "knn", "mlp", "logistic")
"""A model whose name holds one of these words measures distances or penalises coefficients."""
WHOLE_TASK_TIERS = ("threshold", "two-stage")
"""These hold a few members, each deciding alone, so a forest inside keeps its full size."""


@checked
def make_classifier(
    name: str,
    *,
    seed: int = 0,
    outliers: str | None = None,
    imputer: str | None = None,
    scaler: str | None = None,
    resampler: str | None = None,
    selector: str | None = None,
) -> SklearnEstimator:
    """An unfitted classifier that accepts missing values, constant columns and classes of any size.

    Parameters
    ----------
    name
        One of `classifier_names`, or tiers over a model, as in ``adaboost:bagging:random-forest`` or
        ``stacking:c45+knn``.
    seed
        Fixes whatever is random in it.
    outliers, imputer, scaler, resampler, selector
        Steps, named as in `describe_names`, which replace a paper's own; ``"none"`` removes one. Selectors
        can be chained with commas. Columns are z-scored, and gaps filled with the mean, where a part needs
        it.

    Returns
    -------
    sklearn.base.BaseEstimator
        The classifier, with its steps.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> tabular.make_classifier("knn", scaler="min-max").fit(X, y).predict(X[:1])
    array([0])
    """
    given = {
        "outliers": outliers,
        "imputer": imputer,
        "scaler": scaler,
        "resampler": resampler,
        "selector": selector,
    }
    name = name.strip().lower()
    parts = {
        **PAPERS.get(name, {"model": name}),
        **{kind: step.strip().lower() for kind, step in given.items() if step},
    }
    model = parts.pop("model")
    if model == "auto":
        return _auto(parts, seed)
    return Method(_model(model, seed), preparation=_steps(parts, _spelt_out(model), seed))


def _auto(parts: dict[str, str], seed: int) -> SklearnEstimator:
    """Two forests, boosted trees and a kernel machine: strong in general, and wrong in different ways."""
    candidates = [
        Method(RandomForestClassifier(200, max_features=0.15), preparation=_steps(parts, "", seed)),
        Method(RandomForestClassifier(200), preparation=_steps({"resampler": "smote", **parts}, "", seed)),
        Method(
            XGBoostClassifier(learning_rate=0.1, max_depth=4, column_share=0.3),
            preparation=_steps(parts, "", seed),
        ),
        Method(SVMClassifier(), preparation=_steps(parts, "svm", seed)),
    ]
    return NestedChoiceClassifier(candidates, random_state=seed)


def _spelt_out(name: str) -> str:
    """`name` with the default members of a tier that ends it."""
    last = name.rpartition(":")[2]
    return ":".join([name, *(TIERS[tier][1] for tier in last.split("+") if tier in TIERS)])


def _model(name: str, seed: int, *, many: bool = False) -> SklearnEstimator:
    """`many` says that an ensemble will fit this model over and over."""
    tier, _, inner = name.partition(":")
    if tier not in TIERS:
        if inner or "+" in name:
            raise InputError(
                f"{name!r} is no model: ':' follows a tier, and '+' joins members of stacking or grading"
            )
        return _single(name, seed, many=many)
    inner = inner or TIERS[tier][1]
    many = many or tier not in WHOLE_TASK_TIERS
    if tier in ("grading", "stacking"):
        # In 'stacking:c45+bagging:knn' members are split at each '+', until one is itself a combiner.
        names = inner.split("+")
        plain = list(takewhile(lambda part: "grading:" not in part and "stacking:" not in part, names))
        names = [*plain, "+".join(names[len(plain) :])] if len(plain) < len(names) else plain
        combiner = GradingClassifier if tier == "grading" else StackingClassifier
        return combiner([_model(part, seed, many=many) for part in names], random_state=seed)
    ensemble = {
        "adaboost": AdaBoostM1Classifier,
        "bagging": BaggingClassifier,
        "multiboost": MultiBoostClassifier,
        "dagging": DaggingClassifier,
        "threshold": ThresholdPartitionClassifier,
        "two-stage": TwoStageClassifier,
    }[tier]
    return ensemble(_model(inner, seed, many=many), random_state=seed)


def _single(name: str, seed: int, *, many: bool) -> SklearnEstimator:
    if name in PAPERS or name == "auto":
        raise InputError(f"{name} is a whole method and cannot go inside a tier; name a model there")
    if name not in MODELS:
        raise _unknown("model", name, classifier_names())
    if name.startswith("svm"):
        options = dict(zip(("kernel", "scheme"), name.split("-")[1:], strict=False))
        return SVMClassifier().set_params(random_state=seed, **options)
    return {
        "majority": DummyClassifier(),
        "c45": C45Classifier(),
        "adtree": ADTreeClassifier(),
        "nbtree": NBTreeClassifier(),
        "naive-bayes": NaiveBayesClassifier(),
        "kernel-naive-bayes": NaiveBayesClassifier(density="kernel"),
        "genetic": GeneticRuleClassifier(random_state=seed),
        "logistic": LogisticRegression(max_iter=300),
        "knn": NeighboursClassifier(),
        "dtw": DTWNeighboursClassifier(),
        "mlp": MLPClassifier((64,), alpha=0.1, random_state=seed),
        # 500 trees is the SMOTE paper's forest. Ten is Weka's, which the multi-tier paper nests.
        "random-forest": RandomForestClassifier(10 if many else 500, random_state=seed),
        "xgboost": XGBoostClassifier(random_state=seed),
        "twin-svm": TwinSVMClassifier(random_state=seed),
    }[name]


def _steps(parts: dict[str, str], model: str, seed: int) -> list[SklearnEstimator]:
    names = {
        kind: [name.strip() for name in value.split(",") if name != "none"] for kind, value in parts.items()
    }
    by_distance = names.get("resampler") or names.get("selector") or names.get("imputer") == ["hot-deck"]
    if by_distance or any(word in model for word in NEEDS_SCALING):
        names.setdefault("scaler", ["z-score"])
    order = list(STEPS)
    if names.get("imputer") == ["hot-deck"]:  # 'most similar' means nothing until the columns share a scale
        order = ["outliers", "scaler", "imputer", "resampler", "selector"]
    return [step for kind in order for name in names.get(kind, ()) for step in _step(kind, name, seed)]


def _step(kind: str, name: str, seed: int) -> list[SklearnEstimator]:
    if kind == "imputer" and name.startswith("fixed="):
        return [SimpleImputer(strategy="constant", fill_value=_number(name), keep_empty_features=True)]
    if name not in STEPS[kind]:
        raise _unknown(kind, name, STEPS[kind])
    if name == "case-deletion":
        return [CaseDeletion(), SimpleImputer(keep_empty_features=True)]
    step = {
        "delete": OutlierDeletion(),
        "blank": OutlierMasker(),
        "zero": SimpleImputer(strategy="constant", fill_value=0, keep_empty_features=True),
        "mean": SimpleImputer(keep_empty_features=True),
        "median": SimpleImputer(strategy="median", keep_empty_features=True),
        "hot-deck": KNNImputer(n_neighbors=1, keep_empty_features=True),
        "boosted-knn": BoostedKNNImputer(random_state=seed),
        "regression": RegressionImputer(random_state=seed),
        "z-score": StandardScaler(),
        "min-max": MinMaxScaler(),
        "smote": PerClassSMOTE(random_state=seed),
        "smote-double": PerClassSMOTE(growth=2, random_state=seed),
        "non-binary": _select.NonBinarySelector(),
        "information-gain": _select.InformationGainSelector(),
        "correlation": _select.CorrelationSelector(),
        "mutual-information": _select.MutualInformationSelector(random_state=seed),
        "pca": PCA(0.95),
        "boruta": _select.BorutaSelector(random_state=seed),
        "k-part-lasso": _select.KPartLassoSelector(random_state=seed),
        "forest-rfe": _select.ForestEliminationSelector(random_state=seed),
    }[name]
    return [step]


def _number(name: str) -> float:
    try:
        value = float(name.partition("=")[2])
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise InputError(f"the imputer {name!r} needs a number, as in fixed=-1")
    return value


def _unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    near = difflib.get_close_matches(name, list(known), n=1)
    hint = f"did you mean {near[0]}? " if near else ""
    return InputError(f"no {kind} is called {name!r}; {hint}`ecgsig compare --list` names them all")
