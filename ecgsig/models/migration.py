"""Bringing the header of an older model file up to today's format."""

from typing import Any

# What release 0.1.0 held in its code. These must never follow today's defaults.
_DECISIONS_1 = {
    "least_beat_chance": 0.4,
    "sure_chance": 0.95,
    "many_sure": 10,
    "least_mean_chance": 0.78,
    "lookalike_shares": (0.7, 0.3, 0.0, 0.35),
    "af_reach": 16,
    "af_shortest": 12,
    "af_against_s": 3.0,
    "class_weights": (1.0, 1.5, 1.0, 1.0, 2.0),
}
_STAGES_1 = ("peaks", "peaks_in_context", "beats", "af")


def from_version_1(header: dict[str, Any]) -> dict[str, Any]:
    """Version 1 stored neither the decisions nor the order of its stages. Its arrays are unchanged."""
    context = header["settings"]["context"]
    decisions = _DECISIONS_1 | ({} if context else {"lookalike_shares": (0.0,) * 4})
    return header | {
        "settings": header["settings"] | {"decisions": decisions},
        "stages": [
            {"name": name, **header["stages"][name]} for name in (_STAGES_1 if context else ["beats"])
        ],
    }
