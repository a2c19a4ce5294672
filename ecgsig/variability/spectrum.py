"""The spectrum of the NN intervals, by the Lomb-Scargle periodogram, which needs nothing interpolated."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.variability.series import FEWEST, LEAST_COVERED_IN_ORDER, Series

BANDS_HZ = {"vlf": (0.0033, 0.04), "lf": (0.04, 0.15), "hf": (0.15, 0.4)}
SHORTEST_S = {"vlf": 270.0, "lf": 120.0, "hf": 60.0}

STEP_HZ = 1 / 600  # Half the resolution of five minutes.
GRID_HZ = STEP_HZ * (np.arange(round(BANDS_HZ["hf"][1] / STEP_HZ)) + 0.5)

_BANDS_OF_GRID = np.split(GRID_HZ, GRID_HZ.searchsorted([BANDS_HZ[x][0] for x in ("lf", "hf")]))
_SLOWER = 0.8  # Of a band's lower edge. Waves below that are fitted and taken out.
_RIDGE = 1e-3  # Of the number of intervals. It keeps the fit of the slow waves from swinging in a long gap.


def density(series: Series) -> Floats | None:
    """In ms²/Hz, at `GRID_HZ` times the time scale: the mean over the parts that are covered well enough."""
    if series.covered < LEAST_COVERED_IN_ORDER or series.human_s < min(SHORTEST_S.values()):
        return None
    parts = [x for x in series.parts() if x.covered >= LEAST_COVERED_IN_ORDER and len(x.known_ms) >= FEWEST]
    return np.mean([_periodogram(x) for x in parts], axis=0) if parts else None


def spectral_measures(series: Series) -> dict[str, float]:
    """Those of the bands that the series is long enough for."""
    if (power := density(series)) is None:
        return {}
    figures, hz = {}, GRID_HZ * series.time_scale
    for band, (low, high) in BANDS_HZ.items():
        if series.human_s >= SHORTEST_S[band] - 1e-6:
            inside = (low < GRID_HZ) & (high > GRID_HZ)
            figures[f"{band}_ms2"] = power[inside].sum() * STEP_HZ * series.time_scale
            figures[f"{band}_peak_hz"] = hz[inside][power[inside].argmax()] if power[inside].any() else np.nan
    if "lf_ms2" in figures and figures["hf_ms2"] > 0:
        lf, hf = figures["lf_ms2"], figures["hf_ms2"]
        figures |= {"lf_hf": lf / hf, "lf_nu": 100 * lf / (lf + hf), "hf_nu": 100 * hf / (lf + hf)}
        figures["total_ms2"] = figures.get("vlf_ms2", np.nan) + lf + hf
    return figures


def _periodogram(part: Series) -> Floats:
    """Gaps scatter the large, slow waves over the faster bands, so each band is measured without them."""
    times_s = (part.ends_s[~np.isnan(part.nn_ms)] - part.start_s) * part.time_scale
    mean_s, changes = part.known_ms.mean() / 1000, (part.known_ms - part.known_ms.mean()).round(6)
    counts = [int(2 * _SLOWER * low * part.human_s) for low, _ in BANDS_HZ.values()]
    waves = _turns(times_s, 0, 0.5 / part.human_s, counts[-1]).real.T.copy()
    products, power = waves.T @ waves + _RIDGE * len(changes) * np.eye(counts[-1]), []
    for count, hz in zip((0, *counts[1:]), _BANDS_OF_GRID, strict=True):
        slow = waves[:, :count] @ np.linalg.solve(products[:count, :count], changes @ waves[:, :count])
        power.append(lomb_scargle(times_s, changes - slow, hz))
    # Above half the heart rate, it only mirrors what lies below.
    return 2 * mean_s * np.concatenate(power) * (GRID_HZ * part.time_scale * mean_s < 0.5)


def lomb_scargle(times_s: Floats, values: Floats, hz: Floats) -> Floats:
    """As `scipy.signal.lombscargle`, but several times as fast, since the frequencies lie `STEP_HZ` apart."""
    turns, count = _turns(times_s, hz[0], STEP_HZ, len(hz)), len(values)
    sums, doubled = turns @ values, np.einsum("ij,ij->i", turns, turns)
    power = count * np.abs(sums) ** 2 - (sums**2 * doubled.conj()).real
    return power / np.maximum(count**2 - np.abs(doubled) ** 2, 1e-6)


def _turns(times_s: Floats, first_hz: float, step_hz: float, count: int) -> np.ndarray:
    """``(frequencies, times)`` complex waves, each the one before turned by a step."""
    turns = np.empty((count, len(times_s)), complex)
    turns[0], turns[1:] = np.exp(2j * np.pi * np.outer((first_hz, step_hz), times_s))
    return turns.cumprod(axis=0)
