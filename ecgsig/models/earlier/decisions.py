"""What only a model of format 1 or 2 decides by."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.leads.running import running_mean
from ecgsig.odds import chance_of

_SUREST = 1e-7


@dataclass(frozen=True)
class EarlierDecisions:
    """The defaults are what release 0.1.0 held in its code.

    Attributes
    ----------
    version
        Of the format in which it was trained.
    af_reach
        The chance of atrial fibrillation is averaged over that many beats to each side.
    af_against_s
        What the decoded chance of atrial fibrillation takes from the log odds of S.
    most_v_over_q
        No beat is Q if V is more times as likely than this.
    """

    version: int = 1
    af_reach: int = 16
    af_against_s: float = 3.0
    most_v_over_q: float = 2.0

    def af_odds(self, own: Floats) -> Floats:
        chance = running_mean(chance_of(own), self.af_reach, self.af_reach).astype(float)
        return np.log((chance + _SUREST) / (1 + _SUREST - chance))
