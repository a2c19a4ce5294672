"""The measuring loop: cross-validation by patient over the training set, and strips of the worst errors.

    python -m benchmarks.cross_validation [--strips FILE.png]

Training fits a model for each fold anyway, so this costs one training, and less when the cache in
out/benchmarks has the tables. Each record is labelled end to end by the model that held its patient out.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import ecgsig
from benchmarks.databases import DATA, reference_of
from benchmarks.ledger import FOLDER
from benchmarks.measuring import print_markdown
from ecgsig import Beats, io, scoring
from ecgsig.scoring.comparison import WINDOW_S
from ecgsig.training import cross_validate
from ecgsig.training.trainer import CrossValidation

WITH_BEATS = ("mitdb", "svdb", "incartdb")
MATERIAL: dict[str, Any] = {
    "noise": [DATA / "nstdb" / "bw", DATA / "nstdb" / "ma"],
    "intervals": [DATA / name for name in ("afdb-rr", "ltafdb-rr", "vitaldb-rr")],
    "network": True,
}
"""How the shipped model is trained, besides its records."""


def cross_validated(*databases: str, **options: Any) -> CrossValidation:
    """On the shipped model's training records, or those of them that are in ``databases``."""
    names = [x for x in ecgsig.load_model().training_records if not databases or x.startswith(databases)]
    folders = [DATA / database for database in dict.fromkeys(name.split("/")[0] for name in names)]
    return cross_validate(folders, records=names, cache=FOLDER / "cache", **MATERIAL | options)


def wrong_times_s(reference: Beats, beats: Beats) -> np.ndarray:
    pairs = scoring.match(reference.samples, beats.samples, window=round(WINDOW_S * beats.fs))
    mislabelled = pairs.reference[reference.labels[pairs.reference] != beats.labels[pairs.test]]
    return np.sort(
        np.concatenate((reference.times_s[[*mislabelled, *pairs.missed]], beats.times_s[pairs.extra]))
    )


def plot_worst(cases: Sequence[tuple[str, Beats, Beats]], path: Path, count: int = 10) -> None:
    """Two errors of each of the records that have most."""
    import matplotlib.pyplot as plt

    worst = sorted(((wrong_times_s(*case[1:]), *case) for case in cases), key=lambda row: -len(row[0]))[
        :count
    ]
    figure, axes = plt.subplots(count, 2, figsize=(22, 2.4 * count), layout="constrained")
    for pair, (times_s, name, reference, beats) in zip(axes, worst, strict=True):
        for ax, at_s in zip(pair, np.quantile(times_s, (0.3, 0.7), method="nearest"), strict=True):
            ecgsig.report.plot_strip(
                ecgsig.read(DATA / name), beats, start_s=max(at_s - 5, 0), reference=reference, ax=ax
            )
            ax.set_title(f"{name}: {len(times_s)} errors", loc="right")
    with io.atomic(path) as partial:
        figure.savefig(partial, format="png", dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--strips", type=Path, default=Path("out/worst-errors.png"))
    options = parser.parse_args()
    cases = []
    for name, model in cross_validated().held_out.items():
        if name.startswith(WITH_BEATS):
            beats = ecgsig.label(ecgsig.read(DATA / name), model=model)
            cases.append((name, reference_of(DATA / name, beats), beats))
    rows = []
    for database in WITH_BEATS:
        matrices = (scoring.compare(*case[1:]) for case in cases if case[0].startswith(database))
        gross = sum(matrices, scoring.Confusion())
        rows.append([database, *(f"{100 * gross.score(kind).f1:.2f}" for kind in ("QRS", "V", "S"))])
    print_markdown(["Training records of", "QRS F1", "V F1", "S F1"], rows)
    plot_worst(cases, options.strips)
    print(f"The worst records' errors are drawn in {options.strips}.")


if __name__ == "__main__":
    main()
