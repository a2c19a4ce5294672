"""Weighted bisecting k-means in which clusters never mix classes, and the classes compete for clusters.

scikit-learn's clusterers cannot share one budget of clusters between classes. Nothing here is random.
"""

import numpy as np

from ecgsig.arrays import Floats, Ints, Labels, Mask

ITERATIONS = 6  # In the search behind groups.py, 3 and 8 rounds of settling did about equally well.
ROWS_AT_ONCE = 50_000


def divide(points: Floats, weights: Floats, classes: Labels, count: int) -> list[Ints]:
    """The row numbers of each cluster. From one per class, make the splits that remove most scatter."""
    parts = [np.flatnonzero(classes == name) for name in np.unique(classes)]
    splits = [_bisect(points, weights, part) for part in parts]
    while len(parts) < count:
        best = int(np.argmax([gain for gain, _ in splits]))
        gain, side = splits[best]
        if gain <= 0:
            break
        halves = [parts[best][side], parts[best][~side]]
        parts[best : best + 1] = halves
        splits[best : best + 1] = [_bisect(points, weights, half) for half in halves]
    return [
        part
        for name in np.unique(classes)
        for part in _settle(points, weights, [part for part in parts if classes[part[0]] == name])
    ]


def _bisect(points: Floats, weights: Floats, rows: Ints) -> tuple[float, Mask]:
    """Two-means from a cut across the widest direction: the scatter that it removes, and one half."""
    centred, weights = points[rows], weights[rows]
    centred -= _centre(centred, weights)
    proposed = centred @ np.linalg.eigh((centred.T * weights) @ centred)[1][:, -1] > 0
    gain, side = 0.0, proposed
    for _ in range(ITERATIONS):
        if proposed.all() or not proposed.any():
            break
        side = proposed
        a, b = _centre(centred, weights * side), _centre(centred, weights * ~side)
        gain = float((weights @ side) * (a @ a) + (weights @ ~side) * (b @ b))
        proposed = centred @ (a - b) > (a @ a - b @ b) / 2
    return gain, side


def _settle(points: Floats, weights: Floats, parts: list[Ints]) -> list[Ints]:
    """Move rows to the nearest centre, which mends what early cuts separated. No cluster is emptied."""
    rows = np.sort(np.concatenate(parts))
    batches = np.array_split(rows, 1 + len(rows) // ROWS_AT_ONCE)
    for _ in range(ITERATIONS if len(parts) > 1 else 0):
        centres = np.array([_centre(points[part], weights[part]) for part in parts], np.float64)
        offsets = np.square(centres).sum(axis=1) / 2
        nearest = np.concatenate([(points[batch] @ centres.T - offsets).argmax(axis=1) for batch in batches])
        moved = [rows[nearest == number] for number in range(len(parts))]
        if not all(map(len, moved)):
            break
        parts = moved
    return parts


def _centre(points: Floats, weights: Floats) -> Floats:
    return weights @ points / weights.sum()
