"""Columns for each beat's QRS complex and T wave: their form, and how unusual that is."""

import numpy as np

from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.features.shape import ONSET, T_LENGTH, own_form, qrs_and_t_waves
from ecgsig.features.usual import QRS_LENGTH, local_mean, usual
from ecgsig.leads.running import shifted
from ecgsig.templates.distances import lead_distances
from ecgsig.templates.windows import (
    centred,
    compare,
    cosines,
    detrended,
    differences,
    dot,
    mean,
    norm,
    project,
    ratio,
    unit,
)

_HALF = QRS_LENGTH // 2
_GAIN_REACH = 5  # Ordinary beats to each side that set the unit of size. Few, so as to follow a step in gain.
_LEAST_DIFFERENCE = np.float32(0.01)  # Below this, a difference between beats is rounding.
_T_BASIS, _T_SHARE = cosines(T_LENGTH, 0, 2), 0.5  # Level and tilt; the T wave tells less than the QRS.
_QRS_BASIS = cosines(QRS_LENGTH, 1, 11)  # Up to 22 Hz.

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
    beats = table.signal.beats
    wave, own_t = qrs_and_t_waves(table.signal.windows)
    qrs = centred(wave)
    size = norm(qrs)
    usual_size = usual(size, beats.ordinary, _GAIN_REACH)
    form = unit(qrs)
    qrs, t_wave = ratio(qrs, usual_size[:, None]), ratio(own_t, usual_size[:, None])
    local_qrs, local_t = local_mean(qrs, beats.ordinary), local_mean(t_wave, beats.ordinary)
    slopes, local_slopes = differences(qrs), differences(local_qrs)
    dominant = unit(beats.dominant)
    _, qrs_residue, qrs_size, _ = compare(qrs, local_qrs)
    _, slope_residue, _, local_slope = compare(slopes, local_slopes)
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
        "qrs_dtw": lead_distances(form, dominant, table.signal.warp)[:, 0],
        "qrs_change": norm(form - unit(local_qrs)),
        "qrs_residue": qrs_residue,
        "slope_residue": ratio(slope_residue, local_slope),
        "t_residue": t_residue,
        **own_form(wave, own_t),
        "qrs_size_vs_usual": ratio(size, usual_size),
        "qrs_fit": dot(form, dominant),
        "upstroke_fit": upstroke_fit,
        "downstroke_fit": compare(slopes[:, _HALF:], local_slopes[:, _HALF:])[0],
        "upstroke_vs_usual": ratio(upstroke, local_upstroke),
        "early_start": norm(detrended((qrs - local_qrs)[:, : _HALF - ONSET])),
        "t_fit": t_fit,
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
        **stacked(_VS_USUAL, ratio(own, standards)),
        **stacked(_USUAL_FORM, standards[len(_DIFFERENCES) :]),
    }
