"""Making probabilities mean what they say on patients that the classifier has not seen."""

import numpy as np
from scipy.optimize import minimize

from ecgsig.arrays import Floats, Ints
from ecgsig.labelling.model import calibrated

_PRIOR_BEATS = 20.0  # Pulls towards no correction, which decides for classes with few beats.


def fit_calibration(probabilities: Floats, targets: Ints) -> Floats:
    """The ``(classes, 2)`` slopes and offsets that best fit ``(classes, beats)`` out-of-fold probabilities."""
    unchanged = np.tile([1.0, 0.0], (len(probabilities), 1))
    truth = targets == np.arange(len(probabilities))[:, None]
    logs = np.log(probabilities + 1e-5, dtype=np.float64)

    def loss(flat: Floats) -> tuple[float, Floats]:
        change = flat.reshape(unchanged.shape) - unchanged
        corrected = calibrated(probabilities, unchanged + change)
        error = corrected - truth
        gradient = (
            np.column_stack(((error * logs).sum(axis=1), error.sum(axis=1))) + 2 * _PRIOR_BEATS * change
        )
        return -np.log(corrected[truth] + 1e-300).sum() + _PRIOR_BEATS * (change**2).sum(), gradient.ravel()

    bounds = [(0.2, 5), (None, None)] * len(probabilities)
    return (
        minimize(loss, unchanged.ravel(), jac=True, bounds=bounds)
        .x.reshape(unchanged.shape)
        .astype(np.float32)
    )
