"""Matching beats with templates by DTW, and starting templates for the beats that match none."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw import distance_matrix
from ecgsig.jit import kernel
from ecgsig.templates.windows import centred, cut, mean, sums_by, unit

SHAPE_BEFORE, SHAPE_LENGTH = 13, 32
"""A shape runs from 0.11 s before the middle of a QRS complex to 0.15 s after it, which holds the widest."""

UNMATCHED = -1

_SAMPLE = 96  # Beats that are compared with each other. A shape with 3% of them is nearly always seen.
_ROUNDS = 3  # Each samples the beats that are still unmatched, so the last finds the rarest shapes.
_MOST_NEW = 12  # Templates that a round may start.
_NOISE_MARGIN = 1.5  # Times the least squared distance within which some beat has a quarter of the others.
_LOOSEST = 0.45  # Beyond this distance a ventricular beat could match a normal one.


@dataclass(frozen=True)
class MatchSettings:
    """How beats are matched with the patient's templates.

    Attributes
    ----------
    threshold
        The DTW distance between shapes of unit norm within which a beat joins a template. Noise raises it.
    radius
        Of the DTW band, in working samples: enough for breathing, and less than a change of width.
    """

    threshold: float = 0.18
    radius: int = 2


@dataclass(frozen=True)
class Matches:
    """Beats sorted by shape.

    Attributes
    ----------
    shapes
        ``(leads, samples, templates)``: the known templates, and then the new ones.
    distances
        ``(templates, beats)`` over all leads.
    nearest
        ``(beats,)`` each beat's template, or `UNMATCHED`.
    threshold
        The one that was used.
    """

    shapes: Floats
    distances: Floats
    nearest: Ints
    threshold: float


def shapes_at(signal: Floats, centres: Floats) -> Floats:
    """``(leads, SHAPE_LENGTH, beats)`` without their mean and at unit norm, so that gain does not matter."""
    return unit(centred(cut(signal, centres - SHAPE_BEFORE, SHAPE_LENGTH)))


def lead_distances(shapes: Floats, templates: Floats, radius: int) -> Floats:
    """``(leads, templates, beats)`` DTW distances, for two ``(leads, samples, count)`` sets."""
    return np.array(
        [distance_matrix(x.T, y.T, radius=radius).T for x, y in zip(shapes, templates, strict=True)]
    )


def distances_to(templates: Floats, shapes: Floats, weight: Floats, radius: int) -> Floats:
    """``(templates, beats)`` RMS over the leads, by ``(leads, beats)`` weights.

    A template is zero in a lead that never showed it, and is infinitely far from a beat that shares no lead.
    """
    shown = weight[:, None] * np.any(templates, axis=1, keepdims=True).swapaxes(1, 2)
    squared = (np.square(lead_distances(shapes, templates, radius)) * shown).sum(axis=0)
    total = shown.sum(axis=0)
    return np.sqrt(np.divide(squared, total, out=np.full(total.shape, np.inf, np.float32), where=total > 0))


def match(
    shapes: Floats,
    weight: Floats,
    settings: MatchSettings,
    known: Floats | None = None,
    rounds: int = _ROUNDS,
) -> Matches:
    """Each beat joins the nearest template within the threshold. Unmatched beats that are alike start one."""
    leads, length, count = shapes.shape
    templates = np.empty((leads, length, 0), np.float32) if known is None else known
    distances = np.empty((0, count), np.float32)
    if templates.size:
        distances = distances_to(templates, shapes, weight, settings.radius)
    sample = spread(np.arange(count))
    squared = squared_among(shapes, weight, sample, settings.radius)
    scatter = np.sqrt(_NOISE_MARGIN * np.sort(squared, axis=1)[:, len(sample) // 4].min())
    threshold = min(max(settings.threshold, float(scatter)), _LOOSEST)
    for _ in range(rounds):
        left = np.flatnonzero(distances.min(axis=0, initial=np.inf) > threshold)
        if len(left) < 2:
            break
        if len(left) < count:
            squared = squared_among(shapes, weight, sample := spread(left), settings.radius)
        group = np.full(len(sample), UNMATCHED)
        if not (started := _start_templates(squared, threshold**2, group)):
            break
        members = sample[group != UNMATCHED]
        weighted = shapes.take(members, axis=2) * weight[:, None, members]
        new = unit(sums_by(weighted, group[group != UNMATCHED], started))
        templates = np.concatenate((templates, new), axis=2)
        distances = np.concatenate((distances, distances_to(new, shapes, weight, settings.radius)))
    nearest = np.full(count, UNMATCHED)
    if len(distances):
        nearest = np.where(distances.min(axis=0) <= threshold, distances.argmin(axis=0), UNMATCHED)
    return Matches(templates, distances, nearest, threshold)


def commonest(shapes: Floats, weight: Floats, settings: MatchSettings) -> tuple[Floats, Ints]:
    """A few beats' templates, the commonest first, and each beat's. If none are alike, the first is one."""
    found = match(shapes, weight, settings, rounds=1)
    if np.any(found.nearest == 0):
        return found.shapes, found.nearest
    return shapes[..., :1], np.where(np.arange(shapes.shape[2]), UNMATCHED, 0)


def spread(rows: NDArray[Any]) -> NDArray[Any]:
    """A sample of the rows, evenly spaced."""
    return rows[np.arange(_SAMPLE) * len(rows) // _SAMPLE] if len(rows) > _SAMPLE else rows


def squared_among(shapes: Floats, weight: Floats, sample: Ints, radius: int) -> Floats:
    """Squared distances between each two beats of the ``sample``."""
    squared = np.zeros((len(sample), len(sample)), np.float32)
    for lead, share in zip(shapes.take(sample, axis=2), mean(weight.take(sample, axis=1)), strict=True):
        squared += share * np.square(distance_matrix(lead.T, radius=radius))
    return squared


@kernel
def _start_templates(squared: Floats, limit: float, group: Ints) -> int:
    """Fill in each beat's ``group``, and count those. The beat with most others near it starts the first.

    Two noisy beats lie twice as far apart, in the square, as either does from their template. So the beats
    within twice the limit will match it, and start no other.
    """
    free = np.ones(len(group), np.float32)
    for started in range(_MOST_NEW):
        founder, most = UNMATCHED, np.float32(1.001)
        for beat in range(len(group)):
            votes = np.float32(0)
            for other in range(len(group)):
                votes += free[other] * max(np.float32(1) - squared[beat, other] / np.float32(limit), 0)
            if free[beat] and votes > most:
                founder, most = beat, votes
        if founder == UNMATCHED:
            return started
        for other in range(len(group)):
            if free[other] and squared[founder, other] <= 2 * limit:
                free[other], group[other] = 0, started if squared[founder, other] <= limit else UNMATCHED
    return _MOST_NEW
