"""The bank of the patient's templates, which lasts for the whole recording."""

from dataclasses import dataclass, field, replace

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.columns import Columns
from ecgsig.leads.running import filled
from ecgsig.templates.matching import SHAPE_BEFORE, SHAPE_LENGTH, UNMATCHED, Matches, MatchSettings, match
from ecgsig.templates.windows import centred, differences, norm, ratio, sums_by, unit

BEFORE, LENGTH = 51, 110
"""A template runs from 0.42 s before the middle of its QRS complex to 0.49 s after it."""

SHAPE = slice(BEFORE - SHAPE_BEFORE, BEFORE - SHAPE_BEFORE + SHAPE_LENGTH)
"""The part of it by which beats are matched."""

MOST_ACTIVE, MOST_KEPT = 24, 256
"""Templates with which a new piece is matched, and templates in all. That bounds time and memory."""

_MEMORY = 200  # Earlier beats weigh at most as much as this many, so that a template follows slow drift.

_MISSING = np.array(np.nan, np.float32)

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
        return self.total / np.where(self.weight > 0, self.weight, _MISSING)

    def part(self, rows: int | slice) -> "Mean":
        """Some of the rows, which lie along the last axis but one. They may share one row of weights."""
        own = rows if self.weight.shape[-2] > 1 else slice(None) if isinstance(rows, slice) else 0
        return Mean(self.total[..., rows, :], self.weight[..., own, :])

    def take(self, rows: Ints) -> "Mean":
        return Mean(self.total.take(rows, axis=-1), self.weight.take(rows, axis=-1))

    def after(self, earlier: "Mean") -> "Mean":
        """With what was known of the first templates before."""
        total, weight, known = self.total.copy(), self.weight.copy(), earlier.weight.shape[-1]
        fading = _MEMORY / np.maximum(earlier.weight, _MEMORY)
        total[..., :known] += fading * earlier.total
        weight[..., :known] += fading * earlier.weight
        return Mean(total, weight)


_NOTHING = Mean(*np.empty((2, 0, 0), np.float32))


@dataclass(frozen=True)
class Bank:
    """The templates so far.

    Attributes
    ----------
    numbers, counts, idle
        ``(templates,)``: a number for good, how many beats have joined, and the pieces since one did.
    by_lead, series
        ``(leads of the record, k, templates)`` and ``(k, templates)`` means over the beats.
    rows
        The rows of those two, by the names that `mean` takes. ``wave`` has `LENGTH` of them, with a `SHAPE`
        of unit norm, and ``size`` is what brings that to the record's unit.
    started
        How many templates there have been.
    """

    numbers: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    counts: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    idle: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    by_lead: Mean = _NOTHING
    series: Mean = _NOTHING
    rows: tuple[dict[str, int | slice], dict[str, int]] = ({}, {})
    started: int = 0

    def __len__(self) -> int:
        return len(self.numbers)

    def mean(self, name: str) -> Mean:
        by_lead, series = self.rows
        return self.by_lead.part(by_lead[name]) if name in by_lead else self.series.part(series[name])

    def shapes(self, leads: list[int]) -> Floats:
        """``(leads, SHAPE_LENGTH, templates)`` as they are matched: zero in a lead that never showed one."""
        return unit(centred(self.mean("wave").total[leads, SHAPE]))

    def merits(self, leads: list[int]) -> tuple[Floats, Floats]:
        """``(templates,)`` as the `RESTING` and the `DOMINANT` one. In bigeminy the PVC is early."""
        weight = self.mean("size").weight[leads]
        steepness = ratio((norm(differences(self.shapes(leads))) * weight).sum(axis=0), weight.sum(axis=0))
        rest = self.mean("rest_share").total * np.where(self.counts > 1, 1, 0.1)
        return rest * steepness**RESTING, rest * steepness**DOMINANT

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

    def joined_by(self, row: Ints, by_lead: Columns, weight: Floats, series: Columns) -> "Bank":
        """With one more piece's beats. ``weight`` is for ``by_lead``; a series counts where it is known."""
        count = max(len(self), row.max() + 1)
        new, counts = np.zeros(count - len(self), np.int64), np.bincount(row, minlength=count)
        parts, rows, first = [x if x.ndim == 3 else x[:, None] for x in by_lead.values()], {}, 0
        for (name, values), part in zip(by_lead.items(), parts, strict=True):
            rows[name] = slice(first, first + part.shape[1]) if values.ndim == 3 else first
            first += part.shape[1]
        values = np.array([*series.values()], np.float32)
        of_leads = Mean.of(np.concatenate(parts, axis=1), weight[:, None], row, count)
        of_series = Mean.of(filled(values), values == values, row, count)
        return Bank(
            np.concatenate((self.numbers, self.started + np.arange(len(new)))),
            counts + np.concatenate((self.counts, new)),
            np.concatenate((self.idle + 1, new)) * (counts == 0),
            of_leads.after(self.by_lead) if len(self) else of_leads,
            of_series.after(self.series) if len(self) else of_series,
            (rows, {name: row for row, name in enumerate(series)}),
            self.started + len(new),
        )

    def pruned(self, resting: int) -> "Bank":
        """First the active ones: the ``resting`` one, and the large and recent. Then the largest others."""
        size = self.counts + filled(self.mean("quality").value)
        worth = size / (1 + self.idle)
        worth[resting] = np.inf
        kept = (-worth).argsort(kind="stable")
        rest = kept[MOST_ACTIVE:]
        rest[:] = rest[(-size[rest]).argsort(kind="stable")]
        kept = kept[:MOST_KEPT]
        means = self.by_lead.take(kept), self.series.take(kept)
        return Bank(self.numbers[kept], self.counts[kept], self.idle[kept], *means, self.rows, self.started)
