"""Columns for the QRS complex and T wave: their own form, and how they differ from the patient's usual."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.alignment import QRS_LENGTH, local_mean, usual
from ecgsig.features.dominant import warped_distance
from ecgsig.features.windows import (
    centred,
    compare,
    cosines,
    cut,
    detrended,
    differences,
    dot,
    mean,
    norm,
    project,
    ratio,
    unit,
)
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import shifted

_HALF = QRS_LENGTH // 2
_T_LENGTH, _T_STEP = 10, 3  # From the end of the QRS window to 0.34 s after its middle.
ONSET = 3  # 25 ms at the start of the window, whose mean is the baseline.
_GAIN_REACH = 5  # Ordinary beats to each side that set the unit of size. Few, so as to follow a step in gain.
_LEAST_DIFFERENCE = np.float32(0.01)  # Below this, a difference between beats is rounding.
_LEVEL_SLOPE = 0.1  # Of the steepest slope: what noise and the ST segment reach.
_T_BASIS, _T_SHARE = cosines(_T_LENGTH, 0, 2), 0.5  # Level and tilt; the T wave tells less than the QRS.
_QRS_BASIS = cosines(QRS_LENGTH, 1, 11)  # Up to 22 Hz.
_MOMENTS = np.vander(np.arange(QRS_LENGTH - 1), 3, increasing=True).T.astype(np.float32)

_DIFFERENCES = ("qrs_dtw", "qrs_change", "qrs_residue", "slope_residue", "t_residue")
_OWN_FORM = ("qrs_width", "qrs_bulk", "qrs_steepness", "qrs_sharpness", "t_size")
_FITS = (
    *("qrs_size_vs_usual", "qrs_fit", "upstroke_fit", "downstroke_fit", "upstroke_vs_usual", "early_start"),
    *("t_fit", "t_discordance"),
)
_MEASURED = (*_DIFFERENCES, *_OWN_FORM, *_FITS, "like_next")
_VS_USUAL = tuple(f"{name}_vs_usual" for name in _DIFFERENCES + _OWN_FORM)
_USUAL_FORM = tuple(f"usual_{name}" for name in _OWN_FORM)

SHAPE = (
    *(column for name in _DIFFERENCES for column in (name, f"{name}_vs_usual")),
    *(column for name in _OWN_FORM for column in (name, f"usual_{name}", f"{name}_vs_usual")),
    *_FITS,
    *("like_previous", "like_next", "previous_residue", "next_residue"),
)


@column_group([*_MEASURED, "shape_coordinates"])
def qrs_and_t(table: ColumnTable) -> Columns:
    """``(leads, beats)`` columns, and ``(leads, k, beats)`` coordinates in which like beats lie close."""
    signal, beats = table.signal.leads.signal, table.signal.beats
    wave = cut(signal, beats.centres - _HALF, QRS_LENGTH)
    qrs = centred(wave)
    onset_level = mean(wave[:, :ONSET])
    t_wave: Floats = cut(signal, beats.centres + _HALF + 1, _T_LENGTH, _T_STEP) - onset_level
    size = norm(qrs)
    usual_size = usual(size, beats.ordinary, _GAIN_REACH)
    form = unit(qrs)
    qrs, t_wave = ratio(qrs, usual_size[:, None]), ratio(t_wave, usual_size[:, None])
    local_qrs, local_t = local_mean(qrs, beats.ordinary), local_mean(t_wave, beats.ordinary)
    slopes, local_slopes = differences(qrs), differences(local_qrs)
    deflection, dominant = wave - onset_level, unit(beats.dominant)
    _, qrs_residue, qrs_size, _ = compare(qrs, local_qrs)
    _, slope_residue, slope, local_slope = compare(slopes, local_slopes)
    upstroke_fit, _, upstroke, local_upstroke = compare(slopes[:, :_HALF], local_slopes[:, :_HALF])
    t_fit, t_residue, _, _ = compare(centred(t_wave), centred(local_t))
    # Halfway between shape alone and shape with size.
    parts = (
        _T_SHARE * project(t_wave, _T_BASIS),
        project(ratio(qrs, np.sqrt(qrs_size)[:, None]), _QRS_BASIS),
    )
    lead_scale = np.sqrt(mean(beats.weight)) * beats.upright * (beats.weight > 0)
    return {
        "shape_coordinates": np.concatenate(parts, axis=1) * lead_scale[:, None],
        "qrs_dtw": warped_distance(form, dominant, table.signal.warp),
        "qrs_change": norm(form - unit(local_qrs)),
        "qrs_residue": qrs_residue,
        "slope_residue": ratio(slope_residue, local_slope),
        "t_residue": t_residue,
        "qrs_width": _width(slopes),
        "qrs_bulk": ratio(np.abs(deflection).sum(axis=1), wave.max(axis=1) - wave.min(axis=1)) / WORK_HZ,
        "qrs_steepness": ratio(slope, qrs_size),
        "qrs_sharpness": ratio(norm(differences(slopes)), slope),
        "t_size": ratio(norm(t_wave), qrs_size),
        "qrs_size_vs_usual": ratio(size, usual_size),
        "qrs_fit": dot(form, dominant),
        "upstroke_fit": upstroke_fit,
        "downstroke_fit": compare(slopes[:, _HALF:], local_slopes[:, _HALF:])[0],
        "upstroke_vs_usual": ratio(upstroke, local_upstroke),
        "early_start": norm(detrended((qrs - local_qrs)[:, : _HALF - ONSET])),
        "t_fit": t_fit,
        "t_discordance": -unit(deflection).sum(axis=1) * ratio(mean(t_wave)[:, 0], qrs_size),
        "like_next": dot(form, shifted(form, 1)),
    }


@column_group([name for name in SHAPE if name not in _MEASURED], needs=[*_MEASURED, "ordinary"])
def shape_in_context(table: ColumnTable) -> Columns:
    """``(leads, beats)`` comparisons with the ordinary beats nearby, and with the beats on either side."""
    own = table.stack(_DIFFERENCES + _OWN_FORM)
    standards = usual(own, table["ordinary"])
    standards[: len(_DIFFERENCES)] += _LEAST_DIFFERENCE
    return {
        "like_previous": shifted(table["like_next"], -1),
        "previous_residue": shifted(table["qrs_residue"], -1),
        "next_residue": shifted(table["qrs_residue"], 1),
        **dict(zip(_VS_USUAL, ratio(own, standards), strict=True)),
        **dict(zip(_USUAL_FORM, standards[len(_DIFFERENCES) :], strict=True)),
    }


def _width(slopes: Floats) -> Floats:
    """Seconds over which the slope is spread: four standard deviations, less what is level noise.

    It ranks beats by width, and is not the clinical QRS duration.
    """
    steep = np.abs(slopes)
    moments = _MOMENTS @ np.maximum(steep - _LEVEL_SLOPE * steep.max(axis=1, keepdims=True), 0)
    middle, square = ratio(moments[:, 1], moments[:, 0]), ratio(moments[:, 2], moments[:, 0])
    return np.sqrt(np.maximum(square - middle * middle, 0)) * (4 / WORK_HZ)
