"""For a record of the training set, a model that never saw its patient."""

import argparse
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.databases import DATA
from ecgsig import Model, load_model
from ecgsig.scoring.splits import DS1, DS2, SVDB_EVEN


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sets", default="ds1,svdb,incartdb,ds2", help="Which of these four to measure.")
    parser.add_argument(
        "--folds",
        type=Path,
        help="A pickle of your own, of what ecgsig.training.cross_validate returned. Each training record\n"
        "then gets the model that held it out. Default: the shipped model for all.",
    )
    return parser


def model_chooser(folds: Path | None) -> Callable[[Path], Model]:
    held_out = pickle.loads(folds.read_bytes()).held_out if folds else {}
    return lambda path: held_out.get(f"{path.parent.name}/{path.name}") or load_model()


def record_sets(names: str) -> Iterator[tuple[str, list[Path]]]:
    incart = sorted(path.stem for path in (DATA / "incartdb").glob("*.hea"))
    sets = {
        "ds1": ("mitdb", DS1),
        "ds2": ("mitdb", DS2),
        "svdb": ("svdb", SVDB_EVEN),
        "incartdb": ("incartdb", incart),
    }
    for name in names.split(","):
        folder, records = sets[name]
        yield name, [DATA / folder / record for record in records]
