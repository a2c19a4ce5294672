import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import ecgsig
from ecgsig.errors import EcgsigError, ModelError
from ecgsig.models import RECIPES
from ecgsig.models.settings import TREES_ALONE, Decisions, Settings
from ecgsig.training import cross_validate, trainer
from ecgsig.training.calibration import fit_calibration
from tests.signals import FS, agreement, write_annotated


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def agreement_on_the_unseen_record(model, annotated):
    record = ecgsig.read(annotated / "c")
    beats = ecgsig.label(record, model=model)
    assert np.sum(beats.labels == "V") > 10
    return agreement(ecgsig.label(record), beats)


def test_the_default_recipe_learns_and_is_repeatable(annotated, cache):
    steps = []
    model = ecgsig.train(
        annotated, records="a,b", cache=cache, progress=lambda done, total: steps.append(done / total)
    )
    found, alike = agreement_on_the_unseen_record(model, annotated)
    assert found > 0.93
    assert alike > 0.85
    assert steps[-1] == 1
    assert [name.split("/")[1] for name in model.training_records] == ["a", "b"]
    assert np.array_equal(ecgsig.train(annotated, records="a,b").calibration, model.calibration)


def test_the_paper_recipe_sees_the_thresholded_vector_alone(paper_model, annotated):
    assert list(paper_model.stages) == ["leads", "arrest", "activity", "beats"]
    assert paper_model.stages["beats"].columns == tuple(f"matches_{x}" for x in paper_model.templates.names)
    assert agreement_on_the_unseen_record(paper_model, annotated)[0] > 0.8


def test_the_paper_recipe_learns_paced_beats_too(sample_signal, tmp_path):
    beats = ecgsig.label(sample_signal, fs=FS)
    paced = beats.labels == "V"
    write_annotated(tmp_path, "a", sample_signal, replace(beats, labels=np.where(paced, "Q", "N")))
    found = ecgsig.label(sample_signal, fs=FS, model=ecgsig.train(tmp_path, recipe="paper"), at=beats.samples)
    assert np.mean(found.labels[paced] == "Q") > 0.5 > np.mean(found.labels[~paced] == "Q")


def test_one_record_is_enough(one_record_model, annotated):
    assert agreement_on_the_unseen_record(one_record_model, annotated)[0] > 0.9


@pytest.mark.parametrize(
    "classifier",
    ["c45", ExtraTreesClassifier(20), make_pipeline(StandardScaler(), LogisticRegression(max_iter=999))],
)
def test_any_classifier_is_saved_and_used(annotated, cache, tmp_path, classifier):
    model = ecgsig.train(annotated, records="a,b", classifier=classifier, cache=cache)
    ecgsig.save_model(model, tmp_path / "my.model")
    with np.load(tmp_path / "my.model", allow_pickle=False) as archive:
        assert "beats.1.estimator" in archive
    assert agreement_on_the_unseen_record(tmp_path / "my.model", annotated)[1] > 0.8


def test_a_classifier_that_cannot_be_stored_is_named(annotated, tmp_path):
    model = ecgsig.train(annotated, recipe="paper", classifier=HistGradientBoostingClassifier(max_iter=2))
    with pytest.raises(ModelError, match=r"cannot store a classifier that holds \w+\."):
        ecgsig.save_model(model, tmp_path / "my.model")
    assert not list(tmp_path.iterdir())


def test_a_second_training_measures_nothing_again(annotated, tmp_path, monkeypatch):
    first = ecgsig.train(annotated, recipe="paper", cache=tmp_path)
    monkeypatch.setattr(trainer, "tabulate", None)
    assert np.array_equal(
        ecgsig.train(annotated, recipe="paper", cache=tmp_path).calibration, first.calibration
    )
    assert ecgsig.train(annotated, recipe="paper", classifier="logistic", cache=tmp_path).stages["beats"]
    with pytest.raises(TypeError, match="not callable"):
        ecgsig.train(
            annotated, recipe=replace(RECIPES["paper"], peaks=RECIPES["default"].peaks), cache=tmp_path
        )


