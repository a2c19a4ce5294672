"""How many labels change when the same signal is stored another way."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ecgsig
from ecgsig import Beats, Model, scoring
from ecgsig.arrays import Floats
from ecgsig.scoring.comparison import WINDOW_S


def steadiness(path: Path, model: Model | None) -> Iterator[tuple[str, float, float]]:
    record = ecgsig.read(path)
    signal, fs = record.read(), record.fs
    whole = ecgsig.label(signal, fs, model=model)
    yield (
        "Labels that change when the first sample is dropped",
        *_changed(whole, _in_files(signal, fs, 0, 1, model)),
    )
    yield "Labels that change in five-minute files", *_changed(whole, _in_files(signal, fs, 300, 0, model))
    if not whole.spans_of("vt", "vf"):
        gained = any(part.spans_of("vt", "vf") for _, part in _in_files(signal, fs, 30, 0, model))
        yield "Records without `vt` or `vf` that gain one in 30 s files", gained, 1


def _in_files(
    signal: Floats, fs: float, seconds: int, first: int, model: Model | None
) -> list[tuple[int, Beats]]:
    """Each file's first sample and its beats. A last one of under half the length is left out."""
    length = round(seconds * fs) or len(signal)
    starts = range(first, len(signal) - length // 2, length)
    return [(start, ecgsig.label(signal[start : start + length], fs, model=model)) for start in starts]


def _changed(whole: Beats, parts: list[tuple[int, Beats]]) -> tuple[int, int]:
    """Among the beats that both find."""
    samples = np.concatenate([start + part.samples for start, part in parts])
    labels = np.concatenate([part.labels for _, part in parts])
    pairs = scoring.match(whole.samples, samples, window=round(WINDOW_S * whole.fs))
    return int(np.sum(whole.labels[pairs.reference] != labels[pairs.test])), len(pairs.test)
