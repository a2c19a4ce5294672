import json
import shutil

import numpy as np
import pytest

from ecgsig import SAMPLE, Beats, io
from ecgsig.cli import main


@pytest.fixture
def evaluate(tmp_path, capsys):
    for suffix in (".hea", ".dat"):
        shutil.copy(SAMPLE.with_suffix(suffix), tmp_path)
    for annotator, labels in {"atr": "NVVV", "ecgsig": "NVVN"}.items():
        beats = Beats(np.arange(1, 5) * 360, np.array(list(labels)), np.ones(4), 360.0, 108_000)
        io.write_annotations(tmp_path / f"sample.{annotator}", beats)

    def run(*options):
        with pytest.raises(SystemExit) as stop:
            main(["evaluate", str(tmp_path), str(tmp_path), *options])
        return stop.value.code, *capsys.readouterr()

    return run


def test_tables(evaluate):
    status, out, _ = evaluate("--from-start")
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0
    assert "sample 4 100.00 100.00 66.67 100.00 - -" in rows
    assert "V 3 66.67 100.00 80.00 66.67 100.00 80.00" in rows
    assert "V 1 0 2 0 0 0 0" in rows


def test_json_is_alone_on_standard_output(evaluate):
    _, out, err = evaluate("--from-start", "--json")
    document = json.loads(out)
    assert document["records"]["sample"]["matrix"]["V"]["v"] == document["gross"]["v"]["hits"] == 2
    assert document["average"]["v"]["f1"] == 0.8
    assert err.splitlines() == document["notices"]


@pytest.mark.parametrize(
    ("options", "expected", "advice"), [([], 2, "--from-start"), (["--annotator", "qrs"], 1, "no .qrs file")]
)
def test_errors_are_one_line(evaluate, options, expected, advice):
    status, out, err = evaluate(*options)
    assert (status, out, err.count("\n")) == (expected, "", 1) and advice in err
