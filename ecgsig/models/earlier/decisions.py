"""What only a model of format 1 or 2 decides by."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import ColumnTable
from ecgsig.features.network import NETWORK
from ecgsig.leads.running import filled, running_mean
from ecgsig.odds import chance_of

_SUREST, _SUREST_ODDS = 1e-7, 8.0
_FAR = 1e6  # A beat with no lookalike at all is infinitely far from one.
_LOOKALIKES = ("same_shape",) * 3 + ("same_timing",)


@dataclass(frozen=True)
class EarlierDecisions:
    """The defaults are what release 0.1.0 held in its code.

    Attributes
    ----------
    version
        Of the format in which it was trained.
    network_shares
        How much of the network's log odds is added to those of the beat's own trees, for V, F and S.
    lookalike_shares, lookalike_falloff
        How much of a beat's log odds comes from its lookalikes, for each task of the stage ``beats``. That is
        halved when the nearest is one over the falloff away, or a lone ectopic beat would follow normal ones.
    doubt_power
        In noise an odd beat is likelier an artefact, so the falloff shrinks by this power of the chance that
        it and its neighbours are beats in a clean lead.
    af_reach
        The chance of atrial fibrillation is averaged over that many beats to each side.
    af_against_s
        What the decoded chance of atrial fibrillation takes from the log odds of S.
    most_v_over_q
        No beat is Q if V is more times as likely than this.
    """

    version: int = 1
    network_shares: tuple[float, ...] = (0.0,) * 3
    lookalike_shares: tuple[float, ...] = (0.7, 0.3, 0.0, 0.35)
    lookalike_falloff: tuple[float, ...] = (0.0,) * 4
    doubt_power: float = 8.0
    af_reach: int = 16
    af_against_s: float = 3.0
    most_v_over_q: float = 2.0

    def class_odds(self, own: Floats, table: ColumnTable) -> Floats:
        """From the ``(tasks, beats)`` log odds of the trees, which are changed."""
        for odds, share, column in zip(own[1:], self.network_shares, NETWORK, strict=False):
            if share:
                odds += share * table[column].clip(-_SUREST_ODDS, _SUREST_ODDS)
        sure = running_mean(table["quality"] * table["beat_chance"], 1, 1) ** self.doubt_power
        for odds, share, falloff, kind in zip(
            own, self.lookalike_shares, self.lookalike_falloff, _LOOKALIKES, strict=True
        ):
            if share:
                distance = np.minimum(table[kind].distance[:, 0], _FAR) * falloff * sure
                odds += share * filled(table[kind].mean(odds) - odds) / (1 + distance**2)
        return own

    def af_odds(self, own: Floats) -> Floats:
        chance = running_mean(chance_of(own), self.af_reach, self.af_reach).astype(float)
        return np.log((chance + _SUREST) / (1 + _SUREST - chance))
