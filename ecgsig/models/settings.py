"""The settings of the pipeline, and the two recipes."""

from dataclasses import dataclass, is_dataclass
from typing import Any

import numpy as np

from ecgsig.detection.candidates import PeakSettings
from ecgsig.features.class_templates import TemplateSettings
from ecgsig.leads.choice import LeadSettings
from ecgsig.models.earlier.decisions import EarlierDecisions
from ecgsig.templates.matching import MatchSettings


@dataclass(frozen=True)
class Decisions:
    """How the stages' log odds become beats and labels. Each was chosen on training records.

    Attributes
    ----------
    least_beat_chance
        Makes a candidate a beat. It is below a half, since those in doubt are mostly the ectopic ones.
    network_shares
        How much of the network's log odds is added to those of the beat's own trees, for V, F and S. Their
        errors differ, and the sum does better on new patients than either.
    lookalike_shares, lookalike_falloff
        How much of a beat's log odds comes from its lookalikes, for each task of the stage ``beats``. That is
        halved when the nearest is one over the falloff away, or a lone ectopic beat would follow normal ones.
    doubt_power
        In noise an odd beat is likelier an artefact, so the falloff shrinks by this power of the chance that
        it and its neighbours are beats in a clean lead.
    template_shares
        How much of the log odds of the templates that a beat is similar to is added, for Q, V and F.
    artefact_against_v
        What the chance that those are artefacts takes from the log odds of V.
    atrial_shares
        How much of each column of `ATRIAL_ECTOPY` is added to the log odds of S.
    af_shortest
        Beats in the shortest atrial fibrillation. Fewer cannot be told from a burst of atrial ectopy.
    class_weights
        What the probabilities of N, S, V, F and Q are multiplied by before the largest is taken.
    """

    least_beat_chance: float = 0.4
    network_shares: tuple[float, ...] = (0.35, 2.0, 1.0)
    lookalike_shares: tuple[float, ...] = (0.0, 0.5, 0.3, 0.4)
    lookalike_falloff: tuple[float, ...] = (0.0, 3.0, 3.0, 1.5)
    doubt_power: float = 8.0
    template_shares: tuple[float, ...] = (0.5, 1.0, 0.5)
    artefact_against_v: float = 2.0
    atrial_shares: tuple[float, ...] = (-4.0, -20.0, 8.0, -50.0)
    af_shortest: int = 10
    class_weights: tuple[float, ...] = (1.0, 2.0, 1.0, 1.0, 2.0)


TREES_ALONE: dict[str, Any] = {
    "template_shares": (0.0,) * 3,
    "artefact_against_v": 0.0,
    "atrial_shares": (0.0,) * 4,
    "network_shares": (0.0,) * 3,
    "lookalike_shares": (0.0,) * 4,
}
"""The `Decisions` of a model whose beats have no other log odds."""


@dataclass(frozen=True)
class Settings:
    """All that labelling must do as training did. A model stores its own.

    Attributes
    ----------
    context
        Whether training fits stages that judge the candidate peaks, and adds the patient's templates,
        the rhythm and the network to the thresholded similarities. Without it, a fixed height decides what
        is a beat.
    earlier
        What a model of format 1 or 2 decides by as well.
    """

    peaks: PeakSettings = PeakSettings()  # noqa: RUF009 (frozen)
    templates: TemplateSettings = TemplateSettings()  # noqa: RUF009
    context: bool = True
    decisions: Decisions = Decisions()
    leads: LeadSettings = LeadSettings()  # noqa: RUF009
    matching: MatchSettings = MatchSettings()  # noqa: RUF009
    earlier: EarlierDecisions | None = None

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Settings":
        """Every value must be stored, so that none follows a later release's default."""
        defaults = vars(cls()) | {"earlier": stored["earlier"] and EarlierDecisions()}
        parts = {name: _complete(part, stored[name]) for name, part in defaults.items() if is_dataclass(part)}
        return cls(context=bool(stored["context"]), **parts)


def _complete(default: Any, stored: dict[str, Any]) -> Any:
    """The ``stored`` values of the fields of ``default``. Keys that it lacks belong to an earlier release."""
    values = {}
    for name, usual in vars(default).items():
        value = values[name] = tuple(stored[name]) if isinstance(stored[name], list) else stored[name]
        is_number = value is not None and not isinstance(usual, str)
        if is_number and (np.shape(value) != np.shape(usual) or not np.isfinite(value).all()):
            raise ValueError(f"its setting {name} is not valid")
    return type(default)(**values)


RECIPES = {
    "default": Settings(),
    # The paper leaves its EMD settings open. These made the fewest errors in a small search on DS1.
    "paper": Settings(
        PeakSettings(method="classic", band_hz=(5.0, 40.0), modes=2, least_height=0.27, spacing_s=0.25),
        TemplateSettings(neighbours=None, length=128, radius=12, per_class=16),
        context=False,
        decisions=Decisions(class_weights=(1.0, 2.0, 1.0, 1.0, 2.0), **TREES_ALONE),
    ),
}
