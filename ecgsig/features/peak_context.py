"""The columns that judge a candidate by its place among the likely beats."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.detection.candidates import strongest
from ecgsig.features.windows import RESTING_RR_S, RR_RANGE_S
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import running_quantile
from ecgsig.odds import chance_of

REFRACTORY_S = 0.2
"""The ventricles cannot beat again sooner than this."""

_KEPT = (
    *("height", "noise", "fit_dominant", "fit_any", "usual_fit", "clean_fit", "rarity"),
    *("best_sharpness", "best_gain", "best_size", "other_size", "tachycardia_odds_here"),
)
_NEARBY = 24  # Likely beats to each side that set the expected interval.
_DOUBT_REACH = 8  # Likely beats to each side: about as long as a burst of noise.
_LONGEST_STEP_S = 3.0  # A longer interval is a pause or a gap, and has the weight `_RESTART`.
_RESTART = 0.01
_T_WAVE_S = 0.4  # A rival further off is not this candidate's P or T wave.
_MOST_ODDS = 1e4  # The first look is never surer than this.
# The spread of the intervals, as a share: 1.5 times a quantile that ectopy in half of them does not move.
_SPREAD_QUANTILE, _SPREAD_FACTOR, _UNKNOWN_SPREAD, _SPREAD_RANGE = 0.4, 1.5, 0.2, (0.04, 0.3)
_STEP_WEIGHT, _LOST_BEAT = 0.25, 1.7  # Of any interval; and the share at which a beat has likely been lost.

_COMPUTED = (
    *("chance", "chance_in_rhythm", "since_beat_s", "until_beat_s", "since_beat", "until_beat"),
    *("gap_without", "previous_interval", "next_interval", "expected_rr_s", "unsteadiness", "doubt_nearby"),
    *("rival", "rival_in_rhythm", "rival_before", "rival_after"),
)
PEAK_CONTEXT = _KEPT + _COMPUTED


@column_group(_COMPUTED, needs=["position", "peak_odds"])
def peak_context(table: ColumnTable) -> Columns:
    """From the chance that the first look gave each candidate of being a beat."""
    at, chance = table["position"], chance_of(table["peak_odds"])
    times = at / WORK_HZ
    likely = strongest(at, chance, REFRACTORY_S * WORK_HZ) & (chance > 0.5)
    beats = np.concatenate(([np.nan] * 2, times[likely], [np.nan] * 2))
    passed = np.cumsum(likely)
    previous, following = passed - likely + 1, passed + 2
    intervals = np.diff(beats)
    expected = np.clip(
        np.nan_to_num(running_quantile(intervals, _NEARBY, _NEARBY), nan=RESTING_RR_S), *RR_RANGE_S
    )
    unsteadiness = running_quantile(np.abs(np.log(intervals / expected)), _NEARBY, _NEARBY, _SPREAD_QUANTILE)
    rr = expected[previous]
    spread = np.clip(
        np.nan_to_num(_SPREAD_FACTOR * unsteadiness[previous], nan=_UNKNOWN_SPREAD), *_SPREAD_RANGE
    )
    before, after = times - beats[previous], beats[following] - times
    odds = np.clip(chance / (1 - chance + 1e-6), 1 / _MOST_ODDS, _MOST_ODDS).astype(np.float64)
    in_rhythm = _rhythm_posterior(times, odds, rr, spread)
    return {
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
        "doubt_nearby": running_quantile(chance[likely], _DOUBT_REACH, _DOUBT_REACH)[passed - 1]
        if likely.any()
        else chance * np.nan,
        "rival": _best_rival(times, chance, -REFRACTORY_S, REFRACTORY_S) - chance,
        "rival_in_rhythm": _best_rival(times, in_rhythm, -REFRACTORY_S, REFRACTORY_S) - in_rhythm,
        "rival_before": _best_rival(times, chance, -_T_WAVE_S, -REFRACTORY_S),
        "rival_after": _best_rival(times, chance, REFRACTORY_S, _T_WAVE_S),
    }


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
    on_time = _STEP_WEIGHT / spread / (1 + off * off / 4) ** 2  # A bell with heavy tails.
    return on_time + _STEP_WEIGHT * min(share * share * 2, 1.0) / (1 + (share / _LOST_BEAT) ** 4)


@kernel
def _rhythm_posterior(times: Floats, odds: Floats, rr_s: Floats, spread: Floats) -> Floats:
    """Each candidate's chance of being a beat, over all beat sequences, by the forward-backward algorithm."""
    count = len(times)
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
            weight = _RESTART * np.exp(distant - scale)
            for other in order[near:position]:
                later = max(row, other)
                step = _step_weight(abs(times[row] - times[other]), rr_s[later], spread[later])
                weight += step * odds[other] * np.exp(paths[direction, other] - scale)
            paths[direction, row] = scale + np.log(weight)
        if direction == 0:
            for row in range(count):
                total = np.logaddexp(total, paths[0, row] + np.log(odds[row] * _RESTART))
    return np.exp(paths[0] + paths[1] + np.log(odds) - total).astype(np.float32)
