"""Columns for the P waves in each RR interval, whether they are conducted or not.

A wave's *match* is the share of the patient's P wave that it explains: 1 for that wave, 0 for silence, and
less for any other shape or size.
"""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.atrial_trace import QRS_AFTER, QRS_BEFORE, TRACE_HZ
from ecgsig.jit import kernel
from ecgsig.leads.running import filled, median, running_mean, running_quantile, shifted
from ecgsig.templates.matching import spread
from ecgsig.templates.windows import compare, cut, detrended, ratio

# In samples of the trace.
_HALF = 6  # 0.1 s to each side of a P wave's middle.
_WAVE, _WINDOW = np.arange(-_HALF, _HALF)[:, None], 17
_LONGEST_PR, _SHORTEST_PP = 27, 18  # 0.45 and 0.3 s.
_DIASTOLE = 31  # 0.52 s after a QRS complex, its T wave is over.
_ROOMY, _LONGEST = 36, 360  # From 0.6 s a P wave is clear of the T wave. Beyond 6 s none is sought.
_SHARES = (0.3, 0.25)  # Of the intervals, since most may have no P wave.
_NEAR, _WIDE = 2, 7  # Beats to each side.

_WAVES = ("leading", "blocked", "further")
_FOUND = tuple(f"{wave}_p_{measure}" for wave in _WAVES for measure in ("match", "gain", "lead_s"))
_MEASURED = (*_FOUND, "diastolic_noise", "p_contrast", "blocked_p_fit", "blocked_p_residue")
_SMOOTHED = (*_FOUND[:-1], "diastolic_noise", "blocked_p_fit", "blocked_p_residue")
_DERIVED = (
    *("blocked_p_after_s", "pp_s", "pp_evenness", "pp_vs_rr", "pr_step_s"),
    *("best_p_match", "best_p_step_s", "pp_step_s", "blocked_p_step_s"),
)
_IN_CONTEXT = (
    *_DERIVED,
    *(f"{name}_{reach}" for reach in ("in_run", "in_stretch") for name in _SMOOTHED + _DERIVED),
    *("previous_p_match", "pr_shortening_s", "pr_lengthening_s", "p_match_overall", "blocked_share"),
)
P_SEARCH = (*_MEASURED, *_IN_CONTEXT)


@column_group(_MEASURED)
def p_search(table: ColumnTable) -> Columns:
    """``(beats,)``: the P wave that leads each, the likeliest before that, and the likeliest other one."""
    unfiltered, _, residual, at = table["atrial_trace"]
    previous = np.where(table["rr_s"] > 0, np.concatenate((at[-1:], at[:-1])), at - _LONGEST_PR - QRS_AFTER)
    first = np.maximum(previous + QRS_AFTER, at - _LONGEST)
    roomy = (at - previous >= _ROOMY).nonzero()[0]
    some = spread(roomy if len(roomy) else np.arange(len(at)))
    starts = np.minimum(first + (_DIASTOLE - QRS_AFTER), at - _SHORTEST_PP)[some] + _LONGEST
    stops = at[some] + (_LONGEST - QRS_BEFORE)
    padded = np.zeros((len(residual), residual.shape[1] + 2 * _LONGEST), np.float32)
    padded[:, _LONGEST:-_LONGEST] = residual
    # The tallest waves of diastole give a first shape, and the waves most like that a better one.
    shape = np.zeros((len(residual), 2 * _HALF), np.float32)
    room, middles, merits = np.empty((3, _LONGEST), np.float32), starts.copy(), np.empty(len(some))
    for share in _SHARES:
        _likeliest(padded, shape, bool(shape.any()), starts, stops, room, middles, merits)
        best = middles[merits.argsort()[int((1 - share) * len(some)) :]]
        shape = median(padded.take(_WAVE + best, axis=1))[..., 0]
    found, size = np.full((len(_FOUND) + 1, len(at)), np.nan, np.float32), np.square(shape).sum()
    _search(padded, shape, size + np.float32(1e-9), first + _LONGEST, at + _LONGEST, room, found)
    contrast = np.sqrt(size).repeat(len(at))
    # In the band of the P wave, the end of a T wave can look like one. Unfiltered, it does not.
    starts = at - filled(found[2:6:3]) * TRACE_HZ - _WINDOW // 2
    leading, blocked = (detrended(cut(unfiltered, x, _WINDOW)).reshape(1, -1, len(at)) for x in starts)
    fit, residue, size, _ = np.where(np.isnan(found[5]), np.nan, compare(leading, blocked))
    return stacked(_MEASURED, np.concatenate((found, contrast[None], fit, ratio(residue, size))))


