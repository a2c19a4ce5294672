"""What a trained model consists of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.features.table import Table, to_matrix
from ecgsig.features.templates import Templates
from ecgsig.labelling.forest import softmax
from ecgsig.labelling.settings import Settings

_LEAST_PROBABILITY = 1e-5


class Classifier(Protocol):
    def predict(self, matrix: Floats) -> Floats:
        """``(classes, rows)`` probabilities for a ``(columns, rows)`` matrix."""


@dataclass(frozen=True)
class Stage:
    """A classifier with the names of the columns that it reads.

    ``probe`` is a few ``(columns, rows)`` on which it is checked whenever it is loaded.
    """

    columns: tuple[str, ...]
    classifier: Classifier
    probe: Floats = field(repr=False)

    def predict(self, table: Table, shape: tuple[int, ...]) -> Floats:
        """``(classes, *shape)`` probabilities."""
        return self.classifier.predict(to_matrix(table, self.columns, shape)).reshape(-1, *shape)


@dataclass(frozen=True, eq=False)
class Model:
    """A trained labeller.

    Attributes
    ----------
    stages
        ``leads`` classifies each lead's view of a beat. With context, ``peaks`` and ``peaks_in_context`` come
        before it to reject false candidates, ``af`` recognises atrial fibrillation, and ``beats`` decides.
    calibration
        ``(classes, 2)`` slope and offset for each class's log probability.
    training_records
        The fingerprint of each record that it learnt from, by a name such as ``mitdb/101``.
    digest
        SHA-256 of its file, once it has been saved and loaded.
    """

    settings: Settings
    templates: Templates = field(repr=False)
    stages: Mapping[str, Stage] = field(repr=False)
    calibration: Floats = field(repr=False)
    training_records: Mapping[str, str] = field(repr=False)
    digest: str = ""


def calibrated(probabilities: Floats, calibration: Floats) -> Floats:
    """``(classes, beats)`` probabilities corrected for what held-out records showed."""
    return softmax(np.log(probabilities + _LEAST_PROBABILITY) * calibration[:, :1] + calibration[:, 1:])
