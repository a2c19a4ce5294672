"""Which rows train and which test."""

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from ecgsig.arrays import Ints, Mask
from ecgsig.errors import InputError

from ._base import Split, few_rows_expected


def _mixed_order(y: Ints, rng: np.random.RandomState) -> Ints:
    """A random order of the rows, class by class."""
    shuffled = rng.permutation(len(y))
    return shuffled[np.argsort(y[shuffled], kind="stable")]


def stratified_sample(y: Ints, size: int, rng: np.random.RandomState) -> Ints:
    """About `size` rows in the classes' proportions, with at least one of each class."""
    if size >= len(y):
        return np.arange(len(y))
    order = _mixed_order(y, rng)
    evenly = np.linspace(0, len(y) - 1, size).round().astype(int)
    firsts = np.unique(y[order], return_index=True)[1]
    return np.sort(order[np.union1d(evenly, firsts)])


def stratified_folds(
    y: Ints, folds: int, rng: np.random.RandomState, groups: Ints | None = None
) -> list[Split]:
    """Up to `folds` splits that test every row once and keep each group on one side.

    Rows are dealt out like cards. Unlike ``StratifiedKFold``, that works however small the classes are.
    """
    fold = np.zeros(len(y), dtype=int)
    if groups is None:
        fold[_mixed_order(y, rng)] = np.arange(len(y)) % folds
    elif (n_groups := len(np.unique(groups))) <= folds:
        fold = np.unique(groups, return_inverse=True)[1]
    else:
        # The stratified splitter is slow with very many groups, which by then balance themselves.
        stratify = np.bincount(y).max() >= folds and n_groups <= 2000
        splitter = (StratifiedGroupKFold if stratify else GroupKFold)(folds, shuffle=True, random_state=rng)
        with few_rows_expected():
            for number, (_, test) in enumerate(splitter.split(y, y, groups)):
                fold[test] = number
    return [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in np.unique(fold)]


def holdout(y: Ints, train_share: float, rng: np.random.RandomState, groups: Ints | None = None) -> Split:
    """One random split: stratified, or else with `train_share` of the groups on the training side."""
    tested = np.zeros(len(y), dtype=bool)
    if groups is None:
        due = np.floor(rng.uniform() + np.arange(len(y) + 1) * (1 - train_share))
        tested[_mixed_order(y, rng)] = np.diff(due) > 0
        if tested.all() or not tested.any():
            tested[rng.randint(len(y))] ^= True
    else:
        names = rng.permutation(np.unique(groups))
        tested = np.isin(groups, names[: max(1, min(round(len(names) * (1 - train_share)), len(names) - 1))])
    return np.flatnonzero(~tested), np.flatnonzero(tested)


def plan_splits(
    y: Ints,
    *,
    groups: Ints | None = None,
    train_only: Mask | None = None,
    folds: int = 10,
    repeats: int = 1,
    train_share: float | None = None,
    seed: int = 0,
) -> list[Split]:
    """Repeated stratified folds or, given `train_share`, repeated random splits.

    No group has rows on both sides of a split. Rows marked `train_only`, and the other rows of their groups,
    are on the training side of every split.
    """
    if folds < 2 or repeats < 1 or not (train_share is None or 0 < train_share < 1):
        raise InputError("splitting needs at least 2 folds, at least 1 repeat and a share between 0 and 1")
    kept = np.zeros(len(y), dtype=bool) if train_only is None else train_only
    if groups is not None:
        kept = np.isin(groups, groups[kept])
    free, always = np.flatnonzero(~kept), np.flatnonzero(kept)
    free_groups = None if groups is None else groups[free]
    units = len(free) if free_groups is None else len(np.unique(free_groups))
    if units < (1 if len(always) else 2):
        raise InputError("too few rows or groups to both train and test; add more")
    rng = np.random.RandomState(seed)
    splits = []
    for _ in range(repeats):
        if train_share is None:
            splits += stratified_folds(y[free], folds, rng, free_groups)
        else:
            splits.append(holdout(y[free], train_share, rng, free_groups))
    return [(np.union1d(free[train], always), free[test]) for train, test in splits]
