"""Confusion, ROC and importance plots of a comparison."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from ecgsig.checked import checked

from ._compare import BASELINE, Comparison
from ._metrics import Performance

MOST_BARS = 20
LITERAL: Any = {"text.parse_math": False}
"""A class or column called ``$x_1$`` is shown as written."""


@matplotlib.rc_context(LITERAL)
def plot_confusion(result: Performance, *, title: str = "") -> Figure:
    """Counts of test rows, shaded by their share of the true class."""
    classes, counts = [_short(name) for name in result.sensitivity], result.confusion
    side = min(3.2 + 0.4 * len(classes), 20)
    figure = Figure((side, side), layout="constrained")
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*np.nonzero(counts), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, size="small")
    axes.set_xticks(range(len(classes)), classes, rotation=90 if max(map(len, classes)) > 5 else 0)
    axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="Predicted class", ylabel="True class", title=title)
    return figure


@matplotlib.rc_context(LITERAL)
def plot_roc(result: Performance, *, title: str = "") -> Figure:
    """A curve for each class against the rest, over all test rows together."""
    truth = np.concatenate([trial.truth for trial in result.trials])
    proba = np.vstack([trial.proba for trial in result.trials])
    figure = Figure((7, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linewidth=0.8)
    for k, name in enumerate(result.sensitivity):
        if 0 < (truth == k).sum() < len(truth):
            false, true, _ = roc_curve(truth == k, proba[:, k])
            label = f" {_short(name)} (area {np.trapezoid(true, false):.2f})"  # a leading _ would hide it
            axes.plot(false, true, label=label, color=f"C{k % 10}", linestyle=("-", "--", ":")[k // 10 % 3])
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity", title=title, aspect="equal")
    if len(axes.lines) > 1:
        figure.legend(loc="outside right center", frameon=False, fontsize="small", title="Class")
    return figure


@checked
@matplotlib.rc_context(LITERAL)
def plot_importance(
    scores: Iterable[tuple[str, float]], *, title: str = "", unit: str = "Share of importance"
) -> Figure:
    """Draw bars for the twenty columns with the highest scores.

    Parameters
    ----------
    scores
        Pairs of a column's name and its score.
    title, unit
        The plot's title, and the label of its axis.

    Returns
    -------
    matplotlib.figure.Figure
        The plot.

    Examples
    --------
    >>> from ecgsig import tabular
    >>> figure = tabular.plot_importance([("qrs_ms", 0.7), ("rr_ms", 0.3)])
    """
    names, values = zip(*sorted(scores, key=lambda pair: -pair[1])[:MOST_BARS], strict=True)
    figure = Figure((6, 1.5 + 0.25 * len(names)), layout="constrained")
    axes = figure.subplots()
    axes.barh(range(len(names)), values, tick_label=[_short(name) for name in names])
    axes.invert_yaxis()
    axes.set(xlabel=unit, ylabel="Column", title=title)
    return figure


def draw_plots(comparison: Comparison, *, ranking: Sequence[tuple[str, float]] = ()) -> dict[str, Figure]:
    """Each model's plots, and one of a `Table.ranking` if given, by names that suit a file."""
    figures: dict[str, Figure] = {}

    def add(name: str, figure: Figure) -> None:
        stem = re.sub(r"[^\w+.]+", "-", name).strip("-.").lower()
        figures[f"{stem}-{len(figures)}" if stem in figures else stem] = figure

    for name, result in comparison.results.items():
        if name.partition(" @")[0] == BASELINE:
            continue
        add(f"{name} confusion", plot_confusion(result, title=name))
        add(f"{name} roc", plot_roc(result, title=name))
        if result.importances:
            add(f"{name} importance", plot_importance(result.importances.items(), title=name))
    if ranking:
        add(
            "information gain importance",
            plot_importance(ranking, title="Information gain", unit="Bits per row"),
        )
    return figures


def _short(name: str) -> str:
    return name if len(name) <= 30 else f"{name[:29]}\u2026"
