"""Columns for recognising atrial fibrillation: intervals without pattern, and no steady P wave."""

import numpy as np

from ecgsig.arrays import Mask
from ecgsig.features.description import Description
from ecgsig.features.table import Table, by_quality
from ecgsig.leads.running import running_mean, running_quantile, shifted

_TIMING = ("local_rr_s", "rr_jitter", "rr_least_jitter", "rr_jitter_nearby", "rr_spread", "rr_repeats")
_P_WAVE = ("usual_p_clarity", "p_steadiness", "p_steadiness_before", "p_steadiness_after", "sinus_p_clarity")


def atrial_rhythm_columns(beats: Description, ventricular: Mask) -> Table:
    """``(beats,)`` columns. Intervals next to ``ventricular`` beats say nothing of the atria."""
    conducted = np.where(ventricular | np.roll(ventricular, 1), np.nan, np.log(beats.per_beat["rr_s"]))
    step = np.abs(conducted - shifted(conducted, -1))
    clarity = np.where(beats.weight > 0, np.nan_to_num(beats.per_lead["usual_p_clarity"]), np.nan)
    return {
        **{name: beats.per_beat[name] for name in _TIMING},
        **by_quality({name: beats.per_lead[name] for name in _P_WAVE}, clarity),
        "conducted_jitter_before": running_quantile(step, 16, 0, 0.4),
        "conducted_jitter_after": running_quantile(step, 0, 16, 0.4),
        "jitter_two_apart": running_quantile(np.abs(conducted - shifted(conducted, -2)), 16, 16, 0.4),
        "ventricular_share": running_mean(ventricular, 16, 16),
    }
