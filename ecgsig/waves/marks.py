"""The marks of a beat, and the window in which they are sought."""

import numpy as np

from ecgsig.leads.filters import WORK_HZ

MARKS = ("p_onset", "p_peak", "p_offset", "qrs_onset", "qrs_offset", "t_peak", "t_offset")
"""In the order in which they occur, which is that of the last axis of every array of marks."""

P_ONSET, P_PEAK, P_OFFSET, QRS_ONSET, QRS_OFFSET, T_PEAK, T_OFFSET = range(len(MARKS))
P_WAVE, QRS, T_WAVE = slice(P_ONSET, QRS_ONSET), slice(QRS_ONSET, T_PEAK), slice(T_PEAK, len(MARKS))

BEFORE_S, AFTER_S = 0.5, 0.7  # From the R peak: room for a PR interval of 0.45 s and a QT of 0.7 s.

FINE_HZ = 2 * WORK_HZ
"""Averages are marked at this rate, because the ends of a QRS complex lie above the band of `WORK_HZ`."""

FINE_TIMES_S = np.arange(-round(BEFORE_S * FINE_HZ), round(AFTER_S * FINE_HZ)) / FINE_HZ
