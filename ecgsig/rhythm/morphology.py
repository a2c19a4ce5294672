"""Group a recording's V beats by their shape, under dynamic time warping."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ecgsig.arrays import Floats, Ints, Positions
from ecgsig.beats import Beats
from ecgsig.dtw import distance_matrix, nearest
from ecgsig.record import Record

SHAPE_HZ = 80.0  # A ventricular complex has little above 30 Hz.
SHAPE_REACH = 11  # Samples to each side of the middle of the complex: 140 ms.
CENTRING_REACH = 6  # How far that middle may lie from the beat's mark, which can sit on either of two waves.
WARP = 2
LEADS = 3

# Chosen on the training records whose headers say whether their PVCs are uniform: benchmarks/morphology.py.
SAME_SHAPE = 0.35  # The DTW distance between shapes of unit norm.
APART = 1.5  # A new group needs beats this many times as far from the founders of the others.
FEWEST_BEATS = 3  # Or a tenth of the V beats, if that is fewer. Stray shapes are mostly noise.
LEAST_SHARE = 0.01

COMPARED = 200  # Beats, spread over the recording, among which the groups are sought.
READ_VALUES = 1_500_000
FAR_APART = 60_000  # Samples that take as long to decode as a new read takes to start.


def with_morphology(beats: Beats, record: Record) -> Beats:
    """The ``beats`` of ``record`` with their `Beats.morphology`: 1 for the commonest V, and so on."""
    ventricular = (beats.labels == "V").nonzero()[0]
    groups = np.zeros(len(beats), np.int64)
    groups[ventricular] = 1
    if len(ventricular) > 1:
        at = np.minimum(beats.samples[ventricular], record.length - 1)
        step = record.fs / beats.time_scale / SHAPE_HZ
        groups[ventricular] = _grouped(np.concatenate([_shapes(x) for x in _windows(record, at, step)]))
    return replace(beats, morphology=groups)


def _windows(record: Record, samples: Positions, step: float) -> Iterator[Floats]:
    """``(beats, samples, leads)``, each sample the mean of the recording over its ``step``."""
    reach = SHAPE_REACH + CENTRING_REACH
    offsets = np.round(step * np.arange(-reach, reach + 1)).astype(int) - int(step // 2)
    width = max(1, round(step))
    apart = (np.diff(samples) > FAR_APART) | (np.diff(samples * len(record.leads) // READ_VALUES) > 0)
    for near in np.split(samples, 1 + apart.nonzero()[0]):
        start = max(0, near[0] + offsets[0])
        signal = record.read(start, near[-1] + offsets[-1] + width)[:, :LEADS].T
        first = near[:, None] - start + offsets
        yield np.stack([sum(x.take(first + i, mode="clip") for i in range(width)) / width for x in signal], 2)


def _shapes(windows: Floats) -> Floats:
    """Windows centred on their slopes, less their mean, at unit norm. A lead with a gap is flat."""
    windows = np.where(np.isfinite(windows).all(axis=1, keepdims=True), windows, 0)
    steepness = np.square(windows[:, 2:] - windows[:, :-2]).sum(axis=2)
    centres = steepness @ np.arange(1, windows.shape[1] - 1) / np.maximum(steepness.sum(axis=1), 1e-300)
    first = np.clip(np.round(centres).astype(int) - SHAPE_REACH, 0, 2 * CENTRING_REACH)
    shapes = windows[np.arange(len(windows))[:, None], first[:, None] + np.arange(2 * SHAPE_REACH + 1)]
    shapes -= shapes.mean(axis=1, keepdims=True)
    return (shapes / np.maximum(np.linalg.norm(shapes, axis=(1, 2), keepdims=True), 1e-300)).astype(
        np.float32
    )


def _grouped(shapes: Floats) -> Ints:
    """The shape with most others near it founds a group, and so on among the rest. Each joins the nearest."""
    compared = shapes[np.linspace(0, len(shapes) - 1, min(len(shapes), COMPARED)).astype(int)]
    distances = distance_matrix(compared, radius=WARP)
    near, left = distances <= SAME_SHAPE, np.ones(len(compared), bool)
    if near.all():
        return np.ones(len(shapes), np.int64)
    fewest = max(min(FEWEST_BEATS, len(compared) / 10), LEAST_SHARE * len(compared))
    founders: list[int] = []
    while left.any():
        support = near[:, left].sum(axis=1) * left
        if founders and support.max() < fewest:
            break
        members = np.flatnonzero(near[support.argmax()] & left)
        founders.append(members[distances[np.ix_(members, members)].sum(axis=1).argmin()])
        left[members] = False
        left &= distances[founders[-1]] > APART * SAME_SHAPE
    if len(founders) == 1:
        return np.ones(len(shapes), np.int64)
    joined = nearest(shapes, compared[founders], radius=WARP).indices
    return 1 + np.argsort(np.argsort(-np.bincount(joined), kind="stable"))[joined]
