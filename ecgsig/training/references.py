"""All that is known of a training record: its beats, its rhythms and its patient."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ecgsig import io, scoring
from ecgsig.beats import CLASSES
from ecgsig.errors import ReadError
from ecgsig.io.kinds import kind_of
from ecgsig.scoring.comparison import WINDOW_S
from ecgsig.spans import Span, Spans
from ecgsig.training.clear_beats import tall_crests
from ecgsig.training.diagnoses import DIAGNOSES, database_of, diagnosed_rhythms, patient_of
from ecgsig.training.recordings import Recording
from ecgsig.training.rhythm_labels import ANY_CLASS, ATRIA_OF_NOTE, RHYTHM_OF_NOTE
from ecgsig.training.strips import Strip, Truth, without_ecg

_LONGEST_MARKED_GAP_S = 15.0  # Labels may cover only parts of a recording.
_MARKED_REACH_S = 2.0  # Beyond the last mark of such a part.
_MOST_OVERLOOKED = 0.2  # Of the clear beats. If more are unmarked, the marks were not meant to be complete.


@dataclass(frozen=True)
class Reference:
    recording: Recording
    patient: str
    fingerprint: str
    truth: Truth

    def strip(self, start: int, stop: int) -> Strip:
        record = self.recording.record
        return _with_unmarked_beats(
            Strip(record.read(start, stop), record.fs, self.truth.excerpt(start, stop))
        )

    def other_signals(self, start: int, stop: int) -> Iterator[Strip]:
        """Those that are named as something else than an ECG, such as a pulse wave."""
        recording = self.recording
        for name in io.signal_names(recording.path):
            if kind_of(name) == "other" and name not in recording.record.leads:
                other = io.read(recording.path, lead=[name])
                samples = other.read(*(round(x * other.fs / recording.record.fs) for x in (start, stop)))
                yield without_ecg(samples, other.fs)


def read_reference(recording: Recording, annotator: str) -> Reference:
    """From its annotation file and its diagnosis. It must have one or the other."""
    record, annotations = recording.record, recording.reference(annotator)
    diagnosed = diagnosed_rhythms(recording)
    truth = Truth(rhythms=diagnosed or Spans())
    if annotations is not None:
        beats = io.annotations_to_beats(annotations, fs=record.fs, length=record.length)
        fibrillation = beats.spans.of_kind("vf")
        rhythms = (_annotated_rhythms(annotations, record.length) - fibrillation) | fibrillation
        marks = Spans.from_bounds("marked", beats.samples[:, None] + [0, 1])
        parts = marks.merged(_LONGEST_MARKED_GAP_S * record.fs).bounds
        reach = round(_MARKED_REACH_S * record.fs)
        truth = Truth(
            beats.samples,
            beats.labels if database_of(recording).classifies_beats else np.full(len(beats), ANY_CLASS),
            marked=Spans.from_bounds("marked", parts + np.array([-reach, reach]))
            - beats.spans.of_kind("vf", "unreadable"),
            rhythms=rhythms | (truth.rhythms - rhythms),
        ).excerpt(0, record.length)
        if not len(truth.positions) and not truth.rhythms:
            raise ReadError(
                f"{recording.path}: its .{annotator} file marks no beats or rhythms; "
                "leave it out with --records"
            )
    elif diagnosed is None:
        raise ReadError(
            f"{recording.path} has no .{annotator} labels beside it, and no diagnosis in {DIAGNOSES}; "
            "pass --annotator, or choose with --records"
        )
    return Reference(recording, patient_of(recording), io.fingerprint(record), truth)


def _annotated_rhythms(annotations: io.Annotations, length: int) -> Spans:
    changes = [i for i in np.flatnonzero(annotations.symbols == "+") if annotations.notes[i].startswith("(")]
    edges = [*annotations.samples[changes].tolist(), length]
    notes = [note.strip("\0 ") for note in annotations.notes[changes]]
    return Spans(
        Span(kinds[note], *edges[i : i + 2])
        for kinds in (RHYTHM_OF_NOTE, ATRIA_OF_NOTE)
        for i, note in enumerate(notes)
        if note in kinds
    )


def _with_unmarked_beats(strip: Strip) -> Strip:
    """Where only some beats are marked, such as the PVCs, the other clear ones are beats and not noise.

    They are of the classes that the marks never use, or of any class if the marks use N.
    """
    truth = strip.truth
    if not len(truth.positions):
        return strip
    peaks, shape = tall_crests(strip.samples, strip.fs)
    peaks = peaks[(shape >= 0) & truth.marked.holds(peaks)]
    unmarked = peaks[scoring.match(truth.positions, peaks, window=round(WINDOW_S * strip.fs)).extra]
    if len(unmarked) <= _MOST_OVERLOOKED * len(peaks):
        return strip
    used = set("".join(np.unique(truth.labels)).replace("V", "VF"))  # Whoever marks PVCs marks their fusions.
    others = ANY_CLASS if "N" in used else "".join(x for x in CLASSES if x not in used)
    positions = np.concatenate((truth.positions, unmarked))
    labels, order = np.concatenate((truth.labels, np.full(len(unmarked), others))), np.argsort(positions)
    return replace(strip, truth=replace(truth, positions=positions[order], labels=labels[order]))
