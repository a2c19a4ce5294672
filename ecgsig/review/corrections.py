"""A reviewer's labels, tied to sample positions so that they outlive the model that found the beats."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecgsig import io
from ecgsig.arrays import Ints, Labels, Mask, Positions
from ecgsig.beats import CLASSES, Beats
from ecgsig.errors import InputError, ReadError
from ecgsig.record import Record
from ecgsig.rhythm.lethal import revised_spans
from ecgsig.rhythm.morphology import with_morphology

FORMAT = "ecgsig-corrections"
VERSION = 1
NOT_A_BEAT = "X"
DECISIONS = (*CLASSES, NOT_A_BEAT)
TOLERANCE_S = 0.15  # EC57's match window: two marks this close are on the same beat.
MAX_BYTES = 256 * 2**20  # Holds every beat of the longest recording allowed, at 200 a minute.


@dataclass(frozen=True, eq=False)
class Corrections:
    """Decisions about the beats of one recording. Start with `for_record` or `load`.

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
    """

    record: str
    fingerprint: str
    fs: float
    length: int
    samples: Positions = field(default_factory=lambda: np.empty(0, np.int64))
    labels: Labels = field(default_factory=lambda: np.empty(0, "U1"))
    time_scale: float = 1.0

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def tolerance_s(self) -> float:
        return TOLERANCE_S / self.time_scale

    @classmethod
    def for_record(cls, record: Record, *, time_scale: float = 1.0) -> "Corrections":
        """No decisions yet."""
        return cls(record.name, io.fingerprint(record), record.fs, record.length, time_scale=time_scale)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Corrections":
        """Read a file saved by the report page or by `save`."""
        path = Path(path)
        try:
            if path.stat().st_size > MAX_BYTES:
                raise ReadError(f"{path} is over the {MAX_BYTES >> 20} MB limit of a corrections file")
            document = json.loads(path.read_bytes(), object_pairs_hook=_unique, parse_float=_number)
            return _from_document(document, path)
        except OSError as error:
            raise ReadError(f"{path} cannot be read: {error.strerror}; check the path") from None
        except (ValueError, OverflowError, RecursionError) as error:
            raise ReadError(
                f"{path} is not a usable corrections file ({error}); save it again from the report page"
            ) from None

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file, whole or not at all."""
        with io.atomic(Path(path)) as temporary:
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
        }

    def check(self, record: Record) -> None:
        """Refuse a recording other than the one that was reviewed."""
        if io.fingerprint(record) != self.fingerprint:
            raise InputError(
                f"the corrections made for {self.record!r} belong to another signal than {record.name!r}; "
                "apply them to the recording that was reviewed, read with the same lead and rate"
            )

    def relabel(self, samples: ArrayLike, label: str) -> "Corrections":
        """A copy in which the beats at these positions are `label`: N, S, V, F, Q, or X for not a beat."""
        if label not in DECISIONS:
            raise InputError(f"{label!r} is not a label; use one of {', '.join(DECISIONS)}")
        positions = np.unique(samples)
        if positions.size and positions.dtype.kind not in "iu":
            raise InputError(f"positions must be whole sample numbers, not {positions.dtype} values")
        if positions.size and not (positions[0] >= 0 and positions[-1] < self.length):
            raise InputError(f"positions in {self.record!r} must lie from 0 to {self.length - 1}")
        labels = np.full(len(positions), label)
        return self.merge(replace(self, samples=positions.astype(np.int64), labels=labels))

    def merge(self, later: "Corrections") -> "Corrections":
        """Both sets of decisions. Where both decide one beat, `later` wins."""
        if later.fingerprint != self.fingerprint:
            raise InputError(
                f"the corrections for {self.record!r} and {later.record!r} belong to different signals; "
                "keep them in separate files"
            )
        overruled, _ = replace(self, time_scale=later.time_scale).pair(later.samples)
        samples = np.concatenate([np.delete(self.samples, overruled), later.samples])
        labels = np.concatenate([np.delete(self.labels, overruled), later.labels])
        order = np.argsort(samples)
        return replace(later, samples=samples[order], labels=labels[order])

    def apply(self, beats: Beats, record: Record) -> Beats:
        """The `beats` of `record` as decided: relabelled, marked as reviewed, and without false ones.

        A decided beat that `beats` lacks is added. Morphologies, and ``vt`` and ``asystole`` spans, follow
        the decisions. Corrections for another recording are refused.
        """
        self.check(record)
        aligned, decisions = self.align(beats)
        decided, probabilities = np.isin(decisions, CLASSES), aligned.probabilities
        if probabilities is not None:
            probabilities = np.where(decided[:, None], _is_class(decisions), probabilities)
        corrected = replace(
            aligned,
            labels=np.where(decided, decisions, aligned.labels),
            confidence=np.where(decided, 1.0, aligned.confidence),
            probabilities=probabilities,
            reviewed=decided if aligned.reviewed is None else decided | aligned.reviewed,
        )[decisions != NOT_A_BEAT]
        if beats.morphology is not None:
            corrected = with_morphology(corrected, record)
        return replace(corrected, spans=revised_spans(beats, corrected)) if len(self) else corrected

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
        if not len(self) or not len(samples):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        theirs = _nearest(samples, self.samples)
        mutual = _nearest(self.samples, samples[theirs]) == np.arange(len(self))
        own = np.flatnonzero(mutual & (np.abs(samples[theirs] - self.samples) <= self.tolerance_s * self.fs))
        return own, theirs[own]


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
    )


