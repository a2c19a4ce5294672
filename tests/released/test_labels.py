"""A stored model gives the labels that its release gave. None of these files may ever be written again.

Release 0.2.0 trained the ``format-2`` models on five MIT-BIH records: with its defaults, with
``--recipe paper`` and with ``--classifier logistic``. ``shipped`` is its own model, every part of which was
trained for it. ``NAME.labels.npz`` holds the beats that the model's release found, as the steps between them.
"""

from pathlib import Path

import numpy as np
import pytest

import ecgsig
from ecgsig.scoring import match

HERE = Path(__file__).parent
MODELS = ("format-1", *(f"format-2.{kind}" for kind in ("default", "paper", "classifier", "shipped")))
LEAST_SHARE = 0.995


def kept_and_released(model, name, path):
    """How many of the release's beats are found with the same label, and how many beats either has."""
    with np.load(HERE / f"{model}.labels.npz") as released:
        samples, labels = released[f"{name}.steps"].cumsum(), released[f"{name}.labels"].astype(str)
    beats = ecgsig.label(ecgsig.read(path), model=HERE / f"{model}.model")
    pairs = match(samples, beats.samples, window=round(0.15 * beats.fs))
    return np.sum(labels[pairs.reference] == beats.labels[pairs.test]), len(samples) + len(pairs.extra)


@pytest.mark.parametrize("model", MODELS)
def test_on_the_bundled_sample(model):
    kept, released = kept_and_released(model, "sample", ecgsig.SAMPLE)
    assert kept >= LEAST_SHARE * released > 400


@pytest.mark.parametrize("model", MODELS)
def test_on_nine_holter_recordings(database, model):
    with np.load(HERE / f"{model}.labels.npz") as released:
        names = [key.removesuffix(".steps") for key in released if "/" in key and key.endswith(".steps")]
    paths = [database(name.split("/")[0]) / name.split("/")[1] for name in names]
    kept, released = np.sum([kept_and_released(model, *x) for x in zip(names, paths, strict=True)], axis=0)
    assert kept >= LEAST_SHARE * released > 20_000
