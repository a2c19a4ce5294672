"""Support vector machines for many classes."""

from itertools import combinations

import numpy as np
from scipy.linalg import hadamard
from sklearn.svm import SVC, LinearSVC

from ecgsig.arrays import Floats, Ints
from ecgsig.errors import InputError

from ._base import Seed
from ._kernels import KernelMachine

GRAM_ROWS = 6000
"""Up to this many rows, the whole kernel matrix (288 MB) is computed once and shared by all the machines."""


class SVMClassifier(KernelMachine):
    """Binary machines from libsvm, combined in one of three ways.

    scikit-learn's own combiners give no probabilities for classes of one or two rows, and its random output
    codes can give two classes the same code word. Scale the columns first.

    Parameters
    ----------
    kernel
        ``"linear"``, ``"poly"``, ``"rbf"``, or ``"puk"`` for Pearson VII with omega 1. libsvm lacks the last,
        so above 6,000 rows it is approximated on 500 landmark rows.
    scheme
        ``"ovo"``: one against one, by votes. ``"ova"``: one against all. ``"ecoc"``: Hadamard
        error-correcting codes, decoded by hinge loss, which is the Hamming distance weighted by each
        machine's margin.
    C, gamma, degree
        As in ``SVC``. The default `gamma` is one over the columns' summed variance.
    random_state
        A seed, which makes the result repeatable.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ecgsig import tabular
    >>> X, y = load_iris(return_X_y=True)
    >>> model = tabular.SVMClassifier(kernel="puk")
    >>> model.fit(X, y).predict(X[:1])
    array([0])
    """

    def __init__(
        self,
        *,
        kernel: str = "rbf",
        scheme: str = "ovo",
        C: float = 1.0,
        gamma: float | None = None,
        degree: int = 2,
        random_state: Seed = None,
    ) -> None:
        self.kernel = kernel
        self.scheme = scheme
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.random_state = random_state

    def _solve(self, X: Floats, y: Ints, rng: np.random.RandomState) -> None:
        self.code_ = code_matrix(self.scheme, y.max() + 1)
        if self.kernel == "puk" and len(X) > GRAM_ROWS:
            self._solve_on_landmarks(X, y, rng)
            return
        # libsvm keeps the kernel's diagonal in double precision and the rest in single. On nearly equal rows,
        # such as SMOTE makes, the mismatch can send it round in circles. Rounding first removes the mismatch,
        # and the limit on iterations covers the kernels that it computes itself.
        gram = self._gram(X, X).astype(np.float32) if len(X) <= GRAM_ROWS else None
        machine = SVC(
            kernel=self.kernel if gram is None else "precomputed",
            C=self.C,
            gamma=self.gamma_,
            degree=self.degree,
            coef0=1,
            max_iter=max(10**6, 100 * len(X)),
        )
        weights, self.offsets_ = np.zeros((len(X), self.code_.shape[1])), np.zeros(self.code_.shape[1])
        for number, sides in enumerate(self.code_[y].T):
            rows = np.flatnonzero(sides)
            machine.fit(X[rows] if gram is None else gram[np.ix_(rows, rows)], sides[rows])
            weights[rows[machine.support_], number] = machine.dual_coef_[0]
            self.offsets_[number] = machine.intercept_[0]
        support = weights.any(axis=1)
        self.vectors_, self.weights_ = X[support], weights[support]

    def _solve_on_landmarks(self, X: Floats, y: Ints, rng: np.random.RandomState) -> None:
        self.vectors_, basis = self._landmarks(X, y, rng)
        coordinates = self._gram(X, self.vectors_) @ basis
        machines = [
            LinearSVC(C=self.C, loss="hinge", random_state=rng).fit(
                coordinates[sides != 0], sides[sides != 0]
            )
            for sides in self.code_[y].T
        ]
        self.weights_ = basis @ np.vstack([machine.coef_ for machine in machines]).T
        self.offsets_ = np.concatenate([machine.intercept_ for machine in machines])

    def _scores(self, values: Floats) -> Floats:
        if len(self.code_) == 2:
            return values @ self.code_.T
        if self.scheme == "ova":
            return values
        if self.scheme == "ecoc":
            return -np.column_stack([np.maximum(1 - values * word, 0).mean(axis=1) for word in self.code_])
        votes = np.sign(values) @ self.code_.T / 2
        return votes + np.tanh(values) @ self.code_.T / (2 * len(self.code_))  # margins only break ties


def code_matrix(scheme: str, n_classes: int) -> Ints:
    """``(classes, machines)``: the side, 1 or -1, that a machine puts a class on, or 0 if it ignores it."""
    identity = np.eye(n_classes, dtype=int)
    if scheme not in ("ovo", "ova", "ecoc"):
        raise InputError(f"scheme must be 'ovo', 'ova' or 'ecoc', not {scheme!r}")
    if scheme == "ovo" or n_classes == 2:
        return np.column_stack([identity[b] - identity[a] for a, b in combinations(range(n_classes), 2)])
    if scheme == "ova":
        return 2 * identity - 1
    # Any two rows of a Hadamard matrix differ in half their places.
    words = hadamard(2 ** int(n_classes - 1).bit_length())[:n_classes]
    return words[:, 1:]
