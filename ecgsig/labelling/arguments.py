"""What the public functions accept as a recording, a model and positions."""

import os

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Positions
from ecgsig.errors import InputError
from ecgsig.models.model import Model
from ecgsig.models.model_file import load_model
from ecgsig.record import Record

ModelLike = Model | str | os.PathLike[str] | None


def as_record(recording: Record | ArrayLike, fs: float | None) -> Record:
    if isinstance(recording, Record):
        if fs is not None and fs != recording.fs:
            raise InputError(f"{recording.name} is sampled at {recording.fs:g} Hz; leave out fs={fs}")
        return recording
    if isinstance(recording, str | os.PathLike):
        raise InputError(f"{recording} is a path; pass ecgsig.read(path) instead")
    if fs is None:
        raise InputError("an array states no sampling rate; pass fs, in hertz")
    return Record.from_array(recording, fs=fs)


def as_model(model: ModelLike) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def as_positions(at: ArrayLike, record: Record) -> Positions:
    given = np.asarray(at)
    if given.ndim != 1 or given.dtype.kind not in "iuf" or np.any(given != np.floor(given)):
        raise InputError(f"{record.name}: at must be a list of whole sample positions")
    if np.any(given[1:] < given[:-1]) or np.any((given < 0) | (given >= record.length)):
        raise InputError(f"{record.name}: at must be in time order, and within its {record.length} samples")
    return given.astype(np.int64)
