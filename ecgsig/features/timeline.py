"""The timeline: a row for each likely beat and for each second without one, and the columns that judge them.

They tell a heart that beats from one that is silent or fibrillates, and all three from what cannot be read.
"""

from dataclasses import replace

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.beats import ASYSTOLE_S
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.detection.candidates import TICK
from ecgsig.jit import nan_free_kernel
from ecgsig.leads.conditioning import SECOND
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import median, median_among, running_mean, shifted
from ecgsig.templates.windows import ratio

AFTER_BEAT_S, BEFORE_BEAT_S = 0.5, 0.2
"""Belong to the beats on either side of a gap."""

SHORTEST_PAUSE_S = 2.0
"""A briefer gap between beats has no rows."""

OF_SECONDS = (
    *("tachycardia_odds", "vf_odds", "standstill_odds", "clean_odds_mean", "joint_ecg_odds_mean"),
    "log_size_vs_beating_mean",
)
OF_BEATS = ("beat_chance", "fit_dominant", "fit_any", "noise")

_LATE_T_WAVE_S, _EARLY_P_WAVE_S = (
    0.4,
    0.25,
)  # A paced or dying beat reaches this much further into a long gap.
# The baseline's slide counts from the last T wave, or this far back. An overloaded amplifier slides slowly.
_T_END, _SLIDE = round(0.7 * WORK_HZ), 3 * SECOND
_HUM = 12  # 0.1 s holds five crests of it.
_QRS_REACH = 8  # 70 ms to each side of a crest.
_STANDARD_BEATS = 8  # To each side, whose QRS complexes set the unit of size.
_REACHES = {"near": 1, "around": 4, "wide": 15}  # Rows to each side.

_SIZES = ("height", "slow_wave", "mean_height", "slide", "hum", "hum_height")
_MEASURED = (
    *(f"{name}_{lead}" for name in _SIZES for lead in ("least", "most")),
    *("height_vs_usual", "height_vs_tallest", "live_share"),
)
_SMOOTHED = (*OF_SECONDS, *OF_BEATS, "is_beat", "height_least", "slide_least", "longer_interval_s", "rr_step")
_MEANS = tuple(f"{name}_{reach}" for reach in _REACHES for name in _SMOOTHED)
_IN_CONTEXT = (
    *(
        "since_beat_s",
        "until_beat_s",
        "longer_interval_s",
        "rr_step",
        "beat_count",
        "mean_chance",
        "mean_fit",
    ),
    *("slowness", "fullness", *_MEANS),
)
TIMELINE = (*OF_SECONDS, *OF_BEATS, "is_beat", *_MEASURED, *_IN_CONTEXT)


def timeline_rows(beats: Positions, length: int) -> Columns:
    """``start``, ``stop`` and ``position`` of each row in working samples, and which ``is_beat``."""
    edges = np.concatenate(([0], beats, [length]))
    starts, stops = [beats - _QRS_REACH], [beats + _QRS_REACH + 1]
    for gap in np.flatnonzero(np.diff(edges) > (SHORTEST_PAUSE_S * WORK_HZ if len(beats) else 0)).tolist():
        is_long = edges[gap + 1] - edges[gap] > ASYSTOLE_S * WORK_HZ
        start = edges[gap] + (gap > 0) * (AFTER_BEAT_S + is_long * _LATE_T_WAVE_S) * WORK_HZ
        stop = edges[gap + 1] - (gap < len(beats)) * (BEFORE_BEAT_S + is_long * _EARLY_P_WAVE_S) * WORK_HZ
        cuts = np.rint(np.linspace(start, stop, 1 + max(round((stop - start) / SECOND), 1))).astype(np.int64)
        starts.append(cuts[:-1])
        stops.append(cuts[1:])
    start, stop = np.concatenate(starts), np.concatenate(stops)
    order = np.argsort(start + stop, kind="stable")
    return {
        "start": np.maximum(start[order], 0),
        "stop": np.minimum(stop[order], length),
        "position": (start + stop)[order] // 2,
        "is_beat": order < len(beats),
    }


