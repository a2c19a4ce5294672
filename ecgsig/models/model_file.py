"""The model file: a NumPy ``.npz`` archive of plain arrays and one JSON header. It holds no pickle."""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from dataclasses import asdict, fields
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from stat import S_ISREG
from typing import Any

import numpy as np

from ecgsig import io
from ecgsig.checked import checked
from ecgsig.errors import ModelError
from ecgsig.features.class_templates import MATCH_COLUMNS, Templates
from ecgsig.features.network import NETWORK, BeatNetwork
from ecgsig.features.signal_network import SignalNetwork
from ecgsig.layers import Layers
from ecgsig.models.decoder import ACTIVITY, RHYTHM, Decoder
from ecgsig.models.earlier.migration import migrated
from ecgsig.models.estimators import Estimator
from ecgsig.models.forest import Forest
from ecgsig.models.model import Classifier, Model, Stage, borrowing
from ecgsig.models.settings import Settings
from ecgsig.models.stages import CLASS_TASKS, STAGE_KINDS, STAGE_OUTPUTS
from ecgsig.paths import PathLike, as_path

FORMAT = "ecgsig-model"
VERSION = 3
SHIPPED = Path(__file__).parents[1] / "data" / "default.model"

_MOST_BYTES = 1 << 30
_PROBE_TOLERANCE = 0.01  # In log odds.


