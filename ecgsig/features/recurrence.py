"""Columns for a candidate in doubt: does its shape recur, and is it one of the patient's P or T waves?

An ectopic beat comes again with the same shape, and noise does not.
"""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.detection.candidates import TICK
from ecgsig.features.fusion import across_leads
from ecgsig.jit import nan_free_kernel
from ecgsig.leads.running import filled, median
from ecgsig.templates.matching import spread
from ecgsig.templates.windows import centred, compare, cosines, cut, detrended, mean, norm, ratio, taper, unit

# A window runs from 0.4 s before a crest to 0.5 s after it. These are its parts.
_BEFORE, _LENGTH = 48, 110
_P_WAVE, _QRS, _T_WAVE, _CREST = slice(10, 38), slice(35, 62), slice(58, 100), slice(38, 59)
_P_STARTS, _T_STARTS = np.arange(21), np.arange(54, 89, 2)  # Of stretches as long as the crest's.
_QRS_BASIS = cosines(27, 1, 11) * taper(27).ravel()  # Up to 22 Hz.
_T_BASIS = 0.3 * cosines(42, 1, 4)  # The T wave tells less than the QRS complex.
_SIZE_SCALE = 0.3  # Doubling the size counts as much as a clear change of shape.

_POSSIBLE, _SURE, _ORDINARY_FIT = 0.05, 0.9, 0.9  # Chances of being a beat, and a fit to the dominant one.
_MOST_OTHERS = 400  # Possible beats of another shape with which a candidate is compared.
_SAME_WAVE = 30  # Working samples within which another candidate is no recurrence.
_FAR, _RANK, _LEAST_DISTANCE = np.float32(4), 2, np.float32(0.01)  # The rank leaves a couplet rare.

_OF_ALIKE = ("chance", "noise", "gap_without")
RECURRENCE = (
    *("nearest_distance", "rank_distance", "sure_distance", *(f"alike_{name}" for name in _OF_ALIKE)),
    *("own_p_fit", "own_p_size", "own_t_fit", "own_t_size", "unlike_p_wave", "unlike_t_wave"),
)


@column_group(RECURRENCE)
def recurrence(table: ColumnTable) -> Columns:
    """``(rows,)`` for the rows of the table of all candidates that are in doubt."""
    candidates, rows = table.signal, table["row"]
    (leads, found), at, chance = candidates.signal, candidates["position"], candidates["chance"]
    fit, possible = candidates["fit_dominant"], chance >= min(_POSSIBLE, chance.max())
    likely = chance >= min(0.5, chance.max())
    typical = spread((likely & (fit >= median(fit[likely]))).nonzero()[0])
    unusual = (possible & ((fit < _ORDINARY_FIT) | (chance < _SURE))).nonzero()[0]
    others = _union(typical, unusual[:: 1 + len(unusual) // _MOST_OTHERS])

    some = _union(rows, others)
    windows = cut(leads.signal, at[some] - _BEFORE, _LENGTH) * found.gain.take(at[some] // TICK, 1)[:, None]
    weight = candidates["lead_weight"][:, some]
    own, beat = some.searchsorted(rows), mean(windows.take(some.searchsorted(typical), 2), axis=2)
    points = _coordinates(windows, weight)
    squared = _squared_distances(points[:, own], points[:, some.searchsorted(others)])
    same_wave = at[others].searchsorted(at[rows, None] + [1 - _SAME_WAVE, _SAME_WAVE])
    values = (
        *_among_alike(squared, same_wave, filled(candidates.stack(_OF_ALIKE)[:, others], 2).clip(0, 3)),
        *_against_the_beat(windows.take(own, 2), beat, weight[:, own]),
    )
    noise = values[RECURRENCE.index("alike_noise")]
    noise[:] = ratio(noise, candidates["noise"][rows])
    return stacked(RECURRENCE, values)


def _union(rows: Ints, others: Ints) -> Ints:
    return np.bincount(np.concatenate((rows, others))).nonzero()[0]


def _coordinates(windows: Floats, weight: Floats) -> Floats:
    """``(k, candidates)`` in which like complexes lie close."""
    qrs = _QRS_BASIS @ centred(windows[:, _QRS])
    form = (
        unit(np.concatenate((qrs, _T_BASIS @ windows[:, _T_WAVE]), axis=1)) * np.sqrt(mean(weight))[:, None]
    )
    size = _SIZE_SCALE * np.log((weight * norm(qrs)).sum(axis=0) + np.float32(1e-3))
    return np.concatenate((form.reshape(-1, len(size)), size[None]))


def _squared_distances(points: Floats, others: Floats) -> Floats:
    squared = points.T @ (-2 * others)
    squared += np.square(points).sum(axis=0)[:, None]
    squared += np.square(others).sum(axis=0)
    return squared


def _among_alike(squared: Floats, same_wave: Ints, series: Floats) -> tuple[Floats, ...]:
    """Three distances, and the means of ``(k, others)`` series, the first a chance, over the nearest."""
    distances = np.empty((3, len(squared)), np.float32)
    least = np.empty(min(_RANK + 1, squared.shape[1]), np.float32)
    _to_log_votes(squared, same_wave, np.where(series[0] > _SURE, np.float32(0), _FAR), least, distances)
    votes = np.exp(squared, out=squared)
    return *distances, *(series @ votes.T / votes.sum(axis=1))


@nan_free_kernel
def _to_log_votes(squared: Floats, same_wave: Ints, unsure: Floats, least: Floats, distances: Floats) -> None:
    """In place. ``distances`` gets those to the nearest, to that of `_RANK`, and to the nearest sure beat."""
    for row in range(len(squared)):
        others, sure = squared[row], _FAR
        for i in range(same_wave[row, 0], same_wave[row, 1]):
            others[i] = _FAR
        for rank in range(len(least)):
            least[rank] = _FAR
        for i in range(len(others)):
            others[i] = min(max(others[i], np.float32(0)), _FAR)
            sure = min(sure, others[i] + unsure[i])
        for distance in others:
            if distance < least[-1]:
                for rank in range(len(least)):
                    least[rank], distance = min(least[rank], distance), max(least[rank], distance)
        distances[0, row], distances[1, row], distances[2, row] = least[0], least[-1], sure
        gain = np.float32(-2) / (least[-1] + _LEAST_DISTANCE)
        for i in range(len(others)):
            others[i] = max(others[i] * gain, np.float32(-30))


def _against_the_beat(windows: Floats, beat: Floats, weight: Floats) -> list[Floats]:
    """Whether each has the mean ``beat``'s P and T waves, and how far it is from being one of them."""
    values = []
    for part in (_P_WAVE, _T_WAVE):
        own = detrended(windows[:, part])
        fit, _, size, usual = compare(own, detrended(beat[:, part]).repeat(own.shape[2], axis=2))
        values += [across_leads(x, weight) for x in (fit, np.log(ratio(size, usual) + np.float32(1e-3)))]
    crests = centred(windows[:, _CREST])
    for starts in (_P_STARTS, _T_STARTS):
        waves = centred(_stretches(beat, starts, crests.shape[1]))
        energy = np.square(norm(waves))[..., None] + np.square(norm(crests))[:, None]
        unlike = 1 - ratio(2 * waves.swapaxes(1, 2) @ crests, energy)
        values.append((unlike * weight[:, None]).sum(axis=0).min(axis=0))
    return values


def _stretches(beat: Floats, starts: Ints, length: int) -> Floats:
    return beat[:, np.arange(length)[:, None] + starts, 0]
