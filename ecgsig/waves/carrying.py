"""Carrying the marks of a shape's average to each of its beats."""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.templates.alignment import vertex
from ecgsig.waves.marks import P_OFFSET, P_ONSET, P_WAVE, QRS_OFFSET, QRS_ONSET, T_OFFSET, T_PEAK, T_WAVE
from ecgsig.waves.shapes import BEFORE, LENGTH, Shapes

_REACH = 8  # 67 ms to either side.
_STIFFNESS = 0.15  # A wave moves by one sample only if that lessens its misfit by this share.
_MARGIN_S = 0.025
_ABSENT = 0.5  # A beat lacks a wave if a straight line leaves only this share of the wave's misfit.


def carry(shapes: Shapes, marks_s: Floats, lead_weights: Floats) -> Floats:
    """``(beats, marks)`` from each beat's centre, given the ``(shapes, marks)`` of the averages.

    The QRS complexes are aligned already. The P and the T wave each slide to where they fit the beat best,
    so that PR and QT change from beat to beat. ``lead_weights`` is ``(leads, shapes)``.
    """
    carried = marks_s[shapes.shape]
    st_middle_s = (marks_s[:, QRS_OFFSET] + marks_s[:, T_PEAK]) / 2
    p_end_s = np.minimum(marks_s[:, P_OFFSET] + _MARGIN_S, marks_s[:, QRS_ONSET] - _MARGIN_S)
    for wave, first_s, last_s in (
        (P_WAVE, marks_s[:, P_ONSET] - _MARGIN_S, p_end_s),
        (T_WAVE, st_middle_s, marks_s[:, T_OFFSET] + _MARGIN_S),
    ):
        bounds = (first_s * WORK_HZ + BEFORE, last_s * WORK_HZ + BEFORE)
        lags = _lags(shapes.windows, shapes.weights, shapes.templates, shapes.shape, lead_weights, *bounds)
        carried[:, wave] += lags[:, None] / WORK_HZ
    return carried


@kernel
def _lags(
    windows: Floats,
    weights: Floats,
    templates: Floats,
    shape: Ints,
    lead_weights: Floats,
    firsts: Floats,
    lasts: Floats,
) -> Floats:
    """By how many samples each beat's wave follows its template's. NaN where the beat lacks the wave."""
    lags, misfits = np.full(len(shape), np.nan), np.empty(2 * _REACH + 1)
    nothing = np.zeros(LENGTH, np.float32)
    for beat, own in enumerate(shape):
        if np.isnan(firsts[own] + lasts[own]):
            continue
        first = min(max(round(firsts[own]), _REACH), LENGTH - _REACH - 4)
        stop = min(max(round(lasts[own]) + 1, first + 4), LENGTH - _REACH)
        misfits[:], without = 1e-12, 1e-12
        for lead in range(len(windows)):
            if weights[lead, beat] > 0:
                wave, window, weight = (
                    templates[lead, own, first:stop],
                    windows[lead, beat],
                    lead_weights[lead, own],
                )
                without += weight * _misfit(window[first:stop], nothing)
                for i in range(len(misfits)):
                    misfits[i] += weight * _misfit(window[first + i - _REACH : stop + i - _REACH], wave)
        least = misfits.min()
        if without >= _ABSENT * least:
            for i in range(len(misfits)):
                misfits[i] = misfits[i] / least + _STIFFNESS * (i - _REACH) ** 2
            best = misfits[1:-1].argmin() + 1
            lags[beat] = best - _REACH + vertex(misfits[best - 1], misfits[best], misfits[best + 1])
    return lags


@kernel
def _misfit(samples: Floats, wave: Floats) -> float:
    """The summed squares of the difference, about the straight line that fits it best."""
    count = len(samples)
    total = moment = squares = np.float32(0)
    for i in range(count):
        difference = samples[i] - wave[i]
        total, squares = total + difference, squares + difference * difference
        moment += difference * (np.float32(i) - np.float32(count - 1) / np.float32(2))
    return max(float(squares - total * total / count - 12 * moment * moment / (count**3 - count)), 0.0)
