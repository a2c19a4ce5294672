"""Columns for recognising atrial fibrillation: intervals without pattern, and no steady P wave."""

import numpy as np

from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.fusion import across_leads, by_quality, ranked_names
from ecgsig.leads.running import filled, running_mean, running_quantile, shifted

_TIMING = ("local_rr_s", "rr_jitter", "rr_least_jitter", "rr_jitter_nearby", "rr_spread", "rr_repeats")
_P_WAVE = ("usual_p_clarity", "p_steadiness", "p_steadiness_before", "p_steadiness_after", "sinus_p_clarity")
_OWN = (
    *ranked_names(_P_WAVE),
    *("conducted_jitter_before", "conducted_jitter_after", "jitter_two_apart", "ventricular_share"),
)
_REACH = 16  # Beats: about as short an episode as can be told from a burst of ectopy.
_JITTER_QUANTILE = 0.4  # Below the median, so that ectopy in half the intervals is not irregularity.

ATRIAL_RHYTHM = _TIMING + _OWN


@column_group(_OWN, needs=["ventricular_odds", "weight", "rr_s", *_P_WAVE])
def atrial_rhythm(table: ColumnTable) -> Columns:
    """``(beats,)`` columns. Intervals next to ventricular beats tell nothing of the atria."""
    ventricular = across_leads(table["ventricular_odds"], table["weight"]) > 0
    beside = ventricular | np.concatenate((ventricular[-1:], ventricular[:-1]))
    conducted = np.where(beside, np.nan, np.log(table["rr_s"]))
    step, double_step = (np.abs(conducted - shifted(conducted, -apart)) for apart in (1, 2))
    clarity = np.where(table["weight"] > 0, filled(table["usual_p_clarity"]), np.nan)
    return {
        **stacked(ranked_names(_P_WAVE), by_quality(table.stack(_P_WAVE), clarity)),
        "conducted_jitter_before": running_quantile(step, _REACH, 0, _JITTER_QUANTILE),
        "conducted_jitter_after": running_quantile(step, 0, _REACH, _JITTER_QUANTILE),
        "jitter_two_apart": running_quantile(double_step, _REACH, _REACH, _JITTER_QUANTILE),
        "ventricular_share": running_mean(ventricular, _REACH, _REACH),
    }
