"""The columns that tell a beat from a false candidate, before anything is known of the rhythm."""

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.detection.candidates import TICK, strongest
from ecgsig.features.dominant import best_shift, recurring_shapes, slid, warped_distance
from ecgsig.features.fusion import by_quality, ranked_names
from ecgsig.features.neighbours import find_lookalikes
from ecgsig.features.windows import (
    centred,
    cosines,
    cut,
    differences,
    dot,
    mean,
    norm,
    project,
    ratio,
    taper,
    unit,
)
from ecgsig.jit import kernel, nan_free_kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import filled, median, median_among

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
_BASIS = cosines(_LENGTH, 1, 9)  # Up to 18 Hz.
_SIZE_SCALE, _LEAST_SIZE = 0.3, 1e-3  # Doubling the size counts as much as a clear change of shape.
_FARTHEST_EDGE_S = 0.5  # The filters have settled by then.

_PER_LEAD = (
    *("height", "noise", "snr", "gain", "size", "local_size", "slope", "bend", "local_bend", "sharpness"),
    *("steepness", "compactness", "before", "after", "dtw_dominant", "slope_fit", "slope_share", "bend_fit"),
    *("bend_share", "any_fit", "any_size"),
)
CANDIDATE_SHAPE = (
    *ranked_names(_PER_LEAD),
    *("height", "local_height", "noise", "fit_dominant", "fit_any", "usual_fit", "clean_fit", "clean_noise"),
    *("tall_rate", "edge_s", "rarity", "lookalikes_height", "lookalikes_noise", "lookalikes_fit"),
    *(f"higher_{side}_{measure}" for side in ("before", "after") for measure in ("s", "by", "fit")),
    "lookalikes_follow_by_s",
)


