"""Measure everything in the model card, and write its tables into docs/accuracy.md.

    python -m benchmarks.card

It needs PyTorch, and under ECGSIG_DATA the shipped model's training records and intervals, nstdb, aftdb,
ludb, ludb-waves and dry-electrodes. Finished parts are kept in out/benchmarks under that model's hash, so an
interrupted run resumes and a new model starts afresh.
"""

import re
from pathlib import Path
from typing import Any

import ecgsig
from benchmarks.card import artefacts, atria, diagnoses, experiments, tables, tallies
from benchmarks.databases import DATA
from benchmarks.ledger import remembered
from ecgsig.scoring.splits import DS2, MITDB, PACED_TEST

PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"


def shipped() -> dict[str, Any]:
    mitdb = DATA / "mitdb"
    return {
        "mitdb": {name: tallies.standard(mitdb / name) for name in MITDB},
        "first lead": {name: tallies.standard(mitdb / name, first_lead=True) for name in DS2},
        "narrow band": {name: tallies.narrow_band(mitdb / name) for name in DS2},
        "paced": {name: tallies.paced_only(mitdb / name) for name in PACED_TEST},
        "dry": artefacts.dry_electrodes(),
        "block": atria.real_block(),
        "ludb": experiments.ludb(),
        "diagnoses": diagnoses.untouched(),
        "hurried": {name: tallies.hurried(mitdb / name) for name in ("119", "208")},
    }


def main() -> None:
    parts = {
        "shipped": shipped,
        "held out": experiments.held_out,
        "literature": experiments.on_the_literature_terms,
        "paper": experiments.paper_recipe,
    }
    results = {x: remembered(f"card {ecgsig.load_model().digest[:8]} {x}", run) for x, run in parts.items()}
    write_tables(tables.card(results))


def write_tables(by_place: dict[str, str]) -> None:
    page = PAGE.read_text(encoding="utf-8")
    for name, table in by_place.items():
        before, _, after = re.split(f"<!-- /?{name} -->", page)
        page = f"{before}<!-- {name} -->\n{table}\n<!-- /{name} -->{after}"
        print(table, end="\n\n")
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
