import json

import pytest

from ecgsig import dtw
from ecgsig.cli import main

SMALL = "--beats 50 --templates 2 --lengths 16 --pair-lengths 30 --radii 2,None --threads 1 --seconds 0"
SMALL += " --queries 6 --candidates 9 --windows 70"


def bench(*options):
    with pytest.raises(SystemExit) as exited:
        main(["bench", "dtw", *SMALL.split(), "--rounds", "1", "--peers", "dtaidistance", *options])
    return exited.value.code


def test_prints_a_table_and_draws_a_plot(tmp_path, capsys):
    assert bench("--plot", str(tmp_path / "speed.PNG")) == 0
    printed = capsys.readouterr().out
    for expected in (
        "50 x 2, 16 samples, radius 2",
        "one pair, 30 samples, no band",
        "nearest of 9 for 6, 16 samples, radius 2",
        "search in 70 windows",
        "barycenter of 6",
        "G cells/s",
        "* Scaled",
    ):
        assert expected in printed
    assert (tmp_path / "speed.PNG").read_bytes().startswith(b"\x89PNG")


def test_prints_json(capsys):
    assert bench("--json") == 0
    document = json.loads(capsys.readouterr().out)
    ours, _, theirs = document["timings"][:3]
    assert (ours["library"], theirs["library"], ours["radius"]) == ("ecgsig float64", "dtaidistance", 2)
    assert ours["times_dtaidistance"] == pytest.approx(ours["cells_per_s"] / theirs["cells_per_s"])
    assert "dtaidistance" in document["machine"]["versions"]


def test_fails_when_the_answers_differ(monkeypatch, capsys):
    monkeypatch.setattr(dtw, "distance", lambda x, y, radius: 1.0)
    assert bench() == 1
    assert "the answers differ" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lengths", "0"], "--lengths takes integers of at least 1"),
        (["--radii", "1.5"], "or none, not '1.5'"),
        (["--radii", ""], "nothing to time"),
        (["--peers", "fastdtw"], "unknown peer 'fastdtw'"),
        (["--tasks", "cluster"], "unknown task 'cluster'"),
        (["--queries", "1000000000"], "too large"),
        (["--plot", "speed.txt"], "must end in"),
        (["--beats", "1000000000"], "too large"),
    ],
)
def test_a_wrong_call_gets_one_line(options, message, capsys):
    assert bench(*options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
