"""A scikit-learn estimator as a model's classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Ints

_LEAST_PROBABILITY = 1e-4  # Some estimators answer exactly 0 or 1.


@dataclass(frozen=True)
class Estimator:
    """Wraps one that was fitted to the classes 0 and 1, on some ``columns`` of its stage."""

    fitted: Any
    columns: Ints

    def log_odds(self, matrix: Floats) -> Floats:
        no, yes = np.log(self.fitted.predict_proba(matrix[self.columns].T).T + _LEAST_PROBABILITY)
        return (yes - no).astype(np.float32)
