"""The columns that tell a beat from a false candidate, before anything is known of the rhythm."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask, Positions
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.detection.candidates import TICK, strongest
from ecgsig.features.fusion import across_leads, by_quality, ranked_names
from ecgsig.jit import exact_kernel, nan_free_kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import median, median_among, running_quantile
from ecgsig.templates.distances import lead_distances
from ecgsig.templates.matching import MatchSettings, commonest, spread
from ecgsig.templates.windows import (
    centred,
    compare,
    cut,
    differences,
    norm,
    ratio,
    taper,
    unit,
)

_LENGTH = 27  # 0.22 s holds the widest QRS complex.
_CORE = slice(7, -7)  # The middle 0.1 s of that, which holds a narrow one.
_MARGIN = 4  # 33 ms: how far a crest may lie from the same point of another complex.
_SHIFTS = np.arange(-_MARGIN, _MARGIN + 0.1, 0.5)
_SHAPES = 4  # Few patients have more common shapes.
_TALL = 0.45  # Of the typical height. In a clean stretch, nearly every candidate above this is a beat.
_TALL_SPACING_S = 0.22  # 270 a minute.
_CLEAN = 1.2  # Times the median noise: a little over half of the tall candidates.
_NEARBY = 12  # Tall candidates to each side that set the local standard.
_REACH_S = 2.5  # The interval at 24 a minute.
_AT_CREST, _P_WAVE, _T_WAVE = (-3, 4), (-36, -13), (14, 37)  # 25 ms around it; 0.1 to 0.3 s to either side.
_BODY = (-6, 14)  # From just before the crest until its T wave.
_BEATS_QUANTILE = 0.85  # Of all candidates' slow waves. Those above it are nearly always beats'.
_FARTHEST_EDGE_S = 0.5  # The filters have settled by then.

_PER_LEAD = (
    *("height", "noise", "snr", "gain", "size", "local_size", "slope", "bend", "local_bend", "sharpness"),
    *("steepness", "compactness", "before", "after", "dtw_dominant", "slope_fit", "slope_share", "bend_fit"),
    *("bend_share", "any_fit", "any_size", "body", "body_share", "wake", "wake_vs_body"),
)
_AGAINST_CLEAN = ("gain", "size", "slope", "bend", "slope_share", "bend_share")
_RIVALS = tuple(f"higher_{side}_{measure}" for side in ("before", "after") for measure in ("s", "by", "fit"))
CANDIDATE_SHAPE = (
    *ranked_names(_PER_LEAD),
    *("height", "local_height", "noise", "fit_dominant", "fit_any", "usual_fit", "clean_fit", "clean_noise"),
    *("tall_rate", "edge_s", *_RIVALS),
)


@column_group([*CANDIDATE_SHAPE, "lead_weight", "lead_size"])
def candidate_shape(candidates: ColumnTable) -> Columns:
    """Each candidate's height, its likeness to the patient's beats, and its rivals."""
    leads, found = candidates.signal
    at, ticks = found.positions, found.positions // TICK
    height = found.fused[at]
    weight, noise = found.weight.take(ticks, 1), found.noise.take(ticks, 1)
    fused_noise = across_leads(noise, weight)
    tall = strongest(at, height, _TALL_SPACING_S * WORK_HZ) & (height >= min(_TALL, height.max()))
    clean = tall & (fused_noise <= _CLEAN * median(fused_noise[tall]))

    # Slopes whiten the signal: motion noise and T waves are slower than the QRS.
    wide = cut(leads.signal, at - (_LENGTH // 2 + _MARGIN + 0.5), _LENGTH + 2 * _MARGIN + 1)
    wide_slopes = differences(wide)
    slopes = wide_slopes[:, _MARGIN:-_MARGIN] * taper(_LENGTH)
    waves = centred(wide[:, _MARGIN + 1 : -_MARGIN])
    unit_waves = unit(waves)
    shares = candidates["common_shapes"](unit_waves, weight, clean, count=_SHAPES)
    slope_bank = slid(wide_slopes @ shares, _SHIFTS, _LENGTH) * taper(_LENGTH)
    unit_slopes, unit_bank, bends = unit(slopes), unit(slope_bank), differences(slopes)
    own, fit_dominant = best_shift(unit_slopes, unit_bank[..., : len(_SHIFTS)], weight)
    nearest, fit_any = best_shift(unit_slopes, unit_bank, weight)
    own_slopes = slope_bank.take(own, 2)
    slope_fit, _, slope, _ = compare(slopes, own_slopes)
    bend_fit, _, bend, _ = compare(bends, differences(own_slopes))
    any_fit, _, _, any_slope = compare(slopes, slope_bank.take(nearest, 2))
    size = waves.max(axis=1) - waves.min(axis=1)
    body, wake = (_window_peak(found.slow, at, *window) for window in (_BODY, _T_WAVE))
    beats_body = running_quantile(body, _NEARBY, _NEARBY, _BEATS_QUANTILE)

    # Each is set against what it is for the clean candidates, or for the tall ones nearby.
    sizes = np.array([found.gain.take(ticks, 1), size, slope, bend, slope_fit * slope, bend_fit * bend])
    against_clean = ratio(sizes, median(np.abs(sizes.compress(clean, axis=2))))
    usual_size, usual_bend = median_among(np.array([size, bend]), tall, _NEARBY)
    usual_height, usual_fit, gap = median_among(np.array([height, fit_any, _gaps(at, tall)]), tall, _NEARBY)
    clean_fit, clean_noise = median(np.array([fit_any[clean], fused_noise[clean]])).repeat(len(at), axis=1)
    lead_height = _window_peak(found.envelope, at, *_AT_CREST)
    per_lead = {
        **dict(zip(_AGAINST_CLEAN, against_clean, strict=True)),
        "height": lead_height,
        "noise": noise,
        "snr": ratio(lead_height, noise),
        "local_size": ratio(size, usual_size),
        "local_bend": ratio(bend, usual_bend),
        "sharpness": ratio(bend, slope),
        "steepness": ratio(slope, size),
        "compactness": ratio(norm(slopes[:, _CORE]), norm(wide_slopes)),
        "before": ratio(_window_peak(found.envelope, at, *_P_WAVE), lead_height),
        "after": ratio(_window_peak(found.envelope, at, *_T_WAVE), lead_height),
        "body": ratio(body, beats_body),
        "body_share": ratio(body, size),
        "wake": ratio(wake, beats_body),
        "wake_vs_body": ratio(wake, body),
        "dtw_dominant": lead_distances(unit_waves, unit(waves @ shares[:, :1]), _MARGIN)[:, 0],
        "slope_fit": slope_fit,
        "bend_fit": bend_fit,
        "any_fit": any_fit,
        "any_size": ratio(slope, any_slope),
    }
    ranked = by_quality(np.array([*per_lead.values()]), np.where(weight > 0, -noise, np.nan))
    return {
        **stacked(ranked_names(tuple(per_lead)), ranked),
        **stacked(_RIVALS, _higher_neighbours(at, height, fit_any)),
        "lead_weight": weight,
        "lead_size": per_lead["size"],
        "height": height,
        "local_height": ratio(height, usual_height),
        "noise": fused_noise,
        "fit_dominant": fit_dominant,
        "fit_any": fit_any,
        "usual_fit": usual_fit,
        "clean_fit": clean_fit,
        "clean_noise": clean_noise,
        "tall_rate": WORK_HZ / gap,
        "edge_s": _distance_to_edge(leads.any_valid, at),
    }


def common_shapes(
    settings: MatchSettings, waves: Floats, weight: Floats, clean: Mask, *, count: int
) -> Floats:
    """``(candidates, templates)`` each one's share in the mean of the ``clean`` ones' commonest templates."""
    sample = spread(clean.nonzero()[0])
    _, template = commonest(waves[..., sample], weight[:, sample], settings)
    shares = np.zeros((len(clean), min(template.max() + 1, count)), np.float32)
    shares[sample] = template[:, None] == np.arange(shares.shape[1])
    return shares / np.maximum(shares.sum(axis=0), 1)


def slid(templates: Floats, shifts: Floats, length: int) -> Floats:
    """``(leads, length, templates * shifts)``: the middle of each template, delayed by each shift in turn."""
    leads, samples, count = templates.shape
    windows = cut(templates.swapaxes(1, 2).reshape(-1, samples), (samples - length) / 2 - shifts, length)
    return windows.reshape(leads, count, length, -1).swapaxes(1, 2).reshape(leads, length, -1)


def best_shift(windows: Floats, templates: Floats, weight: Floats) -> tuple[Ints, Floats]:
    """For each window, the template that fits all leads best, and that fit. Both are of unit norm."""
    weighted = (windows * weight[:, None]).reshape(-1, windows.shape[2])
    fit = weighted.T @ templates.reshape(len(weighted), -1)
    best = fit.argmax(axis=1)
    return best, fit[np.arange(len(best)), best]


def _gaps(at: Positions, chosen: Mask) -> Floats:
    gaps, rows = np.full(len(at), np.nan, np.float32), chosen.nonzero()[0]
    gaps[rows[1:]] = at[rows[1:]] - at[rows[:-1]]
    return gaps


def _distance_to_edge(valid: Mask, at: Positions) -> Floats:
    """Seconds to the nearest end of the signal or of a gap, up to half a second."""
    edges = np.concatenate(([-1], (valid[1:] != valid[:-1]).nonzero()[0], [len(valid)]))
    following = edges.searchsorted(at)
    nearest = np.minimum(at - edges[following - 1], edges[following] - at)
    return np.minimum(nearest / WORK_HZ, _FARTHEST_EDGE_S)


def _window_peak(trace: Floats, at: Positions, start: int, stop: int) -> Floats:
    _find_peaks(trace, at, start, stop, out := np.empty((len(trace), len(at)), np.float32))
    return out


@nan_free_kernel
def _find_peaks(trace: Floats, at: Positions, start: int, stop: int, out: Floats) -> None:
    for lead in range(len(trace)):
        for row in range(len(at)):
            peak = np.float32(0)
            for value in trace[lead, max(at[row] + start, 0) : max(at[row] + stop, 0)]:
                peak = max(peak, value)
            out[lead, row] = peak


def _higher_neighbours(at: Positions, height: Floats, fit: Floats) -> Floats:
    """`_RIVALS`: how far off the nearest higher candidate to each side is, and how it compares."""
    _find_higher(at, height, fit, out := np.empty((6, len(at)), np.float32))
    return out


@exact_kernel
def _find_higher(at: Positions, height: Floats, fit: Floats, out: Floats) -> None:
    for side in range(2):
        apart_s, higher_by, better_fit = out[3 * side], out[3 * side + 1], out[3 * side + 2]
        for row in range(len(at)):
            apart_s[row] = higher_by[row] = better_fit[row] = np.nan
            other = row + 2 * side - 1
            while 0 <= other < len(at) and abs(at[other] - at[row]) <= _REACH_S * WORK_HZ:
                if height[other] > height[row]:
                    apart_s[row] = abs(at[other] - at[row]) / WORK_HZ
                    higher_by[row], better_fit[row] = height[other] / height[row], fit[other] - fit[row]
                    break
                other += 2 * side - 1
