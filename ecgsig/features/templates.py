"""Normal and PVC templates, and each beat's thresholded similarity to them."""

from dataclasses import dataclass

import numpy as np

from ecgsig import dtw
from ecgsig.arrays import Floats, Labels
from ecgsig.features.table import Table

TEMPLATE_CLASSES = ("N", "V")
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
        return [
            f"{label.lower()}{np.sum(self.labels[: i + 1] == label)}" for i, label in enumerate(self.labels)
        ]


def learn_templates(windows: Floats, labels: Labels, settings: TemplateSettings) -> Templates:
    """Cluster the ``(beats, samples)`` windows of each class, and average each cluster by DBA."""
    from dtaidistance import dtw_barycenter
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
            average = dtw_barycenter.dba_loop(
                central, c=central[0].copy(), max_it=5, use_c=True, window=settings.radius + 1
            )
            shapes.append(average)
            classes.append(label)
    return Templates(scaled(np.array(shapes)), np.array(classes))


def template_distances(windows: Floats, templates: Templates, radius: int) -> Floats:
    """``(templates, leads, beats)`` DTW distances per sample, for ``(leads, samples, beats)`` windows."""
    found = [dtw.distance_matrix(lead.T, templates.shapes, radius=radius, threads=1) for lead in windows]
    return np.moveaxis(np.array(found), 2, 0) / np.float32(np.sqrt(windows.shape[1]))


def similarity_columns(windows: Floats, templates: Templates, settings: TemplateSettings) -> Table:
    """The thresholded vector, ``matches_n1`` and so on, and the distance to the nearest of each class."""
    distances = template_distances(windows, templates, settings.radius)
    matches = distances <= settings.threshold
    table: Table = {f"matches_{name}": match for name, match in zip(templates.names, matches, strict=True)}
    normal, pvc = (distances[templates.labels == label].min(axis=0, initial=1) for label in TEMPLATE_CLASSES)
    return table | {"nearest_normal": normal, "nearest_pvc": pvc, "nearer_pvc_by": normal - pvc}


def scaled(shapes: Floats) -> Floats:
    """Each row brought to 0..1."""
    lifted = shapes - shapes.min(axis=1, keepdims=True)
    return (lifted / np.maximum(lifted.max(axis=1, keepdims=True), 1e-300)).astype(np.float32)
