"""The twin support vector machine of Jayadeva, Khemchandani and Chandra."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.svm import LinearSVC

from ecgsig.arrays import Floats, Ints

from ._base import Seed
from ._kernels import KernelMachine


class TwinSVMClassifier(KernelMachine):
    """A plane for each class, close to its rows and at least a unit from all others. The nearest plane wins.

    The planes lie in the kernel's space, spanned by up to 500 landmark rows. Scale the columns first.

    Parameters
    ----------
    kernel, gamma, degree
        As in `SVMClassifier`.
    C
        The cost of the other classes coming too close. Both sides are averaged over their rows, so that a
        small class is not outweighed.
    ridge
        The penalty on a plane's coefficients, as in Shao's twin bounded machine.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.TwinSVMClassifier(random_state=0)
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self,
        *,
        kernel: str = "rbf",
        C: float = 1.0,
        ridge: float = 0.01,
        gamma: float | None = None,
        degree: int = 2,
        random_state: Seed = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.ridge = ridge
        self.gamma = gamma
        self.degree = degree
        self.random_state = random_state

    def _solve(self, X: Floats, y: Ints, rng: np.random.RandomState) -> None:
        self.vectors_, basis = self._landmarks(X, y, rng)
        points = np.c_[self._gram(X, self.vectors_) @ basis, np.ones(len(X))]
        planes = np.column_stack(
            [self._plane(points[y == k], points[y != k], rng) for k in range(y.max() + 1)]
        )
        planes /= np.maximum(np.linalg.norm(planes[:-1], axis=0), 1e-12)
        self.weights_, self.offsets_ = basis @ planes[:-1], planes[-1]

    def _plane(self, own: Floats, others: Floats, rng: np.random.RandomState) -> Floats:
        """Minimise ``(mean((own @ w)**2) + ridge * w @ w) / 2 + C * mean(max(0, 1 - others @ w))``."""
        # Whitening by the quadratic term leaves a linear SVM through the origin. Its solver wants two
        # classes, and a row mirrored onto the other side is the same constraint.
        factor = cholesky(own.T @ own / len(own) + self.ridge * np.eye(own.shape[1]), lower=True)
        whitened = solve_triangular(factor, (others if len(others) > 1 else others[[0, 0]]).T, lower=True).T
        sides = np.resize([1, -1], len(whitened))
        machine = LinearSVC(C=self.C / len(sides), loss="hinge", fit_intercept=False, random_state=rng)
        machine.fit(whitened * sides[:, None], sides)
        return solve_triangular(factor.T, machine.coef_[0])

    def _scores(self, values: Floats) -> Floats:
        return -np.abs(values)
