"""What a trained model consists of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable
from ecgsig.features.layers import Layers
from ecgsig.features.templates import Templates
from ecgsig.models.settings import Settings
from ecgsig.models.stages import STAGE_KINDS


class Classifier(Protocol):
    def log_odds(self, matrix: Floats) -> Floats:
        """Of the positive class, for each row of a ``(columns, rows)`` matrix."""


@dataclass(frozen=True)
class Stage:
    """One classifier for each binary task, with the names of the columns that they read.

    ``probe`` is a few ``(columns, rows)`` on which they are checked whenever they are loaded.
    """

    columns: tuple[str, ...]
    classifiers: tuple[Classifier, ...]
    probe: Floats = field(repr=False)

    def log_odds(self, matrix: Floats) -> Floats:
        """``(tasks, rows)``."""
        return np.array([classifier.log_odds(matrix) for classifier in self.classifiers])


@dataclass(frozen=True, eq=False)
class Model:
    """A trained labeller: all that decides its answers.

    Attributes
    ----------
    settings
        Every threshold and weight.
    templates
        The typical beats with which each beat is compared.
    stages
        By their names in `ecgsig.models.stages.STAGE_KINDS`, in the order in which they run.
    calibration
        ``(tasks, 2)`` slope and offset for each of the log odds of the stage ``beats``.
    training_records
        The fingerprint of each record that it learnt from, by a name such as ``mitdb/101``.
    networks
        Those whose log odds the stages read, by the table that they work on: ``seconds`` or ``beats``.
    inherited_records
        Like ``training_records``: the further ones that its networks learnt from, if those are borrowed.
    digest
        SHA-256 of its file, once it has been saved and loaded.

    Examples
    --------
    >>> import ecgsig
    >>> model = ecgsig.load_model()
    >>> isinstance(model, ecgsig.Model), "beats" in model.stages
    (True, True)
    """

    settings: Settings
    templates: Templates = field(repr=False)
    stages: Mapping[str, Stage] = field(repr=False)
    calibration: Floats = field(repr=False)
    training_records: Mapping[str, str] = field(repr=False)
    networks: Mapping[str, Layers] = field(default_factory=dict, repr=False)
    inherited_records: Mapping[str, str] = field(default_factory=dict, repr=False)
    digest: str = ""

    @property
    def seen_records(self) -> dict[str, str]:
        """Every record on which a score of this model's classes would be optimistic."""
        return {**self.inherited_records, **self.training_records}

    def learnt_columns(self, table: str) -> Columns:
        """What the table of this name takes from the model."""
        return {
            "templates": self.templates,
            "template_settings": self.settings.templates,
            "network": self.networks.get(table),
        }

    def stages_for(self, table: str) -> dict[str, Stage]:
        return {name: stage for name, stage in self.stages.items() if STAGE_KINDS[name].table == table}

    def judge(self, name: str, table: ColumnTable) -> ColumnTable:
        """Run the stages that read the table of this name, each of which adds its log odds to it."""
        for stage_name, stage in self.stages_for(name).items():
            kind = STAGE_KINDS[stage_name]
            odds = stage.log_odds(table.matrix(stage.columns, per_lead=kind.per_lead))
            shape = (len(odds), *table.shape(per_lead=kind.per_lead))
            table.values.update(zip(kind.outputs, odds.reshape(shape), strict=True))
        return table
