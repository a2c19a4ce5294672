"""Averaging the beats of each template, with the noisy ones weighing less."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.jit import kernel
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import median
from ecgsig.templates.alignment import line_up
from ecgsig.templates.matching import (
    SHAPE_BEFORE,
    SHAPE_LENGTH,
    UNMATCHED,
    MatchSettings,
    match,
    shapes_at,
    spread,
)
from ecgsig.templates.windows import cut, differences, norm, ratio
from ecgsig.waves.marks import AFTER_S, BEFORE_S, FINE_HZ, FINE_TIMES_S

BEFORE, LENGTH = round(BEFORE_S * WORK_HZ), round((BEFORE_S + AFTER_S) * WORK_HZ)
"""The samples of a window before its beat, and in all, at `WORK_HZ`."""

_MATCHING = MatchSettings(threshold=0.3)  # Looser than for labelling, since an average needs many beats.
_CLEAN = 100.0  # A lead weighs a quarter if its complexes' squared slopes are this many times its median one.
_ENOUGH = round(60 * WORK_HZ)
_DEAD_SHARE = 0.05  # Of a window. A lead that is missing for longer says nothing about that beat.


@dataclass(frozen=True)
class Shapes:
    """Beats sorted into shapes.

    Attributes
    ----------
    shape
        ``(beats,)`` the number of each beat's shape.
    centres_s
        ``(beats,)`` the times near their peaks at which the beats of a shape line up.
    windows
        ``(leads, beats, LENGTH)`` around those times, filtered.
    weights
        ``(leads, beats)`` each beat's share in its shape's average: less if noisy, and 0 in a dead lead.
    templates
        ``(leads, shapes, LENGTH)`` those averages of the windows.
    """

    shape: Ints
    centres_s: Floats
    windows: Floats
    weights: Floats
    templates: Floats

    def __len__(self) -> int:
        return self.templates.shape[1]


def find_shapes(leads: Leads, peaks: Ints, kinds: Ints) -> Shapes:
    """Sort the beats at ``peaks``, which count the record's samples. A shape has beats of one kind only."""
    at = peaks * (WORK_HZ / leads.fs)
    weight = np.repeat(_lead_weights(leads.signal, at)[:, None], len(at), axis=1)
    centres, _ = line_up(leads.signal, at, weight, _MATCHING)
    template = match(shapes_at(leads.signal, centres), weight, _MATCHING).nearest
    alone = -1 - np.arange(len(at))
    keys = np.where(
        template == UNMATCHED, alone, np.unique(kinds, return_inverse=True)[1] * len(at) + template
    )
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    shape = np.argsort(np.argsort(first))[inverse]
    centres += (np.bincount(shape, at - centres) / np.bincount(shape))[shape]
    windows, weights, templates = _weigh(leads.signal, leads.valid, centres, shape)
    return Shapes(shape, centres / WORK_HZ, windows, weights, templates)


def _lead_weights(signal: Floats, at: Floats) -> Floats:
    """By how far the complexes stand out. They sum to one."""
    slopes = np.square(norm(differences(cut(signal, spread(at) - SHAPE_BEFORE, SHAPE_LENGTH)))) / SHAPE_LENGTH
    steep = median(slopes)[:, 0]
    share = np.square(
        ratio(steep, steep + _CLEAN * median(np.square(differences(signal[:, :_ENOUGH])))[:, 0])
    )
    return ((share + 1e-9) / (share + 1e-9).sum()).astype(np.float32)


def fine_averages(leads: Leads, shapes: Shapes) -> Floats:
    """``(leads, shapes, times)`` weighted means of the unfiltered beats, at `FINE_TIMES_S`."""
    averages = np.zeros((len(leads), len(shapes), len(FINE_TIMES_S)), np.float32)
    for original, weights, out in zip(leads.original, shapes.weights, averages, strict=True):
        add_windows(original, leads.fs, shapes.centres_s - BEFORE_S, weights, shapes.shape, out)
    return averages


@kernel
def add_windows(
    signal: Floats, fs: float, starts_s: Floats, weights: Floats, rows: Ints, out: Floats
) -> None:
    """Add to ``out[row]`` the weighted signal from each start on, at `FINE_HZ`."""
    step = fs / FINE_HZ
    parts = max(1, round(step))  # A faster signal is averaged over each step, so that no noise aliases.
    for beat in range(len(starts_s)):
        row, weight = out[rows[beat]], weights[beat] / parts
        for part in range(parts):
            first = starts_s[beat] * fs + step * ((part + 0.5) / parts - 0.5)
            for i in range(len(row)):
                at = first + i * step
                row[i] += weight * (curved(signal, at) if step < 1 else _between(signal, at))


@kernel
def _between(signal: Floats, position: float) -> float:
    """Linear interpolation, level beyond the ends."""
    position = min(max(position, 0.0), len(signal) - 1.0)
    left = int(position)
    return signal[left] + (position - left) * (signal[min(left + 1, len(signal) - 1)] - signal[left])


@kernel
def curved(signal: Floats, position: float) -> float:
    """The polynomial through the six nearest samples. At 100 Hz, straight lines widen a QRS complex."""
    left = int(position)
    if not 2 <= position < len(signal) - 3:
        return _between(signal, position)
    x, value = position - left, 0.0
    for i in range(-2, 4):
        weight = 1.0
        for other in range(-2, 4):
            weight *= (x - other) * (1 / (i - other)) if other != i else 1.0
        value += weight * signal[left + i]
    return value


@kernel
def _weigh(signal: Floats, valid: Mask, centres: Floats, shape: Ints) -> tuple[Floats, Floats, Floats]:
    """The windows, weights and templates. A beat weighs the inverse of its distance from the mean."""
    count, shapes, last = len(centres), shape.max() + 1, signal.shape[1] - 1
    windows = np.empty((len(signal), count, LENGTH), np.float32)
    weights = np.empty((len(signal), count))
    templates = np.empty((len(signal), shapes, LENGTH), np.float32)
    for lead in range(len(signal)):
        cut, weight, template = windows[lead], weights[lead], templates[lead]
        for beat in range(count):
            first, dead = centres[beat] - BEFORE, 0
            for i in range(LENGTH):
                cut[beat, i] = _between(signal[lead], first + i)
                dead += not valid[lead, min(max(int(first) + i, 0), last)]
            whole = first >= 0 and first + LENGTH <= last
            weight[beat] = 0.0 if dead > _DEAD_SHARE * LENGTH else 1.0 if whole else 0.01
        plain = weight.copy()
        _average(cut, weight, shape, template)
        noise, usual = np.full(count, 1e-12), np.zeros(shapes)
        for beat in range(count):
            for i in range(LENGTH):
                noise[beat] += (cut[beat, i] - template[shape[beat], i]) ** 2
            usual[shape[beat]] += weight[beat] * np.log(noise[beat])
        for beat in range(count):  # The usual noise is added so that no beat outweighs the rest by luck.
            weight[beat] = plain[beat] / (noise[beat] + np.exp(usual[shape[beat]]))
        _average(cut, weight, shape, template)
    return windows, weights, templates


@kernel
def _average(windows: Floats, weights: Floats, shape: Ints, out: Floats) -> None:
    """Scale the weights to a sum of 1 in each shape, and put its weighted mean in ``out``."""
    totals = np.zeros(len(out))
    for beat in range(len(shape)):
        totals[shape[beat]] += weights[beat]
    out[:] = 0
    for beat in range(len(shape)):
        if weights[beat] > 0:
            weights[beat] /= totals[shape[beat]]
            for i in range(LENGTH):
                out[shape[beat], i] += np.float32(weights[beat]) * windows[beat, i]
