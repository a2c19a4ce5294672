"""Groups of similar beats, so that one decision can label hundreds: classes, split by template and timing."""

import math
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.beats import CLASSES, Beats
from ecgsig.checked import checked
from ecgsig.errors import InputError
from ecgsig.rhythm import relative_intervals
from ecgsig.rhythm.morphology import template_shapes

GROUPS = 12  # For a recording of up to an hour.
GROUPS_PER_DOUBLING = 6
MAX_DEFAULT_GROUPS = 48

# Chosen with the simulated reviewer on out-of-fold labels of the training records. The optimum was flat.
# The scales are relative to `Beats.traits`.
BASE_WEIGHT = 0.02  # Of a beat beyond doubt; a sure error weighs 1 more.
OPINION_SCALE = 6.0
SHAPE_SCALE = 7.0  # Of templates at unit norm.
NEIGHBOURS_SCALE = 7.0  # Tells the beats of a run from single ones.
PREMATURITY_SCALE = 1.5
INTERVAL_SCALE = 2.5  # In a long run no beat is early for its neighbours, but all are fast for the recording.
CENTRAL_SHARE = 0.3  # The typical beat is the surest of this share of a group, nearest to its median.
ITERATIONS = 3
NEIGHBOURS = 4  # Beats to each side.
RATIO_RANGE = (0.4, 2.5)  # A pause must not lie so far out that it claims a group.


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

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> group = ecgsig.group_beats(beats)[0]
    >>> typical_s = beats.times_s[group.typical]
    >>> set(beats.labels[group.members]) == {group.label}
    True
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


@checked
def group_beats(beats: Beats, count: int | None = None) -> list[Group]:
    """Divide the beats into `count` groups, the most doubtful first.

    Every class present has a group of its own, even if that makes more than `count`. There are fewer if too
    few beats differ. Doubtful beats weigh more, so that groups are spent where labels may be wrong.

    Parameters
    ----------
    beats
        The automatic labels of one recording.
    count
        By default 12 for up to an hour, and 6 more each time the duration doubles, up to 48.

    Returns
    -------
    list of Group
        Each beat is in one of them.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> sum(map(len, ecgsig.group_beats(beats))) == len(beats)
    True
    """
    if count is None:
        count = default_count(beats.length / beats.fs)
    if count < 1:
        raise InputError(f"the number of groups must be at least 1, not {count}")
    if not len(beats):
        return []
    points = _coordinates(beats)
    weights = (BASE_WEIGHT + np.clip(1 - beats.confidence, 0, 1)).astype(np.float32)
    shapes: Floats = np.zeros((1, 1))
    template: Ints = np.zeros(len(beats), np.int64)
    if beats.template is not None and beats.templates:
        kept = SHAPE_SCALE * template_shapes(beats.templates).reshape(len(beats.templates), -1)
        shapes, template = np.vstack((np.zeros(kept.shape[1]), kept)), beats.template

    def best_split(rows: Ints) -> tuple[float, Mask]:
        return _best_split(points[rows], weights[rows], template[rows], shapes)

    parts = [np.flatnonzero(beats.labels == name) for name in np.unique(beats.labels)]
    splits = list(map(best_split, parts))
    while len(parts) < count and splits[best := int(np.argmax([gain for gain, _ in splits]))][0] > 0:
        halves = [parts[best][splits[best][1]], parts[best][~splits[best][1]]]
        parts[best : best + 1], splits[best : best + 1] = halves, map(best_split, halves)
    groups = []
    for part in parts:
        distances = np.square(points[part] - np.median(points[part], axis=0)).sum(axis=1)
        distances += np.square(shapes - shapes[np.bincount(template[part]).argmax()]).sum(axis=1)[
            template[part]
        ]
        members = part[np.argsort(distances, kind="stable")]
        surest = np.argmax(beats.confidence[members[: 1 + int(CENTRAL_SHARE * len(members))]])
        members[: surest + 1] = np.roll(members[: surest + 1], 1)
        groups.append(Group(str(beats.labels[part[0]]), members, float(beats.confidence[part].mean())))
    return sorted(groups, key=lambda group: (group.confidence, len(group)))


def _best_split(points: Floats, weights: Floats, template: Ints, shapes: Floats) -> tuple[float, Mask]:
    """The weighted scatter that it removes, and one side. It parts two templates, or cuts one coordinate."""
    mass = np.bincount(template, weights, len(shapes))
    from_first = np.square(shapes - shapes[mass.argmax()]).sum(axis=1)
    from_second = np.square(shapes - shapes[(np.sqrt(mass) * from_first).argmax()]).sum(axis=1)
    centred = points - weights @ points / mass.sum()
    shapes = shapes - mass @ shapes / mass.sum()
    best = 0.0, np.zeros(len(points), bool)
    for side in ((from_second < from_first)[template], *map(_two_means, centred.T)):
        if 0 < np.count_nonzero(side) < len(side):
            own = weights * side
            moved = np.append(own @ centred, np.bincount(template, own, len(shapes)) @ shapes)
            gain = moved @ moved * mass.sum() / (own.sum() * weights[~side].sum())
            best = (float(gain), side) if gain > best[0] else best
    return best


def _two_means(values: Floats) -> Mask:
    """Which lie above a cut that starts at zero, and moves to midway between the means of its two sides."""
    side = values > 0
    for _ in range(ITERATIONS):
        if 0 < np.count_nonzero(side) < len(side):
            side = values > (values[side].mean() + values[~side].mean()) / 2
    return side


def _coordinates(beats: Beats) -> Floats:
    """``(beats, k)`` in which beats that deserve the same label lie close."""
    rr_s = beats.rr_s
    usual_s = np.median(rr_s[rr_s > 0]) if (rr_s > 0).any() else 1.0
    opinion = np.sqrt(_chances(beats))  # The root spreads out small chances, which are where errors hide.
    ectopic = opinion[:, [CLASSES.index("S"), CLASSES.index("V")]].T
    columns = [
        OPINION_SCALE * opinion,
        *(NEIGHBOURS_SCALE * _smoothed(column) for column in ectopic),
        PREMATURITY_SCALE * _log_ratio(relative_intervals(beats)),
        INTERVAL_SCALE * _log_ratio(rr_s / usual_s),
        beats.spans_of("af").holds(beats.samples),
        *([] if beats.traits is None else [beats.traits]),
    ]
    return np.column_stack([column.astype(np.float32, copy=False) for column in columns])


def _chances(beats: Beats) -> Floats:
    """``(beats, 6)`` chances of each class, and of being no beat."""
    own = beats.labels[:, None] == np.array(CLASSES)
    classes = own if beats.probabilities is None else beats.probabilities
    # Confidence is the chance of the label times that of being a beat at all.
    is_beat = np.clip(beats.confidence / np.maximum((classes * own).sum(axis=1), 1e-6), 0, 1)
    return np.column_stack([classes * is_beat[:, None], 1 - is_beat]).astype(np.float32)


def _smoothed(column: Floats) -> Floats:
    bell = np.hanning(2 * NEIGHBOURS + 3)[1:-1]
    return np.convolve(column, bell / bell.sum())[NEIGHBOURS:-NEIGHBOURS]


def _log_ratio(ratios: Floats) -> Floats:
    return np.nan_to_num(np.log(np.clip(ratios, *RATIO_RANGE)))
