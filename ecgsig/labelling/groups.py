"""Groups of similar beats, so that one decision can label hundreds."""

import math
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.beats import CLASSES, Beats
from ecgsig.errors import InputError
from ecgsig.rhythm import in_spans, relative_intervals

GROUPS = 12  # For a recording of up to an hour.
GROUPS_PER_DOUBLING = 6
MAX_DEFAULT_GROUPS = 48
BASE_WEIGHT = 0.02
ITERATIONS = 10


@dataclass(frozen=True, eq=False)
class Group:
    """Similar beats that share one automatic label.

    Attributes
    ----------
    label
        The automatic class of every member.
    members
        Indices into the `Beats`, from the most typical to the least.
    confidence
        The members' mean confidence.
    """

    label: str
    members: Ints
    confidence: float

    def __len__(self) -> int:
        return len(self.members)

    @property
    def typical(self) -> int:
        """The index of the beat that stands for the group."""
        return int(self.members[0])


def default_count(duration_s: float) -> int:
    """12 groups for up to an hour, and 6 more each time the duration doubles, up to 48."""
    doublings = math.log2(max(1.0, duration_s / 3600))
    return min(MAX_DEFAULT_GROUPS, GROUPS + round(GROUPS_PER_DOUBLING * doublings))


def group_beats(beats: Beats, count: int | None = None) -> list[Group]:
    """Divide the beats into `count` groups, the most doubtful first."""
    if count is None:
        count = default_count(beats.length / beats.fs)
    if count < 1:
        raise InputError(f"the number of groups must be at least 1, not {count}")
    if not len(beats):
        return []
    points = _coordinates(beats)
    weights = BASE_WEIGHT + 1 - beats.confidence
    parts = [np.flatnonzero(beats.labels == label) for label in CLASSES if label in beats.labels]
    splits = [_split(points[part], weights[part]) for part in parts]
    while len(parts) < count:
        best = int(np.argmax([gain for gain, _ in splits]))
        gain, side = splits[best]
        if gain <= 0:
            break
        halves = [parts[best][side], parts[best][~side]]
        parts[best : best + 1] = halves
        splits[best : best + 1] = [_split(points[half], weights[half]) for half in halves]
    groups = []
    for part in parts:
        distances = np.square(points[part] - np.median(points[part], axis=0)).sum(axis=1)
        members = part[np.argsort(distances, kind="stable")]
        groups.append(Group(str(beats.labels[part[0]]), members, float(beats.confidence[part].mean())))
    return sorted(groups, key=lambda group: (group.confidence, len(group)))


def _coordinates(beats: Beats) -> Floats:
    before = np.nan_to_num(np.log(np.clip(relative_intervals(beats), 0.4, 2)))
    columns = [4 * before, 2 * np.append(before[1:], 0), in_spans(beats.spans_of("af"), beats.samples)]
    if beats.traits is not None:
        columns.append(beats.traits)
    if beats.probabilities is not None:
        columns.append(2 * np.sqrt(beats.probabilities))
    return np.column_stack(columns)


def _split(points: Floats, weights: Floats) -> tuple[float, Mask]:
    centred = points - np.average(points, axis=0, weights=weights)
    axis = np.linalg.eigh((centred.T * weights) @ centred)[1][:, -1]
    side = centred @ axis > 0
    for _ in range(ITERATIONS):
        if side.all() or not side.any():
            return 0.0, side
        a, b = (np.average(centred[s], axis=0, weights=weights[s]) for s in (side, ~side))
        gain = weights[side].sum() * (a @ a) + weights[~side].sum() * (b @ b)
        last, side = side, centred @ (a - b) > (a @ a - b @ b) / 2
    return float(gain), last
