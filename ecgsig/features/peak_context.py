"""The columns that judge a candidate by its place among the likely beats."""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.detection.candidates import strongest
from ecgsig.features.table import Table
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import running_quantile

REFRACTORY_S = 0.2
"""The ventricles cannot beat again sooner than this."""

_KEPT = (
    *("height", "noise", "fit_dominant", "fit_any", "usual_fit", "clean_fit", "rarity"),
    *("best_sharpness", "best_gain", "best_size", "other_size"),
)
_NEARBY = 24  # Likely beats to each side that set the expected interval.
_LONGEST_STEP_S = 3.0


def peak_context_columns(at: Positions, chance: Floats, first: Table) -> Table:
    """One row per candidate, from the ``chance`` that the first look gave each of being a beat."""
    times = at / WORK_HZ
    likely = strongest(at, chance, REFRACTORY_S * WORK_HZ) & (chance > 0.5)
    beats = np.concatenate(([np.nan] * 2, times[likely], [np.nan] * 2))
    passed = np.cumsum(likely)
    previous, following = passed - likely + 1, passed + 2
    intervals = np.diff(beats)
    expected = np.clip(np.nan_to_num(running_quantile(intervals, _NEARBY, _NEARBY), nan=0.8), 0.24, 2.4)
    unsteadiness = running_quantile(np.abs(np.log(intervals / expected)), _NEARBY, _NEARBY, 0.4)
    rr, spread = expected[previous], np.clip(np.nan_to_num(1.5 * unsteadiness[previous], nan=0.2), 0.04, 0.3)
    before, after = times - beats[previous], beats[following] - times
    odds = np.clip(chance / (1 - chance + 1e-6), 1e-4, 1e4).astype(np.float64)
    in_rhythm = _rhythm_posterior(times, odds, rr, spread)

    table: Table = {name: first[name] for name in _KEPT}
    table |= {
        "chance": chance,
        "chance_in_rhythm": in_rhythm,
        "since_beat_s": before,
        "until_beat_s": after,
        "since_beat": before / rr,
        "until_beat": after / rr,
        "gap_without": (before + after) / rr,
        "previous_interval": intervals[previous - 1] / rr,
        "next_interval": intervals[following] / rr,
        "expected_rr_s": rr,
        "unsteadiness": spread,
        "doubt_nearby": running_quantile(chance[likely], 8, 8)[passed - 1]
        if likely.any()
        else chance * np.nan,
        "rival": _best_rival(times, chance, -REFRACTORY_S, REFRACTORY_S) - chance,
        "rival_in_rhythm": _best_rival(times, in_rhythm, -REFRACTORY_S, REFRACTORY_S) - in_rhythm,
        "rival_before": _best_rival(times, chance, -0.4, -REFRACTORY_S),
        "rival_after": _best_rival(times, chance, REFRACTORY_S, 0.4),
    }
    return table


@kernel
def _best_rival(times: Floats, chance: Floats, start_s: float, stop_s: float) -> Floats:
    out = np.zeros(len(times), np.float32)
    first = 0
    for row in range(len(times)):
        while first < len(times) and times[first] < times[row] + start_s:
            first += 1
        for other in range(first, len(times)):
            if times[other] > times[row] + stop_s:
                break
            if other != row:
                out[row] = max(out[row], chance[other])
    return out


@kernel
def _step_weight(interval_s: float, rr_s: float, spread: float) -> float:
    """How well an interval suits the rhythm: on time, or ectopic at almost any time, or after a lost beat."""
    if interval_s < REFRACTORY_S:
        return 0.0
    share = interval_s / rr_s
    off = (share - 1) / spread
    on_time = 0.25 / spread / (1 + off * off / 4) ** 2
    return on_time + 0.25 * min(share * share * 2, 1.0) / (1 + (share / 1.7) ** 4)


@kernel
def _rhythm_posterior(times: Floats, odds: Floats, rr_s: Floats, spread: Floats) -> Floats:
    """Each candidate's chance of being a beat, over all beat sequences, by the forward-backward algorithm."""
    count = len(times)
    restart = 0.01  # The weight of a step longer than the longest, as over a pause or a gap.
    paths = np.zeros((2, count))
    total = 0.0
    for direction in range(2):
        order = np.arange(count) if direction == 0 else np.arange(count)[::-1].copy()
        # The log weight of the paths that ended too long ago; at first, the empty one.
        distant, near = 0.0, 0
        for position in range(count):
            row = order[position]
            while abs(times[row] - times[order[near]]) > _LONGEST_STEP_S:
                distant = np.logaddexp(distant, paths[direction, order[near]] + np.log(odds[order[near]]))
                near += 1
            scale = max(distant, paths[direction, order[position - 1]]) if position else 0.0
            weight = restart * np.exp(distant - scale)
            for other in order[near:position]:
                later = max(row, other)
                step = _step_weight(abs(times[row] - times[other]), rr_s[later], spread[later])
                weight += step * odds[other] * np.exp(paths[direction, other] - scale)
            paths[direction, row] = scale + np.log(weight)
        if direction == 0:
            for row in range(count):
                total = np.logaddexp(total, paths[0, row] + np.log(odds[row] * restart))
    return np.exp(paths[0] + paths[1] + np.log(odds) - total).astype(np.float32)
