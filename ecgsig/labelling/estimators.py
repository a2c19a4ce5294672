"""A scikit-learn estimator as a model's classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.beats import CLASSES


@dataclass(frozen=True)
class Estimator:
    """Wraps one fitted to indices into `CLASSES`, some of which it may never have seen."""

    fitted: Any

    def predict(self, matrix: Floats) -> Floats:
        probabilities = np.zeros((len(CLASSES), matrix.shape[1]), np.float32)
        if matrix.shape[1]:
            probabilities[self.fitted.classes_] = self.fitted.predict_proba(matrix.T).T
        return probabilities
