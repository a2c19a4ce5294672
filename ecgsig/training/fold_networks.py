"""A network for each fold, so that the trees learn how far it can be trusted on patients it has not seen."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib

from ecgsig.errors import InputError
from ecgsig.layers import Layers
from ecgsig.models.model import Model
from ecgsig.training.batches import Batches
from ecgsig.training.beat_batches import BeatBatches
from ecgsig.training.cache import Entry
from ecgsig.training.fitting import Tables, in_parallel
from ecgsig.training.signal_batches import SignalBatches
from ecgsig.training.tables import load_tables

_BATCHES: dict[str, type[Batches]] = {"seconds": SignalBatches, "beats": BeatBatches}


def check_torch() -> None:
    if find_spec("torch") is None:
        raise InputError("fitting the networks needs PyTorch; install ecgsig's 'network' extra")


def fit_networks(name: str, tables: Tables, models: Mapping[int, Model], scratch: Path) -> dict[int, Layers]:
    """Those that read the table ``name``."""
    parts = in_parallel(_examples, [(name, entry, fold, models[fold]) for fold, entry in tables])
    batches = _BATCHES[name].join([x for part in parts for x in part])
    with TemporaryDirectory(dir=scratch) as folder:
        joblib.dump(batches, file := Path(folder) / "batches")
        del batches
        # All at once, since five fits in turn would leave one of two cores idle. They share the file.
        fitted = in_parallel(_fit, [(file, fold) for fold in models], prefer="processes", jobs=len(models))
        return dict(zip(models, fitted, strict=True))


def _examples(name: str, entry: Entry, fold: int, model: Model) -> list[Batches]:
    examples = load_tables(entry, name, model)
    return [_BATCHES[name].of(replace(x, table=model.judge(name, x.table)), fold) for x in examples]


def _fit(file: Path, fold: int) -> Layers:
    from ecgsig.training.network import fit_network

    return fit_network(joblib.load(file, mmap_mode="r"), without_fold=fold)
