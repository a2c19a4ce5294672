"""Learning the normal and PVC templates, for each fold."""

from collections.abc import Mapping

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.features.class_templates import TEMPLATE_CLASSES, Templates, learn_templates
from ecgsig.models.model import Model
from ecgsig.training.cache import Entry
from ecgsig.training.fitting import EVERYTHING, Tables, in_parallel
from ecgsig.training.tables import load_tables
from ecgsig.training.targets import class_bits, marked_classes

_PER_RECORD = 60  # Beats of each class, so that no patient shapes the templates alone.


def fit_templates(tables: Tables, models: Mapping[int, Model]) -> dict[int, Templates]:
    """From the windows of the real records' beats."""
    model = models[EVERYTHING]
    found = list(in_parallel(_some_windows, [(entry, model) for _, entry in tables]))
    templates = {}
    for held_out in models:
        chosen = [x for (fold, _), some in zip(tables, found, strict=True) if fold != held_out for x in some]
        if not chosen:
            raise ReadError(
                "too few N and V beats were found in the training records; check their leads and rates"
            )
        labels = np.repeat([label for label, _ in chosen], [len(windows) for _, windows in chosen])
        windows = np.concatenate([windows for _, windows in chosen])
        templates[held_out] = learn_templates(windows, labels, model.settings.templates)
    return templates


def _some_windows(entry: Entry, model: Model) -> list[tuple[str, Floats]]:
    found = []
    for example in load_tables(entry, "beats", model, real=True):
        targets = marked_classes(example)
        for label in TEMPLATE_CLASSES:
            leads, beats = np.nonzero((targets == class_bits(label)) & (example.table["weight"] > 0))
            if len(beats):
                step = 1 + len(beats) // _PER_RECORD
                found.append((label, example.table["windows"][leads[::step], :, beats[::step]]))
    return found
