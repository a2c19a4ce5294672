"""Columns for when a beat comes. Ratios of intervals are logarithms, so zero is on time and less is early."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.usual import USUAL_REACH
from ecgsig.jit import kernel
from ecgsig.leads.running import median, running_mean, running_quantile, shifted
from ecgsig.templates.history import RHYTHM_REACH

_SAME_RATE = 0.14  # A step in RR larger than this starts or ends a run. The sinus node changes more gently.
_LONGEST_RUN = 200  # Beats. A change of rate further off says nothing of this beat.
_NEAR, _WIDE = 4, 24  # Beats to each side: one breath, and enough intervals for a steady measure of scatter.
_MINUTES_STEP, _MINUTES_REACH = 3, 50  # Every third of 150 beats to each side. Odd, for bigeminy's sake.
LONGER, _SHORTER, _CALMEST = 0.85, 0.15, 0.25  # Quantiles that hold even where most beats are ectopic.
LEAST_JITTER = np.float32(0.01)  # What the placement of peaks alone gives.
_REPEAT_REACH, _SAME_INTERVAL = 16, 0.05  # Coupling intervals of one focus agree to about 5%.

_COMPUTED = (
    *("local_rr_s", "rr_vs_local", "next_rr_vs_local", "previous_rr_vs_local", "rr_vs_previous"),
    *("rr_vs_next", "rr_vs_second_previous", "rr_vs_second_next", "rr_vs_recent", "rr_vs_ordinary"),
    *("rr_vs_longer", "rr_vs_shorter", "rr_vs_overall", "compensation", "rr_jitter", "rr_least_jitter"),
    *("rr_jitter_nearby", "rr_spread", "prematurity", "run_start", "run_end", "beats_into_run"),
    *("beats_left_in_run", "rr_alternation", "rr_vs_minutes", "rr_repeats", "ordinary_share"),
)
TIMING = ("rr_s", *_COMPUTED)


@column_group(_COMPUTED, needs=["rr_s", "ordinary"])
def timing(table: ColumnTable) -> Columns:
    """``(beats,)`` columns from the interval before each beat, which is NaN where there is none."""
    rr_s, ordinary = table["rr_s"], table["ordinary"].any(axis=0)
    rr = np.log(rr_s, dtype=np.float32)
    after, previous = shifted(rr, 1), shifted(rr, -1)
    local = running_quantile(rr, RHYTHM_REACH, RHYTHM_REACH)
    step = np.abs(rr - previous)
    between_ordinary = np.where(ordinary & np.concatenate((ordinary[-1:], ordinary[:-1])), rr, np.nan)
    ordinary_step = np.abs(between_ordinary - shifted(between_ordinary, -1))
    jitter = running_quantile(ordinary_step, _WIDE, _WIDE)
    ordinary_rr = running_quantile(between_ordinary, USUAL_REACH, USUAL_REACH)
    sign = np.ones(len(rr), np.float32)
    sign[1::2] = -1
    minutes = running_quantile(rr[::_MINUTES_STEP], _MINUTES_REACH, _MINUTES_REACH)
    run_start, beats_since, run_end, beats_until, repeats = np.empty((5, len(rr)), np.float32)
    _run_edge(rr, -1, run_start, beats_since)
    _run_edge(rr, 1, run_end, beats_until)
    _repeats(rr, repeats)
    return {
        "local_rr_s": np.exp(local),
        "rr_vs_local": rr - local,
        "next_rr_vs_local": after - local,
        "previous_rr_vs_local": previous - local,
        "rr_vs_previous": rr - previous,
        "rr_vs_next": rr - after,
        "rr_vs_second_previous": rr - shifted(rr, -2),
        "rr_vs_second_next": rr - shifted(rr, 2),
        "rr_vs_recent": rr - shifted(running_quantile(rr, _NEAR, 0), -1),
        "rr_vs_ordinary": rr - ordinary_rr,
        "rr_vs_longer": rr - running_quantile(rr, USUAL_REACH, USUAL_REACH, LONGER),
        "rr_vs_shorter": rr - running_quantile(rr, _WIDE, _WIDE, _SHORTER),
        "rr_vs_overall": rr - median(rr),
        "compensation": np.log((rr_s + shifted(rr_s, 1)) / 2) - ordinary_rr,
        "rr_jitter": jitter,
        "rr_least_jitter": running_quantile(step, _WIDE, _WIDE, _CALMEST),
        "rr_jitter_nearby": running_quantile(step, _NEAR - 1, _NEAR),
        "rr_spread": running_quantile(np.abs(between_ordinary - ordinary_rr), _WIDE, _WIDE),
        "prematurity": (rr - ordinary_rr) / (jitter + LEAST_JITTER),
        "run_start": run_start,
        "run_end": run_end,
        "beats_into_run": beats_since,
        "beats_left_in_run": beats_until,
        "rr_alternation": sign * running_quantile(sign * (rr - (previous + after) / 2), _NEAR, _NEAR),
        "rr_vs_minutes": rr - minutes.repeat(_MINUTES_STEP)[: len(rr)],
        "rr_repeats": running_mean(repeats, _WIDE, _WIDE),
        "ordinary_share": running_mean(ordinary, USUAL_REACH, USUAL_REACH),
    }


@kernel
def _run_edge(rr: Floats, step: int, change: Floats, distance: Floats) -> None:
    """How each interval compares with the one beyond the nearest abrupt change, and how far that is."""
    edge = -1
    for position in range(len(rr)):
        beat = position if step < 0 else len(rr) - 1 - position
        change[beat] = distance[beat] = np.nan
        if position and abs(rr[beat] - rr[beat + step]) > _SAME_RATE:
            edge = beat + step
        if edge >= 0 and abs(beat - edge) <= _LONGEST_RUN:
            change[beat], distance[beat] = rr[beat] - rr[edge], abs(beat - edge)


@kernel
def _repeats(rr: Floats, share: Floats) -> None:
    """The share of the recent intervals that equal this one, as did the one before each.

    Ectopy is irregular but repeats its patterns; atrial fibrillation does not.
    """
    for beat in range(len(rr)):
        first, same = max(1, beat - _REPEAT_REACH), 0
        for other in range(first, beat):
            same += (abs(rr[beat] - rr[other]) < _SAME_INTERVAL) & (
                abs(rr[beat - 1] - rr[other - 1]) < _SAME_INTERVAL
            )
        share[beat] = same / (beat - first) if beat > first else np.nan
