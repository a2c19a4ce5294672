"""The labelled beats of one recording."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Labels, Mask, Positions
from ecgsig.errors import InputError
from ecgsig.spans import Span as Span
from ecgsig.spans import Spans

if TYPE_CHECKING:
    import pandas as pd

CLASSES = ("N", "S", "V", "F", "Q")
"""AAMI classes: normal, supraventricular ectopic, ventricular ectopic, fusion, paced or unclassifiable."""

SpanKind = Literal["unreadable", "af", "vf", "vt", "asystole"]

SPAN_NAMES = {
    "vf": "Suspected ventricular flutter or fibrillation",
    "asystole": "Suspected asystole",
    "vt": "Suspected ventricular tachycardia",
    "af": "Suspected atrial fibrillation",
    "unreadable": "Unreadable",
}
LETHAL: tuple[SpanKind, ...] = ("vf", "asystole", "vt")
"""The rhythms that raise a warning, the gravest first."""
OBSCURED: tuple[SpanKind, ...] = ("unreadable", "vf")
"""The spans whose beats are unknown. No interval, run or pattern crosses one."""
ASYSTOLE_S = 4.0
"""A longer time without a ventricular beat is asystole, as bedside monitors have it."""

_PER_BEAT = ("samples", "labels", "confidence", "probabilities", "traits", "reviewed", "quality")


@dataclass(frozen=True, eq=False, repr=False)
class Beats:
    """Beats in time order, with the spans that give them context.

    ``beats[:3]`` and ``beats[beats.labels == "V"]`` choose beats as from an array, and `join` puts them
    together again. A choice keeps what describes the recording: its rate, length, spans and notices.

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
        Of the kinds in `SPAN_NAMES`. They may overlap. Any iterable of `Span` is accepted.
    probabilities
        ``(beats, 5)`` class probabilities in the order of `CLASSES`, when a model gave the labels.
    traits
        ``(beats, k)`` finite shape and timing coordinates in which similar beats lie close, for grouping.
    reviewed
        ``(beats,)`` true where a correction set the label. ``None`` when no corrections were applied.
    quality
        ``(beats,)`` signal quality from 0 to 1, when the beats were found in a signal.
    notices
        Sentences on what only the signal shows, such as a lead that is no ECG. They end the `warnings`.
    """

    samples: Positions
    labels: Labels
    confidence: Floats
    fs: float
    length: int
    spans: Spans = Spans()  # noqa: RUF009 (it is immutable)
    probabilities: Floats | None = None
    traits: Floats | None = None
    reviewed: Mask | None = None
    quality: Floats | None = None
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.spans, Spans):
            object.__setattr__(self, "spans", Spans(self.spans))

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        classes = ", ".join(f"{x} {count}" for x in CLASSES if (count := np.count_nonzero(self.labels == x)))
        spans = ", ".join(f"{kind} {count}" for kind, count in Counter(x.kind for x in self.spans).items())
        return (
            f"<Beats: {len(self)}{classes and f' ({classes})'} in {self.length / self.fs:g} s "
            f"at {self.fs:g} Hz{spans and f'; spans: {spans}'}>"
        )

    def __getitem__(self, key: slice | ArrayLike) -> "Beats":
        """The beats at a slice, a mask, an index or rising indices."""
        rows = np.atleast_1d(np.arange(len(self))[key])  # type: ignore[index]
        if rows.ndim != 1 or (np.diff(rows) < 0).any():
            raise InputError("beats stay in time order; choose them by a slice, a mask or sorted indices")
        return replace(self, **{name: values[rows] for name, values in self._arrays().items()})

    def join(self, *others: "Beats") -> "Beats":
        """These beats and others of the same recording, in time order, with the spans and notices of all.

        Probabilities, traits and quality are kept if every beat has them.
        """
        parts = (self, *others)
        if len({(part.fs, part.length) for part in parts}) > 1:
            raise InputError("only beats of one recording can be joined, and these differ in rate or length")
        filled = [part for part in parts if len(part)] or [self]
        arrays = [part._arrays() for part in filled]
        if any(part.reviewed is not None for part in filled):
            arrays = [{"reviewed": np.zeros(len(each["samples"]), bool)} | each for each in arrays]
        order = np.argsort(np.concatenate([part.samples for part in filled]), kind="stable")
        joined: dict[str, Any] = {
            name: np.concatenate([x[name] for x in arrays])[order] if all(name in x for x in arrays) else None
            for name in _PER_BEAT
        }
        notices = tuple(dict.fromkeys(notice for part in parts for notice in part.notices))
        return replace(
            self, **joined, spans=self.spans | (x for o in others for x in o.spans), notices=notices
        )

    @property
    def times_s(self) -> Floats:
        return self.samples / self.fs

    @property
    def warnings(self) -> tuple[str, ...]:
        """What a reader must know before trusting the figures, as sentences, the gravest first."""
        found = []
        for kind in LETHAL:
            if spans := self.spans_of(kind):
                episodes = f" in {len(spans):,} episodes" if len(spans) > 1 else ""
                seconds = f"{spans.covered / self.fs:,.1f}".removesuffix(".0")
                found.append(f"{SPAN_NAMES[kind]} for {seconds} s{episodes}.")
        if not len(self):
            found.append("No beats were found.")
        unreadable = self.spans_of("unreadable").covered
        if unreadable > self.length / 2:
            found.append(f"Most of the recording is unreadable ({unreadable / self.length:.0%}).")
        return (*found, *self.notices)

    def spans_of(self, *kinds: SpanKind) -> Spans:
        return self.spans.of_kind(*kinds)

    def columns(self) -> dict[str, np.ndarray]:
        """The columns of `to_frame`, by name."""
        return {
            "sample": self.samples,
            "time_s": self.times_s,
            "label": self.labels,
            "confidence": self.confidence,
            "reviewed": np.zeros(len(self), bool) if self.reviewed is None else self.reviewed,
            "quality": np.full(len(self), np.nan) if self.quality is None else self.quality,
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row per beat: ``sample``, ``time_s``, ``label``, ``confidence``, ``reviewed`` and ``quality``."""
        import pandas as pd

        return pd.DataFrame(self.columns())

    def _arrays(self) -> dict[str, Any]:
        return {name: values for name in _PER_BEAT if (values := getattr(self, name)) is not None}
