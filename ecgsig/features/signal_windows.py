"""Columns for each second of each lead, which need no beats: is it an ECG, is it clean, does it fibrillate?

A second is measured on the window of about two seconds around it. Only ratios enter, so neither the unit nor
the polarity matters.
"""

from functools import cache
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.jit import nan_free_kernel
from ecgsig.leads.conditioning import SECOND
from ecgsig.leads.filters import WORK_HZ, high_pass
from ecgsig.leads.running import median, running_mean, running_quantile, shifted

_WINDOW = 256  # 2.1 s holds a beat at any but the slowest rates, and six waves of the slowest fibrillation.
_DRIFT_HZ = 1.5  # Below the slowest tachycardia.
_SMALL = 0.2  # Of a window's largest value or slope. Between beats, an ECG stays below it.
_BANDS_HZ = (0, 2, 4, 7, 11, 17, 25, 38, 61)
_MAIN_BINS = 48  # The main frequency is sought below 22 Hz.
_MAIN_WIDTH, _LEAST_WIDTH_HZ = 0.22, 0.5  # Around it, as a share and at least, lies the power that is "pure".
_P_WAVE, _T_WAVE = (12, 32), (20, 42)  # Samples before and after the tallest wave. Only a heart has both.
_LAGS = np.arange(14, 84)  # Periods of 500 to 85 a minute.
_TINY, _LEAST_POWER = np.float32(1e-12), np.float32(1e-8)

_NEAR_S, _WIDE_S, _MINUTE_S = 2, 7, 60
# Quantiles of the sizes. The second still shows the beats if most of a piece is silent.
_USUAL_AND_TALL = np.array([[0.5], [0.9]])
_PEAKED = 2.1  # The log kurtosis of slopes above which a second likely shows beats. That of noise is 1.4.

_IN_TIME = (
    *("crest", "kurtosis", "skew", "baseline_share", "crossings", "mobility"),
    *("slope_crest", "slope_kurtosis", "slope_skew", "level_share", "slope_evenness", "complexity", "drift"),
    *("wave_before", "wave_after"),
)
_BANDS = tuple(f"power_from_{hz}_hz" for hz in _BANDS_HZ[:-1])
_IN_FREQUENCY = (*_BANDS, "main_hz", "purity", "flatness", "periodicity", "period_s")
_SMOOTHED = (
    *("kurtosis", "skew", "baseline_share", "mobility", "slope_kurtosis", "slope_skew", "level_share"),
    *("complexity", "drift", "power_from_4_hz", "power_from_11_hz", "power_from_25_hz", "main_hz", "purity"),
    *("periodicity", "wave_before", "wave_after"),
)
_UNSTEADY = ("log_size", "main_hz", "mobility")
_SIZES = ("log_size", "log_slope")
_STANDARDS = ("nearby", "usual", "tall", "tallest", "before", "after")
_IN_CONTEXT = (
    *(f"{name}_{reach}" for reach in ("near", "wide") for name in _SMOOTHED),
    *(f"{name}_unsteadiness" for name in _UNSTEADY),
    *(f"{name}_vs_{standard}" for standard in _STANDARDS for name in _SIZES),
)
SIGNAL_WINDOWS = _IN_TIME + _IN_FREQUENCY + _IN_CONTEXT


