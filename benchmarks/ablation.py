"""What each part of the method adds: cross-validated F1 without it, in 30 to 60 minutes.

python -m benchmarks.ablation
"""

from dataclasses import replace
from functools import partial
from typing import Any

import ecgsig
from benchmarks.card import tables
from benchmarks.card.__main__ import write_tables
from benchmarks.card.tallies import Tallies, standard
from benchmarks.cross_validation import cross_validated
from benchmarks.databases import DATA
from benchmarks.ledger import remembered
from ecgsig.features.class_templates import MATCH_COLUMNS, NEAREST
from ecgsig.features.lookalikes import LOOKALIKE_RHYTHM, LOOKALIKE_SHAPE
from ecgsig.features.network import NETWORK, NETWORK_IN_CONTEXT
from ecgsig.features.similarity import SIMILARITY
from ecgsig.features.template_columns import TEMPLATE_HISTORY
from ecgsig.models import Settings


def ablated(options: dict[str, Any]) -> Tallies:
    """Cross-validation on MIT-BIH's training records alone."""
    return {x: standard(DATA / x, model) for x, model in cross_validated("mitdb", **options).held_out.items()}


def without_network(**changes: Any) -> dict[str, Any]:
    """Options for a recipe with these changes. Having no network to fit makes it twice as quick."""
    _, nearby, _, speeding = _DEFAULT.decisions.atrial_shares  # The other two rest on the network.
    atrial_shares = (0.0, nearby, 0.0, speeding)
    decisions = replace(_DEFAULT.decisions, network_shares=(0.0,) * 3, atrial_shares=atrial_shares)
    return {
        "without": [*NETWORK, *NETWORK_IN_CONTEXT],
        "recipe": replace(_DEFAULT, decisions=decisions, **changes),
        "network": False,
    }


_DEFAULT = Settings()
ABLATIONS: dict[str, dict[str, Any]] = {
    "Everything": {},
    "Without the similarity to the patient's templates": {
        "without": SIMILARITY,
        "recipe": replace(
            _DEFAULT, decisions=replace(_DEFAULT.decisions, template_shares=(0.0,) * 3, artefact_against_v=0)
        ),
    },
    "Without the templates' history": {"without": TEMPLATE_HISTORY},
    "Without the model's normal and PVC templates": {"without": [*MATCH_COLUMNS, *NEAREST]},
    "Without the lookalikes": {
        "without": [*LOOKALIKE_SHAPE, *LOOKALIKE_RHYTHM],
        "recipe": replace(_DEFAULT, decisions=replace(_DEFAULT.decisions, lookalike_shares=(0.0,) * 4)),
    },
    "Without the beat network": without_network(),
    "The same, with a high-pass filter in place of EMD": without_network(
        peaks=replace(_DEFAULT.peaks, method="filter")
    ),
    "The same, with the Euclidean distance in place of DTW": without_network(
        templates=replace(_DEFAULT.templates, radius=0),
        matching=replace(_DEFAULT.matching, radius=0, threshold=0.21),  # Which gives about as many templates.
    ),
}


if __name__ == "__main__":
    digest = ecgsig.load_model().digest[:8]
    results = {
        name: remembered(f"ablation {digest} {name}", partial(ablated, x)) for name, x in ABLATIONS.items()
    }
    write_tables({"ablation": tables.ablation(results)})
