"""Fitted classifiers as bytes, without pickle."""

import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import skops.io
from sklearn.tree import BaseDecisionTree

from ecgsig.checked import checked
from ecgsig.errors import ModelError

from ._base import SklearnEstimator

FORMAT = 1

_OWN_TYPES = {
    "_adapters": "NeighboursClassifier XGBoostClassifier",
    "_adtree": "ADTreeClassifier",
    "_bayes": "NaiveBayesClassifier",
    "_boosting": "AdaBoostM1Classifier MultiBoostClassifier",
    "_c45": "C45Classifier",
    "_ensembles": "DaggingClassifier GradingClassifier StackingClassifier",
    "_genetic": "GeneticRuleClassifier",
    "_impute": "BoostedKNNImputer OutlierMasker RegressionImputer",
    "_method": "Method NestedChoiceClassifier",
    "_nbtree": "NBTreeClassifier",
    "_partition": "ThresholdPartitionClassifier TwoStageClassifier",
    "_resample": "CaseDeletion OutlierDeletion PerClassSMOTE",
    "_select": "BorutaSelector CorrelationSelector ForestEliminationSelector InformationGainSelector "
    "KPartLassoSelector MutualInformationSelector NonBinarySelector",
    "_svm": "SVMClassifier",
    "_twin_svm": "TwinSVMClassifier",
}
"""Stored files name these modules, classes and their fitted attributes, so none of them may be renamed."""

ALLOWED_TYPES = (
    *(f"ecgsig.tabular.{module}.{name}" for module, names in _OWN_TYPES.items() for name in names.split()),
    "ecgsig.dtw._classifier.DTWNeighboursClassifier",
    "numpy.dtype",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
)
"""What a file may hold besides the plain values, arrays and scikit-learn estimators that skops allows."""


def dumps(estimator: SklearnEstimator) -> bytes:
    """Store a classifier without pickle.

    Parameters
    ----------
    estimator
        One from `make_classifier`, or built of this package's and scikit-learn's parts.

    Returns
    -------
    bytes
        A skops archive, for `loads`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> data = tabular.dumps(tabular.C45Classifier().fit(X, y))
    """
    return store(estimator)


def store(estimator: SklearnEstimator, **about: Any) -> bytes:
    """With plain values ``about`` it, for `restore`."""
    data = skops.io.dumps(
        about | {"format": FORMAT, "estimator": estimator}, compression=zipfile.ZIP_DEFLATED
    )
    if foreign := sorted(set(skops.io.get_untrusted_types(data=data)) - set(ALLOWED_TYPES)):
        raise ModelError(f"cannot store a classifier that holds {foreign[0]}; build it with make_classifier")
    return data


@checked
def loads(data: bytes) -> SklearnEstimator:
    """Restore a classifier. Only listed types are built, any other raises `ModelError`, and no code is run.

    Parameters
    ----------
    data
        The result of `dumps`.

    Returns
    -------
    sklearn.base.BaseEstimator
        The classifier as it was stored.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> tabular.loads(tabular.dumps(tabular.C45Classifier().fit(X, y))).predict(X[:1])
    array([0])
    """
    return restore(data)["estimator"]


def restore(data: bytes) -> dict[str, Any]:
    """The classifier, under ``estimator``, and what was kept beside it."""
    try:
        content = skops.io.loads(data, trusted=list(ALLOWED_TYPES))
        version, estimator = int(content["format"]), content["estimator"]
    except skops.io.exceptions.UntrustedTypesFoundException as error:
        foreign = sorted(set(skops.io.get_untrusted_types(data=data)) - set(ALLOWED_TYPES))
        raise ModelError(
            f"the stored classifier holds {', '.join(foreign)}, which this release does not load; "
            "upgrade ecgsig or train it again"
        ) from error
    except Exception as error:  # damage surfaces as whatever the zip, JSON, numpy or XGBoost reader raises
        raise ModelError("the stored classifier is damaged or is not ecgsig's; train it again") from error
    if version > FORMAT:
        raise ModelError(f"the stored classifier has format {version}, from a later release; upgrade ecgsig")
    if not hasattr(estimator, "predict_proba") or not all(map(_sound, _trees(estimator, set()))):
        raise ModelError("the stored classifier is damaged; train it again")
    return content


def _trees(value: Any, seen: set[int]) -> Iterator[BaseDecisionTree]:
    """Every fitted scikit-learn tree within `value`."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, BaseDecisionTree) and hasattr(value, "tree_"):
        yield value
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    value = getattr(value, "__dict__", value)
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _trees(part, seen)


def _sound(estimator: BaseDecisionTree) -> bool:
    """Whether a tree stays within its arrays, which scikit-learn does not check as it walks them."""
    tree = estimator.tree_
    if not 0 < tree.node_count <= tree.capacity:
        return False
    tests = np.flatnonzero(tree.children_left != -1)
    children, columns = np.array([tree.children_left[tests], tree.children_right[tests]]), tree.feature[tests]
    downwards = ((children > tests) & (children < tree.node_count)).all()
    return bool(downwards and ((columns >= 0) & (columns < getattr(estimator, "n_features_in_", 0))).all())
