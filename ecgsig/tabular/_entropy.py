"""Cutting numeric columns where the classes' entropy falls most.

Kernels take ``columns``, a table transposed to ``(columns, rows)``, and ``order``, each column's rows by
rising value with the missing ones last. Entropies are in bits, multiplied by the weight of their rows.
"""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel

TIE = 1e-9
"""A gain must beat another by this much, so that rounding never decides between equal cuts."""


def sorted_columns(X: Floats) -> tuple[Floats, Ints]:
    """``columns`` and ``order`` for a ``(rows, columns)`` table."""
    columns = np.array(X.T, order="C")
    return columns, np.argsort(columns, axis=1).astype(np.int32)


@kernel
def restrict(order: Ints, rows: Ints, n_rows: int) -> Ints:
    """`order` with only `rows`, which spares sorting again."""
    wanted = np.zeros(n_rows, dtype=np.int32)
    for row in rows:
        wanted[row] = 1
    kept = np.empty((order.shape[0], len(rows)), dtype=np.int32)
    for column in range(order.shape[0]):
        filled = 0
        for row in order[column]:
            if filled == len(rows):
                break
            kept[column, filled] = row
            filled += wanted[row]
    return kept


@kernel
def _xlogx(x: float) -> float:
    return x * np.log2(x) if x > 1e-9 else 0.0


@kernel
def entropy(counts: Floats) -> float:
    total = _xlogx(counts.sum())
    for count in counts:
        total -= _xlogx(count)
    return total


@kernel
def known(values: Floats, rows: Ints) -> Ints:
    """Sorted `rows` without those at the end whose value is missing."""
    stop = len(rows)
    while stop and np.isnan(values[rows[stop - 1]]):
        stop -= 1
    return rows[:stop]


@kernel
def class_weights(rows: Ints, y: Ints, weights: Floats, n_classes: int) -> Floats:
    counts = np.zeros(n_classes)
    for row in rows:
        counts[y[row]] += weights[row]
    return counts


@kernel
def midpoint(low: float, high: float) -> float:
    """A threshold with ``low <= threshold < high``, even between neighbouring floats."""
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@kernel
def _best_cut(
    values: Floats, rows: Ints, y: Ints, weights: Floats, counts: Floats, least: float
) -> tuple[int, float, float, int]:
    """The best cut with weight `least` on each side: rows and weight below it, its gain, and cuts tried."""
    total, before = counts.sum(), entropy(counts)
    below = np.zeros(len(counts))
    # Logarithms dominate the time, so a class's term is only recomputed once its count has moved.
    terms, stale = np.zeros(len(counts)), np.ones(len(counts), dtype=np.bool_)
    passed, best, best_weight, best_gain, tried = 0.0, 0, 0.0, 0.0, 0
    for i in range(len(rows) - 1):
        row = rows[i]
        below[y[row]] += weights[row]
        stale[y[row]] = True
        passed += weights[row]
        if values[row] == values[rows[i + 1]] or min(passed, total - passed) < least - 1e-6:
            continue
        tried += 1
        gain = before - _xlogx(passed) - _xlogx(total - passed)
        for k in range(len(counts)):
            if stale[k]:
                terms[k], stale[k] = _xlogx(below[k]) + _xlogx(counts[k] - below[k]), False
            gain += terms[k]
        if gain > best_gain + TIE * total:
            best, best_weight, best_gain = i + 1, passed, gain
    return best, best_weight, best_gain, tried


@kernel
def rate_splits(
    columns: Floats, order: Ints, y: Ints, weights: Floats, n_classes: int, min_leaf: float
) -> tuple[Floats, Floats, Floats]:
    """Each column's best threshold, with its gain per row and gain ratio as C4.5 release 8 reckons them.

    The gain is zero where no cut pays for the bits that naming it takes.
    """
    thresholds, gains, ratios = np.zeros(len(columns)), np.zeros(len(columns)), np.zeros(len(columns))
    everyone = class_weights(order[0], y, weights, n_classes)
    total = everyone.sum()
    for column in range(len(columns)):
        values = columns[column]
        rows = known(values, order[column])
        if len(rows) < 2 or values[rows[0]] == values[rows[-1]]:
            continue
        counts = everyone if len(rows) == order.shape[1] else class_weights(rows, y, weights, n_classes)
        present = counts.sum()
        least = max(min_leaf, min(0.1 * present / n_classes, 25.0))  # Quinlan's rule against slivers
        cut, below, gain, tried = _best_cut(values, rows, y, weights, counts, least)
        if cut and gain > np.log2(tried) + TIE:
            gain -= np.log2(tried)
            thresholds[column] = midpoint(values[rows[cut - 1]], values[rows[cut]])
            gains[column] = gain / total
            ratios[column] = gain / entropy(np.array([below, present - below, total - present]))
    return thresholds, gains, ratios


@kernel
def _description_cuts(values: Floats, rows: Ints, y: Ints, ones: Floats, n_classes: int) -> Floats:
    cuts = np.empty(len(rows))
    found = 0
    pending = [(0, len(rows))]
    while pending:
        start, stop = pending.pop()
        part = rows[start:stop]
        if len(part) < 2 or values[part[0]] == values[part[-1]]:
            continue
        counts = class_weights(part, y, ones, n_classes)
        cut, _, gain, tried = _best_cut(values, part, y, ones, counts, 1.0)
        if not cut:
            continue
        below = class_weights(part[:cut], y, ones, n_classes)
        cost = np.log2(tried) + np.log2(3.0 ** (counts > 0).sum() - 2)
        for sign, side in ((-1, counts), (1, below), (1, counts - below)):
            cost += sign * (side > 0).sum() * entropy(side) / side.sum()
        if gain > cost:
            cuts[found] = midpoint(values[part[cut - 1]], values[part[cut]])
            found += 1
            pending.append((start, start + cut))
            pending.append((start + cut, stop))
    return np.sort(cuts[:found])


def discretise(columns: Floats, order: Ints, y: Ints, n_classes: int) -> dict[int, Floats]:
    """Fayyad and Irani's minimum-description-length thresholds, for each column that earns any."""
    ones = np.ones(len(y))
    cuts = (
        _description_cuts(values, known(values, rows), y, ones, n_classes)
        for values, rows in zip(columns, order, strict=True)
    )
    return {column: found for column, found in enumerate(cuts) if len(found)}


def interval_counts(values: Floats, cuts: Floats, y: Ints, n_classes: int) -> Floats:
    """``(intervals, classes)`` counts of the rows whose value is known."""
    present = ~np.isnan(values)
    cells = np.searchsorted(cuts, values[present]) * n_classes + y[present]
    return np.bincount(cells, minlength=(len(cuts) + 1) * n_classes).reshape(-1, n_classes).astype(float)


def information_gain(X: Floats, y: np.ndarray) -> Floats:
    """Bits per row that each column, once discretised, tells about the class. Missing values tell nothing."""
    classes, codes = np.unique(y, return_inverse=True)
    columns, order = sorted_columns(np.asarray(X, dtype=float))
    gains = np.zeros(len(columns))
    for column, cuts in discretise(columns, order, codes, len(classes)).items():
        counts = interval_counts(columns[column], cuts, codes, len(classes))
        gains[column] = (entropy(counts.sum(axis=0)) - sum(map(entropy, counts))) / len(codes)
    return gains
