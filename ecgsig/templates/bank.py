"""The bank of the patient's templates, which lasts for the whole recording."""

from dataclasses import dataclass, field, replace

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.columns import Columns
from ecgsig.templates.matching import SHAPE_BEFORE, SHAPE_LENGTH, UNMATCHED, Matches, MatchSettings, match
from ecgsig.templates.windows import centred, differences, norm, ratio, sums_by, unit

BEFORE, LENGTH = 51, 110
"""A template runs from 0.42 s before the middle of its QRS complex to 0.49 s after it."""

SHAPE = slice(BEFORE - SHAPE_BEFORE, BEFORE - SHAPE_BEFORE + SHAPE_LENGTH)
"""The part of it by which beats are matched."""

MOST_ACTIVE, MOST_KEPT = 24, 256
"""Templates with which a new piece is matched, and templates in all. That bounds time and memory."""

_MEMORY = 200  # Earlier beats weigh at most as much as this many, so that a template follows slow drift.

RESTING, DOMINANT = 6, 1
"""The power of a template's narrowness, beside its beats at rest, by which each of these two is chosen.

The resting template is the heart's narrowest lasting beat, with which templates are compared. The dominant
one is its usual beat, with which beats are. They differ where a bundle branch block lets up now and then.
"""


@dataclass(frozen=True)
class Mean:
    """A weighted mean for each template, along the last axis."""

    total: Floats
    weight: Floats

    @classmethod
    def of(cls, values: Floats, weight: Floats, group: Ints, count: int) -> "Mean":
        return cls(sums_by(values * weight, group, count), sums_by(weight, group, count))

    @property
    def value(self) -> Floats:
        """NaN where nothing has been seen."""
        return self.total / np.where(self.weight > 0, self.weight, np.float32(np.nan))

    def take(self, rows: Ints) -> "Mean":
        return Mean(self.total.take(rows, axis=-1), self.weight.take(rows, axis=-1))

    def after(self, earlier: "Mean") -> "Mean":
        """With what was known of the first templates before."""
        total, weight, known = self.total.copy(), self.weight.copy(), earlier.weight.shape[-1]
        fading = _MEMORY / np.maximum(earlier.weight, _MEMORY)
        total[..., :known] += fading * earlier.total
        weight[..., :known] += fading * earlier.weight
        return Mean(total, weight)


@dataclass(frozen=True)
class Bank:
    """The templates so far.

    Attributes
    ----------
    numbers, counts, idle
        ``(templates,)``: a number for good, how many beats have joined, and the pieces since one did.
    means
        By name. ``wave`` is ``(leads of the record, LENGTH, templates)``, with a `SHAPE` of unit norm, and
        ``size`` what brings that to the record's unit. The others are series of the beats.
    started
        How many templates there have been.
    """

    numbers: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    counts: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    idle: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    means: dict[str, Mean] = field(default_factory=dict)
    started: int = 0

    def __len__(self) -> int:
        return len(self.numbers)

    def shapes(self, leads: list[int]) -> Floats:
        """``(leads, SHAPE_LENGTH, templates)`` as they are matched: zero in a lead that never showed one."""
        return unit(centred(self.means["wave"].total[leads, SHAPE]))

    def merit(self, leads: list[int], narrowness: float) -> Floats:
        """``(templates,)``, highest for the rhythm at rest. In bigeminy the PVC is as common, but early."""
        weight = self.means["size"].weight[leads]
        steepness = ratio((norm(differences(self.shapes(leads))) * weight).sum(axis=0), weight.sum(axis=0))
        rest = self.means["rest_share"].total * np.where(self.counts > 1, 1, 0.1)
        return rest * steepness**narrowness

    def match(
        self, shapes: Floats, weight: Floats, leads: list[int], settings: MatchSettings
    ) -> tuple[Matches, Ints, Ints]:
        """Match beats with the active templates. Also gives the row of each beat, and of each shape matched.

        A beat that matches nothing has a new row to itself.
        """
        active = min(len(self), MOST_ACTIVE)
        found = match(shapes, weight, settings, self.shapes(leads)[..., :active] if active else None)
        used = np.bincount(found.nearest + 1, minlength=len(found.distances) + 1)[1:] > 0
        rows = np.concatenate((np.arange(active), len(self) + np.cumsum(used[active:]) - 1, [UNMATCHED]))
        row, alone = rows[found.nearest], found.nearest == UNMATCHED
        row[alone] = len(self) + np.count_nonzero(used[active:]) + np.arange(np.count_nonzero(alone))
        return replace(found, distances=found.distances[used]), row, rows[:-1][used]

    def joined_by(self, row: Ints, values: Columns, weights: Columns) -> "Bank":
        """With the beats of one more piece. A series without ``weights`` counts wherever it is not NaN."""
        count = max(len(self), row.max() + 1)
        new, counts = count - len(self), np.bincount(row, minlength=count)
        means = {name: Mean.of(values[name], weight, row, count) for name, weight in weights.items()}
        names = [name for name in values if name not in weights]
        series = np.array([values[name] for name in names], np.float32)
        plain = Mean.of(np.nan_to_num(series), series == series, row, count)
        means |= dict(zip(names, map(Mean, plain.total, plain.weight), strict=True))
        return Bank(
            np.append(self.numbers, self.started + np.arange(new)),
            counts + np.append(self.counts, np.zeros(new, np.int64)),
            np.where(counts, 0, np.append(self.idle + 1, np.zeros(new, np.int64))),
            {name: x.after(self.means[name]) for name, x in means.items()} if len(self) else means,
            self.started + new,
        )

    def pruned(self, resting: int) -> "Bank":
        """First the active ones: the ``resting`` one, and the large and recent. Then the largest others."""
        size = self.counts + np.nan_to_num(self.means["quality"].value)
        worth = size / (1 + self.idle)
        worth[resting] = np.inf
        order = np.argsort(-worth, kind="stable")
        rest = order[MOST_ACTIVE:]
        kept = np.append(order[:MOST_ACTIVE], rest[np.argsort(-size[rest], kind="stable")])[:MOST_KEPT]
        means = {name: x.take(kept) for name, x in self.means.items()}
        return Bank(self.numbers[kept], self.counts[kept], self.idle[kept], means, self.started)
