"""The beat-by-beat confusion matrix."""

import numpy as np
from matplotlib.axes import Axes

from ecgsig.beats import CLASSES
from ecgsig.checked import checked
from ecgsig.report.plots.canvas import INK, axes_or_new
from ecgsig.scoring import Confusion


@checked
def plot_confusion(confusion: Confusion, *, ax: Axes | None = None) -> Axes:
    """The counts of `ecgsig.scoring.compare`, shaded by their share of each reference class.

    The last row holds false detections and the last column missed beats, in unreadable time or not.

    Parameters
    ----------
    confusion
        The counts to draw.
    ax
        The axes to draw on. A new figure by default.

    Returns
    -------
    matplotlib.axes.Axes
        The plot.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> confusion = ecgsig.scoring.compare(beats, beats[::2], from_start=True)  # Half are missed.
    >>> ax = ecgsig.report.plot_confusion(confusion)
    """
    kept = np.arange(len(CLASSES) + 1)
    counts = np.add.reduceat(np.add.reduceat(confusion.counts, kept, axis=0), kept, axis=1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = axes_or_new(ax, 5.4, 4.8)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        if count:
            colour = "white" if shares[row, column] > 0.55 else INK
            ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    ax.set_xticks(kept, [*CLASSES, "missed"])
    ax.set_yticks(kept, [*CLASSES, "no beat"])
    ax.set(xlabel="Labelled as", ylabel="Reference")
    return ax
