"""A stored model keeps its own parts and the meaning of its columns. No fixture may ever be written again.

``format-1.model`` was trained on the bundled sample. ``format-1.answers.npz`` holds what release 0.1.0 gave
each of its stages, and the beats that came out, for the input below.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import ecgsig
from ecgsig.models.stages import SAFETY_STAGES
from tests.released.test_labels import MODELS
from tests.signals import FS, agreement, two_leads

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def released():
    with np.load(HERE / "format-1.answers.npz") as archive:
        return dict(archive)


@pytest.fixture(scope="module")
def signal(sample_signal):
    return two_leads(sample_signal[: 70 * FS])


def test_the_same_beats_are_found_and_labelled_alike(signal, released):
    found = ecgsig.label(signal, fs=FS, model=HERE / "format-1.model")
    assert np.array_equal(found.labels, released["labels"])
    assert {"N", "V"} <= set(found.labels)
    assert np.quantile(np.abs(found.samples - released["samples"]), 0.95) <= 2


@pytest.mark.parametrize("name", MODELS)
def test_every_part_that_its_owner_trained_is_kept_and_the_rest_follow_the_shipped_model(name):
    model, shipped = ecgsig.load_model(HERE / f"{name}.model"), ecgsig.load_model()
    with np.load(HERE / f"{name}.model") as stored:
        own = {key.split(".")[0] for key in stored if key.endswith(".probe")}
        own -= set() if name == "format-2.shipped" else set(SAFETY_STAGES)  # It borrowed none.
        assert own == model.stages.keys() - {*model.borrowed, "released_quality"}
        if "leads.probe" in stored and "leads" not in own:  # Its own stages were fitted to this quality.
            quality = model.stages["released_quality"].log_odds(stored["leads.probe"])
            assert quality[0] == pytest.approx(stored["leads.probe_answers"][1], abs=1e-3)
        for stage in own:
            answers = model.stages[stage].log_odds(stored[f"{stage}.probe"])
            assert answers == pytest.approx(stored[f"{stage}.probe_answers"], abs=1e-3)
        assert np.array_equal(model.calibration, stored["calibration"])
        assert np.array_equal(model.templates.shapes, stored["templates"])
    assert all(model.stages[stage] is shipped.stages[stage] for stage in model.borrowed)


def test_safety_stages_of_its_own_are_kept(tmp_path, signal):
    """With other probes, these stages are no longer copies of those that 0.2.0 shipped."""
    with np.load(HERE / "format-2.shipped.model") as stored:
        parts = {key: value[..., ::-1] if ".probe" in key else value for key, value in stored.items()}
    with (tmp_path / "own.model").open("wb") as file:
        np.savez(file, **parts)
    model = ecgsig.load_model(tmp_path / "own.model")
    stored_columns = {x["name"]: x["columns"] for x in json.loads(parts["header"].tobytes())["stages"]}
    assert model.borrowed == ("activity", "templates", "atria")
    assert list(model.stages["ventricular_rhythm"].columns) == stored_columns["ventricular_rhythm"]
    own, lent = (ecgsig.label(signal, fs=FS, model=x) for x in (model, HERE / "format-2.shipped.model"))
    assert min(agreement(own, lent)) > 0.99


@pytest.mark.parametrize("name", MODELS)
def test_it_is_saved_again_without_loss(name, signal, tmp_path):
    ecgsig.save_model(ecgsig.load_model(HERE / f"{name}.model"), tmp_path / "again.model")
    before, after = (
        ecgsig.label(signal, fs=FS, model=x) for x in (HERE / f"{name}.model", tmp_path / "again.model")
    )
    assert np.array_equal(before.probabilities, after.probabilities)