def test_marks_on_the_pvcs_alone_leave_the_other_beats_beats(annotated, tmp_path):
    for name in "ab":
        record = ecgsig.read(annotated / name)
        beats = ecgsig.label(record)
        write_annotated(tmp_path, name, record.read()[:, 0], beats[beats.labels == "V"])
        write_annotated(tmp_path, name * 2, -record.read()[:, 0], beats[beats.labels == "V"])
    (tmp_path / "PATIENTS.csv").write_text("a,1\naa,1\nb,2\nbb,2\n")
    found, alike = agreement_on_the_unseen_record(ecgsig.train(tmp_path), annotated)
    assert found > 0.9
    assert alike > 0.8


def test_own_templates_replace_the_learnt_ones(annotated, tmp_path):
    t = np.linspace(-1, 1, 200)
    np.savez(tmp_path / "mine.npz", N=[900 * np.exp(-((t / 0.05) ** 2))], V=[np.cos(3 * t), np.sin(3 * t)])
    templates = ecgsig.train(annotated, recipe="paper", templates=tmp_path / "mine.npz").templates
    assert templates.names == ["n1", "v1", "v2"]
    t = np.linspace(-1, 1, RECIPES["paper"].templates.length)
    assert np.allclose(templates.shapes[2], (1 + np.sin(3 * t)) / 2, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": "best"}, "no recipe 'best'"),
        ({"classifier": "oracle"}, "oracle"),
        ({"classifier": LinearSVC()}, "with predict_proba"),
        ({"classifier": "c45", "rows": 0}, "rows must be"),
        ({"records": "a,z"}, "no record named z"),
        ({"annotator": "mine"}, r"no \.mine labels"),
        ({"noise": ["absent"]}, "absent"),
        ({"templates": "absent.npz"}, r"absent\.npz cannot be read"),
        ({"templates": {"N": np.eye(9)}}, "named N and V"),
        ({"templates": {"N": np.eye(9), "V": np.ones(9)}}, "V is flat"),
    ],
)
def test_a_wrong_call_names_the_cause(annotated, options, cause):
    with pytest.raises(EcgsigError, match=cause):
        ecgsig.train(annotated, **options)


def test_labelling_never_reads_the_reference(annotated, tmp_path):
    for extension in ("hea", "dat"):
        shutil.copy(annotated / f"a.{extension}", tmp_path)
    (tmp_path / "a.atr").write_text("damaged")
    for folder, out in ((annotated, "one"), (tmp_path, "two")):
        assert ecgsig.label_folder(folder / "a", tmp_path / out).succeeded
    assert (tmp_path / "one/a.beats.csv").read_bytes() == (tmp_path / "two/a.beats.csv").read_bytes()


def test_held_out_answers_cannot_come_from_memory(sample_signal, tmp_path):
    """The labels are random, so only a model that saw a beat can know its label.

    The log odds that are added to the classifier's own blur that memory, so it is shown without them.
    """
    truth = {}
    for name, part in zip("ab", sample_signal.reshape(2, -1), strict=True):
        beats = ecgsig.label(part, fs=FS)
        truth[name] = np.random.default_rng(ord(name)).choice(["N", "V"], len(beats))
        write_annotated(tmp_path / "db", name, part, replace(beats, labels=truth[name]))
    trained = cross_validate(tmp_path / "db", classifier=ExtraTreesClassifier(20))
    alone = Settings(decisions=Decisions(**TREES_ALONE))
    for name, labels in truth.items():
        record, held_out = ecgsig.read(tmp_path / "db" / name), trained.held_out[f"db/{name}"]
        at = ecgsig.detect_peaks(record)
        seen, *unseen = (
            np.corrcoef(ecgsig.label(record, model=x, at=at).probabilities[:, 2], labels == "V")[0, 1]
            for x in (replace(trained.model, settings=alone), replace(held_out, settings=alone), held_out)
        )
        assert seen > 0.5 > 0.2 > max(unseen)
        assert f"db/{name}" not in held_out.training_records


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    true_odds = rng.normal(0, 2, 50_000)
    yes = rng.random(len(true_odds)) < 1 / (1 + np.exp(-true_odds))
    assert fit_calibration(2 * true_odds + 1, yes) == pytest.approx([0.5, -0.5], abs=0.03)
