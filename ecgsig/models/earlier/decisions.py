"""How a model of format 1 or 2 blends its log odds. Its calibration was fitted to this."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import ColumnTable
from ecgsig.leads.running import filled, running_mean
from ecgsig.odds import chance_of

_FAR = 1e6  # A beat with no lookalike at all is infinitely far from one.
_SUREST = 1e-7


@dataclass(frozen=True)
class EarlierDecisions:
    """The defaults are what release 0.1.0 held in its code.

    Attributes
    ----------
    version
        Of the format in which it was trained.
    lookalike_shares, lookalike_falloff
        How much of a beat's log odds comes from its lookalikes, for each task of the stage ``beats``. That is
        halved when the nearest is one over the falloff away.
    doubt_power
        The falloff shrinks by this power of the chance that a beat and its neighbours are real and clean.
    af_reach
        The chance of atrial fibrillation is averaged over that many beats to each side.
    af_against_s
        What atrial fibrillation takes from the log odds of S.
    most_v_over_q
        No beat is Q if V is more times as likely than this.
    """

    version: int = 1
    lookalike_shares: tuple[float, ...] = (0.7, 0.3, 0.0, 0.35)
    lookalike_falloff: tuple[float, ...] = (0.0,) * 4
    doubt_power: float = 8.0
    af_reach: int = 16
    af_against_s: float = 3.0
    most_v_over_q: float = 2.0

    def af_odds(self, own: Floats) -> Floats:
        chance = running_mean(chance_of(own), self.af_reach, self.af_reach).astype(float)
        return np.log((chance + _SUREST) / (1 + _SUREST - chance))

    def blended(self, odds: Floats, table: ColumnTable, in_af: Floats) -> Floats:
        """``(tasks, beats)`` log odds, the last of which is that of S."""
        odds, atrial = odds.copy(), len(odds) - 1
        sure = running_mean(table["quality"] * table["beat_chance"], 1, 1) ** self.doubt_power
        for task, share in enumerate(self.lookalike_shares):
            if share:
                alike = table["same_timing" if task == atrial else "same_shape"]
                distance = np.minimum(alike.distance[:, 0], _FAR) * self.lookalike_falloff[task] * sure
                odds[task] += share * filled(alike.mean(odds[task]) - odds[task]) / (1 + distance**2)
        odds[atrial] -= self.af_against_s * in_af
        return odds
