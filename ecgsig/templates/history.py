"""What a template remembers of its beats: when they came, and how surely they were beats.

Ratios of intervals are logarithms, so zero is on time and less is early. A run is a series of like beats.
What is measured at its ends counts once for the run, so a long tachycardia cannot outweigh the premature
beats that came before it.
"""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns
from ecgsig.leads.running import running_quantile, shifted
from ecgsig.templates.windows import dot, norm

RHYTHM_REACH = 8
"""Beats to each side whose median interval is the local rhythm."""

_RECENT = 3  # Intervals before a beat that show the rhythm which it interrupts.
_SAME_RUN = 0.85  # The correlation of two beats in a row.
_EARLY_FOR_RHYTHM, _EARLY_FOR_NEXT = np.log(0.9), np.log(0.8)  # Sinus rhythm varies less.
_RESTING_S, _LEAST_REST = (0.42, 0.57), 0.02  # From 140 a minute down to 105, a beat is ever more at rest.


def beat_history(shapes: Floats, windows: Floats, weight: Floats, rr_s: Floats) -> Columns:
    """``(beats,)`` series, NaN where one does not apply. ``windows`` are the ``shapes`` at their own size."""
    rr = np.log(rr_s)
    previous, following = shifted(rr, -1), shifted(rr, 1)
    local = running_quantile(rr, RHYTHM_REACH, RHYTHM_REACH)
    recent = shifted(running_quantile(rr, _RECENT, 0), -1)
    like_previous = (weight * dot(shapes, shifted(shapes, -1))).sum(axis=0)
    size = (weight * np.log(norm(windows) + np.float32(1e-9))).sum(axis=0)
    starts, ends = like_previous < _SAME_RUN, shifted(like_previous, 1) < _SAME_RUN
    at_start, at_end, within = (
        np.where(x, np.float32(0), np.float32(np.nan)) for x in (starts, ends, ~starts)
    )
    early = (rr - local < _EARLY_FOR_RHYTHM) | (rr - following < _EARLY_FOR_NEXT)
    slowness = np.interp(np.fmin(rr_s, _RESTING_S[1]), _RESTING_S, (_LEAST_REST, 1))
    return {
        "log_rr": rr,
        "rr_vs_local": rr - local,
        "rr_vs_next": rr - following,
        "rr_vs_recent": rr - recent,
        "early_share": early,
        "rest_share": np.where(early, _LEAST_REST, slowness),
        "run_jitter": np.abs(rr - previous) + within + shifted(within, -1),
        "run_rr": rr + within,
        "start_share": starts,
        "lone_share": (ends + at_start),
        "start_rr": rr + at_start,
        "start_rr_squared": rr * rr + at_start,
        "start_prematurity": rr - recent + at_start,
        "start_change": 1 - like_previous + at_start,
        "start_growth": size - shifted(size, -1) + at_start,
        "end_pause": following - rr + at_end,
        "compensation": np.log((rr_s + shifted(rr_s, 1)) / 2) - local + at_start + at_end,
        "like_previous": like_previous,
    }
