"""Comparing classifiers on the same splits, with every step fitted on training rows alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from joblib import hash as fingerprint
from sklearn.dummy import DummyClassifier

from ecgsig.arrays import Floats, Ints
from ecgsig.checked import checked
from ecgsig.errors import InputError

from ._base import SklearnEstimator, Split, fit_member, member_proba
from ._catalogue import make_classifier
from ._cost import estimate_seconds, in_words, timed
from ._folds import plan_splits, stratified_sample
from ._method import Method, NestedChoiceClassifier, Prepared, prepare, transform
from ._metrics import Performance, Trial, summarise
from ._table import Table

if TYPE_CHECKING:
    import pandas as pd

BASELINE = "majority"
WORTH_SAYING_S = 60


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare`.

    Attributes
    ----------
    classes
        The table's classes.
    results
        Each model's performance by its name, starting with the majority baseline.
    failures
        The reason for each model that has no result.
    models
        Each unfitted model that has a result, with its columns, for `Predictor.fit`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> scores = tabular.compare(tabular.Table(X, y), ["c45"], folds=3).to_frame()
    >>> scores.accuracy.idxmax()
    'c45'
    """

    classes: tuple[str, ...]
    results: dict[str, Performance]
    failures: dict[str, str]
    models: dict[str, tuple[SklearnEstimator, tuple[str, ...]]] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        models = {name: result.to_dict() for name, result in self.results.items()}
        return {"classes": list(self.classes), "models": models, "failures": self.failures}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each model, with a column for each figure."""
        import pandas as pd

        rows = {
            name: {key: x.value for key, x in result.figures.items()} for name, result in self.results.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index")


@dataclass
class _Entry:
    """One model on one set of columns and one list of splits."""

    name: str
    estimator: SklearnEstimator
    table: Table
    splits: Sequence[Split]
    trials: list[Trial] = field(default_factory=list)
    failure: str = ""

    def plan(self) -> tuple[list[SklearnEstimator], SklearnEstimator]:
        return self.estimator.plan() if isinstance(self.estimator, Method) else ([], self.estimator)


@checked
def compare(
    table: Table,
    models: Iterable[str] | Mapping[str, SklearnEstimator],
    *,
    folds: int = 10,
    repeats: int = 1,
    train_shares: Sequence[float] = (),
    splits: Sequence[Split] | None = None,
    subsets: Mapping[str, Iterable[str]] | None = None,
    max_train_rows: int | None = None,
    limit_s: float | None = 3600,
    seed: int = 0,
    say: Callable[[str], object] = lambda message: None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Comparison:
    """Score `models` and the majority baseline on rows that they did not train on.

    Parameters
    ----------
    table
        The rows and their classes.
    models
        Names for `make_classifier`, or names with any classifiers that have ``predict_proba``.
    folds, repeats
        Stratified cross-validation, which honours the table's groups and its rows that may only train.
    train_shares
        In place of folds, `repeats` random splits for each of these shares. Results are named ``model @80%``.
    splits
        In place of either, your own (training rows, test rows). They are refused if they leak.
    subsets
        Named sets of columns, each tried with every model. Results are named ``model [subset]``.
    max_train_rows
        Train on a stratified sample of about this size. Test rows are never sampled.
    limit_s
        A model expected to take longer than this in all is not run. ``None`` runs everything.
    seed
        Fixes the splits and the named models.
    say, progress
        Called with messages about slow models, before any is run; and with the fits done and their total.

    Returns
    -------
    Comparison
        The scores, and the reason for each model that has none.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> comparison = tabular.compare(tabular.Table(X, y), ["c45"], folds=3)
    >>> list(comparison.results)
    ['majority', 'c45']
    """
    if not isinstance(models, Mapping):
        models = {name: make_classifier(name, seed=seed) for name in models}
    classes, y = table.coded()
    if len(classes) < 2:
        raise InputError(f"every row has the class {classes[0]}; comparing needs two or more")
    groups = None if table.groups is None else np.unique(table.groups, return_inverse=True)[1]
    shares: Sequence[float | None] = [*train_shares] or [None]
    if splits is not None:
        plans = {"": [_checked(split, table) for split in splits]}
    else:
        plans = {
            f" @{100 * share:g}%" if share and len(train_shares) > 1 else "": plan_splits(
                y,
                groups=groups,
                train_only=table.train_only,
                folds=folds,
                repeats=repeats,
                train_share=share,
                seed=seed,
            )
            for share in shares
        }
    views = {f" [{name}]": table.with_columns(patterns) for name, patterns in (subsets or {}).items()} or {
        "": table
    }

    entries = []
    rng = np.random.RandomState(seed)
    for plan_name, plan in plans.items():
        plan = [
            (train[stratified_sample(y[train], max_train_rows or len(y), rng)], test) for train, test in plan
        ]
        entries.append(_Entry(BASELINE + plan_name, DummyClassifier(), table, plan))
        entries += [
            _Entry(name + view_name + plan_name, estimator, view, plan)
            for view_name, view in views.items()
            for name, estimator in models.items()
            if name != BASELINE
        ]
    for entry in entries:
        _forecast(entry, y, limit_s, say)
    _run([entry for entry in entries if not entry.failure], y, groups, progress)
    return Comparison(
        tuple(classes.tolist()),
        {x.name: summarise(x.trials, classes.tolist(), x.table.columns) for x in entries if not x.failure},
        {x.name: x.failure for x in entries if x.failure},
        {
            x.name: (x.estimator, x.table.columns)
            for x in entries
            if not x.failure and not isinstance(x.estimator, DummyClassifier)
        },
    )


def _checked(split: Split, table: Table) -> Split:
    train, test = (np.arange(len(table.y))[rows] for rows in split)
    units = np.arange(len(table.y)) if table.groups is None else table.groups
    if not len(train) or not len(test) or np.isin(units[test], units[train]).any():
        raise InputError("a split needs training rows and test rows that share no row and no group")
    if table.train_only is not None and np.isin(units[test], units[table.train_only]).any():
        raise InputError("a split tests on rows that may only train; move them to its training side")
    return train, test


def _forecast(entry: _Entry, y: Ints, limit_s: float | None, say: Callable[[str], object]) -> None:
    """Announce a slow model, and mark one beyond the limit as not run."""
    rows = max(len(train) for train, _ in entry.splits)
    try:
        seconds = len(entry.splits) * estimate_seconds(entry.estimator, entry.table.X, y, rows=rows)
    except Exception:  # it may only dislike the sample; if not, the real fit will fail and be reported
        return
    forecast = f"about {in_words(seconds)} on {rows:,} rows"
    if limit_s is not None and seconds > limit_s:
        entry.failure = f"not run, as it would take {forecast}; pass --max-train-rows 10000, or --allow-slow"
        say(f"{entry.name}: {entry.failure}")
    elif seconds > WORTH_SAYING_S:
        say(f"{entry.name} will take {forecast}; --max-train-rows makes it quicker.")


def _run(entries: list[_Entry], y: Ints, groups: Ints | None, progress: Callable[[int, int], object]) -> None:
    """Fill in each entry's trials or failure. Those with the same steps and splits fit the steps once."""
    teams: dict[tuple[int, int, str], list[_Entry]] = {}
    for entry in entries:
        teams.setdefault((id(entry.table), id(entry.splits), _describe(entry.plan()[0])), []).append(entry)
    done, total = 0, sum(len(entry.splits) for entry in entries)
    for team in teams.values():
        for train, test in team[0].splits:
            fold = _Fold(team[0].table.X, y, groups, train, test)
            for entry in team:
                try:
                    if not entry.failure:
                        entry.trials.append(fold.trial(*entry.plan()))
                except Exception as error:  # whatever one model raises, the others' results stand
                    entry.failure = f"{type(error).__name__}: {error}".splitlines()[0]
                done += 1
                progress(done, total)