@column_group([*_IN_TIME, *_IN_FREQUENCY, *_SIZES])
def signal_window(table: ColumnTable) -> Columns:
    """``(leads, seconds)`` columns, missing where a lead is dead."""
    signal, before = table.signal.signal, (_WINDOW - SECOND) // 2
    padded = _mirrored(signal, before, _WINDOW)
    waves = np.ascontiguousarray(high_pass(padded, _DRIFT_HZ))
    in_time = np.empty((len(_IN_TIME) + len(_SIZES), *table.shape(per_lead=True)), np.float32)
    halves = np.empty((2, *table.shape(per_lead=True), _WINDOW // 2), np.float32)
    _measure(padded, waves, np.empty(_WINDOW + 1, np.float32), in_time, halves)
    values = np.concatenate((in_time, _spectral(*halves)))
    values[:, ~table["live"]] = np.nan
    return stacked(_IN_TIME + _SIZES + _IN_FREQUENCY, values)


@column_group(_IN_CONTEXT, needs=[*_IN_TIME, *_IN_FREQUENCY, *_SIZES])
def signal_context(table: ColumnTable) -> Columns:
    """``(leads, seconds)`` means over the seconds nearby, and the size beside that of other times."""
    smoothed, unsteady, sizes = table.stack(_SMOOTHED), table.stack(_UNSTEADY), table.stack(_SIZES)
    ordered, last = np.sort(sizes).reshape(-1, len(table)), np.maximum((sizes == sizes).sum(axis=-1) - 1, 0)
    usual_and_tall = ordered[np.arange(len(ordered)), (_USUAL_AND_TALL * last.ravel()).astype(int)]
    values = (
        running_mean(smoothed, _NEAR_S, _NEAR_S),
        running_mean(smoothed, _WIDE_S, _WIDE_S),
        running_mean(np.abs(unsteady - shifted(unsteady, -1)), _WIDE_S, _WIDE_S),
        sizes - running_quantile(sizes, _WIDE_S, _WIDE_S),
        *(sizes - usual_and_tall.reshape(2, *last.shape, 1)),
        sizes - np.fmax.reduce(running_quantile(sizes, _NEAR_S, _NEAR_S), axis=-1, keepdims=True),
        sizes - running_mean(sizes, _MINUTE_S, 0),
        sizes - running_mean(sizes, 0, _MINUTE_S),
    )
    return stacked(_IN_CONTEXT, np.concatenate(values))


@column_group(["log_size_vs_beating"], needs=["log_size", "slope_kurtosis", "level_share"])
def size_vs_beating(table: ColumnTable) -> Columns:
    """``(leads, seconds)`` against the seconds that likely show beats, however few those are."""
    size, beating = table["log_size"], (table["slope_kurtosis"] > _PEAKED) & (table["level_share"] > 0.5)
    return {"log_size_vs_beating": size - median(np.where(beating, size, np.nan))}


def _mirrored(signal: Floats, before: int, after: int) -> Floats:
    if signal.shape[1] < max(before, after):  # Only this needs several reflections, and the slow `numpy.pad`.
        return np.pad(signal, ((0, 0), (before, after)), mode="symmetric")
    return np.concatenate((signal[:, before - 1 :: -1], signal, signal[:, : -after - 1 : -1]), axis=1)


def _spectral(even: Floats, odd: Floats) -> Floats:
    """`_IN_FREQUENCY` from the ``(leads, seconds, samples)`` even and odd parts of the windows."""
    cosines, sines, bands, around, lagged = _spectral_bases()
    power = np.square(even.reshape(-1, _WINDOW // 2) @ cosines)
    power += np.square(odd.reshape(-1, _WINDOW // 2) @ sines)
    power *= 1 / (power @ np.ones((len(bands), 1), np.float32) + _TINY)
    power += _LEAST_POWER
    low, correlation = power[:, :_MAIN_BINS].copy(), power @ lagged
    main, lag = low.argmax(axis=1), correlation.argmax(axis=1)
    values = (
        *np.log(power @ bands).T,
        main * np.float32(WORK_HZ / _WINDOW),
        np.einsum("wf,wf->w", power, around.take(main, axis=0)),
        np.einsum("wf->w", np.log(low)) / _MAIN_BINS,
        correlation[np.arange(len(lag)), lag],
        _LAGS[lag] / WORK_HZ,
    )
    return np.array(values, np.float32).reshape(-1, *even.shape[:2])


@cache
def _spectral_bases() -> tuple[Floats, ...]:
    """Matrices for a tapered Fourier transform, and from its power to bands, purity and autocorrelation.

    At this length, products with a window's even and odd parts are faster than numpy's FFT.
    """
    hz = np.arange(_WINDOW // 2) * (WORK_HZ / _WINDOW)
    lagged = np.cos(2 * np.pi / WORK_HZ * np.outer(hz, _LAGS))
    centred = 2 * np.pi / WORK_HZ * np.outer(np.arange(_WINDOW // 2) - (_WINDOW - 1) / 2, hz)
    halves = np.array([np.cos(centred), np.sin(centred)]) * np.sqrt(np.hanning(_WINDOW))[: len(hz), None]
    bands = np.digitize(hz, _BANDS_HZ)[:, None] - 1 == np.arange(len(_BANDS))
    around = np.abs(hz - hz[:, None]) <= np.maximum(_LEAST_WIDTH_HZ, _MAIN_WIDTH * hz)[:, None]
    return tuple(x.astype(np.float32) for x in (*halves, bands, around, lagged))


@nan_free_kernel
def _measure(signal: Floats, waves: Floats, slopes: Floats, out: Floats, halves: Floats) -> None:
    """`_IN_TIME` and then `_SIZES`, from each lead with its drift and without; and what `_spectral` takes."""
    for lead in range(len(waves)):
        for second in range(out.shape[2]):
            x, whole = waves[lead, second * SECOND :], signal[lead, second * SECOND :]
            crossings = bend = drift = np.float32(0)
            for i in range(_WINDOW + 1):
                slopes[i] = x[i + 1] - x[i]
            for i in range(_WINDOW):
                crossings += np.float32(x[i] * x[i + 1] < 0)
                bend += (slopes[i + 1] - slopes[i]) ** 2
                drift += (whole[i] - x[i]) ** 2
            for i in range(_WINDOW // 2):
                halves[0, lead, second, i] = x[i] + x[_WINDOW - 1 - i]
                halves[1, lead, second, i] = x[i] - x[_WINDOW - 1 - i]
            rms, top, skew, kurtosis, small, _ = _moments(x)
            slope_rms, slope_top, slope_skew, slope_kurtosis, level, evenness = _moments(slopes)
            row = out[:, lead, second]
            row[0], row[1], row[2], row[3] = top / rms, kurtosis, skew, small
            row[4], row[5] = crossings, slope_rms / rms
            row[6], row[7], row[8], row[9] = slope_top / slope_rms, slope_kurtosis, slope_skew, level
            row[10], row[11] = evenness, np.sqrt(bend / _WINDOW) / slope_rms
            row[12] = np.log(np.sqrt(drift / _WINDOW) / rms + _TINY)
            tallest = _WINDOW
            for i in range(_WINDOW):
                tallest = min(tallest, i if abs(x[i]) >= top else _WINDOW)
            tip = second * SECOND + tallest % _WINDOW
            row[13] = np.log(_swing(signal[lead], tip - _P_WAVE[1], tip - _P_WAVE[0]) / top + _TINY)
            row[14] = np.log(_swing(signal[lead], tip + _T_WAVE[0], tip + _T_WAVE[1]) / top + _TINY)
            row[15], row[16] = np.log(top), np.log(slope_top)


@nan_free_kernel
def _swing(x: Floats, start: int, stop: int) -> float:
    """The range of a stretch, once the mean over 50 ms has taken the hiss out of it."""
    low, high = np.inf, -np.inf
    for i in range(max(start, 0), max(stop, 1), 2):
        mean = (x[i] + x[i + 1] + x[i + 2] + x[i + 3] + x[i + 4] + x[i + 5]) / 6
        low, high = min(low, mean), max(high, mean)
    return high - low


@nan_free_kernel
def _moments(x: Floats) -> tuple[Any, ...]:
    """Of a window: its RMS, largest value, size of skew, log kurtosis, small share and mean over RMS."""
    square = top = _TINY
    for i in range(_WINDOW):
        square += x[i] * x[i]
        top = max(top, abs(x[i]))
    rms = np.sqrt(square / np.float32(_WINDOW))
    cube = fourth = small = total = np.float32(0)
    gain, limit = np.float32(1) / rms, np.float32(_SMALL) * top
    for i in range(_WINDOW):
        z = x[i] * gain
        cube += z * z * z
        fourth += z * z * z * z
        total += abs(z)
        small += np.float32(abs(x[i]) < limit)
    return rms, top, abs(cube) / _WINDOW, np.log(fourth / _WINDOW + 1), small / _WINDOW, total / _WINDOW
