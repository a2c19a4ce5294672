"""Columns for when a beat comes. Ratios of intervals are logarithms, so zero is on time and less is early."""

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.features.table import Table
from ecgsig.jit import kernel
from ecgsig.leads.running import median, running_mean, running_quantile, shifted

_SAME_RATE = 0.14  # A step in RR larger than this starts or ends a run. The sinus node changes more gently.
_LONGEST_RUN = 200


def timing_columns(rr_s: Floats, ordinary: Mask) -> Table:
    """``(beats,)`` columns from the interval before each beat, NaN where there is none."""
    rr = np.log(rr_s).astype(np.float32)
    after, previous = shifted(rr, 1), shifted(rr, -1)
    local = running_quantile(rr, 8, 8)
    step = np.abs(rr - previous)
    between_ordinary = np.where(ordinary & np.roll(ordinary, 1), rr, np.nan)
    ordinary_step = np.abs(between_ordinary - shifted(between_ordinary, -1))
    jitter = running_quantile(ordinary_step, 24, 24)
    ordinary_rr = running_quantile(between_ordinary, 12, 12)
    sign = np.resize(np.array([1, -1], np.float32), len(rr))
    run_start, beats_since = _run_edge(rr, -1)
    run_end, beats_until = _run_edge(rr, 1)
    return {
        "rr_s": rr_s,
        "local_rr_s": np.exp(local),
        "rr_vs_local": rr - local,
        "next_rr_vs_local": after - local,
        "previous_rr_vs_local": previous - local,
        "rr_vs_previous": rr - previous,
        "rr_vs_next": rr - after,
        "rr_vs_second_previous": rr - shifted(rr, -2),
        "rr_vs_second_next": rr - shifted(rr, 2),
        "rr_vs_recent": rr - shifted(running_quantile(rr, 4, 0), -1),
        "rr_vs_ordinary": rr - ordinary_rr,
        "rr_vs_longer": rr - running_quantile(rr, 12, 12, 0.85),
        "rr_vs_shorter": rr - running_quantile(rr, 24, 24, 0.15),
        "rr_vs_overall": rr - median(rr),
        "compensation": np.log((rr_s + shifted(rr_s, 1)) / 2) - ordinary_rr,
        "rr_jitter": jitter,
        "rr_least_jitter": running_quantile(step, 24, 24, 0.25),
        "rr_jitter_nearby": running_quantile(step, 3, 4),
        "rr_spread": running_quantile(np.abs(between_ordinary - ordinary_rr), 24, 24),
        "prematurity": (rr - ordinary_rr) / (jitter + np.float32(0.01)),
        "run_start": run_start,
        "run_end": run_end,
        "beats_into_run": beats_since,
        "beats_left_in_run": beats_until,
        "rr_alternation": sign * running_quantile(sign * (rr - (previous + after) / 2), 4, 4),
        "rr_vs_minutes": rr - running_quantile(rr[::3], 50, 50).repeat(3)[: len(rr)],
        "rr_repeats": running_mean(_repeats(rr), 24, 24),
        "ordinary_share": running_mean(ordinary, 12, 12),
    }


@kernel
def _run_edge(rr: Floats, step: int) -> tuple[Floats, Floats]:
    """How each interval compares with the one beyond the nearest abrupt change, and how far that is."""
    change, distance = np.full(len(rr), np.nan, np.float32), np.full(len(rr), np.nan, np.float32)
    edge = -1
    for position in range(1, len(rr)):
        beat = position if step < 0 else len(rr) - 1 - position
        if abs(rr[beat] - rr[beat + step]) > _SAME_RATE:
            edge = beat + step
        if edge >= 0 and abs(beat - edge) <= _LONGEST_RUN:
            change[beat], distance[beat] = rr[beat] - rr[edge], abs(beat - edge)
    return change, distance


@kernel
def _repeats(rr: Floats) -> Floats:
    """The share of the last 16 intervals that equal this one, as did the one before each.

    Ectopy is irregular but repeats its patterns; atrial fibrillation does not.
    """
    share = np.full(len(rr), np.nan, np.float32)
    for beat in range(2, len(rr)):
        first, same = max(1, beat - 16), 0
        for other in range(first, beat):
            same += (abs(rr[beat] - rr[other]) < 0.05) & (abs(rr[beat - 1] - rr[other - 1]) < 0.05)
        share[beat] = same / (beat - first)
    return share
