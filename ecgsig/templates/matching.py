"""Matching beats with templates by DTW, and starting templates for the beats that match none."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel
from ecgsig.templates.distances import distances_to, squared_among
from ecgsig.templates.windows import centred, cut, unit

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
    squared = squared_among(shapes, weight, sample := spread(np.arange(count)), settings.radius)
    scatter = math.sqrt(_NOISE_MARGIN * np.sort(squared, axis=1)[:, len(sample) // 4].min())
    threshold = min(max(settings.threshold, scatter), _LOOSEST)
    unmatched = distances.min(axis=0, initial=np.inf) > threshold
    for _ in range(rounds):
        if len(left := unmatched.nonzero()[0]) < 2:
            break
        if len(left) < count:
            squared = squared_among(shapes, weight, sample := spread(left), settings.radius)
        members = np.zeros((_MOST_NEW, len(sample)), np.float32)
        if not (
            started := _start_templates(squared, threshold**2, np.ones(len(sample), np.float32), members)
        ):
            break
        new = unit((shapes.take(sample, axis=2) * weight.take(sample, axis=1)[:, None]) @ members[:started].T)
        found = distances_to(new, shapes, weight, settings.radius)
        templates, distances = np.concatenate((templates, new), axis=2), np.concatenate((distances, found))
        unmatched &= found.min(axis=0) > threshold
    nearest = distances.argmin(axis=0) if len(distances) else np.zeros(count, np.intp)
    nearest[unmatched] = UNMATCHED
    return Matches(templates, distances, nearest, threshold)


def commonest(shapes: Floats, weight: Floats, settings: MatchSettings) -> tuple[Floats, Ints]:
    """A few beats' templates, the commonest first, and each beat's. If none are alike, the first is one."""
    found = match(shapes, weight, settings, rounds=1)
    if np.count_nonzero(found.nearest == 0):
        return found.shapes, found.nearest
    return shapes[..., :1], np.where(np.arange(shapes.shape[2]), UNMATCHED, 0)


def spread(rows: NDArray[Any]) -> NDArray[Any]:
    """A sample of the rows, evenly spaced."""
    return rows[np.arange(_SAMPLE) * len(rows) // _SAMPLE] if len(rows) > _SAMPLE else rows


@kernel
def _start_templates(squared: Floats, limit: float, free: Floats, members: Floats) -> int:
    """Mark each new template's ``members`` with 1, and count those templates.

    The ``free`` beat with most others near it starts the next. Two noisy beats lie twice as far apart, in the
    square, as either does from their template. So those within twice the limit will match it, and
    are free no more.
    """
    for started in range(_MOST_NEW):
        founder, most = UNMATCHED, np.float32(1.001)
        for beat in range(len(free)):
            votes = np.float32(0)
            for other in range(len(free) if free[beat] else 0):
                near = np.float32(1) - squared[beat, other] / np.float32(limit)
                votes += free[other] * (near if near > 0 else np.float32(0))
            if votes > most:
                founder, most = beat, votes
        if founder == UNMATCHED:
            return started
        for other in range(len(free)):
            members[started, other] = free[other] * (squared[founder, other] <= limit)
            free[other] *= squared[founder, other] > 2 * limit
    return _MOST_NEW