@column_group(_MEASURED)
def wave_sizes(table: ColumnTable) -> Columns:
    """``(rows,)`` against the beats or fibrillation nearby, in the live leads that show least and most."""
    (leads, found), is_beat = table.signal, table["is_beat"]
    sizes = np.zeros((len(leads), len(_SIZES) + 1, len(table)), np.float32)
    last_beat = np.maximum.accumulate(np.where(is_beat, table["position"], 0))
    since = np.minimum(np.maximum(last_beat + _T_END, table["start"] - _SLIDE), table["start"])
    for lead, original in enumerate(leads.original):
        traces = (found.band[lead], found.gain[lead], found.slow[lead], leads.valid[lead], original)
        _measure(*traces, leads.fs / WORK_HZ, since, table["start"], table["stop"], sizes[lead])
    sizes = sizes.swapaxes(0, 1)
    sizes, live = np.where(sizes[-1] > 0.5, sizes[:-1], np.float32(np.nan)), sizes[-1]
    if not (active := is_beat | (table["tachycardia_odds"] > 0)).any():
        nothing = np.full(len(table), np.nan, np.float32)
        return dict.fromkeys(_MEASURED, nothing) | {"live_share": live.max(axis=0)}
    standard = median_among(sizes, active, _STANDARD_BEATS)
    relative = ratio(sizes, standard[[0, 1, 0, 3, 4, 0]])
    extremes = np.stack((np.fmin.reduce(relative, axis=1), np.fmax.reduce(relative, axis=1)), axis=1)
    overall = median(sizes[0][:, active]), np.fmax.reduce(standard[0], axis=1, keepdims=True)
    values = (*extremes.reshape(-1, len(table)), *(np.fmax.reduce(ratio(sizes[0], x)) for x in overall))
    return stacked(_MEASURED, (*values, live.max(axis=0)))


@column_group(_IN_CONTEXT, needs=[*OF_SECONDS, *OF_BEATS, *_MEASURED, "position", "is_beat"])
def timeline_context(table: ColumnTable) -> Columns:
    """``(rows,)`` the time to the beats on either side, and means over the rows nearby."""
    times_s, is_beat = (table["position"] / WORK_HZ).astype(np.float32), table["is_beat"]
    beats_s, passed = np.concatenate(([np.nan], times_s[is_beat], [np.nan])), is_beat.cumsum()
    since_s, until_s = times_s - beats_s[passed - is_beat], beats_s[passed + 1] - times_s
    columns = {
        "since_beat_s": since_s,
        "until_beat_s": until_s,
        "longer_interval_s": np.where(is_beat, np.fmax(since_s, until_s), since_s + until_s),
        "rr_step": np.where(is_beat, np.abs(np.log(ratio(since_s, shifted(since_s, 1)) + 1e-3)), np.nan),
        "beat_count": np.full(len(table), passed[-1]),
        # A spike that captures nothing is tall, but leaves no slow wave, and the line between two is level.
        "slowness": ratio(table["slow_wave_least"], table["height_least"]),
        "fullness": ratio(table["mean_height_least"], table["height_least"]),
    }
    for name, column in (("mean_chance", "beat_chance"), ("mean_fit", "fit_dominant")):
        columns[name] = running_mean(table[column], len(table), len(table))
    series = replace(table, values=table.values | columns).stack(_SMOOTHED)
    means = np.concatenate([running_mean(series, reach, reach) for reach in _REACHES.values()])
    return columns | stacked(_MEANS, means)


@nan_free_kernel
def _measure(
    band: Floats,
    gain: Floats,
    slow: Floats,
    valid: Mask,
    original: Floats,
    step: float,
    since: Positions,
    starts: Positions,
    stops: Positions,
    out: Floats,
) -> None:
    """`_SIZES` of each row in one lead's own unit, whatever the gain at the time, and then its live share."""
    for row in range(len(starts)):
        highest = slowest = total = live = np.float32(0)
        low = high = original[min(int(starts[row] * step), len(original) - 1)]
        for i in range(since[row], stops[row]):
            sample = original[min(int(i * step), len(original) - 1)]
            low, high = min(low, sample), max(high, sample)
        for i in range(starts[row], stops[row]):
            height, live = abs(band[i]) / gain[i // TICK], live + np.float32(valid[i])
            highest, slowest, total = max(highest, height), max(slowest, slow[i]), total + height
        count = max(stops[row] - starts[row], 1)
        out[0, row], out[1, row], out[2, row], out[3, row] = highest, slowest, total / count, high - low
        # A heart that stops does not bring hum. One of the two sides is free of any complex or spike.
        before, after = _bending(original, step, starts[row] - _HUM), _bending(original, step, stops[row])
        out[4, row] = out[5, row] = min(before, after)
        out[6, row] = live / count


@nan_free_kernel
def _bending(original: Floats, step: float, start: int) -> np.float32:
    """The mean second difference over `_HUM` working samples, at about 300 Hz or at the recording's rate.

    It is not taken at the working rate, at which hum of 60 Hz would always be met in one phase.
    """
    lag, total = max(round(step * WORK_HZ / 300), 1), np.float32(0)
    count = max(int(_HUM * step / lag), 1)
    for i in range(count):
        middle = min(max(int(start * step) + i * lag, lag), len(original) - 1 - lag)
        if middle >= lag:
            total += abs(original[middle - lag] - 2 * original[middle] + original[middle + lag])
    return total / np.float32(count)
