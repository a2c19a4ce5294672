"""What the public functions accept as a recording, a model and positions."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Positions
from ecgsig.errors import InputError, NoEcgError
from ecgsig.io.kinds import kind_of
from ecgsig.io.leads import choose_leads
from ecgsig.models.model import Model
from ecgsig.models.model_file import load_model
from ecgsig.paths import PathLike
from ecgsig.record import Record

ModelLike = Model | PathLike | None


def as_record(recording: Record | ArrayLike, fs: float | None) -> Record:
    if isinstance(recording, Record):
        if fs is not None and fs != recording.fs:
            raise InputError(f"{recording.name} is sampled at {recording.fs:g} Hz; leave out fs={fs}")
        return recording
    if isinstance(recording, str | os.PathLike):
        raise InputError(f"{recording} is a path; pass ecgsig.read(path) instead")
    if fs is None:
        raise InputError("an array states no sampling rate; pass fs, in hertz")
    if not hasattr(recording, "columns"):
        return Record.from_array(recording, fs=fs)
    return _from_frame(recording, fs)


def _from_frame(frame: Any, fs: float) -> Record:
    """The leads that a file with those headings would give."""
    names = [str(name) for name in frame.columns]
    if all(kind_of(name) == "other" for name in names):
        raise NoEcgError(
            f"the data frame holds no ECG (columns: {', '.join(names[:40])}); if one is, pass its values"
        )
    chosen = choose_leads("the data frame", names, [""] * len(names))
    columns = (
        frame[[frame.columns[i] for i in chosen]]
        if len(set(names)) == len(names)
        else frame.iloc[:, [*chosen]]
    )
    return replace(Record.from_array(columns, fs=fs), leads=tuple(chosen.values()))


def as_model(model: ModelLike) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def as_positions(at: ArrayLike, record: Record) -> Positions:
    given = np.asarray(at)
    if given.ndim != 1 or given.dtype.kind not in "iuf" or np.any(given != np.floor(given)):
        raise InputError(f"{record.name}: at must be a list of whole sample positions")
    if np.any(given[1:] < given[:-1]) or np.any((given < 0) | (given >= record.length)):
        raise InputError(f"{record.name}: at must be in time order, and within its {record.length} samples")
    return given.astype(np.int64)
