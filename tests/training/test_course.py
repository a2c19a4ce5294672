import shutil

import numpy as np
import pytest

import ecgsig
from ecgsig.errors import EcgsigError
from ecgsig.models import RECIPES
from ecgsig.training.calibration import fit_calibration
from ecgsig.training.folds import EVERYTHING, Answers, Task, cross_fit
from ecgsig.training.learners import Boosting
from tests.signals import agreement


def agreement_on_the_unseen_record(model, annotated):
    record = ecgsig.read(annotated / "c")
    beats = ecgsig.label(record, model=model)
    assert np.sum(beats.labels == "V") > 10
    return agreement(ecgsig.label(record), beats)


def test_the_default_recipe_learns_and_is_repeatable(annotated):
    steps = []
    model = ecgsig.train(annotated, records="a,b", progress=lambda done, total: steps.append(done / total))
    found, alike = agreement_on_the_unseen_record(model, annotated)
    assert found > 0.93
    assert alike > 0.85
    assert steps[-1] == 1
    assert [name.split("/")[1] for name in model.training_records] == ["a", "b"]
    assert np.array_equal(ecgsig.train(annotated, records="a,b").calibration, model.calibration)


def test_the_paper_recipe_sees_the_thresholded_vector_alone(paper_model, annotated):
    assert list(paper_model.stages) == ["beats"]
    assert paper_model.stages["beats"].columns == tuple(f"matches_{x}" for x in paper_model.templates.names)
    assert agreement_on_the_unseen_record(paper_model, annotated)[0] > 0.8


def test_one_record_is_enough(annotated):
    assert agreement_on_the_unseen_record(ecgsig.train(annotated / "a"), annotated)[0] > 0.9


@pytest.mark.parametrize("classifier", ["c45", "logistic"])
def test_a_tabular_classifier_is_saved_and_used(annotated, tmp_path, classifier):
    model = ecgsig.train(annotated, records="a,b", classifier=classifier)
    ecgsig.save_model(model, tmp_path / "my.model")
    with np.load(tmp_path / "my.model", allow_pickle=False) as archive:
        assert "beats.1.estimator" in archive
    assert agreement_on_the_unseen_record(tmp_path / "my.model", annotated)[1] > 0.8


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


def test_out_of_fold_answers_cannot_come_from_memory():
    """The targets are random, so only a classifier that saw a row can know its answer."""
    rng, asked = np.random.default_rng(0), []
    tables = [{name: rng.normal(size=100) for name in "xyz"} for _ in range(4)]
    answers = [Answers(fold, rng.integers(2, size=100), np.ones(100, np.float32)) for fold in range(4)]
    task = Task(Boosting(rounds=60, leaves=30, rows=1000, rate=0.5, column_share=1))
    stage, held_out = cross_fit(lambda fold: asked.append(fold) or tables, answers, [task])
    truth = np.array([answer.targets for answer in answers])
    assert np.mean((np.concatenate([stage.predict(table, (100,)) for table in tables]) > 0) == truth) > 0.95
    assert np.mean((np.concatenate(held_out) > 0) == truth) < 0.6
    assert sorted(asked) == [EVERYTHING, 0, 1, 2, 3]


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    true_odds = rng.normal(0, 2, 50_000)
    yes = rng.random(len(true_odds)) < 1 / (1 + np.exp(-true_odds))
    assert fit_calibration(2 * true_odds + 1, yes) == pytest.approx([0.5, -0.5], abs=0.03)
