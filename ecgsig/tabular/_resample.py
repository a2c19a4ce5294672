"""Steps that add or delete training rows. They have no ``transform``, so they cannot touch a test row."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ecgsig.arrays import Floats, Ints, Mask

from ._base import Seed, TableEstimator
from ._impute import OutlierMasker


class Resampler(TableEstimator):
    """A step for `Method` or for imbalanced-learn's pipeline."""

    def _resample(self, X: Floats, y: Ints) -> tuple[Floats, Ints]:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check the input. All the work is in `fit_resample`."""
        self._coded(X, y)
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, np.ndarray]:
        """The rows to train on, and their labels."""
        table, codes, classes = self._coded(X, y)
        table, codes = self._resample(table, codes)
        return table, classes[codes]


class PerClassSMOTE(Resampler):
    """imbalanced-learn's SMOTE, with as many neighbours as each class can spare. A lone row is copied.

    Parameters
    ----------
    k_neighbors
        The most neighbours to interpolate towards.
    growth
        Each class grows by this factor, but not beyond the largest class. ``None`` makes all as large as
        that.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> more_X, more_y = tabular.PerClassSMOTE(random_state=0).fit_resample(X[:60], y[:60])
    >>> len(more_y)
    100
    """

    def __init__(
        self, *, k_neighbors: int = 5, growth: float | None = None, random_state: Seed = None
    ) -> None:
        self.k_neighbors = k_neighbors
        self.growth = growth
        self.random_state = random_state

    def _allows_nan(self) -> bool:
        return False

    def _resample(self, X: Floats, y: Ints) -> tuple[Floats, Ints]:
        from imblearn.over_sampling import SMOTE

        rng = check_random_state(self.random_state)
        sizes = np.bincount(y)
        wanted = np.minimum(np.round(sizes * (self.growth or np.inf)), sizes.max()).astype(int)
        tables, labels = [X], [y]
        for k in np.flatnonzero(wanted > sizes):
            if sizes[k] == 1:
                tables.append(X[y == k].repeat(wanted[k] - 1, axis=0))
            else:
                neighbours = int(min(self.k_neighbors, sizes[k] - 1))
                smote = SMOTE(sampling_strategy={k: wanted[k]}, k_neighbors=neighbours, random_state=rng)
                tables.append(smote.fit_resample(X, y)[0][len(X) :])
            labels.append(np.full(wanted[k] - sizes[k], k))
        return np.vstack(tables), np.concatenate(labels)


class CaseDeletion(Resampler):
    """Deletes the training rows that have a missing value, unless that would delete a whole class."""

    def _resample(self, X: Floats, y: Ints) -> tuple[Floats, Ints]:
        return _without(np.isnan(X), X, y)


class OutlierDeletion(Resampler):
    """Deletes the training rows with an `OutlierMasker` outlier, unless that deletes a whole class."""

    def __init__(self, *, width: float = 3.0) -> None:
        self.width = width

    def _resample(self, X: Floats, y: Ints) -> tuple[Floats, Ints]:
        masked = OutlierMasker(width=self.width).fit_transform(X)
        return _without(np.isnan(masked) & ~np.isnan(X), X, y)


def _without(bad_cells: Mask, X: Floats, y: Ints) -> tuple[Floats, Ints]:
    unwanted = bad_cells.any(axis=1)
    kept = ~unwanted | ~np.isin(y, y[~unwanted])
    return X[kept], y[kept]
