"""A classifier that knows its columns by name, so that it can be kept and applied to other tables."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ecgsig.checked import checked
from ecgsig.errors import InputError, ModelError
from ecgsig.paths import PathLike, as_path

from ._base import SklearnEstimator, fit_member, member_proba
from ._compare import Comparison
from ._folds import stratified_sample
from ._method import NestedChoiceClassifier
from ._read import read_features
from ._store import restore, store
from ._table import Table


@dataclass(frozen=True, eq=False)
class Predictor:
    """A fitted classifier. Make one with `fit`, or with `loads` from a file of ``ecgsig compare --save``.

    Attributes
    ----------
    name
        The model's, in the comparison.
    columns, classes
        The features that it reads, and its answers.
    estimator
        The fitted model, whose classes are places in ``classes``.

    Examples
    --------
    >>> import pandas as pd
    >>> from ecgsig import tabular
    >>> rows = pd.DataFrame({"qrs_ms": [88, 142, 95, 156] * 5, "label": list("NVNV") * 5})
    >>> rows.to_csv("a.csv", index=False)
    >>> table = tabular.read_table("a.csv", target="label")
    >>> predictor = tabular.Predictor.fit(table, tabular.compare(table, ["c45"], folds=2))
    >>> tabular.Predictor.loads(predictor.dumps()).predict("a.csv")["predicted"][:2].tolist()
    ['N', 'V']
    """

    name: str
    columns: tuple[str, ...]
    classes: tuple[str, ...]
    estimator: SklearnEstimator = field(repr=False)

    @classmethod
    @checked
    def fit(
        cls, table: Table, comparison: Comparison, *, max_train_rows: int | None = None, seed: int = 0
    ) -> "Predictor":
        """Fit the model with the best balanced accuracy again, on all the rows.

        Parameters
        ----------
        table, max_train_rows, seed
            As they were given to `compare`.
        comparison
            Its result.

        Returns
        -------
        Predictor
        """
        if not comparison.models:
            raise InputError("no model has a result, so there is none to keep")
        name = max(comparison.models, key=lambda x: comparison.results[x].figures["balanced_accuracy"].value)
        (estimator, columns), (classes, y) = comparison.models[name], table.coded()
        rows = stratified_sample(y, max_train_rows or len(y), np.random.RandomState(seed))
        options: dict[str, Any] = {}
        if isinstance(estimator, NestedChoiceClassifier) and table.groups is not None:
            options["groups"] = table.groups[rows]
        X = table.X[rows][:, [table.columns.index(x) for x in columns]]
        return cls(name, columns, tuple(classes.tolist()), fit_member(estimator, X, y[rows], **options))

    def dumps(self) -> bytes:
        """The content of a file. It holds no pickle, but a model such as ``knn`` holds its training rows."""
        return store(self.estimator, name=self.name, columns=list(self.columns), classes=list(self.classes))

    @classmethod
    @checked
    def loads(cls, data: bytes) -> "Predictor":
        """The inverse of `dumps`. No code is run."""
        content = restore(data)
        if not all(isinstance(content.get(key), list) for key in ("columns", "classes")):
            raise ModelError("the stored classifier names no columns; make one with `ecgsig compare --save`")
        columns, classes = (tuple(map(str, content[key])) for key in ("columns", "classes"))
        return cls(str(content.get("name")), columns, classes, content["estimator"])

    def predict(
        self, path: PathLike, *, header: bool | None = None, decimal: str | None = None
    ) -> pd.DataFrame:
        """Classify each row of a table, whose columns are matched by name.

        Parameters
        ----------
        path, header, decimal
            As for `read_table`.

        Returns
        -------
        pandas.DataFrame
            Each row's ``line`` and identifiers, the ``predicted`` class, and ``p_CLASS`` for each class. A
            row with no feature at all gets no answer.
        """
        about, X = read_features(as_path(path), self.columns, header=header, decimal=decimal)
        known, chances = ~np.isnan(X).all(axis=1), np.full((len(X), len(self.classes)), np.nan)
        if known.any():
            chances[known] = member_proba(self.estimator, X[known], len(self.classes))
        predicted = np.where(known, np.array(self.classes, object)[chances.argmax(axis=1)], None)
        return about.assign(
            predicted=predicted, **{f"p_{name}": x for name, x in zip(self.classes, chances.T, strict=True)}
        )
