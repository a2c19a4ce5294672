"""Measure everything in the model card, and write its tables into docs/accuracy.md.

    python -m benchmarks.card [--jobs N]

It needs mitdb, svdb, nstdb and ludb under ECGSIG_DATA, and 3 GB of memory a job. Finished parts are kept
in out/benchmarks under the shipped model's hash, so an interrupted run resumes and a new model starts afresh.
"""

import argparse
import re
from functools import partial
from pathlib import Path

import loky

import ecgsig
from benchmarks.card import experiments, tables, tallies
from benchmarks.databases import DATA
from benchmarks.ledger import remembered
from ecgsig.scoring.splits import DS2, MITDB, PACED_TEST

PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"


def shipped() -> dict[str, tallies.Tallies]:
    mitdb = DATA / "mitdb"
    return {
        "mitdb": {name: tallies.standard(mitdb / name) for name in MITDB},
        "first lead": {name: tallies.standard(mitdb / name, first_lead=True) for name in DS2},
        "paced": {name: tallies.paced_only(mitdb / name) for name in PACED_TEST},
        "ludb": experiments.ludb(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    parts = {
        "shipped": shipped,
        **{f"ablation {name}": run for name, run in experiments.ABLATIONS.items()},
        **{f"fold {fold}": partial(experiments.outer_fold, fold) for fold in range(experiments.OUTER_FOLDS)},
        "literature": experiments.on_the_literature_terms,
        "paper": experiments.paper_recipe,
    }
    names = [f"card {ecgsig.load_model().digest[:8]} {name}" for name in parts]
    threads = {
        "LOKY_MAX_CPU_COUNT": str(max(1, loky.cpu_count() // options.jobs)),
        "OPENBLAS_NUM_THREADS": "1",
    }
    with loky.ProcessPoolExecutor(options.jobs, env=threads) as pool:
        results = dict(zip(parts, pool.map(remembered, names, parts.values()), strict=True))
    page = PAGE.read_text(encoding="utf-8")
    for name, table in tables.card(results).items():
        before, _, after = re.split(f"<!-- /?{name} -->", page)
        page = f"{before}<!-- {name} -->\n{table}\n<!-- /{name} -->{after}"
        print(table, end="\n\n")
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
