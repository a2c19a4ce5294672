"""The labelled beats of one recording."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from ecgsig.arrays import Floats, Labels, Mask, Positions
from ecgsig.spans import Span

if TYPE_CHECKING:
    import pandas as pd

CLASSES = ("N", "S", "V", "F", "Q")
"""AAMI classes: normal, supraventricular ectopic, ventricular ectopic, fusion, paced or unclassifiable."""

SpanKind = Literal["unreadable", "af", "vf"]


@dataclass(frozen=True, eq=False)
class Beats:
    """Beats in time order, with the spans that give them context.

    Attributes
    ----------
    samples
        ``(beats,)`` R-peak positions.
    labels
        ``(beats,)`` members of `CLASSES`.
    confidence
        ``(beats,)`` estimated chance that each label is right.
    fs, length
        The recording's sampling rate in hertz, and its number of samples.
    spans
        Sorted by start. Time between beats is no RR interval if it holds an unreadable or ``vf`` span.
    probabilities
        ``(beats, 5)`` class probabilities in the order of `CLASSES`, when a model gave the labels.
    traits
        ``(beats, k)`` finite shape and timing coordinates in which similar beats lie close, for grouping.
    reviewed
        ``(beats,)`` true where a correction set the label. ``None`` when no corrections were applied.
    """

    samples: Positions
    labels: Labels
    confidence: Floats
    fs: float
    length: int
    spans: tuple[Span, ...] = ()
    probabilities: Floats | None = field(default=None, repr=False)
    traits: Floats | None = field(default=None, repr=False)
    reviewed: Mask | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def times_s(self) -> Floats:
        return self.samples / self.fs

    def spans_of(self, *kinds: SpanKind) -> tuple[Span, ...]:
        return tuple(span for span in self.spans if span.kind in kinds)

    def to_frame(self) -> "pd.DataFrame":
        """One row per beat: ``sample``, ``time_s``, ``label``, ``confidence`` and ``reviewed``."""
        import pandas as pd

        return pd.DataFrame(
            {
                "sample": self.samples,
                "time_s": self.times_s,
                "label": self.labels,
                "confidence": self.confidence,
                "reviewed": np.zeros(len(self), bool) if self.reviewed is None else self.reviewed,
            }
        )
