"""What a trained model consists of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.columns import Columns, ColumnTable
from ecgsig.features.class_templates import Templates
from ecgsig.layers import Layers
from ecgsig.models.decoder import Decoder
from ecgsig.models.forest import Forest, log_odds_of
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
        forests = tuple(x for x in self.classifiers if isinstance(x, Forest))
        if len(forests) == len(self.classifiers):
            return log_odds_of(forests, matrix)
        return np.array([classifier.log_odds(matrix) for classifier in self.classifiers])


@dataclass(frozen=True, eq=False)
class Model:
    """A trained labeller: all that decides its answers.

    Attributes
    ----------
    settings
        Every threshold and weight.
    templates
        The typical normal and PVC beats with which the patient's own are compared.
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
    decoders
        The costs by which the ``activity`` of the timeline and the ``rhythm`` of the beats are decoded.
    borrowed
        The stages that are the shipped model's, and follow it from one release to the next.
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
    decoders: Mapping[str, Decoder] = field(default_factory=dict, repr=False)
    borrowed: tuple[str, ...] = ()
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
            "match_settings": self.settings.matching,
            "network": self.networks.get(table),
        }

    def with_stages(self, stages: Mapping[str, Stage]) -> "Model":
        """With these too, each where it runs."""
        every = {**self.stages, **stages}
        return replace(self, stages={name: every[name] for name in STAGE_KINDS if name in every})

    def stages_for(self, table: str) -> dict[str, Stage]:
        return {name: stage for name, stage in self.stages.items() if STAGE_KINDS[name].table == table}

    def judge(self, name: str, table: ColumnTable) -> ColumnTable:
        """Run the stages that read the table of this name, each of which adds its log odds to it."""
        for stage_name, stage in self.stages_for(name).items():
            kind = STAGE_KINDS[stage_name]
            odds = stage.log_odds(table.matrix(stage.columns, per_lead=kind.per_lead))
            shape = (len(odds), *table.shape(per_lead=kind.per_lead))
            table.values.update(zip(kind.outputs, np.ascontiguousarray(odds).reshape(shape), strict=True))
        return table


def borrowing(model: Model, lender: Model, names: Iterable[str]) -> Model:
    """With the lender's stages of these names, and the network and the decoder that belong to them."""
    stages = {name: lender.stages[name] for name in names}
    networks = {"seconds": lender.networks["seconds"]} if "arrest" in stages else {}
    if "atria" in stages and "beats" not in model.networks:  # Format 1 has none.
        networks["beats"] = lender.networks["beats"]
    decoders = {name: x for name, x in lender.decoders.items() if name in stages}
    return replace(
        model.with_stages(stages),
        networks={**model.networks, **networks},
        decoders={**model.decoders, **decoders},
        borrowed=tuple(x for x in STAGE_KINDS if x in (*stages, *model.borrowed)),
    )