@column_group(_IN_CONTEXT, needs=[*_MEASURED, "rr_s"])
def p_search_in_context(table: ColumnTable) -> Columns:
    """``(beats,)`` columns. ``_in_run`` is a median over five beats, and ``_in_stretch`` a mean over 15."""
    rr_s, match, pr_s = table["rr_s"], table["leading_p_match"], table["leading_p_lead_s"]
    blocked, before_s = table["blocked_p_match"], table["blocked_p_lead_s"]
    after_s, pp_s, previous_pr_s = rr_s - before_s, before_s - pr_s, shifted(pr_s, -1)
    best_s = np.where(blocked > match, before_s, pr_s)
    own = {
        "blocked_p_after_s": after_s,
        "pp_s": pp_s,
        # A blocked P wave that comes early is ectopic, and no sign of block.
        "pp_evenness": np.log((after_s + previous_pr_s) / pp_s),
        "pp_vs_rr": np.log(pp_s / running_quantile(rr_s, _WIDE, _WIDE, 0.25)),
        "best_p_match": np.fmax(match, blocked),
        **{
            f"{name}_step_s": np.abs(x - shifted(x, -1))
            for name, x in (("pr", pr_s), ("best_p", best_s), ("pp", pp_s), ("blocked_p", after_s))
        },
    }
    series = np.concatenate((table.stack(_SMOOTHED), [own[name] for name in _DERIVED]), dtype=np.float32)
    values = (
        series[len(_SMOOTHED) :],
        running_quantile(series, _NEAR, _NEAR),
        running_mean(series.clip(-2, 8), _WIDE, _WIDE),
        (shifted(match, -1), previous_pr_s - pr_s, previous_pr_s - shifted(pr_s, -2)),
        (median(match).repeat(len(match)), running_mean(blocked > 0.5, _WIDE, _WIDE)),
    )
    return stacked(_IN_CONTEXT, np.concatenate(values))


@kernel
def _matches(
    residual: Floats, shape: Floats, start: int, count: int, product: Floats, energy: Floats
) -> None:
    """Fill in each window's inner product with the shape, and with itself."""
    for i in range(count):
        product[i] = energy[i] = 0
    for lead in range(len(shape)):
        for tap in range(2 * _HALF):
            x, value = residual[lead, start - _HALF + tap :], shape[lead, tap]
            for i in range(count):
                product[i] += value * x[i]
                energy[i] += x[i] * x[i]


@kernel
def _likeliest(
    residual: Floats,
    shape: Floats,
    is_known: bool,
    starts: Positions,
    stops: Positions,
    room: Floats,
    middles: Positions,
    merits: Floats,
) -> None:
    """Fill in the middle of each stretch's window that is most like the shape, or tallest, and its merit."""
    for row in range(len(starts)):
        count, best, most = stops[row] - starts[row], 0, -np.inf
        _matches(residual, shape, starts[row], count, room[0], room[1])
        for i in range(count):
            merit = 2 * room[0, i] - room[1, i] / 2
            if not is_known:
                merit = 0
                for lead in range(len(shape)):
                    merit += residual[lead, starts[row] + i] ** 2
            if merit > most:
                best, most = i, merit
        middles[row], merits[row] = starts[row] + best, most


@kernel
def _search(
    residual: Floats, shape: Floats, size: float, first: Positions, at: Positions, room: Floats, out: Floats
) -> None:
    """The rows of `_FOUND`, and the size of what is left of each interval, in P waves."""
    product, energy, match = room[0], room[1], room[2]
    for beat in range(len(at)):
        count = at[beat] - QRS_BEFORE - first[beat]
        _matches(residual, shape, first[beat], count, product, energy)
        for i in range(count):
            match[i] = max((2 * product[i] - energy[i]) / size, -4)
        start, stop = max(count + QRS_BEFORE - _LONGEST_PR, 0), count
        for wave in range(len(_WAVES)):
            best = -1
            for i in range(start, stop):
                if match[i] > -np.inf and (best < 0 or match[i] > match[best]):
                    best = i
            if best < 0:
                break
            out[3 * wave, beat], out[3 * wave + 1, beat] = match[best], product[best] / size
            out[3 * wave + 2, beat] = (count + QRS_BEFORE - best) / TRACE_HZ
            for i in range(max(best - _SHORTEST_PP + 1, 0), min(best + _SHORTEST_PP, count)):
                match[i] = -np.inf
                energy[i] = energy[i] if abs(i - best) > 2 * _HALF else np.nan
            start, stop = 0, best if wave == 0 else count
        total, seen = 0.0, 0
        for i in range(count):
            if not np.isnan(energy[i]):
                total, seen = total + energy[i], seen + 1
        out[-1, beat] = np.sqrt(total / seen / size) if seen else np.nan
