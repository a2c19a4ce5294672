"""Columns for the form of a QRS complex and its T wave, which need no other beat to compare with."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns
from ecgsig.features.usual import QRS_LENGTH
from ecgsig.leads.filters import WORK_HZ
from ecgsig.templates.bank import BEFORE
from ecgsig.templates.windows import centred, differences, mean, norm, ratio, unit

ONSET = 3
"""25 ms at the start of the QRS window, whose mean is the baseline."""

T_LENGTH, _T_STEP = 10, 3  # From the end of the QRS window to 0.34 s after its middle.
_HALF = QRS_LENGTH // 2
_LEVEL_SLOPE = 0.1  # Of the steepest slope: what noise and the ST segment reach.
_MOMENTS = np.vander(np.arange(QRS_LENGTH - 1), 3, increasing=True).T.astype(np.float32)


def qrs_and_t_waves(windows: Floats) -> tuple[Floats, Floats]:
    """Those parts of whole beats or templates, from the level at which the QRS complex starts."""
    wave, after = windows[:, BEFORE - _HALF : BEFORE + _HALF + 1], windows[:, BEFORE + _HALF + 1 :]
    level = mean(wave[:, :ONSET])
    return wave - level, after[:, : T_LENGTH * _T_STEP : _T_STEP] - level


def own_form(wave: Floats, t_wave: Floats) -> Columns:
    """``(leads, count)`` columns, from `qrs_and_t_waves`."""
    slopes = differences(wave)
    size, slope = norm(centred(wave)), norm(slopes)
    return {
        "qrs_width": _width(slopes),
        "qrs_bulk": ratio(np.abs(wave).sum(axis=1), wave.max(axis=1) - wave.min(axis=1)) / WORK_HZ,
        "qrs_steepness": ratio(slope, size),
        "qrs_sharpness": ratio(norm(differences(slopes)), slope),
        "t_size": ratio(norm(t_wave), size),
        "t_discordance": -unit(wave).sum(axis=1) * ratio(mean(t_wave)[:, 0], size),
    }


def _width(slopes: Floats) -> Floats:
    """Seconds over which the slope is spread: four standard deviations, less what is level noise.

    It ranks beats by width, and is not the clinical QRS duration.
    """
    steep = np.abs(slopes)
    moments = _MOMENTS @ np.maximum(steep - _LEVEL_SLOPE * steep.max(axis=1, keepdims=True), 0)
    middle, square = ratio(moments[:, 1], moments[:, 0]), ratio(moments[:, 2], moments[:, 0])
    return np.sqrt(np.maximum(square - middle * middle, 0)) * (4 / WORK_HZ)
