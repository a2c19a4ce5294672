"""What the other beats say of whether an early one is atrial ectopy, sinus arrhythmia or fibrillation."""

import numpy as np

from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.atrial import LEAST_SCATTER, SINUS_REACH
from ecgsig.features.fusion import across_leads
from ecgsig.features.network import NETWORK
from ecgsig.features.usual import local_mean, or_else
from ecgsig.leads.running import filled, running_mean
from ecgsig.odds import chance_of

ATRIAL_ECTOPY = ("ectopic_p_likeness", "af_nearby", "network_af_chance", "run_speeding")

# These were chosen by cross-validation.
_SINUS_CHANCE = 0.3  # A sinus beat's greatest chance of S.
_PRIOR_BEATS = 3  # The template starts from this many sinus P waves, so that one noisy beat cannot make it.
_AF_REACH = 50  # Beats to each side.
_WARMING_UP, _ENDLESS_RUN = 0.15, 21  # An ectopic focus speeds up by this much. Beats, if no start is near.
_DEVIATIONS_PER_MEAN = 1.25  # Of a normal distribution's absolute values.


@column_group(ATRIAL_ECTOPY[:1], needs=["p_coordinates", "ordinary", "weight", *NETWORK])
def ectopic_p(table: ColumnTable) -> Columns:
    """``(beats,)``: 1 if the ectopic P template is the sinus P wave, and nearer 0 the more it stands out.

    One P wave is easily lost in noise, so the template is the mean over all beats that the network suspects.
    Its distance is in standard deviations of the sinus beats' own P waves.
    """
    p, ordinary = table["p_coordinates"], table["ordinary"]
    ventricular, _, atrial, _ = chance_of(table.stack(NETWORK))
    suspected = atrial * (1 - ventricular)
    sinus = or_else(ordinary & (suspected < _SINUS_CHANCE), ordinary)
    change = p - local_mean(p, sinus, SINUS_REACH)
    scatter = np.abs(change) @ (sinus / sinus.sum(axis=1, keepdims=True, dtype=np.float32))[..., None]
    shares = ordinary * np.square(suspected)
    template = change @ (shares / (shares.sum(axis=1, keepdims=True) + _PRIOR_BEATS))[..., None]
    distance = np.square(template / (_DEVIATIONS_PER_MEAN * scatter + LEAST_SCATTER)).sum(axis=1)
    return {"ectopic_p_likeness": np.exp(-across_leads(distance, table["weight"]))}


@column_group(ATRIAL_ECTOPY[1:3], needs=["af_odds", "network_af_odds"])
def fibrillation_nearby(table: ColumnTable) -> Columns:
    """``(beats,)`` chances. An irregular stretch that only the network takes for fibrillation is ectopy."""
    return {
        "af_nearby": running_mean(chance_of(table["af_odds"]), _AF_REACH, _AF_REACH),
        "network_af_chance": chance_of(table["network_af_odds"]),
    }


@column_group(ATRIAL_ECTOPY[3:], needs=["rr_s", "beats_into_run"])
def run_speeding(table: ColumnTable) -> Columns:
    """``(beats,)`` how far the log RR has fallen since the last abrupt change, beyond a focus's warming up.

    An ectopic run starts at about its own rate, whereas the sinus node gets there by degrees.
    """
    rr = np.log(table["rr_s"])
    first = np.arange(len(rr)) + 1 - filled(table["beats_into_run"], _ENDLESS_RUN).astype(int)
    return {"run_speeding": np.fmax(rr.take(np.maximum(first, 1), mode="clip") - rr - _WARMING_UP, 0)}
