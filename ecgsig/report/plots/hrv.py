"""The NN intervals, their spectrum and their Poincaré cloud."""

import threading
from pathlib import Path

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from ecgsig import io
from ecgsig.beats import Beats
from ecgsig.checked import checked
from ecgsig.io.output import check_replaceable
from ecgsig.report.plots.canvas import ACCENT, FAINT, INK
from ecgsig.variability.series import Series, time_measures
from ecgsig.variability.spectrum import BANDS_HZ, GRID_HZ, density, spectral_measures

MAKER = "ecgsig hrv"
_ONE_AT_A_TIME = threading.Lock()  # Figures share their fonts.
_SIZE = (10, 7)
_BAND_COLOURS = {"vlf": FAINT, "lf": ACCENT, "hf": "#00795a"}


@checked
def plot_hrv(beats: Beats, *, figure: Figure | None = None) -> Figure:
    """Three plots of heart-rate variability. For one window, pass `Beats.crop` of it.

    Parameters
    ----------
    beats
        A recording's beats.
    figure
        An empty figure to draw on. A new one by default.

    Returns
    -------
    matplotlib.figure.Figure
        The intervals over time, with those left out in grey; their spectrum; and each against the next.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> len(ecgsig.report.plot_hrv(beats).axes)
    3
    """
    figure = plt.figure(figsize=_SIZE, layout="constrained") if figure is None else figure
    over_time, spectrum, cloud = figure.subplot_mosaic("tt;sc").values()
    series = Series.of(beats)
    figures = time_measures(series) | spectral_measures(series)

    def title(name: str, *keys: str, unit: str) -> str:
        known = [f"{key.partition('_')[0].upper()} {figures[key]:,.0f}" for key in keys if key in figures]
        return f"{name}: {', '.join(known)} {unit}" if known else f"{name}: too few NN intervals"

    left_out = np.where(np.isnan(series.nn_ms), 1000 * beats.rr_s, np.nan)
    over_time.plot(series.ends_s, left_out, ".", color=FAINT, markersize=3, rasterized=True)
    over_time.plot(series.ends_s, series.nn_ms, ".-", color=INK, linewidth=0.6, markersize=2, rasterized=True)
    over_time.set(xlabel="Time (s)", ylabel="Interval (ms)", xlim=(0, max(series.stop_s, 1)))
    over_time.set_title(
        title(f"NN intervals over {series.covered:.0%} of the time", "sdnn_ms", "rmssd_ms", unit="ms")
    )

    hz, power = GRID_HZ * series.time_scale, density(series)
    for band, (low, high) in BANDS_HZ.items():
        if power is not None and f"{band}_ms2" in figures:
            inside = (low < GRID_HZ) & (high > GRID_HZ)
            spectrum.fill_between(
                hz[inside], power[inside], color=_BAND_COLOURS[band], linewidth=0, step="mid"
            )
    spectrum.set(xlabel="Frequency (Hz)", ylabel="Density (ms²/Hz)", xlim=(0, hz[-1]), ylim=(0, None))
    spectrum.set_title(title("Spectrum", "vlf_ms2", "lf_ms2", "hf_ms2", unit="ms²"))

    cloud.plot(*series.pairs_ms, ".", color=ACCENT, markersize=3, alpha=0.4, rasterized=True)
    cloud.set(xlabel="Interval (ms)", ylabel="Next interval (ms)")
    cloud.set_aspect("equal", adjustable="datalim")
    cloud.set_title(title("Poincaré plot", "sd1_ms", "sd2_ms", unit="ms"))
    return figure


def save_hrv_plot(beats: Beats, path: Path) -> None:
    """Without pyplot, which would keep the figure and may need the main thread."""
    check_replaceable(path, MAKER.encode(), force=False)
    with _ONE_AT_A_TIME, io.atomic(path) as partial:
        figure = plot_hrv(beats, figure=Figure(_SIZE, layout="constrained"))
        figure.savefig(partial, format="png", metadata={"Software": MAKER})
