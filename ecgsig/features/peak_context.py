"""The columns that judge a candidate by its place among the likely beats."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.detection.candidates import strongest
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import filled, running_quantile
from ecgsig.odds import chance_of
from ecgsig.templates.windows import RESTING_RR_S, RR_RANGE_S

REFRACTORY_S = 0.2
"""The ventricles cannot beat again sooner than this."""

_KEPT = (
    *("height", "noise", "fit_dominant", "fit_any", "usual_fit", "clean_fit", "clean_noise"),
    *("best_sharpness", "best_gain", "best_size", "other_size", "best_body", "best_wake_vs_body"),
    *("tachycardia_odds_here", "standstill_odds_here"),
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
    passed = likely.cumsum()
    previous, following = passed - likely + 1, passed + 2
    intervals = beats[1:] - beats[:-1]
    expected = filled(running_quantile(intervals, _NEARBY, _NEARBY), RESTING_RR_S).clip(*RR_RANGE_S)
    unsteadiness = running_quantile(np.abs(np.log(intervals / expected)), _NEARBY, _NEARBY, _SPREAD_QUANTILE)
    rr = expected[previous]
    spread = filled(_SPREAD_FACTOR * unsteadiness[previous], _UNKNOWN_SPREAD).clip(*_SPREAD_RANGE)
    before, after = times - beats[previous], beats[following] - times
    odds = (chance / (1 - chance + 1e-6)).clip(1 / _MOST_ODDS, _MOST_ODDS).astype(np.float64)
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
        if passed[-1]
        else chance * np.nan,
        "rival": _best_rival(times, chance, -REFRACTORY_S, REFRACTORY_S) - chance,
        "rival_in_rhythm": _best_rival(times, in_rhythm, -REFRACTORY_S, REFRACTORY_S) - in_rhythm,
        "rival_before": _best_rival(times, chance, -_T_WAVE_S, -REFRACTORY_S),
        "rival_after": _best_rival(times, chance, REFRACTORY_S, _T_WAVE_S),
    }


def _best_rival(times: Floats, chance: Floats, start_s: float, stop_s: float) -> Floats:
    _raise_to_rivals(times, chance, start_s, stop_s, out := np.zeros(len(times), np.float32))
    return out


@kernel
def _raise_to_rivals(times: Floats, chance: Floats, start_s: float, stop_s: float, out: Floats) -> None:
    first = 0
    for row in range(len(times)):
        while first < len(times) and times[first] < times[row] + start_s:
            first += 1
        for other in range(first, len(times)):
            if times[other] > times[row] + stop_s:
                break
            if other != row:
                out[row] = max(out[row], chance[other])


@kernel
def _step_weight(interval_s: float, rr_s: float, spread: float) -> float:
    """How well an interval suits the rhythm: on time, or ectopic at almost any time, or after a lost beat."""
    if interval_s < REFRACTORY_S:
        return 0.0
    share = interval_s / rr_s
    off = (share - 1) / spread
    on_time = _STEP_WEIGHT / spread / (1 + off * off / 4) ** 2  # A bell with heavy tails.
    return on_time + _STEP_WEIGHT * min(share * share * 2, 1.0) / (1 + (share / _LOST_BEAT) ** 4)


def _rhythm_posterior(times: Floats, odds: Floats, rr_s: Floats, spread: Floats) -> Floats:
    """Each candidate's chance of being a beat, over all beat sequences, by the forward-backward algorithm."""
    log_odds, forward, backward = np.log(odds), np.empty(len(times)), np.empty(len(times))
    _weigh_paths(times, log_odds, rr_s, spread, 1, forward)
    _weigh_paths(times, log_odds, rr_s, spread, -1, backward)
    total = np.logaddexp.reduce(forward + np.log(_RESTART), initial=0.0)
    return np.exp(forward + backward - log_odds - total).astype(np.float32)


@kernel
def _weigh_paths(
    times: Floats, log_odds: Floats, rr_s: Floats, spread: Floats, step: int, paths: Floats
) -> None:
    """The log weight of the beat sequences that run in the direction ``step`` and end with each candidate."""
    first = near = 0 if step > 0 else len(times) - 1
    distant = 0.0  # Of the paths that ended too long ago; at first, the empty one.
    for row in range(first, first + step * len(times), step):
        while abs(times[row] - times[near]) > _LONGEST_STEP_S:
            distant = max(distant, paths[near]) + np.log1p(np.exp(-abs(distant - paths[near])))
            near += step
        scale = paths[row - step] if row != first and paths[row - step] > distant else distant
        weight = _RESTART * np.exp(distant - scale)
        for other in range(near, row, step):
            later = max(row, other)
            suits = _step_weight(abs(times[row] - times[other]), rr_s[later], spread[later])
            weight += suits * np.exp(paths[other] - scale)
        paths[row] = scale + np.log(weight) + log_odds[row]
