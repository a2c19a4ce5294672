"""A labelled ECG strip."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import AutoMinorLocator, MultipleLocator

from ecgsig.beats import SPAN_NAMES, Beats
from ecgsig.checked import checked
from ecgsig.record import Record
from ecgsig.report.palette import CLASS_LOOKS, SPAN_COLOURS
from ecgsig.report.plots.canvas import INK, axes_or_new, draw_grid, lead_index, sample_span

MAX_GRID_S = 20  # On a longer strip, lines 0.2 s apart would run together.
MAX_LETTERS = 80  # More beats than this are drawn as shapes, which need less room.
ROW = 0.09  # The height of a row of labels, as a share of the axes.


@checked
def plot_strip(
    record: Record,
    beats: Beats | None = None,
    *,
    start_s: float = 0,
    duration_s: float = 10,
    reference: Beats | None = None,
    lead: int | str = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw a stretch of one lead on an ECG grid, with its labels and spans.

    Parameters
    ----------
    record
        The recording.
    beats
        Labels to draw above the signal. Over 80 beats are drawn as shapes, not letters.
    start_s, duration_s
        The stretch to draw, in seconds.
    reference
        Labels to draw below the signal.
    lead
        The lead's name or number.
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
    >>> beats = ecgsig.label(record)
    >>> ecgsig.report.plot_strip(record, beats, start_s=20).figure.savefig("strip.png")
    """
    start, stop = sample_span(record, start_s, duration_s)
    column = lead_index(record, lead)
    ax = axes_or_new(ax, 11, 3)
    ax.plot(np.arange(start, stop) / record.fs, record.read(start, stop)[:, column], color=INK, linewidth=0.9)
    ax.margins(y=0.25)
    ax.set(xlim=(start / record.fs, stop / record.fs), xlabel="Time (s)")
    ax.set_ylabel(record.leads[column], parse_math=False)
    _grid(ax, (stop - start) / record.fs)
    for name, labelled, height in (("labels", beats, 1 - ROW), ("reference", reference, ROW)):
        if labelled is not None:
            _labels(ax, labelled, height)
            if reference is not None:
                ax.text(1.01, height, name, transform=ax.transAxes, va="center", fontsize="small")
    if beats is not None:
        _spans(ax, beats, ROW / 4 if reference is None else 1.6 * ROW)
    return ax


def _grid(ax: Axes, duration_s: float) -> None:
    if duration_s <= MAX_GRID_S:
        ax.xaxis.set_major_locator(MultipleLocator(1))
        ax.xaxis.set_minor_locator(MultipleLocator(0.2))
    ax.yaxis.set_minor_locator(AutoMinorLocator(2))
    draw_grid(ax)


def _labels(ax: Axes, beats: Beats, height: float) -> None:
    left, right = ax.get_xlim()
    shown = (beats.times_s >= left) & (beats.times_s < right)
    place = ax.get_xaxis_transform()
    for label in np.unique(beats.labels[shown]):
        look, times_s = CLASS_LOOKS[label], beats.times_s[shown & (beats.labels == label)]
        if shown.sum() > MAX_LETTERS:
            heights = np.full(len(times_s), height)
            ax.plot(
                times_s, heights, look.marker, color=look.colour, markersize=3, transform=place, label=label
            )
            continue
        weight = "normal" if label == "N" else "bold"
        for time_s in times_s:
            ax.text(
                time_s,
                height,
                label,
                color=look.colour,
                weight=weight,
                ha="center",
                va="center",
                transform=place,
            )


def _spans(ax: Axes, beats: Beats, lowest: float) -> None:
    """Each kind has a row of its own below the signal, with a bar for each span and one caption."""
    left, right = ax.get_xlim()
    shown = beats.spans.crop(round(left * beats.fs), round(right * beats.fs))
    kinds = [kind for kind in reversed(SPAN_NAMES) if shown.of_kind(kind)]
    place = ax.get_xaxis_transform()
    for row, kind in enumerate(kinds):
        bounds_s, colour, height = (
            shown.of_kind(kind).bounds / beats.fs,
            SPAN_COLOURS[kind],
            lowest + row * ROW,
        )
        for start_s, stop_s in bounds_s:
            ax.axvspan(start_s, stop_s, color=colour, alpha=0.12, linewidth=0)
            ax.axvspan(start_s, stop_s, height, height + ROW / 6, color=colour, linewidth=0)
        is_early = bounds_s.min() < (left + right) / 2  # A caption runs towards the wider side.
        ax.text(
            bounds_s.min() if is_early else bounds_s.max(),
            height + ROW / 4,
            f" {SPAN_NAMES[kind]} ",
            ha="left" if is_early else "right",
            va="bottom",
            fontsize="small",
            clip_on=True,
            transform=place,
        )
    bottom, top = ax.get_ylim()
    ax.set_ylim(top - (top - bottom) / (1 - len(kinds) * ROW))
