"""Making probabilities mean what they say on patients that the classifier has not seen."""

import numpy as np
from scipy.optimize import minimize

from ecgsig.arrays import Floats, Mask
from ecgsig.models.model import chance_of

_UNCHANGED = np.array([1.0, 0.0])
_PRIOR_BEATS = 10.0  # Pulls towards no correction, which decides where there are few beats.


def fit_calibration(log_odds: Floats, yes: Mask) -> Floats:
    """The slope and offset that best fit out-of-fold log odds to the truth (Platt, 1999)."""
    inputs = np.array([log_odds, np.ones(len(log_odds))], np.float64)

    def loss(line: Floats) -> tuple[float, Floats]:
        corrected, change = line @ inputs, line - _UNCHANGED
        surprise = np.logaddexp(0, np.where(yes, -corrected, corrected)).sum()
        return surprise + _PRIOR_BEATS * change @ change, inputs @ (
            chance_of(corrected) - yes
        ) + 2 * _PRIOR_BEATS * change

    return minimize(loss, _UNCHANGED, jac=True, bounds=[(0.2, 5), (None, None)]).x.astype(np.float32)
