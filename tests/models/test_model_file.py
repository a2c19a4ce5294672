import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ecgsig
from ecgsig.errors import ModelError
from ecgsig.models import Settings
from ecgsig.models.model_file import SHIPPED
from ecgsig.scoring.splits import TRAINING


def rewritten(path, header=None, **arrays):
    """The shipped model with some of its parts replaced."""
    with np.load(SHIPPED) as archive:
        parts = dict(archive)
    text = json.dumps(json.loads(parts["header"].tobytes()) | (header or {}))
    parts["header"] = np.frombuffer(text.encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **(parts | {name: change(parts[name]) for name, change in arrays.items()}))
    return path


def test_the_shipped_model_is_small_and_learnt_from_the_training_records_alone():
    model = ecgsig.load_model()
    assert SHIPPED.stat().st_size < 5e6
    assert model.settings == Settings()
    names = set(model.training_records)
    assert {x for x in names if x.startswith(tuple(TRAINING))} == {
        f"{db}/{x}" for db, xs in TRAINING.items() for x in xs
    }
    assert not any(name.startswith(("nstdb", "ludb", "signals")) for name in names)


def test_a_saved_model_labels_as_before(tmp_path, sample_signal):
    ecgsig.save_model(ecgsig.load_model(), tmp_path / "copy.model")
    before, after = (ecgsig.label(sample_signal, fs=360, model=x) for x in (None, tmp_path / "copy.model"))
    assert np.array_equal(before.probabilities, after.probabilities)


@pytest.mark.parametrize(
    ("header", "arrays", "cause"),
    [
        ({"version": 4}, {}, "version 4; upgrade"),
        ({"format": "other"}, {}, "not an ecgsig model"),
        ({"stages": {}}, {}, "damaged"),
        ({}, {"templates": lambda x: x[:, :-1]}, "templates do not match"),
        ({}, {"calibration": lambda x: x * np.nan}, "calibration"),
        ({}, {"decoder.rhythm.costs": lambda x: x[1:]}, "decoder of the rhythm"),
        ({}, {"beats.1.column": lambda x: x + 10_000}, "classifier beats.1 is not valid"),
        ({}, {"beats.1.value": lambda x: x * 1.1}, "no longer gives the answers"),
    ],
)
def test_a_model_that_cannot_be_trusted_is_refused(tmp_path, header, arrays, cause):
    with pytest.raises(ModelError, match=f"my.model.*{cause}"):
        ecgsig.load_model(rewritten(tmp_path / "my.model", header, **arrays))


@pytest.mark.parametrize("change", [lambda x: x[1:], lambda x: x * np.nan], ids=["shape", "NaN"])
def test_a_damaged_network_is_refused(tmp_path, change):
    with pytest.raises(ModelError, match="network is not valid"):
        ecgsig.load_model(rewritten(tmp_path / "bad.model", **{"network.beats.beat": change}))


@pytest.mark.parametrize(("kept", "cause"), [("seconds", "no network"), ("beats", "arrest reads a network")])
def test_a_model_that_lacks_a_network_is_refused(tmp_path, kept, cause):
    model = ecgsig.load_model()
    ecgsig.save_model(replace(model, networks={kept: model.networks[kept]}), tmp_path / "bad.model")
    with pytest.raises(ModelError, match=cause):
        ecgsig.load_model(tmp_path / "bad.model")


def stages_of_the_shipped_model():
    with np.load(SHIPPED) as archive:
        return json.loads(archive["header"].tobytes())["stages"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda stages: stages[-1]["columns"].__setitem__(3, "u_wave"), "reads the column 'u_wave'"),
        (lambda stages: stages[0].update(name="oracle"), "a stage 'oracle'"),
        (lambda stages: stages.reverse(), "comes before the one that gives"),
    ],
)
def test_what_this_release_cannot_run_is_refused_on_loading(tmp_path, change, cause):
    change(stages := stages_of_the_shipped_model())
    with pytest.raises(ModelError, match=f"my.model.*{cause}"):
        ecgsig.load_model(rewritten(tmp_path / "my.model", {"stages": stages}))


@pytest.mark.parametrize(
    "decision",
    [{"class_weights": (1, 1, 1e-6, 1, 1)}, {"least_beat_chance": 0.999}, {"network_shares": (0,) * 3}],
)
def test_a_model_holds_its_own_thresholds_and_weights(tmp_path, sample_signal, decision):
    model = ecgsig.load_model()
    settings = replace(model.settings, decisions=replace(model.settings.decisions, **decision))
    ecgsig.save_model(replace(model, settings=settings), tmp_path / "my.model")
    assert ecgsig.load_model(tmp_path / "my.model").settings == settings
    before, after = (ecgsig.label(sample_signal, fs=360, model=x) for x in (None, tmp_path / "my.model"))
    assert not np.array_equal(before.confidence, after.confidence)


def test_loading_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    (tmp_path / "pickle.model").write_bytes(pickle.dumps(Trap()))
    for path in (tmp_path / "pickle.model", rewritten(tmp_path / "my.model", templates=lambda _: [Trap()])):
        with pytest.raises(ModelError):
            ecgsig.load_model(path)
    assert not (tmp_path / "sprung").exists()


def test_a_missing_file_or_a_folder(tmp_path):
    with pytest.raises(ModelError, match=r"absent\.model cannot be read"):
        ecgsig.load_model(tmp_path / "absent.model")
    with pytest.raises(ModelError, match="not an ecgsig model"):
        ecgsig.load_model(tmp_path)


@pytest.mark.parametrize("seed", range(20))
def test_a_cut_or_overwritten_file_is_refused(tmp_path, seed):
    content = SHIPPED.read_bytes()
    at = int(np.random.default_rng(seed).integers(len(content) * 0.9))
    (tmp_path / "my.model").write_bytes(content[:at] + (b"\xa5" * 200 + content[at + 200 :]) * (seed % 2))
    with pytest.raises(ModelError, match=r"my\.model"):
        ecgsig.load_model(tmp_path / "my.model")
