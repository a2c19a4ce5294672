"""A format-1 model answers as it did in release 0.1.0. Neither of its two files may ever be written again.

``format-1.model`` was trained on the bundled sample. ``format-1.answers.npz`` holds what that release gave
each of its stages, and the beats that came out, for the input below.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ecgsig
from ecgsig.labelling import peaks
from tests.signals import FS, two_leads

HERE = Path(__file__).parent
STAGES = ("peaks", "peaks_in_context", "beats", "af")


class Recorder:
    def __init__(self, classifier):
        self.classifier, self.matrix = classifier, None

    def log_odds(self, matrix):
        self.matrix = matrix.copy()
        return self.classifier.log_odds(matrix)


def answers_for(signal):
    model = ecgsig.load_model(HERE / "format-1.model")
    stages = {x: replace(s, classifiers=tuple(map(Recorder, s.classifiers))) for x, s in model.stages.items()}
    beats = ecgsig.label(two_leads(signal[: 70 * FS]), fs=FS, model=replace(model, stages=stages))
    return {
        **{name: stages[name].classifiers[0].matrix for name in STAGES},
        **{f"{name}.columns": np.array(stages[name].columns) for name in STAGES},
        **{x: getattr(beats, x) for x in ("samples", "labels", "confidence", "probabilities", "traits")},
    }


@pytest.fixture(scope="module")
def now(sample_signal, released):
    """With the peaks where that release put them. Placement is no part of a model, and has moved a little."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(peaks, "place_on_r_waves", lambda *_: released["samples"])
        return answers_for(sample_signal)


@pytest.fixture(scope="module")
def released():
    with np.load(HERE / "format-1.answers.npz") as archive:
        return dict(archive)


@pytest.mark.parametrize("stage", STAGES)
def test_every_column_keeps_its_meaning(now, released, stage):
    """Another processor rounds differently, which can tip a few beats to another lookalike or tree branch."""
    assert now[f"{stage}.columns"].tolist() == released[f"{stage}.columns"].tolist()
    kept = np.isclose(now[stage], released[stage], rtol=2e-3, atol=2e-3, equal_nan=True).mean(axis=1)
    assert released[f"{stage}.columns"][kept < 0.97].tolist() == []


def test_the_same_beats_are_found_and_labelled_alike(sample_signal, released):
    found = answers_for(sample_signal)
    assert np.array_equal(found["labels"], released["labels"])
    assert np.quantile(np.abs(found["samples"] - released["samples"]), 0.95) <= 2


def test_the_answers_are_the_same(now, released):
    assert np.array_equal(now["labels"], released["labels"])
    assert {"N", "V"} <= set(now["labels"])
    for name in ("probabilities", "confidence", "traits"):
        assert np.isclose(now[name], released[name], rtol=0, atol=1e-3).mean() >= 0.97
    assert np.allclose(now["probabilities"], released["probabilities"], rtol=0, atol=0.05)
