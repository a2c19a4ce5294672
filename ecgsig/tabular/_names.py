"""The names of models, steps and whole methods. Listing them imports no learning library."""

MODELS = {
    "majority": "Always the commonest class: the baseline",
    "c45": "C4.5 decision tree",
    "adtree": "Alternating decision tree",
    "nbtree": "Decision tree with naive Bayes leaves",
    "naive-bayes": "Naive Bayes with normal densities",
    "kernel-naive-bayes": "Naive Bayes with kernel densities",
    "genetic": "Rule list bred by a genetic algorithm",
    "logistic": "Logistic regression",
    "knn": "Seven nearest neighbours, weighted by distance",
    "dtw": "The nearest row by dynamic time warping, for columns that are samples of a series",
    "mlp": "Neural network with one hidden layer",
    "random-forest": "Random forest of 500 trees, or of 10 inside a tier",
    "xgboost": "Gradient-boosted trees",
    "svm": "Support vector machine: RBF kernel, one against one",
    **{
        f"svm-{kernel}{scheme}": f"Support vector machine: {kernel_words} kernel, {scheme_words}"
        for kernel, kernel_words in {
            "linear": "linear",
            "poly": "quadratic",
            "rbf": "RBF",
            "puk": "Pearson VII",
        }.items()
        for scheme, scheme_words in {
            "": "one against one",
            "-ova": "one against all",
            "-ecoc": "error-correcting codes",
        }.items()
    },
    "twin-svm": "Twin support vector machine, RBF kernel",
    "auto": "A blend of forests, XGBoost and an SVM, chosen by inner cross-validation",
}

TIERS = {
    "adaboost": ("AdaBoost.M1, 10 rounds", "c45"),
    "bagging": ("Bagging, 10 members", "c45"),
    "multiboost": ("MultiBoost, 10 rounds", "c45"),
    "dagging": ("Members on 10 disjoint parts of the rows", "c45"),
    "grading": ("A vote among the members judged right", "c45+naive-bayes+knn"),
    "stacking": ("Logistic regression on the members' answers", "c45+naive-bayes+knn"),
    "threshold": ("A model for each of up to eight quantile regions", "xgboost"),
    "two-stage": ("The commonest class or not, then which other", "xgboost"),
}
"""Ensembles, written ``outer:inner:model``: what each is, and what it holds when nothing follows it."""

PAPERS = {
    "dtw-template-matching": {"imputer": "boosted-knn", "model": "genetic"},
    "threshold-partition-xgboost": {"resampler": "smote-double", "model": "two-stage:threshold:xgboost"},
    "smote-lasso-rfe": {
        "imputer": "regression",
        "scaler": "min-max",
        "resampler": "smote",
        "selector": "k-part-lasso,forest-rfe",
        "model": "random-forest",
    },
    "wrapper-selection-svm": {
        "imputer": "mean",
        "scaler": "z-score",
        "selector": "non-binary,boruta",
        "model": "svm-poly",
    },
    "multi-tier-ensembles": {"model": "adaboost:bagging:random-forest"},
}
"""Each paper's whole method."""

STEPS = {
    "outliers": {
        "delete": "Delete training rows with a value beyond Tukey's far fences",
        "blank": "Treat such values as missing",
    },
    "imputer": {
        "case-deletion": "Delete incomplete training rows; fill test rows with the mean",
        "zero": "Fill with 0",
        "fixed=NUMBER": "Fill with that number",
        "mean": "Fill with the column's mean",
        "median": "Fill with the column's median",
        "hot-deck": "Copy from the most similar row",
        "boosted-knn": "Predict by boosted nearest neighbours",
        "regression": "Predict by linear regression; the mean outside the observed range",
    },
    "scaler": {"z-score": "Mean 0, deviation 1", "min-max": "From 0 to 1"},
    "resampler": {
        "smote": "SMOTE until all classes are as large as the largest",
        "smote-double": "SMOTE until each smaller class has doubled",
    },
    "selector": {
        "non-binary": "Drop columns with at most two values",
        "information-gain": "Keep columns that gain over 0.01 bits",
        "correlation": "Keep columns that correlate over 0.09 with the class",
        "mutual-information": "Keep the 23% of columns with the most mutual information",
        "pca": "Principal components that hold 95% of the variance",
        "boruta": "Keep columns that beat their shuffled shadows",
        "k-part-lasso": "Lasso on four parts of the columns, then on the survivors",
        "forest-rfe": "Recursive elimination by out-of-bag permutation importance",
    },
}
"""The kinds of step, in the order in which they run."""


def classifier_names() -> list[str]:
    """Every name that `make_classifier` takes alone. Tiers also nest, as in ``adaboost:bagging:c45``."""
    return [*MODELS, *TIERS, *PAPERS]


def describe_names() -> dict[str, dict[str, str]]:
    """Describe every name that `make_classifier` takes.

    Returns
    -------
    dict
        A line on each name, by its kind: ``model``, ``tier``, ``paper`` and each kind of step.

    Examples
    --------
    >>> from ecgsig import tabular
    >>> "c45" in tabular.describe_names()["model"]
    True
    """
    return {
        "model": dict(MODELS),
        "tier": {name: f"{words} (alone: {name}:{inner})" for name, (words, inner) in TIERS.items()},
        "paper": {name: "; ".join(map(" ".join, parts.items())) for name, parts in PAPERS.items()},
        **{kind: dict(names) for kind, names in STEPS.items()},
    }
