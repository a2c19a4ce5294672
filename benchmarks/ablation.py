"""What each part of the method adds: cross-validated F1 without it, in about half an hour.

python -m benchmarks.ablation
"""

from dataclasses import replace
from typing import Any

from benchmarks.card import tables
from benchmarks.card.tallies import Tallies, standard
from benchmarks.cross_validation import cross_validated
from benchmarks.databases import DATA
from ecgsig.features.atrial import ATRIAL
from ecgsig.features.lookalikes import LOOKALIKE_RHYTHM, LOOKALIKE_SHAPE
from ecgsig.features.network import NETWORK, NETWORK_IN_CONTEXT
from ecgsig.features.spikes import SPIKES
from ecgsig.features.templates import NEAREST
from ecgsig.features.timing import TIMING
from ecgsig.models import Settings


def ablated(options: dict[str, Any]) -> Tallies:
    """Cross-validation on MIT-BIH's training records alone."""
    return {x: standard(DATA / x, model) for x, model in cross_validated("mitdb", **options).held_out.items()}


_DEFAULT = Settings()
_MATCHES = [f"matches_{label}{i + 1}" for label in "nv" for i in range(_DEFAULT.templates.per_class)]
ABLATIONS: dict[str, dict[str, Any]] = {
    "Everything": {},
    "Without the network": {
        "without": [*NETWORK, *NETWORK_IN_CONTEXT],
        "recipe": replace(_DEFAULT, decisions=replace(_DEFAULT.decisions, network_shares=(0.0,) * 3)),
    },
    "Without the class templates": {"without": [*_MATCHES, *NEAREST]},
    "Without the P wave": {"without": [*ATRIAL, "lookalikes_p_fit"]},
    "Without the RR intervals": {"without": [*TIMING, *(x for x in LOOKALIKE_RHYTHM if "rarity" not in x)]},
    "Without the lookalikes' columns": {"without": [*LOOKALIKE_SHAPE, *LOOKALIKE_RHYTHM]},
    "Without the pacemaker spike": {"without": SPIKES},
    "A high-pass filter in place of EMD": {
        "recipe": replace(_DEFAULT, peaks=replace(_DEFAULT.peaks, method="filter"))
    },
    "Euclidean distance in place of DTW": {
        "recipe": replace(_DEFAULT, templates=replace(_DEFAULT.templates, radius=0))
    },
}


if __name__ == "__main__":
    print(tables.ablation({name: ablated(options) for name, options in ABLATIONS.items()}))
