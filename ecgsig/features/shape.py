"""Columns for the QRS complex and T wave: their own form, and how they differ from the patient's usual."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.features.alignment import QRS_LENGTH, Aligned, local_mean
from ecgsig.features.dominant import warped_distance
from ecgsig.features.table import Table, ratio
from ecgsig.features.windows import centred, cosines, cut, detrended, dot, norm, project, unit
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import median, shifted

_HALF = QRS_LENGTH // 2
_T_LENGTH, _T_STEP = 10, 3  # From the end of the QRS window to 0.34 s after its middle.


def shape_columns(signal: Floats, beats: Aligned, *, warp: int) -> tuple[Table, Floats]:
    """``(leads, beats)`` columns, and ``(leads, k, beats)`` coordinates in which like beats lie close."""
    wave = cut(signal, beats.centres - _HALF, QRS_LENGTH)
    qrs = centred(wave)
    onset_level = wave[:, :3].mean(axis=1, keepdims=True)
    t_wave = cut(signal, beats.centres + _HALF + 1, _T_LENGTH, _T_STEP) - onset_level
    size = norm(qrs)
    usual_size = beats.usual(size, 5)
    form = unit(qrs)
    qrs, t_wave = ratio(qrs, usual_size[:, None]), ratio(t_wave, usual_size[:, None])
    local_qrs, local_t = local_mean(qrs, beats.ordinary), local_mean(t_wave, beats.ordinary)
    slopes, local_slopes = np.diff(qrs, axis=1), np.diff(local_qrs, axis=1)
    deflection = wave - onset_level
    likeness_to_next = np.pad(dot(form[..., :-1], form[..., 1:]), ((0, 0), (0, 1)), constant_values=np.nan)

    differences = {
        "qrs_dtw": warped_distance(form, unit(beats.dominant), warp),
        "qrs_change": norm(form - unit(local_qrs)),
        "qrs_residue": norm(qrs - local_qrs),
        "slope_residue": ratio(norm(slopes - local_slopes), norm(local_slopes)),
        "t_residue": norm(centred(t_wave - local_t)),
    }
    own_form = {
        "qrs_width": _width(slopes),
        "qrs_bulk": ratio(np.abs(deflection).sum(axis=1), np.ptp(wave, axis=1)) / WORK_HZ,
        "qrs_steepness": ratio(norm(slopes), norm(qrs)),
        "qrs_sharpness": ratio(norm(np.diff(slopes, axis=1)), norm(slopes)),
        "t_size": ratio(norm(t_wave), norm(qrs)),
    }
    table: Table = {}
    for name, column in differences.items():
        table |= {name: column, f"{name}_vs_usual": ratio(column, beats.usual(column) + np.float32(0.01))}
    for name, column in own_form.items():
        usual = beats.usual(column)
        table |= {name: column, f"usual_{name}": usual, f"{name}_vs_usual": ratio(column, usual)}
    table |= {
        "qrs_size_vs_usual": ratio(size, usual_size),
        "qrs_fit": dot(form, unit(beats.dominant)),
        "upstroke_fit": dot(unit(slopes[:, :_HALF]), unit(local_slopes[:, :_HALF])),
        "downstroke_fit": dot(unit(slopes[:, _HALF:]), unit(local_slopes[:, _HALF:])),
        "upstroke_vs_usual": ratio(norm(slopes[:, :_HALF]), norm(local_slopes[:, :_HALF])),
        "early_start": norm(detrended((qrs - local_qrs)[:, : _HALF - 3])),
        "t_fit": dot(unit(centred(t_wave)), unit(centred(local_t))),
        "t_discordance": -unit(deflection).mean(axis=1) * ratio(t_wave.mean(axis=1), norm(qrs)) * QRS_LENGTH,
        "like_previous": shifted(likeness_to_next, -1),
        "like_next": likeness_to_next,
        "previous_residue": shifted(differences["qrs_residue"], -1),
        "next_residue": shifted(differences["qrs_residue"], 1),
    }
    say = np.sqrt(beats.weight.mean(axis=1))[:, None, None]
    length = np.sqrt(norm(qrs))[:, None]  # Halfway between shape alone and shape with size.
    parts = (
        0.5 * project(t_wave, cosines(_T_LENGTH, 0, 2)),
        project(ratio(qrs, length), cosines(QRS_LENGTH, 1, 11)),
    )
    coordinates = np.concatenate(parts, axis=1) * say * upright(beats) * (beats.weight > 0)[:, None]
    return table, coordinates.astype(np.float32)


def upright(beats: Aligned) -> Floats:
    """``(leads, 1, 1)`` signs that make the dominant beat point up, so that polarity changes nothing."""
    wave = beats.dominant[..., 0]
    return np.where(((wave - median(wave)) ** 3).sum(axis=1) < 0, np.float32(-1), np.float32(1))[
        :, None, None
    ]


def _width(slopes: Floats) -> Floats:
    """Seconds over which the slope is spread: four standard deviations, less what is level noise."""
    steep = np.abs(slopes)
    steep = np.maximum(steep - 0.1 * steep.max(axis=1, keepdims=True), 0)
    steep = ratio(steep, steep.sum(axis=1, keepdims=True))
    time = np.arange(slopes.shape[1], dtype=np.float32)[None, :, None]
    return 4 * np.sqrt(np.maximum(dot(steep, time**2) - dot(steep, time) ** 2, 0)) / np.float32(WORK_HZ)
