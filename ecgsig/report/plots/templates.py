"""The templates, and how a beat matches one."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ecgsig import dtw
from ecgsig.arrays import Floats
from ecgsig.beats import Beats
from ecgsig.checked import checked
from ecgsig.errors import InputError
from ecgsig.features.class_templates import template_distances
from ecgsig.labelling.arguments import ModelLike, as_model
from ecgsig.labelling.pieces import beat_tables, pieces
from ecgsig.labelling.time_scale import at_human_pace
from ecgsig.models.model import Model
from ecgsig.record import Record
from ecgsig.report.palette import CLASS_LOOKS
from ecgsig.report.plots.canvas import FAINT, INK, axes_or_new

PER_ROW = 8
PITCH = (1.15, 1.45)  # From one template to the next, across and down; each is 1 by 1.
LIFT = 0.7  # Of the beat above its template, so that the lines between them can be seen.


@checked
def plot_templates(model: ModelLike = None, *, ax: Axes | None = None) -> Axes:
    """A model's bank of normal and PVC templates, under the names that its feature columns use.

    Parameters
    ----------
    model
        A model or its file. The shipped one by default.
    ax
        The axes to draw on. A new figure by default.

    Returns
    -------
    matplotlib.axes.Axes
        The plot.

    Examples
    --------
    >>> import ecgsig
    >>> ax = ecgsig.report.plot_templates()
    """
    templates = as_model(model).templates
    count, length = templates.shapes.shape
    rows = math.ceil(count / PER_ROW)
    ax = axes_or_new(ax, 11, 1.7 * rows)
    for number, name in enumerate(templates.names):
        row, column = divmod(number, PER_ROW)
        left, bottom = column * PITCH[0], -row * PITCH[1]
        colour = CLASS_LOOKS[templates.labels[number]].colour
        ax.plot(left + np.linspace(0, 1, length), bottom + templates.shapes[number], color=colour, label=name)
        ax.text(left, bottom + 1.05, name, color=colour, weight="bold")
    ax.set(xlim=(-0.05, PER_ROW * PITCH[0]), ylim=(-(rows - 1) * PITCH[1] - 0.1, 1.3))
    ax.set_axis_off()
    return ax


@checked
def plot_match(
    record: Record, beats: Beats, index: int, *, model: ModelLike = None, ax: Axes | None = None
) -> Axes:
    """Draw one beat, in its cleaner lead, above its nearest template. Lines join what DTW pairs.

    That template is one input among many, so its class need not be the beat's label.

    Parameters
    ----------
    record, beats
        The recording and its beats.
    index
        The beat's place in `beats`.
    model, ax
        As for `plot_templates`.

    Returns
    -------
    matplotlib.axes.Axes
        The plot.

    Examples
    --------
    >>> import ecgsig
    >>> record = ecgsig.read(ecgsig.SAMPLE)
    >>> beats = ecgsig.label(record)
    >>> ax = ecgsig.report.plot_match(record, beats, 10)
    """
    if not -len(beats) <= index < len(beats):
        raise InputError(f"there is no beat {index} among {len(beats)}; give an index, not a sample position")
    model = as_model(model)
    settings, templates = model.settings.templates, model.templates
    window = _window(record, beats, int(beats.samples[index]), model)
    distances = template_distances(window[None, :, None], templates, settings.radius)[:, 0, 0]
    nearest = int(distances.argmin())
    shape, name = templates.shapes[nearest], templates.names[nearest]
    own, theirs = dtw.warping_path(window, shape, radius=settings.radius).T

    ax = axes_or_new(ax, 6, 4)
    ends = np.stack([np.c_[own, window[own] + LIFT], np.c_[theirs, shape[theirs]]], axis=1)
    ax.add_collection(LineCollection(list(ends), colors=FAINT, linewidths=0.6))
    ax.plot(window + LIFT, color=INK, label=f"beat at {beats.times_s[index]:.2f} s, {beats.labels[index]}")
    ax.plot(shape, color=CLASS_LOOKS[templates.labels[nearest]].colour, linewidth=2, label=f"template {name}")
    verdict = "within" if distances[nearest] <= settings.threshold else "over"
    title = f"Distance {distances[nearest]:.3f}, {verdict} the threshold of {settings.threshold:g}"
    ax.set(title=title, xlabel="Sample of the window", yticks=[])
    ax.legend(loc="upper left", fontsize="small")
    return ax


def _window(record: Record, beats: Beats, sample: int, model: Model) -> Floats:
    """The beat's window as the pipeline cuts it, which depends on the rhythm and the usual beat around it."""
    for piece, table in beat_tables(
        pieces(at_human_pace(record, beats.time_scale), model, beats.samples), model
    ):
        if piece.start <= sample < piece.stop:
            beat = np.searchsorted(table["position"], sample - piece.offset)
            return table["windows"][table["weight"][:, beat].argmax(), :, beat]
    raise InputError(f"{record.name} has no live lead at sample {sample}; choose another beat")
