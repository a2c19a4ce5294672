"""A reviewer's decisions on spans, and what they do to the beats and to the other spans."""

from dataclasses import dataclass, replace

import numpy as np

from ecgsig.arrays import Labels, Mask, Positions
from ecgsig.beats import CLASSES, SPAN_NAMES, Beats
from ecgsig.rhythm.lethal import VT_BEATS, revised_spans, silences
from ecgsig.spans import Span, Spans

NOT_A_BEAT = "X"
BEATLESS = ("vf", "asystole", "unreadable")
EXCLUSIVE = (*BEATLESS, "vt")
"""An added span of one of these kinds takes the place of the others."""
ENDS_AF = ("vf", "asystole")
IMPLIED = {
    "af": {"S": "N"},  # No beat is premature where none is due.
    "vt": dict.fromkeys("NSQ", "V"),
    **{kind: dict.fromkeys(CLASSES, NOT_A_BEAT) for kind in BEATLESS},
}
"""What the labels in an added span become, in this order."""
LONGEST_PAUSE_S = 10.0  # Nobody who denies an asystole means that the heart paused for longer.
SLIVER_S = 1.0  # Spans are judged by the second, so another model may move an edge this far.


@dataclass(frozen=True)
class SpanDecisions:
    """Where each kind of span is, where it is not, and where an earlier decision on it no longer holds.

    Two decisions on one kind never overlap.
    """

    added: Spans = Spans()  # noqa: RUF009 (it is immutable)
    removed: Spans = Spans()  # noqa: RUF009
    withdrawn: Spans = Spans()  # noqa: RUF009

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    def merge(self, later: "SpanDecisions") -> "SpanDecisions":
        """Both sets of decisions. Where both decide on one time, `later` wins."""
        decided = Spans((*later.added, *later.removed, *later.withdrawn))
        added, removed, withdrawn = (
            Spans(x for kind in SPAN_NAMES for x in spans.of_kind(kind) - decided.of_kind(kind))
            for spans in (self.added, self.removed, self.withdrawn)
        )
        displaced = Spans(x for kind in EXCLUSIVE for x in added.of_kind(kind) & later._rivals(kind))
        added = Spans(x for kind in SPAN_NAMES for x in added.of_kind(kind) - displaced.of_kind(kind))
        return SpanDecisions(
            added | later.added, removed | later.removed, withdrawn | displaced | later.withdrawn
        )

    def implied(self, samples: Positions, labels: Labels, *, standing: Mask) -> Labels:
        """The `labels` as the added spans have them. Those of the `standing` beats do not change."""
        labels = labels.copy()
        for kind, changes in IMPLIED.items():
            inside = self.added.of_kind(kind).holds(samples) & ~standing
            for old, new in changes.items():
                labels[inside & (labels == old)] = new
        return labels

    def outside_af(self, beats: Beats) -> Labels:
        """Their labels, with the early beats S again where atrial fibrillation has been removed."""
        if beats.premature is None:
            return beats.labels
        return np.where(beats.premature & self.removed.of_kind("af").holds(beats.samples), "S", beats.labels)

    def apply(self, before: Beats, after: Beats) -> Spans:
        """The spans of `before` as decided, given that its beats have become those of `after`."""
        if not self:
            return revised_spans(before, after)
        sliver = SLIVER_S * before.fs / before.time_scale
        stated = self._left_of(before.spans, sliver) | self.added
        # A beat that an added span hides was not found false, so its loss reveals no asystole.
        seen = replace(before, spans=stated)[~self.added.of_kind(*BEATLESS).holds(before.samples)]
        revised = revised_spans(seen, replace(after, spans=stated), self.removed.of_kind("unreadable"))
        had, held = (np.diff(self.added.index_bounds(x.samples))[:, 0] for x in (before, after))
        # A beat divides an asystole, and a tachycardia whose beats were false is none.
        is_gone = {"asystole": held > 0, "vt": held < np.minimum(had, VT_BEATS)}
        standing = (x for i, x in enumerate(self.added) if x.kind not in is_gone or not is_gone[x.kind][i])
        spans = self._left_of(revised, sliver) | standing
        spans |= self._unknown(replace(after, spans=spans))
        others = (span for span in spans if span.kind != "af")
        return Spans((*others, *(spans.of_kind("af") - spans.of_kind(*ENDS_AF))))

    def _rivals(self, kind: str) -> Spans:
        return self.added.of_kind(*set(EXCLUSIVE) - {kind}) if kind in EXCLUSIVE else Spans()

    def _left_of(self, spans: Spans, sliver: float) -> Spans:
        """The `spans` outside the time that is denied them, less the slivers that this leaves."""
        left: list[Span] = []
        for kind in {span.kind for span in spans}:
            denied = self.removed.of_kind(*(ENDS_AF if kind == "asystole" else [kind]))
            whole = set(alike := spans.of_kind(kind))
            pieces = alike - (*denied, *self._rivals(kind))
            left += (x for x in pieces if x in whole or x.stop - x.start >= sliver)
        return Spans(sorted(left, key=lambda span: span.kind))

    def _unknown(self, beats: Beats) -> Spans:
        """Time in which the reviewer says that the heart beats, but no beat is marked.

        A short silence between two beats that was denied only the name of asystole is a pause.
        """
        gaps = np.column_stack((beats.samples[:-1], beats.samples[1:]))
        short = np.diff(gaps)[:, 0] <= LONGEST_PAUSE_S * beats.fs / beats.time_scale
        denied = self.removed.of_kind("asystole")
        pauses = Spans.from_bounds("pause", gaps[short & denied.holds(*gaps.T)])
        beating = Spans((*self.removed.of_kind("vf"), *(denied - pauses), *self.added.of_kind("vt")))
        settled = (*beats.spans_of("asystole"), *self.removed.of_kind("unreadable"))
        return ((silences(beats) & beating) - settled).renamed("unreadable")
