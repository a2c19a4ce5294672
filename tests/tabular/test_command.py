import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread, imsave

from ecgsig import tabular


@pytest.fixture
def csv(blobs, tmp_path):
    frame = pd.DataFrame(blobs[0], columns=["rr_pre", "rr_post", *"cdefg", "$h^$"])
    frame.assign(kind=np.array(["N", "$V^$", "[red]S"])[blobs[1]]).to_csv(tmp_path / "table.csv")
    return tmp_path / "table.csv"


@pytest.fixture
def beats(rng):
    """A table as `ecgsig features` writes it, in which a class can be told only by knowing the record."""
    record = np.arange(800) // 20
    reference = np.array(["N", "V"])[record % 2]
    return pd.DataFrame(
        {
            "record": record + 100,
            "sample": rng.integers(0, 1000, 800) + 1000 * (record % 2),
            "time_s": rng.uniform(size=800) + record % 2,
            "reference": np.where(np.arange(800) % 20 == 0, "", reference),
            "template_source": record < 10,
            **{name: rng.normal(size=40)[record] + rng.normal(0, 0.001, 800) for name in ("width", "height")},
        }
    )


def test_text_report(run, csv):
    status, out, err = run(csv, "--target", "kind", "--models", "c45, KNN", "--folds", 3, "--rank")
    assert status == 0
    assert "150 rows, 8 features, 3 classes" in err
    for words in ("majority", "knn", "Kappa", "ROC area", "Sensitivity", "Specificity", "[red]S", "rr_post"):
        assert words in out


def test_subsets_splits_and_one_class_against_the_rest(run, csv):
    options = ["--subset", "timing=rr_*", "--subset", "noise=c,d", "--split", "50,80", "--repeats", 2]
    _, out, _ = run(csv, "--target", "last", "--models", "knn", "--against-rest", "N", "--json", *options)
    report = json.loads(out)
    assert report["classes"] == ["N", "not N"]
    assert (
        report["models"]["knn [timing] @50%"]["accuracy"]
        > 0.9
        > report["models"]["knn [noise] @50%"]["accuracy"]
    )
    assert np.sum(report["models"]["majority @80%"]["confusion"]) == 60


def test_plots_replace_only_their_own_files_unless_forced(run, csv, tmp_path):
    (theirs := tmp_path / "plots/c45-roc.png").parent.mkdir()
    imsave(theirs, np.eye(3))
    before, options = theirs.read_bytes(), (csv, "--target", "kind", "--models", "c45", "--folds", 2)
    status, _, error = run(*options, "--plots", theirs.parent)
    assert status == 2 and f"{theirs} exists" in error and "--force" in error
    assert list(theirs.parent.iterdir()) == [theirs] and theirs.read_bytes() == before
    assert run(*options, "--plots", theirs.parent, "--force")[0] == 0 and theirs.read_bytes() != before
    assert run(*options, "--plots", theirs.parent)[0] == 0


def test_plots_show_names_as_written(run, csv, tmp_path):
    status, _, _ = run(
        csv, "--target", "kind", "--models", "c45", "--folds", 2, "--plots", tmp_path / "plots"
    )
    names = {"c45-confusion", "c45-roc", "c45-importance", "information-gain-importance"}
    assert (status, {path.stem for path in (tmp_path / "plots").iterdir()}) == (0, names)
    assert all(imread(path).std() > 0.05 for path in (tmp_path / "plots").iterdir())


def test_a_beat_table_is_split_by_record_unasked(run, beats, tmp_path):
    beats.to_csv(tmp_path / "beats.csv", index=False)
    words = (tmp_path / "beats.csv", "--target", "reference", "--models", "knn", "--json")
    report = json.loads(run(*words)[1])
    assert report["features"] == ["width", "height"]
    assert np.sum(report["models"]["knn"]["confusion"]) == 30 * 19
    assert report["models"]["knn"]["accuracy"] < 0.75
    assert json.loads(run(*words, "--groups", "none")[1])["models"]["knn"]["accuracy"] > 0.95


def test_a_table_of_template_sources_alone_is_explained(run, beats, tmp_path):
    beats.assign(template_source=True).to_csv(tmp_path / "beats.csv", index=False)
    status, out, err = run(tmp_path / "beats.csv")
    assert (status, out) == (2, "")
    assert "every record shaped the model's templates" in err


def test_a_failed_model_sets_the_status_and_the_others_are_reported(run, csv, monkeypatch):
    monkeypatch.setattr(tabular.NBTreeClassifier, "_fit", lambda *_: np.zeros(-1))
    status, out, err = run(csv, "--target", "kind", "--models", "nbtree,c45", "--json")
    assert (status, list(json.loads(out)["models"])) == (1, ["majority", "c45"])
    assert "error: nbtree: ValueError" in err


def test_list_names_everything(run):
    status, out, _ = run("--list")
    assert status == 0
    assert {name for names in tabular.describe_names().values() for name in names} <= set(out.split())


@pytest.mark.parametrize(
    "option",
    [
        ("--models", "c46"),
        ("--split", "0.8"),
        ("--subset", "a"),
        ("--against-rest", "Q"),
        ("--selector", "best"),
    ],
)
def test_a_wrong_call_gets_one_line(option, run, csv):
    status, out, err = run(csv, "--target", "kind", *option)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
