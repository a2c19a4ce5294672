"""Heart-rate turbulence: how the sinus node speeds up, and then slows, after a lone V beat."""

import numpy as np

from ecgsig.beats import Beats

BEFORE, AFTER = 5, 15  # NN intervals around the early one and the pause.
MOST_COUPLING, LEAST_PAUSE, MOST_CHANGE = 0.8, 1.2, 0.2  # Of the mean of those before.
RANGE_MS, LARGEST_STEP_MS = (300, 2000), 200
FEWEST_BEATS = 5

_SLOPE = (np.arange(5) - 2) / 10  # The least-squares slope of five values.


def turbulence_measures(beats: Beats) -> dict[str, float]:
    """From the mean of the intervals around the V beats that pass the usual filters."""
    rr_ms, at = 1000 * beats.rr_s, np.flatnonzero(beats.labels == "V")
    at = at[(at >= BEFORE) & (at + 1 + AFTER < len(beats))]
    nn_ms = np.where(beats.is_nn(), rr_ms, np.nan)
    before, after = nn_ms[at[:, None] + np.arange(-BEFORE, 0)], nn_ms[at[:, None] + 2 + np.arange(AFTER)]
    usual, around = before.mean(axis=1), np.hstack((before, after))
    human_ms, steps_ms = (
        around * beats.time_scale,
        np.hstack((np.diff(before), np.diff(after))) * beats.time_scale,
    )
    kept = (rr_ms[at] <= MOST_COUPLING * usual) & (rr_ms[at + 1] >= LEAST_PAUSE * usual)
    kept &= np.all(np.abs(around / usual[:, None] - 1) <= MOST_CHANGE, axis=1)
    kept &= np.all((human_ms >= RANGE_MS[0]) & (human_ms <= RANGE_MS[1]), axis=1)
    kept &= np.all(np.abs(steps_ms) <= LARGEST_STEP_MS, axis=1)
    figures: dict[str, float] = {"turbulence_beats": int(kept.sum())}
    if kept.sum() >= FEWEST_BEATS:
        early, late = before[kept].mean(axis=0), after[kept].mean(axis=0)
        figures["turbulence_onset_pct"] = 100 * (late[:2].sum() / early[-2:].sum() - 1)
        figures["turbulence_slope_ms"] = np.correlate(late, _SLOPE, "valid").max()
    return figures
