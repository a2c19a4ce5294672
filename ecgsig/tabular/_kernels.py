"""What the two kinds of support vector machine share: kernels, and probabilities from scores."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import clone
from sklearn.metrics.pairwise import euclidean_distances, pairwise_kernels
from sklearn.utils import check_random_state

from ecgsig.arrays import Floats, Ints
from ecgsig.errors import InputError

from ._base import Seed, TableClassifier, few_rows_expected
from ._folds import holdout, stratified_sample

KERNELS = ("linear", "poly", "rbf", "puk")
LANDMARKS = 500
"""The rank of the Nystrom approximation. With no more rows than this, it is exact."""
CALIBRATION_ROWS = 4000


def pearson_kernel(X: Floats, Y: Floats, *, omega: float = 1.0, sigma: float = 1.0) -> Floats:
    """The Pearson VII kernel: one half at distance ``sigma / 2``, with tails that thin as `omega` grows."""
    return (1 + 4 * (2 ** (1 / omega) - 1) / sigma**2 * euclidean_distances(X, Y, squared=True)) ** -omega


class KernelMachine(TableClassifier):
    """A classifier made of functions ``kernel(x, vectors_) @ weights_ + offsets_``.

    Subclasses find those in `_solve` and turn the functions' values into a score for each class in `_scores`.
    Probabilities are a softmax of the scores, at a temperature fitted on a held-out quarter of the rows, so
    the most probable class is always the one that the machine itself picks.
    """

    kernel: str
    gamma: float | None
    degree: int
    random_state: Seed
    vectors_: Floats
    weights_: Floats
    offsets_: Floats

    def _solve(self, X: Floats, y: Ints, rng: np.random.RandomState) -> None:
        raise NotImplementedError

    def _scores(self, values: Floats) -> Floats:
        raise NotImplementedError

    def _allows_nan(self) -> bool:
        return False

    def _fit(self, X: Floats, y: Ints) -> None:
        if self.kernel not in KERNELS:
            raise InputError(f"kernel must be one of {', '.join(KERNELS)}, not {self.kernel!r}")
        rng = check_random_state(self.random_state)
        self.gamma_ = float(self.gamma or 1 / (X.var(axis=0).sum() or 1))
        with few_rows_expected():
            self._solve(X, y, rng)
            sample = stratified_sample(y, CALIBRATION_ROWS, rng)
            self.sharpness_ = self._calibrate(X[sample], y[sample], rng)

    def _calibrate(self, X: Floats, y: Ints, rng: np.random.RandomState) -> float:
        train, test = holdout(y, 0.75, rng)
        seen, codes = np.unique(y[train], return_inverse=True)
        test = test[np.isin(y[test], seen)]
        if len(seen) < 2 or not len(test):
            return 1.0
        trial = clone(self)
        trial.gamma_ = self.gamma_
        trial._solve(X[train], codes, rng)
        scores = trial._scores(trial._values(X[test]))
        # As Platt does, aim a little short of certainty, or a flawless trial would give only 0 and 1.
        doubt = 1 / (len(test) + 2)
        aim = (seen == y[test, None]) * (1 - doubt) + doubt / len(seen)
        best = minimize_scalar(
            lambda t: -(aim * log_softmax(scores * np.exp(t), axis=1)).sum(), bounds=(-4, 6)
        )
        return float(np.exp(best.x))

    def _gram(self, X: Floats, Y: Floats) -> Floats:
        if self.kernel == "puk":  # as wide at half height as the RBF kernel of the same gamma
            return pearson_kernel(X, Y, sigma=2 * np.sqrt(np.log(2) / self.gamma_))
        return pairwise_kernels(
            X, Y, self.kernel, filter_params=True, gamma=self.gamma_, degree=self.degree, coef0=1
        )

    def _landmarks(self, X: Floats, y: Ints, rng: np.random.RandomState) -> tuple[Floats, Floats]:
        """Some rows, and a basis such that ``kernel(x, rows) @ basis`` are coordinates in kernel space."""
        rows = X[stratified_sample(y, LANDMARKS, rng)]
        strengths, axes = np.linalg.eigh(self._gram(rows, rows))
        real = strengths > max(strengths[-1] * 1e-10, 1e-300)
        return rows, axes[:, real] / np.sqrt(strengths[real])

    def _values(self, X: Floats) -> Floats:
        block = max(1, 2**23 // len(self.vectors_))  # 64 MB of kernel values at a time
        parts = [self._gram(X[i : i + block], self.vectors_) @ self.weights_ for i in range(0, len(X), block)]
        return np.vstack(parts) + self.offsets_

    def _proba(self, X: Floats) -> Floats:
        return softmax(self.sharpness_ * self._scores(self._values(X)), axis=1)
