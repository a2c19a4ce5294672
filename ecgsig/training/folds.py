"""Dealing patients into folds, and their signal into bundles of work."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ecgsig.errors import ReadError
from ecgsig.labelling.pieces import PIECE_S, piece_bounds
from ecgsig.training.augment.episodes import Episodes
from ecgsig.training.augment.examples import augmented
from ecgsig.training.augment.noise import Recorded
from ecgsig.training.references import Reference
from ecgsig.training.strips import Example

FOLDS = 4
LEAST_BEATS = 100
"""Labelled ones, in all the training records together."""


class Stretch(NamedTuple):
    """A piece of a training record. A patient's first is ``augmented``; more would add no new shapes."""

    reference: Reference
    start: int
    stop: int
    augmented: bool


@dataclass(frozen=True)
class Bundle:
    """Stretches of one fold that are worked on, and cached, together."""

    fold: int
    stretches: tuple[Stretch, ...]

    @property
    def key(self) -> list[object]:
        return [(x.reference.fingerprint, x.reference.truth, *x[1:]) for x in self.stretches]

    def examples(self, noise: Recorded, episodes: Episodes, *, augment: bool) -> Iterator[Example]:
        for stretch in self.stretches:
            strip = stretch.reference.strip(stretch.start, stretch.stop)
            yield Example("real", 1.0, strip)
            if augment and stretch.augmented:
                seed = zlib.crc32(f"{stretch.reference.fingerprint}@{stretch.start}".encode())
                others = stretch.reference.other_signals(stretch.start, stretch.stop)
                yield from augmented(strip, others, noise, episodes, np.random.default_rng(seed))


def deal(references: Sequence[Reference]) -> list[int]:
    """A fold for each record, the same for all of a patient's. With one patient, each record counts as one.

    The patients of each folder are dealt back and forth in order of ectopy, so that the folds are alike.
    """
    patients = [x.patient for x in references]
    patients = patients if len(set(patients)) > 1 else [x.fingerprint for x in references]
    burden: dict[tuple[str, str], float] = defaultdict(float)
    for patient, x in zip(patients, references, strict=True):
        lethal_s = x.truth.rhythms.of_kind("vf", "vt", "asystole").covered / x.recording.record.fs
        burden[x.recording.folder.name, patient] += np.sum(x.truth.labels != "N") + lethal_s
    count, folds = min(FOLDS, len(set(patients))), {}
    for rank, (_, patient) in enumerate(sorted(burden, key=lambda key: (key[0], -burden[key]))):
        lap, seat = divmod(rank, count)
        folds[patient] = count - 1 - seat if lap % 2 else seat
    return [folds[patient] for patient in patients]


def bundles(references: Sequence[Reference], folds: Sequence[int]) -> list[Bundle]:
    """All the labelled signal. A lone record is split in time, for want of other patients."""
    if sum(len(x.truth.positions) for x in references) < LEAST_BEATS:
        raise ReadError(
            f"the annotation files mark fewer than {LEAST_BEATS} beats in all, too few to learn from"
        )
    by_fold: dict[int, list[Stretch]] = defaultdict(list)
    seen = set()
    for reference, record_fold in zip(references, folds, strict=True):
        truth, edges = reference.truth, np.unique(list(piece_bounds(reference.recording.record)))
        count = FOLDS if max(folds) == 0 else 1
        seams = truth.positions[len(truth.positions) * np.arange(1, count) // count]
        for start, stop in pairwise(np.union1d(edges, seams).astype(int).tolist()):
            fold = record_fold + int(np.searchsorted(seams, start, side="right"))
            if (truth.marked | truth.rhythms).crop(start, stop):
                by_fold[fold].append(Stretch(reference, start, stop, (reference.patient, fold) not in seen))
                seen.add((reference.patient, fold))
    return [Bundle(fold, group) for fold, stretches in by_fold.items() for group in _grouped(stretches)]


def _grouped(stretches: Sequence[Stretch]) -> Iterator[tuple[Stretch, ...]]:
    """Short records together, so that a bundle has about a piece's worth of one database."""
    group: list[Stretch] = []
    group_s = 0.0
    for stretch in stretches:
        recording = stretch.reference.recording
        seconds = (stretch.stop - stretch.start) / recording.record.fs
        if group and (group_s + seconds > PIECE_S or recording.folder != group[0].reference.recording.folder):
            yield tuple(group)
            group, group_s = [], 0.0
        group.append(stretch)
        group_s += seconds
    yield tuple(group)
