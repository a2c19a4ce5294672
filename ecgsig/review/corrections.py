"""A reviewer's decisions, tied to sample positions so that they outlive the model that found the beats."""

import json
import operator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecgsig import io
from ecgsig.arrays import Ints, Labels, Mask, Positions
from ecgsig.beats import CLASSES, SPAN_NOTICES, Beats, SpanKind, check_complete
from ecgsig.checked import checked
from ecgsig.errors import InputError
from ecgsig.paths import PathLike, as_path
from ecgsig.record import Record
from ecgsig.review.document import DECISIONS, FORMAT, VERSION, checked_span, read_fields
from ecgsig.review.span_decisions import NOT_A_BEAT, SpanDecisions
from ecgsig.rhythm import wide_tachycardia
from ecgsig.rhythm.morphology import with_morphology
from ecgsig.spans import Spans

TOLERANCE_S = 0.15  # EC57's match window: two marks this close are on the same beat.


def _no_positions() -> Positions:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Corrections:
    """Decisions about the beats and spans of one recording. Start with `for_record` or `load`.

    Each method that decides something returns a copy. ``len`` counts the decided beats.

    Attributes
    ----------
    record
        The recording's name, for messages. A renamed recording keeps its corrections.
    fingerprint, fs, length
        The recording's `ecgsig.io.fingerprint`, sampling rate and number of samples.
    samples
        ``(decisions,)`` rising positions.
    labels
        ``(decisions,)`` classes, or ``"X"`` for not a beat.
    time_scale
        That of the `Beats` that were reviewed. The beats of a faster heart are told apart more finely.
    singly
        Those of the `samples` that were decided one by one. They stand against their group and their span.
    withdrawn
        Rising positions at which an earlier decision no longer holds.
    spans
        The ``added``, ``removed`` and ``withdrawn`` spans.
    saves
        When the page saved the files that these decisions come from, in rising milliseconds since 1970.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> beats = ecgsig.label(record)
    >>> corrections = ecgsig.Corrections.for_record(record).relabel(beats.samples[0], "Q")
    >>> corrected = corrections.add_span("unreadable", 3600, 7200).apply(beats, record)
    >>> str(corrected.labels[0]), corrected.spans_of("unreadable")[0]
    ('Q', Span(kind='unreadable', start=3600, stop=7200))
    """

    record: str
    fingerprint: str
    fs: float
    length: int
    samples: Positions = field(default_factory=_no_positions)
    labels: Labels = field(default_factory=lambda: np.empty(0, "U1"))
    time_scale: float = 1.0
    singly: Positions = field(default_factory=_no_positions)
    withdrawn: Positions = field(default_factory=_no_positions)
    spans: SpanDecisions = field(default_factory=SpanDecisions)
    saves: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def tolerance_s(self) -> float:
        return TOLERANCE_S / self.time_scale

    @classmethod
    @checked
    def for_record(cls, record: Record, *, time_scale: float = 1.0) -> "Corrections":
        """Start a review, with no decisions yet.

        Parameters
        ----------
        record
            The recording to review.
        time_scale
            The one with which its beats were labelled.

        Returns
        -------
        Corrections
            Decisions on it apply to no other recording.
        """
        return cls(record.name, io.fingerprint(record), record.fs, record.length, time_scale=time_scale)

    @classmethod
    def load(cls, path: PathLike) -> "Corrections":
        """Read a file that the report page or `save` wrote, in this release or an earlier one."""
        return cls(**read_fields(as_path(path)))

    def save(self, path: PathLike) -> None:
        """Write the file, whole or not at all."""
        with io.atomic(path) as temporary:
            temporary.write_text(json.dumps(self.to_document()) + "\n", encoding="utf-8")

    def to_document(self) -> dict[str, Any]:
        """The content of the file, equal for equal corrections."""
        return {
            "format": FORMAT,
            "version": VERSION,
            "record": self.record,
            "fingerprint": self.fingerprint,
            "fs": float(self.fs),
            "length": int(self.length),
            **({} if self.time_scale == 1 else {"time_scale": float(self.time_scale)}),
            "labels": {label: self.samples[self.labels == label].tolist() for label in DECISIONS},
            "singly": self.singly.tolist(),
            "withdrawn": self.withdrawn.tolist(),
            "spans": {
                verdict: [[span.kind, span.start, span.stop] for span in spans]
                for verdict, spans in vars(self.spans).items()
            },
            "saves": list(self.saves),
        }

    @checked
    def check(self, record: Record) -> None:
        """Refuse a recording other than the one that was reviewed."""
        if io.fingerprint(record) != self.fingerprint:
            raise InputError(
                f"the corrections made for {self.record!r} belong to another signal than {record.name!r}; "
                "apply them to the recording that was reviewed, read with the same lead and rate"
            )

    def relabel(self, samples: ArrayLike, label: str) -> "Corrections":
        """Give beats a label, and add those that were missed.

        Parameters
        ----------
        samples
            The beats' positions. A lone one counts as decided `singly`.
        label
            N, S, V, F, Q, or X for not a beat.

        Returns
        -------
        Corrections
        """
        if label not in DECISIONS:
            raise InputError(f"{label!r} is not a label; use one of {', '.join(DECISIONS)}")
        at = self._positions(samples)
        return self._then(samples=at, labels=np.full(len(at), label), singly=at if len(at) == 1 else at[:0])

    def withdraw(self, samples: ArrayLike) -> "Corrections":
        """Leave the beats at these positions to the model again, also where these corrections are merged."""
        return self._then(withdrawn=self._positions(samples))

    def add_span(self, kind: SpanKind, start: int, stop: int) -> "Corrections":
        """Mark a rhythm or unreadable time. The labels in it follow, as docs/review.md sets out.

        Parameters
        ----------
        kind
            ``af``, ``vt``, ``vf``, ``asystole`` or ``unreadable``.
        start, stop
            Its first sample, and the one after its last.

        Returns
        -------
        Corrections
        """
        return self._then(spans=SpanDecisions(added=self._span(kind, start, stop)))

    def remove_span(self, kind: SpanKind, start: int, stop: int) -> "Corrections":
        """Say that these samples hold no span of this kind. The parameters are those of `add_span`."""
        return self._then(spans=SpanDecisions(removed=self._span(kind, start, stop)))

    def withdraw_span(self, kind: SpanKind, start: int, stop: int) -> "Corrections":
        """Leave this kind of span to the model again. The parameters are those of `add_span`."""
        return self._then(spans=SpanDecisions(withdrawn=self._span(kind, start, stop)))

    @checked
    def merge(self, later: "Corrections") -> "Corrections":
        """Both sets of decisions. Where both decide on one beat or one time, `later` wins."""
        if later.fingerprint != self.fingerprint:
            raise InputError(
                f"the corrections for {self.record!r} and {later.record!r} belong to different signals; "
                "keep them in separate files"
            )
        decided, reach = np.union1d(later.samples, later.withdrawn), later.tolerance_s * self.fs
        overruled, renewed = (_pair(own, decided, reach)[0] for own in (self.samples, self.withdrawn))
        standing = np.delete(self.samples, overruled)
        samples = np.concatenate([standing, later.samples])
        labels = np.concatenate([np.delete(self.labels, overruled), later.labels])
        order = np.argsort(samples)
        return replace(
            later,
            samples=samples[order],
            labels=labels[order],
            singly=np.union1d(np.intersect1d(self.singly, standing), later.singly),
            withdrawn=np.union1d(np.delete(self.withdrawn, renewed), later.withdrawn),
            spans=self.spans.merge(later.spans),
            saves=tuple(sorted({*self.saves, *later.saves})),
        )

    @checked
    def apply(self, beats: Beats, record: Record) -> Beats:
        """Correct a recording's beats and spans.

        Parameters
        ----------
        beats
            The automatic labels.
        record
            The recording that was reviewed. Any other is refused.

        Returns
        -------
        Beats
            Relabelled and marked as reviewed, with missed beats and without false ones. Morphologies, spans
            and warnings follow.
        """
        self.check(record)
        check_complete(beats)
        aligned, decisions = self.align(beats)
        labels = np.where(decisions == "", self.spans.outside_af(aligned), decisions)
        implied = self.spans.implied(aligned.samples, labels, standing=self.are_single(aligned.samples))
        decided, probabilities = (decisions != "") | (implied != labels), aligned.probabilities
        if probabilities is not None:
            probabilities = np.where(
                (decided | (implied != aligned.labels))[:, None], _is_class(implied), probabilities
            )
        is_divided = np.roll(~np.isin(aligned.samples, beats.samples), 1)  # A beat was missed, not dropped.
        corrected = replace(
            aligned,
            labels=implied,
            confidence=np.where(decided, 1.0, aligned.confidence),
            probabilities=probabilities,
            atria=None if aligned.atria is None else aligned.atria * ~is_divided,
            confirmed=beats.confirmed | self.spans.added,
            reviewed=decided if aligned.reviewed is None else decided | aligned.reviewed,
        )[implied != NOT_A_BEAT].as_complete()
        if not len(self) and not self.spans:
            return corrected
        if beats.morphology is not None:
            corrected = with_morphology(corrected)
        spans = self.spans.apply(beats, corrected)
        outdated = [notice for kind, notice in SPAN_NOTICES.items() if not spans.of_kind(kind)]
        if not wide_tachycardia.wide_tachycardias(corrected := replace(corrected, spans=spans)):
            outdated.append(wide_tachycardia.NOTICE)
        return replace(corrected, notices=tuple(x for x in beats.notices if x not in outdated))

    def align(self, beats: Beats) -> tuple[Beats, Labels]:
        """`beats` with the decided beats that it lacks, and each one's decision or ``""``."""
        if (beats.fs, beats.length) != (self.fs, self.length):
            raise InputError(
                f"these beats are not from {self.record!r} ({self.length} samples at {self.fs:g} Hz); "
                "pass the beats of the recording that was reviewed"
            )
        missing = self.labels != NOT_A_BEAT
        own, theirs = replace(self, time_scale=beats.time_scale).pair(beats.samples)
        missing[own] = False
        decided, labels = np.append(beats.samples[theirs], self.samples[missing]), self.labels[missing]
        if missing.any():
            beats = beats.join(_added(beats, self.samples[missing], labels))
        decisions = np.full(len(beats), "", "U1")
        decisions[np.searchsorted(beats.samples, decided)] = np.append(self.labels[own], labels)
        return beats, decisions

    def pair(self, samples: Positions) -> tuple[Ints, Ints]:
        """Indices of the decisions and rising `samples` that are each other's nearest, within tolerance."""
        return _pair(self.samples, samples, self.tolerance_s * self.fs)

    def are_single(self, samples: Positions) -> Mask:
        """Whether the beat at each of the rising `samples` was decided singly."""
        own, theirs = self.pair(samples)
        single = np.zeros(len(samples), bool)
        single[theirs] = np.isin(self.samples[own], self.singly)
        return single

    def _then(self, **decisions: Any) -> "Corrections":
        """With more decisions. The result is no file that a page saved, so it has no place among `saves`."""
        empty = Corrections(self.record, self.fingerprint, self.fs, self.length, time_scale=self.time_scale)
        return replace(self.merge(replace(empty, **decisions)), saves=())

    def _positions(self, samples: ArrayLike) -> Positions:
        positions = np.unique(samples)
        if positions.size and positions.dtype.kind not in "iu":
            raise InputError(f"positions must be whole sample numbers, not {positions.dtype} values")
        if positions.size and not (positions[0] >= 0 and positions[-1] < self.length):
            raise InputError(f"positions in {self.record!r} must lie from 0 to {self.length - 1}")
        return positions.astype(np.int64)

    def _span(self, kind: str, start: int, stop: int) -> Spans:
        try:
            return Spans([checked_span(kind, operator.index(start), operator.index(stop), self.length)])
        except TypeError:
            raise InputError(f"a span takes whole sample numbers, not {start!r} and {stop!r}") from None
        except ValueError as error:
            raise InputError(f"{self.record}: {error}") from None


