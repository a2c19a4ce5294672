"""Naive Bayes with normal or kernel densities, after John and Langley."""

import numpy as np
from scipy.special import ndtr, softmax

from ecgsig.arrays import Floats, Ints
from ecgsig.errors import InputError

from ._base import TableClassifier

MAX_STEPS = 1024
"""A kernel density is tabulated on at most this many steps, so predicting needs no training rows."""
LEAST_CHANCE = 1e-75
"""No one column may rule a class out. Weka has the same floor."""


class NaiveBayesClassifier(TableClassifier):
    """Naive Bayes that skips missing values and knows each column's resolution.

    A value stands for an interval as wide as the column's mean gap between distinct values, and no class's
    spread is narrower than that interval. ``GaussianNB`` lacks this floor: a column that is constant within a
    small class gives that class an almost infinite density, and it then wins nearly every row.

    Parameters
    ----------
    density
        ``"normal"``, or ``"kernel"`` for a Gaussian on each value, of width range / sqrt(rows) within the
        class.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.NaiveBayesClassifier(density="kernel")
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(self, *, density: str = "normal") -> None:
        self.density = density

    def _fit(self, X: Floats, y: Ints) -> None:
        if self.density not in ("normal", "kernel"):
            raise InputError(f"density must be 'normal' or 'kernel', not {self.density!r}")
        self.log_prior_ = np.log(np.bincount(y) + 1.0)
        self.columns_ = []
        for column, values in enumerate(X.T):
            present = ~np.isnan(values)
            distinct = np.unique(values[present])
            if len(distinct) < 2:
                continue
            n_steps = len(distinct) - 1 if self.density == "normal" else min(len(distinct) - 1, MAX_STEPS)
            origin, step = float(distinct[0]), float(distinct[-1] - distinct[0]) / n_steps
            steps, labels = np.rint((values[present] - origin) / step), y[present]
            # A class that never has this value borrows everyone's, and so gains or loses little by it.
            samples = [steps[labels == k] if k in labels else steps for k in range(len(self.classes_))]
            if self.density == "normal":
                model = np.array([(sample.mean(), sample.std()) for sample in samples]).T
            else:
                model = np.column_stack([_kernel_chances(sample, n_steps) for sample in samples])
            self.columns_.append((column, origin, step, model))

    def _proba(self, X: Floats) -> Floats:
        scores = np.tile(self.log_prior_, (len(X), 1))
        for column, origin, step, model in self.columns_:
            present = ~np.isnan(X[:, column])
            steps = np.rint((X[present, column] - origin) / step)
            if self.density == "normal":
                chances = _chance(steps[:, None] - model[0], model[1])
            else:
                chances = model[steps.clip(0, len(model) - 1).astype(int)]
            scores[present] += np.log(np.maximum(chances, LEAST_CHANCE))
        return softmax(scores, axis=1)


def _chance(offset: Floats, spread: Floats | float) -> Floats:
    """The normal probability of one step at `offset` steps from the mean."""
    spread = np.maximum(spread, 1 / 6)  # three deviations each way fill one step
    # The lower tail keeps its precision far from the mean; the upper one would round to 1.
    return ndtr((0.5 - np.abs(offset)) / spread) - ndtr((-0.5 - np.abs(offset)) / spread)


def _kernel_chances(sample: Floats, n_steps: int) -> Floats:
    shares = np.bincount(sample.astype(int), minlength=n_steps + 1) / len(sample)
    bell = _chance(np.arange(-n_steps, n_steps + 1.0), np.ptp(sample) / np.sqrt(len(sample)))
    return np.convolve(bell, shares, mode="valid")
