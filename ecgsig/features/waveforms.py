"""What the network reads: each beat's waveform in every lead, and the usual one nearby."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group
from ecgsig.features.shape import ONSET
from ecgsig.features.usual import QRS_LENGTH, local_mean, or_else
from ecgsig.templates.bank import BEFORE
from ecgsig.templates.windows import ratio

# Points, and the working samples that each is the mean of. Together they are as long as a template.
_P_POINTS, _P_STEP, _T_POINTS, _T_STEP = 19, 2, 15, 3
_NEARBY = 10  # Ordinary beats to each side that make the usual waveform.

WAVEFORMS = ("waveforms", "waveform_weight")
P_WAVE = slice(0, _P_POINTS)
QRS = slice(_P_POINTS, _P_POINTS + QRS_LENGTH)
POINTS = QRS.stop + _T_POINTS
_STEPS = np.repeat([_P_STEP, 1, _T_STEP], [_P_POINTS, QRS_LENGTH, _T_POINTS])
TIMES = np.cumsum(_STEPS) - (_STEPS + 1) / 2 - BEFORE
"""Of the points, in working samples from the middle of the QRS complex."""


def _thinning() -> Floats:
    """``(POINTS, samples)``. The P wave's part loses its own mean, and the rest the level before the QRS."""
    means = np.repeat(np.eye(POINTS), _STEPS, axis=1) / _STEPS[:, None]
    means[P_WAVE] -= means[P_WAVE].mean(axis=0)
    means[QRS.start :] -= means[QRS][:ONSET].mean(axis=0)
    return means.astype(np.float32)


_THINNING = _thinning()
_MEAN_OF_PARTS = np.array([np.eye(POINTS, dtype=np.float32)[part].mean(axis=0) for part in (P_WAVE, QRS)])


@column_group(WAVEFORMS)
def waveforms(table: ColumnTable) -> Columns:
    """``(leads, 2 * POINTS + 2, beats)`` points and ``(leads, beats)`` weights, in all usable leads.

    A beat's own points are followed by the usual ones, both in usual QRS heights and upright, and then by
    how far the P wave and the QRS complex of an ordinary beat usually are from those.
    """
    beats, windows, weight = table.signal.beats, table.signal.usable_windows, table.signal.quality
    ordinary = or_else(beats.ordinary.any(axis=0) & (weight > 0), True)
    own = _THINNING @ windows
    usual = local_mean(own, ordinary, _NEARBY)
    scatter = np.sqrt(_MEAN_OF_PARTS @ np.square(own - usual))
    low, high = usual[:, QRS].min(axis=1), usual[:, QRS].max(axis=1)
    gain = ratio(np.float32(1), high - low)
    points = np.concatenate((own, usual, local_mean(scatter, ordinary, _NEARBY)), axis=1)
    points *= gain[:, None]
    for lead in (((high + low) * gain).sum(axis=1) < 0).nonzero()[0].tolist():
        points[lead, : 2 * POINTS] *= -1
    return {"waveforms": points, "waveform_weight": weight}
