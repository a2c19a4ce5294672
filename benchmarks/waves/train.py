"""Rebuild the shipped network, and one without each fold's patients: ``python -m benchmarks.waves.train``.

Needs PyTorch, LUDB and PTB-XL.
"""

import argparse
from pathlib import Path

import loky
import numpy as np

from benchmarks.waves import ludb
from benchmarks.waves.examples import Examples, collect
from benchmarks.waves.fitting import fit
from ecgsig.waves.network import SHIPPED

BATCHES = 10_000


def train(examples: Examples, left_out: int | None, path: Path) -> None:
    rows = np.flatnonzero(examples.fold != left_out)
    arrays = fit(examples.take(rows), BATCHES)
    np.savez_compressed(path, **{name: array.astype(np.float16) for name, array in arrays.items()})
    print(f"Wrote {path}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folds", type=Path, default=ludb.NETWORKS, help="the folder for the folds' networks"
    )
    parser.add_argument("--jobs", type=int, default=loky.cpu_count())
    options = parser.parse_args()
    options.folds.mkdir(parents=True, exist_ok=True)
    paths = {None: SHIPPED} | {fold: ludb.network_path(options.folds, fold) for fold in range(ludb.FOLDS)}
    examples = collect()
    with loky.ProcessPoolExecutor(options.jobs) as pool:
        list(pool.map(train, [examples] * len(paths), paths, paths.values()))


if __name__ == "__main__":
    main()
