"""Bringing the header of an older model file up to today's format."""

from dataclasses import asdict, replace
from typing import Any

from ecgsig.models.model import Model
from ecgsig.models.settings import Settings
from ecgsig.models.stages import SAFETY_STAGES, STAGE_KINDS

# What release 0.1.0 held in its code. These must never follow today's defaults.
_DECISIONS_1 = {
    "quiet_share": 0.3,
    "most_drift": 1.25,
    "least_beat_chance": 0.4,
    "sure_chance": 0.95,
    "many_sure": 10,
    "least_mean_chance": 0.78,
    "recurring_fit": 2.0,  # Which no correlation reaches.
    "network_shares": (0.0,) * 3,
    "lookalike_shares": (0.7, 0.3, 0.0, 0.35),
    "lookalike_falloff": (0.0,) * 4,
    "af_reach": 16,
    "af_evidence": 1.0,
    "af_switch_chance": 0.5,
    "af_shortest": 12,
    "af_against_s": 3.0,
    "class_weights": (1.0, 1.5, 1.0, 1.0, 2.0),
    "most_v_over_q": 2.0,
}
_STAGES_1 = ("peaks", "peaks_in_context", "beats", "af")


def from_version_1(header: dict[str, Any], shipped: Settings) -> dict[str, Any]:
    """Version 1 stored neither the decisions nor the order of its stages. Its arrays are unchanged.

    It had no safety stages, so their settings are the ``shipped`` ones, like the stages that it then gains.
    """
    context = header["settings"]["context"]
    decisions = (
        asdict(shipped.decisions) | _DECISIONS_1 | ({} if context else {"lookalike_shares": (0.0,) * 4})
    )
    return header | {
        "settings": header["settings"] | {"decisions": decisions, "leads": asdict(shipped.leads)},
        "inherited_records": {},
        "stages": [
            {"name": name, **header["stages"][name]} for name in (_STAGES_1 if context else ["beats"])
        ],
    }


def with_safety_stages(model: Model, shipped: Model) -> Model:
    """With the shipped model's stages for bad leads and lethal rhythms, where it has none of its own.

    The ``paper`` recipe classifies beats by their templates alone, so it takes only those that need no beats.
    """
    wanted = [x for x in SAFETY_STAGES if model.settings.context or STAGE_KINDS[x].table != "beats"]
    stages = {name: shipped.stages[name] for name in wanted if name in shipped.stages} | dict(model.stages)
    networks = {name: x for name, x in shipped.networks.items() if name == "seconds"} | dict(model.networks)
    return replace(model, stages={x: stages[x] for x in STAGE_KINDS if x in stages}, networks=networks)
