"""The lethal rhythms that follow from the beats: ventricular tachycardia and asystole."""

import numpy as np

from ecgsig.arrays import Mask, Positions
from ecgsig.beats import ASYSTOLE_S, OBSCURED, Beats
from ecgsig.spans import Span, Spans

# The usual definition of ventricular tachycardia.
VT_BEATS = 3
VT_RATE_BPM = 100


def vt_spans(beats: Beats) -> Spans:
    """Three or more ventricular beats in a row at 100 a minute or more, from the first beat to the last.

    The rate is that of each three beats, so a fast stretch of a slower run counts. As in any run, a fusion
    beat counts beside a V. No span crosses unreadable time or ventricular fibrillation.
    """
    is_v = beats.labels == "V"
    if np.count_nonzero(members := is_v | (beats.labels == "F")) < VT_BEATS:
        return Spans()
    threes = fast_threes(beats.samples, beats.fs / beats.time_scale, members)
    at_v = beats.samples[is_v]
    counted = at_v.searchsorted(threes[:, 1], side="right") > at_v.searchsorted(threes[:, 0])
    counted &= ~beats.spans_of(*OBSCURED).holds(*threes.T)
    return Spans.from_bounds("vt", threes[counted] + [0, 1]).merged()


def fast_threes(samples: Positions, fs: float, among: Mask) -> Positions:
    """``(threes, 2)`` the first and last of each three beats in a row that are ``among`` those and fast."""
    at, steps = np.flatnonzero(among), VT_BEATS - 1
    first, last = samples[at[:-steps]], samples[at[steps:]]
    fast = (at[steps:] - at[:-steps] == steps) & ((last - first) * VT_RATE_BPM <= 60 * steps * fs)
    return np.column_stack([first, last])[fast]


def revised_spans(before: Beats, after: Beats, opened: Spans = Spans()) -> Spans:  # noqa: B008
    """The spans of `before`, with ``vt`` and ``asystole`` as the corrected beats of `after` have them.

    An added beat divides an asystole, and a removed one can lengthen or reveal one. So can the time
    that is `opened`, which was unreadable.
    """
    asystoles = before.spans_of("asystole")
    held = np.diff(asystoles.index_bounds(after.samples))[:, 0]
    divided = Spans(span for span, count in zip(asystoles, held, strict=True) if count)
    removed = np.setdiff1d(before.samples, after.samples)
    changed = divided | opened | Spans.from_bounds("asystole", np.column_stack([removed, removed + 1]))
    found = (span for span in silences(after) if changed.holds(span.start, span.stop - 1))
    others = (span for span in before.spans if span.kind not in ("vt", "asystole"))
    return Spans((*others, *vt_spans(after), *((asystoles - divided) | found)))


def silences(beats: Beats) -> Spans:
    """Every stretch of readable time that holds no beat for long enough to be asystole."""
    shortest = ASYSTOLE_S * beats.fs / beats.time_scale
    edges = np.concatenate(([-1], beats.samples, [beats.length]))
    gaps = (edges[1:] - edges[:-1] - 1 >= shortest).nonzero()[0].tolist()
    long = Spans(Span("asystole", int(edges[gap]) + 1, int(edges[gap + 1])) for gap in gaps)
    readable = long - beats.spans_of(*OBSCURED)
    return Spans(span for span in readable if span.stop - span.start >= shortest)
