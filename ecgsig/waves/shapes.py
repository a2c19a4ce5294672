"""Sorting beats by the shape of their QRS complex, aligning them, and averaging each shape."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Mask
from ecgsig.jit import kernel
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.waves.marks import AFTER_S, BEFORE_S, FINE_HZ, FINE_TIMES_S

BEFORE, LENGTH = round(BEFORE_S * WORK_HZ), round((BEFORE_S + AFTER_S) * WORK_HZ)
"""The samples of a window before its beat, and in all, at `WORK_HZ`."""

_QRS_BEFORE, _QRS_LENGTH = 12, 32  # From 0.1 s before the peak to 0.17 s after it.
_SLIDE = 7  # 58 ms: one shape's peak may be put on its R wave in one beat, and on its S wave in the next.
_ALIKE = 0.12  # Squared difference over summed energy, which is a correlation of 0.88 at equal size.
_NOISE_MARGIN, _LEAST_ALIKE = 1.5, 0.35  # In noise the limit follows the usual distance between neighbours.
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
    shape, centres = _sort(leads.signal, peaks * (WORK_HZ / leads.fs), kinds)
    windows, weights, templates = _weigh(leads.signal, leads.valid, centres, shape)
    return Shapes(shape, centres / WORK_HZ, windows, weights, templates)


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
def vertex(before: float, at: float, after: float) -> float:
    """How far from the middle one of three values the parabola through them is lowest."""
    curve = before - 2 * at + after
    return min(max((before - after) / (2 * curve), -0.5), 0.5) if 0 < curve < np.inf else 0.0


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
def _sort(signal: Floats, peaks: Floats, kinds: Ints) -> tuple[Ints, Floats]:
    """Each beat joins the likest shape so far, or starts one. Then all are aligned with their means."""
    count = len(peaks)
    around = np.empty((count, len(signal), _QRS_LENGTH + 2 * _SLIDE), np.float32)
    for beat in range(count):
        for lead in range(len(signal)):
            for i in range(around.shape[2]):
                around[beat, lead, i] = _between(signal[lead], peaks[beat] - _QRS_BEFORE - _SLIDE + i)
    means = np.zeros((count, len(signal), _QRS_LENGTH), np.float32)
    sizes, kind_of, shape = np.zeros(count), np.empty(count, np.int64), np.empty(count, np.int64)
    distances, shapes = np.empty(2 * _SLIDE + 1), 0
    alike = min(max(_ALIKE, _NOISE_MARGIN * _usual_distance(around)), _LEAST_ALIKE)
    for beat in range(count):
        best, least, lag = shapes, alike, _SLIDE
        for other in range(shapes):
            if kind_of[other] == kinds[beat]:
                _slide(around[beat], means[other], distances)
                if distances.min() < least:
                    best, least, lag = other, distances.min(), int(distances.argmin())
        shapes, shape[beat], kind_of[best] = max(shapes, best + 1), best, kinds[beat]
        sizes[best] += 1
        for lead in range(len(signal)):
            for i in range(_QRS_LENGTH):
                means[best, lead, i] += (around[beat, lead, lag + i] - means[best, lead, i]) / sizes[best]
    lags, mean_lags = np.zeros(count), np.zeros(shapes)
    for beat in range(count):
        _slide(around[beat], means[shape[beat]], distances)
        lag = int(distances[1:-1].argmin()) + 1
        lags[beat] = lag + vertex(distances[lag - 1], distances[lag], distances[lag + 1])
        mean_lags[shape[beat]] += lags[beat] / sizes[shape[beat]]
    for beat in range(count):
        lags[beat] += peaks[beat] - mean_lags[shape[beat]]
    return shape, lags


@kernel
def _usual_distance(around: Floats) -> float:
    """The median distance from a beat to the nearer of the two before it, one of which bigeminy spares."""
    nearest, distances = np.full(max(len(around) - 2, 0), np.inf), np.empty(2 * _SLIDE + 1)
    for beat in range(len(nearest)):
        for earlier in (beat, beat + 1):
            _slide(around[beat + 2], around[earlier, :, _SLIDE : _SLIDE + _QRS_LENGTH].copy(), distances)
            nearest[beat] = min(nearest[beat], distances.min())
    return np.median(nearest) if len(nearest) > 2 else 0.0


@kernel
def _slide(around: Floats, mean: Floats, distances: Floats) -> None:
    """At each lag, the squared difference as a share of the two energies. Levels do not count."""
    for lag in range(len(distances)):
        product, energy = 0.0, 1e-12
        for lead in range(len(mean)):
            x, y = around[lead, lag : lag + _QRS_LENGTH], mean[lead]
            sum_x = sum_y = products = squares = np.float32(0)
            for i in range(_QRS_LENGTH):
                sum_x, sum_y = sum_x + x[i], sum_y + y[i]
                products, squares = products + x[i] * y[i], squares + x[i] * x[i] + y[i] * y[i]
            product += float(products - sum_x * sum_y / _QRS_LENGTH)
            energy += float(squares - (sum_x * sum_x + sum_y * sum_y) / _QRS_LENGTH)
        distances[lag] = 1 - 2 * product / energy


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
