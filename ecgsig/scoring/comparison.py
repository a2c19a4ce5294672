"""Compare two labellings of one recording: beat by beat, and span by span."""

import numpy as np

from ecgsig.arrays import Ints, Positions
from ecgsig.beats import CLASSES, Beats, SpanKind
from ecgsig.checked import checked
from ecgsig.errors import InputError
from ecgsig.scoring.confusion import ROWS, Confusion
from ecgsig.scoring.matching import match
from ecgsig.scoring.score import Events, Score
from ecgsig.spans import Span, Spans

LEARNING_S = 300.0  # EC57 leaves a program the first five minutes to learn in.
WINDOW_S = 0.15  # EC57's match window.

_NO_BEAT = ROWS.index("O")  # The next row or column is the same inside an unreadable span.


def scored_time(reference: Beats, *, from_start: bool = False) -> Span:
    """From 5:00, or from the start, to the end."""
    return Span("scored", 0 if from_start else int(LEARNING_S * reference.fs + 0.5), reference.length)


@checked
def compare(
    reference: Beats,
    test: Beats,
    *,
    from_start: bool = False,
    window_s: float = WINDOW_S,
    scored: Span | None = None,
) -> Confusion:
    """Count one recording's beats by their reference and test class, as WFDB's ``bxb`` does for EC57.

    Ventricular fibrillation in the reference is not scored, and each side's beats in its own are discarded.

    Parameters
    ----------
    reference, test
        The true beats, and those to score. They may differ in sampling rate.
    from_start
        Whether to score the first five minutes too.
    window_s
        Two beats match if they are at most this far apart.
    scored
        The reference's samples to score, in place of all from 5:00.

    Returns
    -------
    Confusion
        Its ``score`` gives the sensitivity, positive predictivity and F1.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> ecgsig.scoring.compare(beats[:100], beats[:90], from_start=True).score("QRS").se
    0.9
    """
    fs = reference.fs
    reference, test = (beats[~beats.spans_of("vf").holds(beats.samples)] for beats in (reference, test))
    test_at, test_spans = _at_rate(test, fs)
    true_at, true_class, test_class = reference.samples, _class_numbers(reference), _class_numbers(test)
    scored = scored or scored_time(reference, from_start=from_start)
    found = match(true_at, test_at, window=int(window_s * fs + 0.5), start=scored.start, stop=scored.stop)

    extra = found.extra[~reference.spans_of("vf").holds(test_at[found.extra])]
    missed_as = _NO_BEAT + test_spans.of_kind("unreadable").holds(true_at[found.missed])
    extra_in = _NO_BEAT + reference.spans_of("unreadable").holds(test_at[extra])
    rows = np.concatenate((true_class[found.reference], true_class[found.missed], extra_in))
    columns = np.concatenate((test_class[found.test], missed_as, test_class[extra]))
    size = len(ROWS)
    return Confusion(np.bincount(rows * size + columns, minlength=size * size).reshape(size, size))


def compare_spans(
    reference: Beats, test: Beats, kind: SpanKind, *, from_start: bool = False, scored: Span | None = None
) -> Score:
    """The seconds that both, the reference and the test give to one kind of span."""
    fs = reference.fs
    actual, claimed = _scored_spans(
        reference, test, kind, scored or scored_time(reference, from_start=from_start)
    )
    return Score(
        (actual.covered - (actual - claimed).covered) / fs, actual.covered / fs, claimed.covered / fs
    )


def compare_episodes(reference: Beats, test: Beats, kind: SpanKind, scored: Span) -> Events:
    """As WFDB's ``epicmp`` counts: an episode is a hit if it overlaps one of the other side's at all."""
    sides = _scored_spans(reference, test, kind, scored)
    return Events.of(*(other.holds(*(own.bounds - [0, 1]).T).tolist() for own, other in (sides, sides[::-1])))


def _scored_spans(reference: Beats, test: Beats, kind: SpanKind, scored: Span) -> list[Spans]:
    return [
        beats.spans_of(kind).scale(reference.fs / beats.fs).crop(scored.start, scored.stop)
        for beats in (reference, test)
    ]


def _class_numbers(beats: Beats) -> Ints:
    labels = np.asarray(beats.labels, dtype=str)
    numbers = np.full(len(labels), -1)
    for number, name in enumerate(CLASSES):
        numbers[labels == name] = number
    if (numbers < 0).any():
        raise InputError(f"the label {str(labels[numbers < 0][0])!r} is not one of {' '.join(CLASSES)}")
    return numbers


def _at_rate(beats: Beats, fs: float) -> tuple[Positions, Spans]:
    """The positions and spans at the nearest samples of another rate."""
    return np.floor(beats.samples * (fs / beats.fs) + 0.5).astype(np.int64), beats.spans.scale(fs / beats.fs)
