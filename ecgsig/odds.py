"""Log odds, in which every classifier answers."""

import numpy as np

from ecgsig.arrays import Floats

_SUREST = 50  # Keeps the exponential within float32.


def chance_of(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-log_odds, _SUREST)))