@column_group(CANDIDATE_SHAPE)
def candidate_shape(candidates: ColumnTable) -> Columns:
    """Each candidate's height, its likeness to the patient's beats, and its rivals."""
    leads, found = candidates.signal
    at, ticks = found.positions, found.positions // TICK
    height = found.fused[at]
    weight, noise = found.weight.take(ticks, 1), found.noise.take(ticks, 1)
    fused_noise = (weight * filled(noise)).sum(axis=0)
    tall = strongest(at, height, _TALL_SPACING_S * WORK_HZ) & (height >= min(_TALL, height.max()))
    clean = tall & (fused_noise <= _CLEAN * median(fused_noise[tall]))

    # Slopes whiten the signal: motion noise and T waves are slower than the QRS.
    wide = cut(leads.signal, at - (_LENGTH // 2 + _MARGIN + 0.5), _LENGTH + 2 * _MARGIN + 1)
    wide_slopes = differences(wide)
    slopes = wide_slopes[:, _MARGIN:-_MARGIN] * taper(_LENGTH)
    waves = centred(wide[:, _MARGIN + 1 : -_MARGIN])
    unit_waves = unit(waves)
    shapes = recurring_shapes(unit_waves, weight, clean, count=_SHAPES)
    slope_bank = np.concatenate(
        [slid(mean(wide_slopes[..., members], 2)[..., 0], _SHIFTS, _LENGTH) for members in shapes], axis=2
    ) * taper(_LENGTH)
    unit_slopes, unit_bank = unit(slopes), unit(slope_bank)
    own, fit_dominant = best_shift(unit_slopes, slope_bank[..., : len(_SHIFTS)], weight)
    nearest, fit_any = best_shift(unit_slopes, slope_bank, weight)
    dominant_wave = unit(mean(waves[..., shapes[0]], 2))
    bends, bend_bank = differences(slopes), differences(slope_bank)

    def standard(column: Floats) -> Floats:
        """What ``column`` is for the tall candidates nearby."""
        return median_among(column, tall, _NEARBY)

    def against_clean(column: Floats) -> Floats:
        return ratio(column, median(column.compress(clean, axis=1)))

    lead_height = _window_peak(found.envelope, at, *_AT_CREST)
    slope, bend, size = norm(slopes), norm(bends), np.ptp(waves, axis=1)
    slope_fit = dot(unit_slopes, unit_bank.take(own, 2))
    bend_fit = ratio(dot(bends, unit(bend_bank).take(own, 2)), bend)
    before, after = _window_peak(found.envelope, at, *_P_WAVE), _window_peak(found.envelope, at, *_T_WAVE)
    per_lead = {
        "height": lead_height,
        "noise": noise,
        "snr": ratio(lead_height, noise),
        "gain": against_clean(found.gain.take(ticks, 1)),
        "size": against_clean(size),
        "local_size": ratio(size, standard(size)),
        "slope": against_clean(slope),
        "bend": against_clean(bend),
        "local_bend": ratio(bend, standard(bend)),
        "sharpness": ratio(bend, slope),
        "steepness": ratio(slope, size),
        "compactness": ratio(norm(slopes[:, _CORE]), norm(wide_slopes)),
        "before": ratio(before, lead_height),
        "after": ratio(after, lead_height),
        "dtw_dominant": warped_distance(unit_waves, dominant_wave, _MARGIN),
        "slope_fit": slope_fit,
        "slope_share": against_clean(np.abs(slope_fit * slope)) * np.sign(slope_fit),
        "bend_fit": bend_fit,
        "bend_share": against_clean(np.abs(bend_fit * bend)) * np.sign(bend_fit),
        "any_fit": dot(unit_slopes, unit_bank.take(nearest, 2)),
        "any_size": ratio(slope, norm(slope_bank)[:, nearest]),
    }
    table = by_quality(per_lead, np.where(weight > 0, -noise, np.nan))
    table |= {
        "height": height,
        "local_height": ratio(height, standard(height)),
        "noise": fused_noise,
        "fit_dominant": fit_dominant,
        "fit_any": fit_any,
        "usual_fit": standard(fit_any),
        "clean_fit": median(fit_any[clean]),
        "clean_noise": median(fused_noise[clean]),
        "tall_rate": WORK_HZ / standard(_gaps(at, tall)),
        "edge_s": _distance_to_edge(leads.any_valid, at),
    }
    coordinates = project(waves * taper(_LENGTH), _BASIS)
    coordinates = unit(coordinates) * np.sqrt(mean(weight))[:, None]
    coordinates = np.vstack(
        (*coordinates, _SIZE_SCALE * np.log((weight * per_lead["size"]).sum(axis=0) + _LEAST_SIZE))
    )
    alike = find_lookalikes(coordinates)
    table |= {
        "rarity": alike.distance[:, 1],
        "lookalikes_height": alike.mean(height),
        "lookalikes_noise": alike.mean(fused_noise),
        "lookalikes_fit": alike.mean(fit_dominant),
    }
    for side, step in (("before", -1), ("after", 1)):
        rival = _higher_neighbour(at, height, step, _REACH_S * WORK_HZ)
        missing = np.where(rival < 0, np.nan, 0)
        table[f"higher_{side}_s"] = np.abs(at[rival] - at) / WORK_HZ + missing
        table[f"higher_{side}_by"] = height[rival] / height + missing
        table[f"higher_{side}_fit"] = fit_any[rival] - fit_any + missing
    return table | {"lookalikes_follow_by_s": alike.mean(filled(table["higher_before_s"], _REACH_S))}


def _gaps(at: Positions, chosen: Mask) -> Floats:
    gaps = np.full(len(at), np.nan, np.float32)
    gaps[np.flatnonzero(chosen)[1:]] = np.diff(at[chosen])
    return gaps


def _distance_to_edge(valid: Mask, at: Positions) -> Floats:
    """Seconds to the nearest end of the signal or of a gap, up to half a second."""
    edges = np.concatenate(([-1], np.flatnonzero(valid[1:] != valid[:-1]), [len(valid)]))
    following = np.searchsorted(edges, at)
    return np.minimum(
        np.minimum(at - edges[following - 1], edges[following] - at) / WORK_HZ, _FARTHEST_EDGE_S
    )


@nan_free_kernel
def _window_peak(trace: Floats, at: Positions, start: int, stop: int) -> Floats:
    out = np.empty((len(trace), len(at)), np.float32)
    for lead in range(len(trace)):
        for row in range(len(at)):
            peak = np.float32(0)
            for value in trace[lead, max(at[row] + start, 0) : max(at[row] + stop, 0)]:
                peak = max(peak, value)
            out[lead, row] = peak
    return out


@kernel
def _higher_neighbour(at: Positions, height: Floats, step: int, reach: float) -> Positions:
    """The index of the nearest higher candidate in the direction ``step``, or -1."""
    out = np.empty(len(at), np.int64)
    for row in range(len(at)):
        other, out[row] = row + step, -1
        while 0 <= other < len(at) and abs(at[other] - at[row]) <= reach:
            if height[other] > height[row]:
                out[row] = other
                break
            other += step
    return out
