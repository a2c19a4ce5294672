"""A network for each fold, so that the trees learn how far it can be trusted on patients it has not seen."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np

from ecgsig.errors import InputError
from ecgsig.features.network import Network
from ecgsig.models.model import Model
from ecgsig.training.cache import Entry
from ecgsig.training.fitting import EVERYTHING, Tables, in_parallel
from ecgsig.training.sequences import BEATS, SEQUENCES, Sequences
from ecgsig.training.tables import load_tables

_PASSES = 8  # Over the beats. More than the most steps gained nothing in cross-validation.
_STEPS = (50, 6000)


def check_torch() -> None:
    if find_spec("torch") is None:
        raise InputError("fitting the network needs PyTorch; install ecgsig's 'network' extra")


def fit_networks(tables: Tables, models: Mapping[int, Model], scratch: Path) -> dict[int, Network]:
    parts = in_parallel(_sequences, [(entry, fold, models[EVERYTHING]) for fold, entry in tables])
    sequences = Sequences.join([x for part in parts for x in part])
    steps = int(np.clip(_PASSES * sequences.beats.sum() / (SEQUENCES * BEATS), *_STEPS))
    with TemporaryDirectory(dir=scratch) as folder:
        joblib.dump(sequences, file := Path(folder) / "sequences")
        del sequences
        fitted = in_parallel(_fit, [(file, fold, steps) for fold in models], prefer="processes")
        return dict(zip(models, fitted, strict=True))


def _sequences(entry: Entry, fold: int, model: Model) -> Iterable[Sequences]:
    return [Sequences.of(example, fold) for example in load_tables(entry, "beats", model)]


def _fit(file: Path, fold: int, steps: int) -> Network:
    from ecgsig.training.network import fit_network

    return fit_network(joblib.load(file, mmap_mode="r").batches(steps, without_fold=fold), steps)
