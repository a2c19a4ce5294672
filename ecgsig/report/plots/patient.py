"""The templates that were found in one recording."""

import math

import numpy as np
from matplotlib.axes import Axes

from ecgsig.beats import Beats
from ecgsig.checked import checked
from ecgsig.errors import InputError
from ecgsig.report.palette import CLASS_LOOKS
from ecgsig.report.plots.canvas import axes_or_new

PER_ROW, MOST_LEADS = 6, 2
PITCH, TITLE = 1.15, 0.35  # From one template to the next, each being 1 wide; and the room above a row.


@checked
def plot_patient_templates(beats: Beats, count: int = 12, *, ax: Axes | None = None) -> Axes:
    """The patient's commonest templates in the first two leads, each with its number, label and beats.

    All share one scale in each lead, so that their sizes can be compared.

    Parameters
    ----------
    beats
        As `ecgsig.label` gives them.
    count
        The most templates to draw.
    ax
        The axes to draw on. A new figure by default.

    Returns
    -------
    matplotlib.axes.Axes
        The plot.

    Examples
    --------
    >>> import ecgsig
    >>> ax = ecgsig.report.plot_patient_templates(ecgsig.label(ecgsig.read(ecgsig.SAMPLE)))
    """
    if not (templates := beats.templates):
        raise InputError(
            "these beats have no templates; pass what ecgsig.label gives for a signal with beats"
        )
    if count < 1:
        raise InputError(f"the number of templates must be at least 1, not {count}")
    signal = templates.signal[:count]
    signal = signal[..., np.isfinite(signal).any(axis=(0, 1))][..., :MOST_LEADS]
    low, high = np.nanmin(signal, axis=(0, 1)), np.nanmax(signal, axis=(0, 1))
    traces = (signal - low) / (high - low) - 1 - np.arange(signal.shape[2])
    rows, height = math.ceil(len(signal) / PER_ROW), signal.shape[2] + TITLE
    ax = axes_or_new(ax, 11, 1.3 * rows * height)
    for number, (label, total) in enumerate(zip(templates.labels, templates.counts[:count], strict=False)):
        row, column = divmod(number, PER_ROW)
        left, top, colour = column * PITCH, -row * height, CLASS_LOOKS[label].colour
        ax.plot(left + np.linspace(0, 1, signal.shape[1]), top + traces[number], color=colour, linewidth=1.2)
        ax.text(left, top + 0.05, f"{number + 1}: {total:,} {label}", color=colour, weight="bold")
    ax.set(xlim=(-0.05, PER_ROW * PITCH), ylim=(TITLE - rows * height - 0.05, TITLE))
    ax.set_axis_off()
    return ax
