"""Slow, obvious DTW in float64, which the fast code must equal."""

import math

import numpy as np


def in_band(i, j, n, m, radius):
    return radius is None or -radius - max(0, n - m) <= j - i <= radius + max(0, m - n)


def table(x, y, radius):
    x, y = (np.asarray(series, np.float64).reshape(len(series), -1) for series in (x, y))
    squares = ((x[:, None] - y[None, :]) ** 2).sum(axis=2).tolist()
    costs = {(-1, -1): 0.0}
    for i in range(len(x)):
        for j in range(len(y)):
            if in_band(i, j, len(x), len(y), radius):
                costs[i, j] = squares[i][j] + min(costs.get(cell, math.inf) for cell in before(i, j))
    return costs


def before(i, j):
    return (i - 1, j - 1), (i - 1, j), (i, j - 1)


def distance(x, y, radius=None):
    return math.sqrt(table(x, y, radius)[len(x) - 1, len(y) - 1])


def distance_matrix(xs, ys, radius=None):
    return np.array([[distance(x, y, radius) for y in ys] for x in xs])


def path_backwards(x, y, radius):
    costs, cell = table(x, y, radius), (len(x) - 1, len(y) - 1)
    while cell != (-1, -1):
        yield cell
        cell = min(before(*cell), key=lambda earlier: costs.get(earlier, math.inf))


def average_once(series, average, radius):
    met = [[] for _ in average]
    for one in series:
        for i, j in path_backwards(one, average, radius):
            met[j].append(one[i])
    return np.array([np.mean(samples, axis=0) for samples in met])


def normalised(window):
    window = np.asarray(window, np.float64)
    return (window - window.mean(axis=0)) / np.where(np.ptp(window, axis=0) > 0, window.std(axis=0), np.inf)


def search(query, series, k, radius, measure=distance):
    n = len(query)
    windows = {start: series[start : start + n] for start in range(len(series) - n + 1)}
    ranked = sorted(
        (measure(normalised(query), normalised(window), radius=radius), start)
        for start, window in windows.items()
        if np.isfinite(window).all()
    )
    starts, distances = [], []
    for found, start in ranked:
        if len(starts) < k and all(abs(start - other) >= n for other in starts):
            starts.append(start)
            distances.append(found)
    return starts, distances