@checked
def save_model(model: Model, path: PathLike) -> None:
    """Write a model, whole or not at all.

    Parameters
    ----------
    model
        The result of `train` or `adapt`.
    path
        The file to write, which ``ecgsig label --model`` and `load_model` read.

    Examples
    --------
    >>> import ecgsig
    >>> ecgsig.save_model(ecgsig.load_model(), "my.model")
    """
    arrays: dict[str, Any] = {"templates": model.templates.shapes, "calibration": model.calibration}
    for table, network in model.networks.items():
        if table != "seconds" or "arrest" not in model.borrowed:
            arrays |= {f"network.{table}.{name}": layer for name, layer in network.layers.items()}
    for name, decoder in model.decoders.items():
        if name not in model.borrowed:
            arrays |= {f"decoder.{name}.{part}": array for part, array in vars(decoder).items()}
    stages = []
    for name, stage in model.stages.items():
        if name in model.borrowed:
            continue
        arrays |= {f"{name}.probe": stage.probe, f"{name}.probe_answers": stage.log_odds(stage.probe)}
        kinds = []
        for number, classifier in enumerate(stage.classifiers):
            kind, parts = _take_apart(classifier)
            arrays |= {f"{name}.{number}.{part}": array for part, array in parts.items()}
            kinds.append(kind)
        stages.append({"name": name, "classifiers": kinds, "columns": stage.columns})
    header = {
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(model.settings),
        "template_labels": model.templates.labels.tolist(),
        "stages": stages,
        "borrowed": model.borrowed,
        "training_records": dict(model.training_records),
        "inherited_records": dict(model.inherited_records),
    }
    with io.atomic(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
        if file.tell() > _MOST_BYTES:
            raise ModelError(f"{path} would be over 1 GB, the limit for a model; choose a smaller classifier")


def load_model(path: PathLike | None = None) -> Model:
    """Read a model, and check that it still answers as it did when it was saved.

    Parameters
    ----------
    path
        The model file. The shipped model by default.

    Returns
    -------
    Model
        Pass it to `label`.

    Examples
    --------
    >>> import ecgsig
    >>> "mitdb/208" in ecgsig.load_model().training_records
    True
    """
    file = SHIPPED if path is None else as_path(path)
    try:
        status = file.stat()
        if not S_ISREG(status.st_mode) or status.st_size > _MOST_BYTES:
            raise ModelError(f"{file} is not an ecgsig model, which is a file of at most 1 GB")
        return _load(file.absolute(), status.st_ino, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise ModelError(f"{file} cannot be read: {error.strerror}") from None


@lru_cache(maxsize=4)
def _load(file: Path, *_changes_with_the_file: int) -> Model:
    content = file.read_bytes()
    if not zipfile.is_zipfile(BytesIO(content)):
        raise ModelError(f"{file} is not an ecgsig model, or is cut short; `ecgsig train` makes one")
    try:
        with np.load(BytesIO(content), allow_pickle=False) as archive:
            return _put_together(archive, hashlib.sha256(content).hexdigest())
    except ModelError as error:
        raise ModelError(f"{file}: {error}") from None
    except Exception as error:
        # Damage shows as any of a dozen exceptions from zipfile, zlib, json and numpy.
        raise ModelError(f"{file} is a damaged model ({type(error).__name__}: {error})") from None


def _put_together(archive: Any, digest: str) -> Model:
    if sum(member.file_size for member in archive.zip.infolist()) > _MOST_BYTES:
        raise ModelError("it unpacks to more than 1 GB, the limit for a model")
    header = json.loads(archive["header"].tobytes()) if "header" in archive else {}
    if header.get("format") != FORMAT:
        raise ModelError("it is not an ecgsig model; `ecgsig train` makes one")
    if header["version"] > VERSION:
        raise ModelError(f"its format is version {header['version']}; upgrade ecgsig to read it")
    if header["version"] < VERSION:
        header, archive = migrated(header, archive, load_model())
    settings = Settings.from_dict(header["settings"])
    templates = Templates(archive["templates"].astype(np.float32), np.array(header["template_labels"], str))
    calibration = archive["calibration"].astype(np.float32)
    if templates.shapes.shape != (len(templates.labels), settings.templates.length):
        raise ValueError("its templates do not match its settings")
    if (
        calibration.shape != (len(CLASS_TASKS), 2)
        or not np.isfinite([*calibration.flat, *templates.shapes.flat]).all()
    ):
        raise ValueError("its calibration or templates are not valid")
    networks = dict(_networks(archive))
    if "beats" not in networks and any(settings.decisions.network_shares):
        raise ValueError("it has no network, though its settings need one")
    stages = {entry["name"]: _stage(archive, entry["name"], entry) for entry in header["stages"]}
    own, inherited = dict(header["training_records"]), dict(header["inherited_records"])
    decoders = dict(_decoders(archive))
    model = Model(settings, templates, stages, calibration, own, networks, inherited, decoders, (), digest)
    _check_order(list(stages))
    if header["borrowed"]:
        model = borrowing(model, load_model(), header["borrowed"])
    _check_columns(model)
    return model


def _decoders(archive: Any) -> Iterator[tuple[str, Decoder]]:
    for name, states in (("activity", ACTIVITY), ("rhythm", RHYTHM)):
        if f"decoder.{name}.costs" in archive:
            decoder = Decoder(*(archive[f"decoder.{name}.{x.name}"].astype(float) for x in fields(Decoder)))
            if not decoder.is_sound(len(states)):
                raise ValueError(f"its decoder of the {name} is not valid")
            yield name, decoder


def _networks(archive: Any) -> Iterator[tuple[str, Layers]]:
    for table, kind in (("seconds", SignalNetwork), ("beats", BeatNetwork)):
        prefix = f"network.{table}."
        keys = [key for key in archive if key.startswith(prefix)]
        if layers := {key.removeprefix(prefix): archive[key].astype(np.float32) for key in keys}:
            if not kind(layers).is_sound():
                raise ValueError("its network is not valid")
            yield table, kind(layers)


def _check_order(names: list[str]) -> None:
    if names != sorted(names, key=list(STAGE_KINDS).index):
        raise ValueError("a stage of it comes before the one that gives its columns")


def _check_columns(model: Model) -> None:
    """Refuse now what would otherwise fail on every record."""
    given: set[str] = set()
    for name, stage in model.stages.items():
        kind = STAGE_KINDS[name]
        known = {*kind.columns, *kind.registry} - {*MATCH_COLUMNS} | {*model.templates.match_columns}
        if unknown := [column for column in stage.columns if column not in known]:
            raise ModelError(
                f"its stage {name} reads the column {unknown[0]!r}, which this release does not "
                "compute; upgrade ecgsig, or train it again"
            )
        roots = kind.registry.roots(stage.columns)
        if kind.table not in model.networks and not roots.isdisjoint(("network", *NETWORK)):
            raise ValueError(f"its stage {name} reads a network that it lacks")
        if missing := (roots & STAGE_OUTPUTS) - given:
            raise ValueError(f"its stage {name} comes before the one that gives {min(missing)}")
        given.update(kind.outputs)
    if not {"leads", "arrest", "activity", "beats"} <= model.stages.keys() or len(model.decoders) < 2:
        raise ValueError("it lacks a stage or a decoder that every model has")


def _stage(archive: Any, name: str, header: dict[str, Any]) -> Stage:
    if name not in STAGE_KINDS:
        raise ModelError(f"it has a stage {name!r}, which this release lacks; upgrade ecgsig")
    columns = tuple(map(str, header["columns"]))
    probe = np.ascontiguousarray(archive[f"{name}.probe"], np.float32)
    kinds = header["classifiers"]
    if probe.ndim != 2 or len(probe) != len(columns) or len(kinds) != len(STAGE_KINDS[name].outputs):
        raise ValueError(f"the parts of its stage {name} do not match")
    classifiers = (_classifier(archive, f"{name}.{i}", kind, len(columns)) for i, kind in enumerate(kinds))
    stage = Stage(columns, tuple(classifiers), probe)
    if not np.allclose(
        stage.log_odds(probe), archive[f"{name}.probe_answers"], atol=_PROBE_TOLERANCE, rtol=0
    ):
        raise ModelError(
            "it no longer gives the answers it was saved with, so a library has changed; train it again"
        )
    return stage


def _classifier(archive: Any, key: str, kind: str, columns: int) -> Classifier:
    if kind == "scikit-learn":
        from ecgsig import tabular

        used = archive.get(f"{key}.columns", np.arange(columns))  # Version 1 gave it all of them.
        return Estimator(tabular.loads(archive[f"{key}.estimator"].tobytes()), used)
    forest = Forest(**{field.name: archive[f"{key}.{field.name}"] for field in fields(Forest)})
    if kind != "forest" or not forest.is_sound(columns):
        raise ValueError(f"its classifier {key} is not valid")
    return forest


def _take_apart(classifier: Classifier) -> tuple[str, dict[str, Any]]:
    if isinstance(classifier, Estimator):
        from ecgsig import tabular

        stored = np.frombuffer(tabular.dumps(classifier.fitted), np.uint8)
        return "scikit-learn", {"estimator": stored, "columns": classifier.columns}
    assert isinstance(classifier, Forest)
    return "forest", asdict(classifier)
