"""Group a recording's V beats by their shape: templates that differ only a little are one morphology."""

from dataclasses import replace

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.beats import Beats
from ecgsig.leads.running import filled
from ecgsig.patient_templates import PatientTemplates
from ecgsig.templates.bank import SHAPE
from ecgsig.templates.distances import lead_distances

# Chosen on the training records whose headers say whether their PVCs are uniform: benchmarks/morphology.py.
WARP = 3
SAME_SHAPE = 0.5  # The DTW distance between shapes of unit norm over all leads.
FEWEST_BEATS = 3  # Or a tenth of the V beats, if that is fewer. Stray shapes are mostly noise.
LEAST_SHARE = 0.01


def with_morphology(beats: Beats) -> Beats:
    """With their `Beats.morphology`: 1 for the commonest V, and so on. It needs their templates."""
    assert beats.template is not None and beats.templates is not None
    ventricular = (beats.labels == "V") & (beats.template > 0)
    counts, groups = np.bincount(template := beats.template[ventricular]), ventricular.astype(np.int64)
    if len(used := counts.nonzero()[0]) > 1:
        merged = _merged(template_shapes(beats.templates)[used - 1], counts[used])
        groups[ventricular] = merged[used.searchsorted(template)]
    return replace(beats, morphology=groups)


def template_shapes(templates: PatientTemplates) -> Floats:
    """``(templates, samples, leads)`` QRS complexes, at unit norm over all leads."""
    shapes = filled(templates.signal[:, SHAPE]).astype(float)
    shapes -= shapes.mean(axis=1, keepdims=True)
    return shapes / np.maximum(np.linalg.norm(shapes, axis=(1, 2), keepdims=True), 1e-300)


def _merged(shapes: Floats, counts: Ints) -> Ints:
    """The template with most beats near it leads a group, and so on. Each joins the nearest leader."""
    by_lead = shapes.T.astype(np.float32)
    distances = np.linalg.norm(lead_distances(by_lead, by_lead, WARP), axis=0)
    left, leaders = counts.copy(), list[np.intp]()
    fewest = max(min(FEWEST_BEATS, counts.sum() / 10), LEAST_SHARE * counts.sum())
    support = np.maximum(1 - np.square(distances / SAME_SHAPE), 0)
    while (votes := support @ left * (left > 0)).max() >= fewest or not leaders:
        leaders.append(votes.argmax())
        left[support[leaders[-1]] > 0] = 0
    joined = distances[leaders].argmin(axis=0)
    return 1 + np.argsort(np.argsort(-np.bincount(joined, counts), kind="stable"))[joined]