def _is_class(labels: Labels) -> Mask:
    return labels[:, None] == np.array(CLASSES)


def _number(text: str) -> float:
    """A script may write the position 483 as 483.0."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of two equal keys, which would drop decisions from a file joined in an editor."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise ValueError(f"{Counter(key for key, _ in pairs).most_common(1)[0][0][:20]!r} appears twice")
    return entries


def _from_document(document: Any, path: Path) -> Corrections:
    """Validate parsed JSON. Unknown keys are ignored, so that a later release can add some."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'it lacks "format": "{FORMAT}"')

    def entry(key: str, *types: type) -> Any:
        if type(document.get(key)) not in types:
            raise ValueError(f'"{key}" is missing or of the wrong type')
        return document[key]

    if entry("version", int) > VERSION:
        raise ReadError(
            f"{path} has format version {document['version']}, from a later release; upgrade ecgsig"
        )
    fs, length = float(entry("fs", int, float)), entry("length", int)
    if not 0 < fs < np.inf:
        raise ValueError(f"{fs} is no sampling rate")
    scale = float(entry("time_scale", int, float)) if "time_scale" in document else 1.0
    if not 0 < scale < np.inf:
        raise ValueError(f"{scale} is no time scale")
    samples, labels = _decisions(entry("labels", dict), length)
    return Corrections(entry("record", str), entry("fingerprint", str), fs, length, samples, labels, scale)


def _decisions(positions_by_label: Mapping[str, Any], length: int) -> tuple[Positions, Labels]:
    columns = [np.empty(0, np.int64)]
    for label, positions in positions_by_label.items():
        if label not in DECISIONS:
            raise ValueError(f"{label[:20]!r} is none of the labels {', '.join(DECISIONS)}")
        if not isinstance(positions, list) or any(type(at) is not int for at in positions):
            raise ValueError(f"the positions of {label} are not a list of whole numbers")
        columns.append(np.unique(np.array(positions, np.int64)))
    samples = np.concatenate(columns)
    labels = np.repeat(np.array(["", *positions_by_label]), [len(column) for column in columns])
    order = np.argsort(samples)
    samples, labels = samples[order], labels[order]
    if (outside := samples[(samples < 0) | (samples >= length)]).size:
        raise ValueError(f"sample {outside[0]} is outside the recording")
    if (twice := samples[1:][np.diff(samples) == 0]).size:
        raise ValueError(f"sample {twice[0]} has two labels")
    return samples, labels