def _pair(own: Positions, samples: Positions, reach: float) -> tuple[Ints, Ints]:
    if not len(own) or not len(samples):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    theirs = _nearest(samples, own)
    mutual = _nearest(own, samples[theirs]) == np.arange(len(own))
    paired = np.flatnonzero(mutual & (np.abs(samples[theirs] - own) <= reach))
    return paired, theirs[paired]


def _nearest(rising: Positions, positions: Positions) -> Ints:
    return np.searchsorted((rising[:-1] + rising[1:]) / 2, positions)


def _added(beats: Beats, samples: Positions, labels: Labels) -> Beats:
    """Certain beats that `beats` lacks. Never measured, they get the median traits and the nearby quality."""
    traits, quality = beats.traits, beats.quality
    if traits is not None:
        traits = np.tile(
            np.median(traits, axis=0) if len(beats) else np.zeros(traits.shape[1]), (len(samples), 1)
        )
    if quality is not None:
        quality = np.interp(samples, beats.samples, quality) if len(beats) else np.zeros(len(samples))
    return replace(
        beats,
        samples=samples,
        labels=labels,
        confidence=np.ones(len(samples)),
        probabilities=None if beats.probabilities is None else np.float32(1) * _is_class(labels),
        traits=traits,
        reviewed=None if beats.reviewed is None else np.ones(len(samples), bool),
        quality=quality,
        morphology=None,
        atria=None,
        premature=None,
        offsets=None,
        template=None if beats.template is None else np.zeros(len(samples), np.int64),
    )


def _is_class(labels: Labels) -> Mask:
    return labels[:, None] == np.array(CLASSES)
