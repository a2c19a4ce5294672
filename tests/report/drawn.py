"""A drawn recording with labels to match, for tests that need particular beats and spans."""

from datetime import time

import numpy as np

from ecgsig import Beats, Record, Span

RR_S, FIRST_S, HEIGHT_MV = 0.8, 0.4, 1.5
MISSED_S = 6.0  # A beat that is in the signal, but not among the labels.
SPANS_S = (("af", 40, 60), ("vf", 80, 90))


def record(seconds=120, *, fs=250, leads=("II", "V1")):
    """Each lead is a tenth lower than the one before. The baseline steps up by 0.1 mV every hour."""

    def source(start, stop):
        at_s = np.arange(start, stop) / fs
        spikes = HEIGHT_MV * np.exp(-np.square((at_s % RR_S - FIRST_S) / 0.03))
        return (spikes + 0.1 * (at_s // 3600))[:, None] * 0.9 ** np.arange(len(leads))

    return Record("drawn", fs, seconds * fs, leads, source, units=("mV",) * len(leads), start=time(23, 30))


def beats(seconds=120, *, fs=250, spans=SPANS_S):
    """Of every ten beats one is a very doubtful S and one a doubtful V. There is none in fibrillation."""
    at_s = np.arange(FIRST_S, seconds, RR_S)
    labels = np.resize(list("NNSNNNNNVN"), len(at_s))
    confidence = np.select([labels == "S", labels == "V"], [0.5, 0.7], 0.99)
    marked = [Span(kind, start * fs, stop * fs) for kind, start, stop in spans]
    made = Beats(np.rint(at_s * fs).astype(np.int64), labels, confidence, fs, seconds * fs, marked)
    return made[~made.spans_of("vf").holds(made.samples) & ~np.isclose(at_s, MISSED_S)].as_complete()
