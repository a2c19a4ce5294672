"""Compare two labellings of one recording: beat by beat, and span by span."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask, Positions
from ecgsig.beats import CLASSES, Beats, SpanKind
from ecgsig.errors import InputError
from ecgsig.scoring.confusion import ROWS, Confusion
from ecgsig.scoring.matching import match
from ecgsig.scoring.score import Score

LEARNING_S = 300.0  # EC57 leaves a program the first five minutes to learn in.
WINDOW_S = 0.15  # EC57's match window.

_NO_BEAT = ROWS.index("O")  # The next row or column is the same inside an unreadable span.


def compare(
    reference: Beats, test: Beats, *, from_start: bool = False, window_s: float = WINDOW_S
) -> Confusion:
    """The EC57 matrix of one recording, equal to that of WFDB's ``bxb``.

    Scoring runs from 5:00, unless `from_start`, to ``reference.length``. The two may differ in rate.
    Ventricular fibrillation in the reference is not scored.
    """
    fs = reference.fs
    kept = ~_inside(reference.samples, _edges(reference, "vf", fs))
    true_at, true_class = reference.samples[kept], _class_numbers(reference)[kept]
    test_at, test_class = _rescale(test.samples, fs / test.fs), _class_numbers(test)
    start = 0 if from_start else int(LEARNING_S * fs + 0.5)
    found = match(true_at, test_at, window=int(window_s * fs + 0.5), start=start, stop=reference.length)

    extra = found.extra[~_inside(test_at[found.extra], _edges(reference, "vf", fs))]
    missed_as = _NO_BEAT + _inside(true_at[found.missed], _edges(test, "unreadable", fs))
    extra_in = _NO_BEAT + _inside(test_at[extra], _edges(reference, "unreadable", fs))
    rows = np.concatenate((true_class[found.reference], true_class[found.missed], extra_in))
    columns = np.concatenate((test_class[found.test], missed_as, test_class[extra]))
    size = len(ROWS)
    return Confusion(np.bincount(rows * size + columns, minlength=size * size).reshape(size, size))


def compare_spans(reference: Beats, test: Beats, kind: SpanKind, *, from_start: bool = False) -> Score:
    """The seconds that both, the reference and the test give to one kind of span."""
    fs = reference.fs
    start = 0 if from_start else min(int(LEARNING_S * fs + 0.5), reference.length)
    true_edges, test_edges = (_edges(beats, kind, fs) for beats in (reference, test))
    cuts = np.unique(np.clip(np.concatenate((true_edges, test_edges), axis=None), start, reference.length))
    seconds = np.diff(cuts) / fs
    actual, claimed = _inside(cuts[:-1], true_edges), _inside(cuts[:-1], test_edges)
    return Score(*(float(seconds[mask].sum()) for mask in (actual & claimed, actual, claimed)))


def _class_numbers(beats: Beats) -> Ints:
    labels = np.asarray(beats.labels, dtype=str)
    numbers = np.full(len(labels), -1)
    for number, name in enumerate(CLASSES):
        numbers[labels == name] = number
    if (numbers < 0).any():
        raise InputError(f"the label {str(labels[numbers < 0][0])!r} is not one of {' '.join(CLASSES)}")
    return numbers


def _rescale(samples: Positions | Floats, factor: float) -> Positions:
    return np.floor(samples * factor + 0.5).astype(np.int64)


def _edges(beats: Beats, kind: SpanKind, fs: float) -> Positions:
    """``(spans, 2)`` starts and stops at the rate `fs`."""
    edges = np.array([(span.start, span.stop) for span in beats.spans_of(kind)], np.int64).reshape(-1, 2)
    return _rescale(edges, fs / beats.fs)


def _inside(samples: Positions, edges: Positions) -> Mask:
    """Where more spans have begun than ended, which holds for overlapping spans too."""
    starts, stops = np.sort(edges, axis=0).T
    return np.searchsorted(starts, samples, "right") > np.searchsorted(stops, samples, "right")
