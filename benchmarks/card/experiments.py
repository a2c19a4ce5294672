"""The parts of the model card that need a model trained for the purpose."""

from typing import Any

import ecgsig
from benchmarks.card import atria, diagnoses, lethal
from benchmarks.card.artefacts import artefacts
from benchmarks.card.steadiness import steadiness
from benchmarks.card.takeovers import takeovers
from benchmarks.card.tallies import Tallies, literature, marked_span, standard
from benchmarks.cross_validation import MATERIAL, WITH_BEATS, cross_validated
from benchmarks.databases import DATA
from ecgsig.scoring.splits import DS1, DS2, MITDB, TRAINING

NOISE_STRESS = [
    f"{name}e{level}" for name in ("118", "119") for level in ("24", "18", "12", "06", "00", "_6")
]


def held_out() -> dict[str, Any]:
    """Each training record by the model that held it out, and the noise stress test by its source's."""
    models = cross_validated().held_out
    results: dict[str, Any] = {
        database: {x: standard(DATA / x, model) for x, model in models.items() if x.startswith(database)}
        for database in WITH_BEATS
    }
    stressed = {f"nstdb/{name}": models[f"mitdb/{name[:3]}"] for name in NOISE_STRESS}
    results["nstdb"] = {name: standard(DATA / name, model) for name, model in stressed.items()}
    results["diagnoses"] = diagnoses.tallies(models)
    results["steadiness"] = {
        row: each
        for measure in (takeovers, steadiness)
        for row, each in lethal.shares(models, dict.fromkeys(WITH_BEATS, measure)).items()
    }
    results["artefacts"] = lethal.shares(models, dict.fromkeys(WITH_BEATS, artefacts))
    results["atria"] = lethal.shares(models, dict.fromkeys(WITH_BEATS, atria.made))
    results["atria"] |= lethal.shares(models, dict.fromkeys((*WITH_BEATS, *atria.NAMES), atria.real))
    return results | {"shares": lethal.shares({**models, **stressed}, lethal.MEASURES)}


def on_the_literature_terms() -> Tallies:
    model = ecgsig.train(DATA / "mitdb", records=DS1, **MATERIAL)
    return {name: literature(DATA / "mitdb" / name, model) for name in DS2}


def paper_recipe() -> dict[str, Tallies]:
    model = ecgsig.train([DATA / database for database in TRAINING], records="training", recipe="paper")
    return {"mitdb": {name: standard(DATA / "mitdb" / name, model) for name in MITDB}}


def ludb() -> Tallies:
    """Every tenth record."""
    return {path.stem: marked_span(path) for path in sorted((DATA / "ludb").rglob("*0.hea"))}
