"""A model's normal and PVC templates, and the thresholded similarity of a beat or a template to them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ecgsig import dtw
from ecgsig.arrays import Floats, Labels
from ecgsig.columns import Columns, ColumnTable, column_group, stacked
from ecgsig.templates.distances import lead_distances
from ecgsig.templates.windows import adaptive_windows, half_widths

TEMPLATE_CLASSES = ("N", "V")
MOST_PER_CLASS = 256
MATCH_COLUMNS = tuple(f"matches_{x}{i + 1}" for x in "nv" for i in range(MOST_PER_CLASS))
NEAREST = ("nearest_normal", "nearest_pvc", "nearer_pvc_by")
_AVERAGED = 40  # Beats nearest the middle of a cluster that DBA averages.


@dataclass(frozen=True)
class TemplateSettings:
    """How beats are cut and matched.

    Attributes
    ----------
    neighbours
        Beats to each side whose mean RR interval sets a window's width. ``None`` takes all, as in the paper.
    length
        Samples that a window is resampled to.
    radius
        Of the DTW band. Zero gives the Euclidean distance.
    per_class
        Templates learnt for each of N and V.
    threshold
        A beat matches a template when ``distance / sqrt(length)`` is at most this, on beats scaled to 0..1.
    """

    neighbours: int | None = 8
    length: int = 64
    radius: int = 4
    per_class: int = 8
    threshold: float = 0.06


@dataclass(frozen=True)
class Templates:
    """``(templates, samples)`` beat shapes scaled to 0..1, centred on the R peak, and their classes."""

    shapes: Floats
    labels: Labels

    @property
    def names(self) -> list[str]:
        """``n1, n2, ...`` and ``v1, v2, ...`` in the order of the shapes."""
        labels = self.labels.tolist()
        return [f"{label.lower()}{labels[: i + 1].count(label)}" for i, label in enumerate(labels)]

    @cached_property
    def match_columns(self) -> tuple[str, ...]:
        return tuple(f"matches_{name}" for name in self.names)


def learn_templates(windows: Floats, labels: Labels, settings: TemplateSettings) -> Templates:
    """Cluster the ``(beats, samples)`` windows of each class, and average each cluster by DBA."""
    from sklearn.cluster import KMeans

    shapes, classes = [], []
    for label in TEMPLATE_CLASSES:
        beats = np.unique(windows[labels == label], axis=0).astype(np.float64)
        if not len(beats):
            continue
        clusters = KMeans(min(settings.per_class, len(beats)), n_init=1, random_state=0).fit(beats)
        for number, centre in enumerate(clusters.cluster_centers_):
            members = beats[clusters.labels_ == number]
            central = members[np.argsort(np.linalg.norm(members - centre, axis=1))[:_AVERAGED]]
            shapes.append(dtw.barycenter(central, radius=settings.radius, initial=central[0], iterations=5))
            classes.append(label)
    return Templates(scaled(np.array(shapes)), np.array(classes))


def template_distances(windows: Floats, templates: Templates, radius: int) -> Floats:
    """``(templates, leads, beats)`` DTW distances per sample, for ``(leads, samples, beats)`` windows."""
    found = lead_distances(windows, templates.shapes.T[None].repeat(len(windows), axis=0), radius)
    return found.swapaxes(0, 1) / np.float32(math.sqrt(windows.shape[1]))


@column_group(["windows"])
def windows(table: ColumnTable) -> Columns:
    """``(leads, samples, beats)`` RR-adaptive windows, with the dominant beat upright."""
    settings, beats = table["template_settings"], table.signal.beats
    signal = table.signal.leads.signal * beats.upright
    half_width = half_widths(table["rr_s"], neighbours=settings.neighbours)
    return {"windows": adaptive_windows(signal, beats.centres, half_width, settings.length)}


@column_group([*MATCH_COLUMNS, *NEAREST], needs=["windows"])
def class_similarity(table: ColumnTable) -> Columns:
    """The thresholded vector, ``matches_n1`` and so on, and the distance to the nearest of each class."""
    templates, settings = table["templates"], table["template_settings"]
    distances = template_distances(table["windows"], templates, settings.radius)
    normal, pvc = (distances[templates.labels == label].min(axis=0, initial=1) for label in TEMPLATE_CLASSES)
    nearest = dict(zip(NEAREST, (normal, pvc, normal - pvc), strict=True))
    return stacked(templates.match_columns, distances <= settings.threshold) | nearest


def scaled(shapes: Floats) -> Floats:
    """Each row brought to 0..1."""
    lifted = shapes - shapes.min(axis=1, keepdims=True)
    return (lifted / np.maximum(lifted.max(axis=1, keepdims=True), 1e-300)).astype(np.float32)
