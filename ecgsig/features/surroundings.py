"""Columns for the few beats before and after each, which place the edges of a change of rhythm."""

import numpy as np

from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.fusion import across_leads
from ecgsig.features.timing import LEAST_JITTER, LONGER
from ecgsig.features.usual import USUAL_REACH
from ecgsig.leads.running import filled, running_mean, running_quantile, shifted
from ecgsig.templates.history import RHYTHM_REACH
from ecgsig.templates.windows import RESTING_RR_S, compare

_REACH = 6  # Beats: half of the shortest atrial fibrillation.
_LARGEST_STEP = 0.25  # In log RR. One premature beat must not look like lasting irregularity.
_WIDE = 48  # Beats to each side: most of a minute.
_SERIES = ("rr_step", "rr_novelty", "p_like_previous", "p_like_second", "p_size")
# Flags, chances and correlations are brought to the size of the log ratios.
_SCALES = np.array([0.2] * 4 + [1, 1, 0.15, 0.15, 0.5] * 3, np.float32)[:, None]

SURROUNDINGS = tuple(f"{name}{side}" for side in ("", "_before", "_after") for name in _SERIES)
CONTEXT = 14 + len(SURROUNDINGS)


@column_group(SURROUNDINGS, needs=["rr_s", "p_coordinates", "ordinary", "weight"])
def surroundings(table: ColumnTable) -> Columns:
    """``(beats,)`` columns, among ordinary beats: each beat's own, and the means to either side.

    ``rr_novelty`` is the least step to one of the three intervals before, which ectopy repeats.
    """
    ordinary, p = table["ordinary"].any(axis=0), table["p_coordinates"]
    missing = np.where(ordinary, np.float32(0), np.float32(np.nan))
    rr = np.log(table["rr_s"]) + missing + shifted(missing, -1)
    steps = np.minimum(np.abs(rr - np.array([shifted(rr, -apart) for apart in (1, 2, 3)])), _LARGEST_STEP)
    (like_previous, _, size, _), like_second = compare(p, shifted(p, -1)), compare(p, shifted(p, -2))[0]
    waves = across_leads(np.array([like_previous, like_second, size]), table["weight"])
    series = np.concatenate(([steps[0], np.fmin.reduce(steps)], waves + missing))
    sides = running_mean(series, _REACH, 0), running_mean(shifted(series, 1), 0, _REACH)
    return stacked(SURROUNDINGS, np.concatenate((series, *sides)))


@column_group(["context"], needs=[*SURROUNDINGS, "beat_chance", "quality"])
def context(table: ColumnTable) -> Columns:
    """``(CONTEXT, beats)``: what the network knows besides the waveforms. A missing value is zero."""
    rr = np.log(table["rr_s"] / np.float32(RESTING_RR_S))
    previous, following = shifted(rr, -1), shifted(rr, 1)
    local, step = running_quantile(rr, RHYTHM_REACH, RHYTHM_REACH), rr - previous
    jitter = running_quantile(np.abs(step), USUAL_REACH, USUAL_REACH, 0.4) + LEAST_JITTER
    wide, longer = running_quantile(rr, _WIDE, _WIDE), running_quantile(rr, USUAL_REACH, USUAL_REACH, LONGER)
    timing = (
        *(rr, *(rr - other for other in (previous, following, local, shifted(rr, -2), wide, longer))),
        *((rr + following) / 2 - local, jitter, step / jitter / 30),
    )
    doubts = (rr != rr, following != following, 1 - table["beat_chance"], 1 - table["quality"])
    rows = np.concatenate((np.array([*timing, *doubts], np.float32), table.stack(SURROUNDINGS)))
    rows[len(timing) :] *= _SCALES
    return {"context": filled(rows)}
