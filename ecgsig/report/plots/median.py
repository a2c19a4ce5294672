"""A median beat with its marks, on an ECG grid."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MultipleLocator

from ecgsig.checked import checked
from ecgsig.report.median import INTERVAL_NAMES, SMALL_SQUARES, lay_out
from ecgsig.report.plots.canvas import INK, axes_or_new, draw_grid
from ecgsig.waves.median import MedianBeat

INCHES_A_SQUARE = 0.45


@checked
def plot_median_beat(median: MedianBeat, *, ax: Axes | None = None) -> Axes:
    """Every lead on one sheet of ECG paper, with the P wave, the QRS complex and the rest of QT shaded.

    The axes count large squares, which are 0.2 s and 0.5 mV. A lead of unknown unit is scaled to fit.

    Parameters
    ----------
    median
        The result of `ecgsig.median_beat`.
    ax
        The axes to draw on. A new figure by default.

    Returns
    -------
    matplotlib.axes.Axes
        The plot.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> ax = ecgsig.report.plot_median_beat(ecgsig.median_beat(record))
    """
    sheet = lay_out(median)
    ax = axes_or_new(ax, max(INCHES_A_SQUARE * sheet.width, 5), INCHES_A_SQUARE * sheet.height + 0.7)
    for band in sheet.bands:
        ax.axvspan(band.left, band.right, color=band.colour, alpha=0.13, linewidth=0)
        ax.vlines((band.left, band.right), 0, sheet.height, color=band.colour, linewidth=0.7)
        ax.text((band.left + band.right) / 2, 0.1, band.name, color=band.colour, ha="center", size="small")
    for trace in sheet.traces:
        ax.plot(trace.x, trace.y, color=INK, linewidth=1)
        ax.text(trace.x[0] + 0.1, trace.zero + 0.4, trace.name, size="small", parse_math=False)
    ax.set(xlim=(0, sheet.width), ylim=(0, sheet.height), aspect="equal")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MultipleLocator(1))
        axis.set_minor_locator(MultipleLocator(1 / SMALL_SQUARES))
    ax.tick_params(which="both", length=0, labelbottom=False, labelleft=False)
    draw_grid(ax)
    lengths = (f"{INTERVAL_NAMES[x]} {ms:.0f}" for x, ms in median.intervals_ms.items() if not np.isnan(ms))
    ax.set_title(f"Median of {median.count} {median.label} beats: {', '.join(lengths)} ms", size="medium")
    ax.set_xlabel(sheet.scale)
    return ax