def _describe(steps: list[SklearnEstimator]) -> str:
    try:
        return fingerprint(steps)
    except Exception:  # a step that holds a lambda cannot be hashed, and is then shared with nothing
        return str([id(step) for step in steps])


@dataclass
class _Fold:
    """One split, with its steps fitted on first use."""

    X: Floats
    y: Ints
    groups: Ints | None
    train: Ints
    test: Ints
    prepared: Prepared | None = None
    prepare_s: float = 0.0

    def trial(self, steps: list[SklearnEstimator], model: SklearnEstimator) -> Trial:
        if self.prepared is None:
            self.prepared, self.prepare_s = timed(
                lambda: prepare(steps, self.X[self.train], self.y[self.train])
            )
        X, y, transformers = self.prepared
        options: dict[str, Any] = {}
        if isinstance(model, NestedChoiceClassifier) and self.groups is not None and not steps:
            options["groups"] = self.groups[self.train]
        fitted, fit_s = timed(lambda: fit_member(model, X.copy(), y, **options))
        proba = member_proba(fitted, transform(transformers, self.X[self.test]), self.y.max() + 1)
        if not np.isfinite(proba).all():
            raise ValueError("the model gave probabilities that are not numbers")
        return Trial(
            self.y[self.test],
            proba,
            self.prepare_s + fit_s,
            X.shape[1],
            _importances(fitted, transformers, self.X.shape[1]),
        )


def _importances(
    model: SklearnEstimator, transformers: list[SklearnEstimator], n_columns: int
) -> Floats | None:
    """The model's rating of the table's columns, if it gives one and the steps did not mix columns."""
    rating = getattr(model, "feature_importances_", None)
    names = originals = np.array([f"x{column}" for column in range(n_columns)], dtype=object)
    for step in transformers:
        if not hasattr(step, "get_feature_names_out"):
            return None
        names = step.get_feature_names_out(names)
    if rating is None or not set(names) <= set(originals):
        return None
    by_name = dict(zip(names, rating, strict=True))
    return np.array([by_name.get(name, 0.0) for name in originals])
