"""A row of measures for each window, each epoch, or the whole recording."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.beats import Beats
from ecgsig.errors import InputError
from ecgsig.intervals import from_intervals
from ecgsig.spans import periods
from ecgsig.variability.complexity import complexity_measures
from ecgsig.variability.series import Series, deceleration_capacity_ms, long_term_measures, time_measures
from ecgsig.variability.spectrum import spectral_measures
from ecgsig.variability.turbulence import turbulence_measures

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    *("start_s", "stop_s", "nn_intervals", "nn_covered_pct"),
    *("mean_nn_ms", "mean_hr_bpm", "sdnn_ms", "rmssd_ms", "pnn50_pct"),
    *("vlf_ms2", "lf_ms2", "hf_ms2", "total_ms2", "lf_hf", "lf_nu", "hf_nu"),
    *("vlf_peak_hz", "lf_peak_hz", "hf_peak_hz"),
    *("sd1_ms", "sd2_ms", "sample_entropy", "dfa_alpha1", "dfa_alpha2", "deceleration_capacity_ms"),
    *("sdann_ms", "sdnn_index_ms", "turbulence_beats", "turbulence_onset_pct", "turbulence_slope_ms"),
)
LEAST_WINDOW_S = 5.0


def hrv(
    beats: Beats | ArrayLike, window_s: float | None = 300, *, epochs: ArrayLike | None = None
) -> "pd.DataFrame":
    """Measure heart-rate variability on the NN intervals. Nothing is interpolated across a gap.

    Parameters
    ----------
    beats
        A recording's beats, or a list of RR intervals in seconds or milliseconds, with NaN for a gap.
    window_s
        The length of the windows, which lie end to end. None or 0 gives one row for the whole recording, the
        only one with SDANN and heart-rate turbulence.
    epochs
        In place of windows, a start and a stop in seconds for each row.

    Returns
    -------
    pandas.DataFrame
        The columns of ``ecgsig hrv`` from ``start_s`` on, with NaN for what cannot be measured.

    Examples
    --------
    >>> import ecgsig
    >>> table = ecgsig.hrv([800, 820, 840, 820] * 200, window_s=None)
    >>> table[["mean_nn_ms", "rmssd_ms"]].round()
       mean_nn_ms  rmssd_ms
    0       820.0      20.0
    """
    import pandas as pd

    rows = hrv_rows(beats if isinstance(beats, Beats) else from_intervals(beats), window_s, epochs)
    values = np.array([[row.get(name, np.nan) for name in COLUMNS] for row in rows]).reshape(-1, len(COLUMNS))
    table = pd.DataFrame(values, columns=COLUMNS)
    table["nn_intervals"] = values[:, COLUMNS.index("nn_intervals")].astype(int)
    return table


def check_window(window_s: float | None) -> None:
    if window_s is not None and not (
        isinstance(window_s, Real) and (not window_s or LEAST_WINDOW_S <= window_s < math.inf)
    ):
        raise InputError(
            f"the window must be at least {LEAST_WINDOW_S:g} seconds, or 0 for all, not {window_s!r}"
        )


def hrv_rows(
    beats: Beats, window_s: float | None, epochs: ArrayLike | None = None
) -> Iterator[dict[str, float]]:
    """The rows of `hrv`, without the figures that cannot be measured."""
    check_window(window_s)
    whole = Series.of(beats)
    if epochs is not None:
        yield from (_row(whole.between(*pair)) for pair in _bounds(epochs))
    elif window_s:
        yield from (
            _row(whole.between(a / beats.fs, b / beats.fs))
            for a, b in periods(beats.length, window_s * beats.fs)
        )
    else:
        yield _row(whole) | long_term_measures(whole) | turbulence_measures(beats)


def _row(series: Series) -> dict[str, float]:
    return {
        "start_s": series.start_s,
        "stop_s": series.stop_s,
        "nn_intervals": len(series.known_ms),
        "nn_covered_pct": 100 * series.covered,
        **time_measures(series),
        **spectral_measures(series),
        **complexity_measures(series),
        "deceleration_capacity_ms": deceleration_capacity_ms(series),
    }


def _bounds(epochs: ArrayLike) -> list[list[float]]:
    try:
        bounds = np.asarray(epochs[["start_s", "stop_s"]] if hasattr(epochs, "columns") else epochs, float)  # type: ignore[index]
        bounds = bounds.reshape(-1, 2) if bounds.shape[-1:] in ((2,), (0,)) else np.full((1, 2), np.nan)
    except (TypeError, ValueError, KeyError):
        bounds = np.full((1, 2), np.nan)
    if not np.all((bounds[:, 0] >= 0) & (bounds[:, 0] < bounds[:, 1]) & (bounds[:, 1] < math.inf)):
        raise InputError(
            "epochs must be pairs of a start and a later stop in seconds, or a frame with start_s and stop_s"
        )
    return bounds.tolist()
