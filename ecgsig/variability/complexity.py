"""Sample entropy and detrended fluctuation analysis, within the stretches that have no gap."""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel
from ecgsig.variability.series import LEAST_COVERED_IN_ORDER, Series

TOLERANCE = 0.2  # Of SDNN.
FEWEST_FOR_ENTROPY = 100
BOXES = {"dfa_alpha1": np.arange(4, 17), "dfa_alpha2": np.arange(16, 65)}
LEAST_BOXES = 3  # The longest box must fit this many times into the stretches without a gap.


def complexity_measures(series: Series) -> dict[str, float]:
    """Those that can be measured. Entropy depends on length, so it is the mean over five-minute parts."""
    if series.covered < LEAST_COVERED_IN_ORDER:
        return {}
    figures, entropies = {}, []
    for part in series.parts():
        if part.covered >= LEAST_COVERED_IN_ORDER and len(nn_ms := part.known_ms) >= FEWEST_FOR_ENTROPY:
            twos, threes = _matches(part.nn_ms, TOLERANCE * nn_ms.std(ddof=1))
            entropies += [np.log(twos / threes)] if threes else []
    if entropies:
        figures["sample_entropy"] = float(np.mean(entropies))
    runs = np.diff(np.flatnonzero(np.isnan(np.concatenate(([np.nan], series.nn_ms, [np.nan]))))) - 1
    for name, sizes in BOXES.items():
        if (runs // sizes[-1]).sum() >= LEAST_BOXES and (
            squares := _fluctuations(series.nn_ms, sizes)
        ).min() > 1e-9:
            scales = np.log(sizes) - np.log(sizes).mean()
            figures[name] = scales @ np.log(squares) / 2 / (scales @ scales)
    return figures


@kernel
def _matches(x: Floats, tolerance: float) -> tuple[int, int]:
    """Pairs of runs of three intervals that are alike in their first two, and in all three."""
    whole, twos, threes = ~np.isnan(x[:-2] + x[1:-1] + x[2:]), 0, 0
    for i in np.flatnonzero(whole):
        for j in range(i + 1, len(whole)):
            if whole[j] & (abs(x[i] - x[j]) <= tolerance) & (abs(x[i + 1] - x[j + 1]) <= tolerance):
                twos += 1
                threes += abs(x[i + 2] - x[j + 2]) <= tolerance
    return twos, threes


@kernel
def _fluctuations(x: Floats, sizes: Ints) -> Floats:
    """The mean square of the summed intervals about a straight line, over every box of each rising size."""
    totals, counts = np.zeros(len(sizes)), np.zeros(len(sizes))
    for first in range(len(x)):
        level = total = moment = squares = 0.0
        for i in range(min(sizes[-1], len(x) - first)):
            if np.isnan(x[first + i]):
                break
            level += x[first + i] - x[first]
            total, moment, squares = total + level, moment + i * level, squares + level * level
            size = i + 1
            if size >= sizes[0]:
                tilt = moment - total * i / 2
                totals[size - sizes[0]] += (
                    squares - total * total / size - 12 * tilt * tilt / (size**3 - size)
                ) / size
                counts[size - sizes[0]] += 1
    return totals / counts
