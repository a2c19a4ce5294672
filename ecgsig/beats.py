"""The labelled beats of one recording."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Ints, Labels, Mask, Positions
from ecgsig.atria import BLOCK_NAMES, atrial_spans
from ecgsig.errors import EcgsigError, InputError
from ecgsig.normal_intervals import plausible
from ecgsig.patient_templates import PatientTemplates
from ecgsig.spans import Span as Span
from ecgsig.spans import Spans

if TYPE_CHECKING:
    import mne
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
SPAN_NOTICES = {
    "unreadable": "A flat line is marked unreadable, but cannot be told from asystole.",
    "asystole": "A long silence is marked as asystole, but may be a lead that has fallen off.",
}
"""The notices that cast doubt on a kind of span. Each goes when a review removes the last such span."""
LETHAL: tuple[SpanKind, ...] = ("vf", "asystole", "vt")
"""The rhythms that raise a warning, the gravest first."""
OBSCURED: tuple[SpanKind, ...] = ("unreadable", "vf")
"""The spans whose beats are unknown. No interval, run or pattern crosses one."""
ASYSTOLE_S = 4.0
"""A longer time without a ventricular beat is asystole, as bedside monitors have it."""

_PER_BEAT = (
    "samples",
    "labels",
    "confidence",
    "probabilities",
    "traits",
    "reviewed",
    "quality",
    "morphology",
    "offsets",
    "ranks",
    "template",
    "atria",
    "premature",
)


@dataclass(frozen=True, eq=False, repr=False)
class Beats:
    """Beats in time order, with the spans that give them context.

    ``beats[:3]`` and ``beats[beats.labels == "V"]`` choose beats as from an array, and `join` puts them
    together again. A choice keeps what describes the recording: its rate, length, spans and notices.
    No interval crosses a beat that it left out. For a stretch of time, use `crop`.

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
    morphology
        ``(beats,)`` each V beat's group of like shapes, from 1 for the largest. Other beats have 0.
    time_scale
        How many times as fast as a human heart this one runs. Thresholds follow it; times stay true.
    offsets
        ``(beats,)`` how far each peak lies from its sample, from -0.5 to 0.5. Intervals use it.
    ranks, chosen_from
        Of a choice that left beats out: ``(beats,)`` their indices among all, and how many there were.
    template
        ``(beats,)`` the number of each beat's template, from 1 for the commonest. It is 0 for a beat that
        was added in a review, or whose shape was too rare to be kept.
    templates
        The patient's templates, when the beats were found in a signal.
    atria
        ``(beats,)`` what the atria did since the beat before: 1 for second-degree and 2 for complete heart
        block, 3 for a junctional rhythm, 4 for flutter, and otherwise 0. `event_table` gives the episodes.
    premature
        ``(beats,)`` true for an N beat in atrial fibrillation that would be S outside it.
    confirmed
        The spans that a reviewer has marked or confirmed.
    first_rr_s
        Of a part of a stream: the interval before its first beat, or NaN.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.Beats([360, 648, 1080], ["N", "V", "N"], [1, 1, 1], fs=360, length=3600)
    >>> beats.rr_s.tolist()
    [nan, 0.8, 1.2]
    >>> beats[beats.labels == "V"].times_s.tolist()
    [1.8]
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
    morphology: Ints | None = None
    time_scale: float = 1.0
    offsets: Floats | None = None
    ranks: Ints | None = None
    chosen_from: int = 0
    template: Ints | None = None
    templates: PatientTemplates | None = None
    atria: Ints | None = None
    premature: Mask | None = None
    confirmed: Spans = Spans()  # noqa: RUF009 (it is immutable)
    first_rr_s: float | None = None

    def __post_init__(self) -> None:
        for name, dtype in (("samples", np.int64), ("labels", np.str_), ("confidence", np.float64)):
            if not isinstance(values := getattr(self, name), np.ndarray):  # A list would compare as a whole.
                object.__setattr__(self, name, np.asarray(values, dtype))
        if self.samples.ndim != 1 or not self.samples.shape == self.labels.shape == self.confidence.shape:
            raise InputError("samples, labels and confidence must be lists with one value for each beat")
        if np.count_nonzero(self.samples[1:] < self.samples[:-1]):
            raise InputError(
                "beats must be in time order; sort their samples, or the indices that choose them"
            )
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
        arrays = {name: values[rows] for name, values in self._arrays().items()}
        if self.ranks is None and len(rows) < len(self):
            arrays |= {"ranks": rows, "chosen_from": len(self)}
        if self.first_rr_s is not None and not (len(rows) and rows[0] == 0):
            arrays["first_rr_s"] = np.nan
        return replace(self, **arrays)

    def as_complete(self) -> "Beats":
        """These beats as all that there are, as after false ones were left out. Intervals then join them."""
        return replace(self, ranks=None, chosen_from=0)

    def crop(self, start_s: float = 0, stop_s: float | None = None) -> "Beats":
        """The beats, spans and duration of a stretch of time, as if the recording held only that.

        Samples and times count from ``start_s``. A ``stop_s`` beyond the end is the end.
        """
        stop_s = np.inf if stop_s is None else stop_s
        if not (
            isinstance(start_s, Real)
            and isinstance(stop_s, Real)
            and 0 <= start_s < min(stop_s, self.length / self.fs)
        ):
            raise InputError(
                f"crop takes a start within the recording's {self.length / self.fs:g} s and a later stop, "
                f"not {start_s!r} and {stop_s!r}"
            )
        start, stop = (math.ceil(min(x * self.fs - 1e-6, self.length)) for x in (start_s, stop_s))
        part = self[slice(*self.samples.searchsorted((start, stop)))]
        spans = self.spans.crop(start, stop).shift(-start)
        outdated = [notice for kind, notice in SPAN_NOTICES.items() if not spans.of_kind(kind)]
        return replace(
            part.as_complete() if self.ranks is None else part,
            samples=part.samples - start,
            length=stop - start,
            spans=spans,
            confirmed=self.confirmed.crop(start, stop).shift(-start),
            notices=tuple(x for x in self.notices if x not in outdated),
        )

    def join(self, *others: "Beats") -> "Beats":
        """These beats and others of the same recording, in time order, with the spans and notices of all.

        Probabilities, traits, quality, morphology and template are kept if every beat has them.
        """
        parts = (self, *others)
        if not all(isinstance(part, Beats) for part in others):
            raise InputError("join takes Beats, each as an argument of its own: beats.join(*others)")
        if len({(part.fs, part.length) for part in parts}) > 1:
            raise InputError("only beats of one recording can be joined, and these differ in rate or length")
        filled = [part for part in parts if len(part)] or [self]
        arrays = [part._arrays() for part in filled]
        for name, kind in (("reviewed", bool), ("offsets", float), ("atria", np.int8), ("premature", bool)):
            if any(name in each for each in arrays):
                arrays = [{name: np.zeros(len(each["samples"]), kind)} | each for each in arrays]
        order = np.argsort(np.concatenate([part.samples for part in filled]), kind="stable")
        joined: dict[str, Any] = {
            name: np.concatenate([x[name] for x in arrays])[order] if all(name in x for x in arrays) else None
            for name in _PER_BEAT
        }
        totals = {part.chosen_from for part in filled}
        is_choice = (
            len(totals) == 1 and joined["ranks"] is not None and len(np.unique(joined["ranks"])) < max(totals)
        )
        joined |= {"chosen_from": max(totals)} if is_choice else {"ranks": None, "chosen_from": 0}
        notices = tuple(dict.fromkeys(notice for part in parts for notice in part.notices))
        return replace(
            self, **joined, spans=self.spans | (x for o in others for x in o.spans), notices=notices
        )

    @property
    def times_s(self) -> Floats:
        """The R peaks, in seconds from the start of the recording."""
        return self.samples / self.fs

    @property
    def rr_s(self) -> Floats:
        """The seconds since the previous beat. NaN for the first, and wherever beats may lie between.

        They may in an unreadable or ``vf`` span, and where a choice left some out.
        """
        before, after, rr_s = self.samples[:-1], self.samples[1:], np.empty(len(self))
        steps = after - before if self.offsets is None else after - before + np.diff(self.offsets)
        rr_s[:1], rr_s[1:] = self.first_rr_s or np.nan, steps / self.fs
        if self.ranks is not None:
            rr_s[1:][np.diff(self.ranks) > 1] = np.nan
        if obscured := self.spans_of(*OBSCURED):
            rr_s[1:][obscured.holds(before, after)] = np.nan
        return rr_s

    def is_nn(self, *, clean: bool = True) -> Mask:
        """Whether the interval that ends at each beat joins two N beats outside atrial fibrillation.

        If ``clean``, it must also be plausible, and its beats neither doubtful nor noisy.
        """
        rr_s, is_n = self.rr_s, self.labels == "N"
        normal = rr_s > 0
        normal[1:] &= is_n[:-1] & is_n[1:]
        normal[1:] &= ~self.spans_of("af", "asystole").holds(self.samples[:-1], self.samples[1:])
        if not clean:
            return normal
        quality = np.ones(len(self)) if self.quality is None else self.quality
        return plausible(rr_s, normal, self.confidence, quality)

    def nn_intervals(self, *, clean: bool = True) -> Floats:
        """The intervals of `is_nn` in milliseconds. Two that follow here need not have shared a beat."""
        return 1000 * self.rr_s[self.is_nn(clean=clean)]

    def to_neurokit(self, *, clean: bool = True) -> dict[str, Floats]:
        """The NN intervals as NeuroKit2's ``hrv`` functions take them. From their times it sees the gaps."""
        is_nn = self.is_nn(clean=clean)
        return {"RRI": 1000 * self.rr_s[is_nn], "RRI_Time": self.times_s[is_nn]}

    def to_mne(self) -> "mne.Annotations":
        """Each beat under its label and each span under its kind, timed from the first sample.

        Unreadable time is ``BAD_unreadable``, which MNE leaves out of epochs.
        """
        try:
            import mne
        except ImportError:
            raise EcgsigError("to_mne needs MNE-Python; run `pip install mne`") from None
        start_s, stop_s = self.spans.bounds.T / self.fs
        kinds = [f"BAD_{span.kind}" if span.kind == "unreadable" else span.kind for span in self.spans]
        return mne.Annotations(
            onset=np.append(self.times_s, start_s),
            duration=np.append(np.zeros(len(self)), stop_s - start_s),
            description=[*self.labels.tolist(), *kinds],
        )

    @property
    def warnings(self) -> tuple[str, ...]:
        """What a reader must know before trusting the figures, as sentences, the gravest first."""
        found = []
        for kind in LETHAL:
            if spans := self.spans_of(kind):
                is_sure = self.confirmed.of_kind(kind).holds(*(spans.bounds - [0, 1]).T).all()
                name = SPAN_NAMES[kind].replace("Suspected", "Confirmed") if is_sure else SPAN_NAMES[kind]
                found.append(f"{name} {self._longest(spans)}.")
        if self.first_rr_s is not None:  # The rest would judge a part of a stream as if it were all.
            return (*found, *self.notices)
        found += self.block_warnings
        if not len(self):
            found.append("No beats were found.")
        unreadable = self.spans_of("unreadable").covered
        if unreadable > self.length / 2:
            found.append(f"Most of the recording is unreadable ({unreadable / self.length:.0%}).")
        return (*found, *self.notices)

    @property
    def block_warnings(self) -> list[str]:
        """Those of the `warnings` that name a heart block."""
        found, rhythms = [], atrial_spans(self.samples, self.atria, self.spans)
        for kind, name in BLOCK_NAMES.items():
            if spans := rhythms.of_kind(kind):
                intervals = np.diff(spans.index_bounds(self.samples)) - 1
                slowest = (60 * self.fs * intervals / np.diff(spans.bounds)).min()
                found.append(f"{name} {self._longest(spans)}, with as few as {slowest:.0f} beats a minute.")
        return found

    def _longest(self, spans: Spans) -> str:
        episodes = f" in the longest of {len(spans):,} episodes" if len(spans) > 1 else ""
        return f"for {f'{np.diff(spans.bounds).max() / self.fs:,.1f}'.removesuffix('.0')} s{episodes}"

    def spans_of(self, *kinds: SpanKind) -> Spans:
        """The spans of these kinds: ``af``, ``vt``, ``vf``, ``asystole`` or ``unreadable``."""
        return self.spans.of_kind(*kinds)

    def columns(self) -> dict[str, np.ndarray]:
        """The columns of `to_frame`, by name."""
        groups, template = (np.zeros(len(self)) if x is None else x for x in (self.morphology, self.template))
        return {
            "sample": self.samples,
            "time_s": self.times_s,
            "label": self.labels,
            "confidence": self.confidence,
            "reviewed": np.zeros(len(self), bool) if self.reviewed is None else self.reviewed,
            "rr_ms": 1000 * self.rr_s,
            "is_nn": self.is_nn(),
            "quality": np.full(len(self), np.nan) if self.quality is None else self.quality,
            "morphology": np.where(groups > 0, groups, np.nan),
            "template": np.where(template > 0, template, np.nan),
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row per beat, with the columns of ``NAME.beats.csv``."""
        import pandas as pd

        return pd.DataFrame(self.columns())

    def _arrays(self) -> dict[str, Any]:
        return {name: values for name in _PER_BEAT if (values := getattr(self, name)) is not None}


def check_complete(beats: Beats) -> None:
    """Refuse a choice of beats, whose counts and intervals would not match its duration and spans."""
    if beats.ranks is not None:
        raise InputError(
            f"these are {len(beats):,} of a recording's {beats.chosen_from:,} beats; pass them all, or "
            "beats.crop(start_s, stop_s) for a stretch of time, or .as_complete() if the others were false"
        )
