"""Bringing a model file of format 1 or 2 up to today's. Every part that its owner trained is kept."""

import hashlib
import math
from collections import ChainMap
from dataclasses import asdict
from typing import Any

from ecgsig.models.decoder import RHYTHM
from ecgsig.models.earlier.decisions import EarlierDecisions
from ecgsig.models.model import Model
from ecgsig.models.settings import TREES_ALONE
from ecgsig.models.stages import SAFETY_STAGES, STAGE_KINDS

# What release 0.1.0 held in its code, beside `EarlierDecisions`. These must never follow today's defaults.
_DECISIONS_1 = {
    "least_beat_chance": 0.4,
    "lookalike_shares": (0.7, 0.3, 0.0, 0.35),
    "lookalike_falloff": (0.0,) * 4,
    "doubt_power": 8.0,
    "af_evidence": 1.0,
    "af_switch_chance": 0.5,
    "af_shortest": 12,
    "class_weights": (1.0, 1.5, 1.0, 1.0, 2.0),
}
_STAGES_1 = ("peaks", "peaks_in_context", "beats", "af")
# Format 2 held copies of the stages that it borrowed from the shipped model of 0.2.0. These are their hashes.
_SHIPPED_2 = {
    "leads": "c76bbfe8b1d728a5",
    "arrest": "0ab8d98b85684ab1",
    "ventricular_rhythm": "b321b893dd319eec",
    "peaks": "c32a42098dff9432",  # Never lent, so a file with this is that model itself, or adapted from it.
}


def migrated(header: dict[str, Any], archive: Any, shipped: Model) -> tuple[dict[str, Any], Any]:
    """The header and the arrays. The stages that it lacks, or only borrowed, are now the ``shipped`` ones."""
    header = _from_version_1(header, shipped) if header["version"] == 1 else header
    settings, stages = header["settings"], header["stages"]
    copies = [x for x in stages if _is_copy(x["name"], archive)]
    stages = stages if any(x["name"] == "peaks" for x in copies) else [x for x in stages if x not in copies]
    lent = [x for x in copies if x["name"] == "leads" and x not in stages]
    stages = [x | {"name": "released_quality", "classifiers": ["forest"]} for x in lent] + stages
    own = [x["name"] for x in stages]
    lacking = [
        x for x in SAFETY_STAGES if x not in own and (settings["context"] or STAGE_KINDS[x].table != "beats")
    ]
    lacking += ["templates"] * ("atria" in lacking)  # Their classes are among its columns.
    decisions = TREES_ALONE | settings["decisions"] | {"version": header["version"]}
    settings = settings | {"decisions": decisions}
    header = header | {
        "settings": settings | {"matching": asdict(shipped.settings.matching), "earlier": decisions},
        "stages": stages,
        "borrowed": lacking,
    }
    # Its own chain between sinus rhythm and atrial fibrillation, within the shipped decoder.
    evidence, costs = (x.copy() for x in vars(shipped.decoders["rhythm"]).values())
    sinus, af, switch = RHYTHM.index("sinus"), RHYTHM.index("af"), decisions["af_switch_chance"]
    evidence[-1], costs[af, af] = decisions["af_evidence"], costs[sinus, sinus]
    costs[sinus, af] = costs[af, sinus] = costs[sinus, sinus] + math.log((1 - switch) / switch)
    decoder = {"decoder.rhythm.evidence": evidence, "decoder.rhythm.costs": costs}
    return header, ChainMap(decoder, _borrowed_quality(archive) if lent else {}, archive)


def _borrowed_quality(archive: Any) -> dict[str, Any]:
    """The second task of its stage ``leads``, as a stage by itself."""
    arrays = {key.replace("leads.1.", "0."): archive[key] for key in archive if key.startswith("leads.1.")}
    arrays |= {"probe": archive["leads.probe"], "probe_answers": archive["leads.probe_answers"][1:2]}
    return {f"released_quality.{key}": array for key, array in arrays.items()}


def _from_version_1(header: dict[str, Any], shipped: Model) -> dict[str, Any]:
    """Version 1 stored neither the decisions nor the order of its stages, and did not judge leads."""
    context = header["settings"]["context"]
    decisions = (
        asdict(EarlierDecisions()) | _DECISIONS_1 | ({} if context else {"lookalike_shares": (0,) * 4})
    )
    return header | {
        "settings": header["settings"] | {"decisions": decisions, "leads": asdict(shipped.settings.leads)},
        "inherited_records": {},
        "stages": [{"name": x, **header["stages"][x]} for x in (_STAGES_1 if context else ["beats"])],
    }


def _is_copy(name: str, archive: Any) -> bool:
    if name not in _SHIPPED_2:
        return False
    content = archive[f"{name}.probe"].tobytes() + archive[f"{name}.0.value"].tobytes()
    return hashlib.sha256(content).hexdigest().startswith(_SHIPPED_2[name])
