"""What a trained model consists of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.features.table import Table, to_matrix
from ecgsig.features.templates import Templates
from ecgsig.models.settings import Settings


class Classifier(Protocol):
    def log_odds(self, matrix: Floats) -> Floats:
        """Of the answer yes, for each row of a ``(columns, rows)`` matrix."""


@dataclass(frozen=True)
class Stage:
    """One classifier for each question asked of a table, with the names of the columns that they read.

    ``probe`` is a few ``(columns, rows)`` on which they are checked whenever they are loaded.
    """

    columns: tuple[str, ...]
    classifiers: tuple[Classifier, ...]
    probe: Floats = field(repr=False)

    def predict(self, table: Table, shape: tuple[int, ...]) -> Floats:
        """``(questions, *shape)`` log odds."""
        return self.log_odds(to_matrix(table, self.columns, shape)).reshape(-1, *shape)

    def log_odds(self, matrix: Floats) -> Floats:
        return np.array([classifier.log_odds(matrix) for classifier in self.classifiers])


@dataclass(frozen=True, eq=False)
class Model:
    """A trained labeller.

    Attributes
    ----------
    stages
        ``beats`` classifies each lead's view of a beat. With context, ``peaks`` and ``peaks_in_context`` come
        before it to reject false candidates, and ``af`` after it to recognise atrial fibrillation.
    calibration
        ``(questions, 2)`` slope and offset for each of the log odds of ``beats``.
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


def chance_of(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -50, 50)))
