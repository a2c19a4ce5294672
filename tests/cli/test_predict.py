import numpy as np
import pandas as pd
import pytest

from ecgsig import tabular
from ecgsig.cli import main


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main([str(x) for x in arguments])
    return ending.value.code


def measured(seed, warning):
    """Like a table of `ecgsig measure`, with a diagnosis beside it."""
    rng, wide = np.random.default_rng(seed), np.arange(40) % 2 == 0
    return pd.DataFrame(
        {
            "record": [f"r{i}" for i in range(40)],
            **{"status": "ok", "reason": "", "warnings": np.where(wide, warning, "Other words.")},
            "median_label": rng.choice(["N", "S"], 40),
            "qrs_ms": rng.normal(90 + 60 * wide, 5),
            "rate_bpm": rng.normal(70, 9, 40),
            "diagnosis": np.where(wide, "block", "=normal"),
        }
    )


@pytest.fixture
def saved(tmp_path):
    measured(0, "No beats were found.").to_csv(tmp_path / "known.csv", index=False)
    options = ["--target", "diagnosis", "--models", "c45", "--folds", 2, "--save", tmp_path / "m.bin"]
    assert run("compare", tmp_path / "known.csv", *options) == 0
    assert run("compare", tmp_path / "known.csv", *options) == 0  # It knows its own file.
    return tmp_path / "m.bin"


def test_columns_are_matched_by_name_and_warnings_are_no_features(saved, tmp_path):
    assert tabular.Predictor.loads(saved.read_bytes()).columns == ("median_label=s", "qrs_ms", "rate_bpm")
    new = measured(1, "Something else.")
    shuffled = new.drop(columns="diagnosis").iloc[:, ::-1].rename(columns=str.upper)
    shuffled.loc[3, ["MEDIAN_LABEL", "QRS_MS", "RATE_BPM"]] = None
    shuffled.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    assert run("predict", saved, tmp_path / "new.csv", "-o", tmp_path / "out.csv") == 0
    out = pd.read_csv(tmp_path / "out.csv")
    assert out.RECORD.tolist() == new.record.tolist() and out.iloc[3, 2:].isna().all()
    assert out.predicted.drop(3).tolist() == new.diagnosis.drop(3).str.replace("=", "'=").tolist()


def test_what_cannot_be_used_is_named_and_nothing_is_replaced(saved, tmp_path, capsys):
    table, out = tmp_path / "new.csv", tmp_path / "out.csv"
    measured(1, "").drop(columns="qrs_ms").to_csv(table, index=False)
    assert run("predict", saved, table, "-o", out) == 2
    assert "new.csv: the classifier needs columns that this table lacks: qrs_ms" in capsys.readouterr().err
    assert run("predict", table, table, "-o", out) == 1
    assert "new.csv: the stored classifier is damaged or is not" in capsys.readouterr().err
    assert run("compare", tmp_path / "known.csv", "--target", "diagnosis", "--save", table) == 2
    assert not out.exists() and table.read_text().startswith("record,")
