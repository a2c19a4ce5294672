"""Every public function expands ``~`` in a path, and says what it takes when given something else."""

import inspect
import re
import shutil
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

import ecgsig
from ecgsig import report, tabular
from ecgsig.errors import InputError
from ecgsig.paths import as_path
from ecgsig.training import write_windows

MANUAL = "".join(page.read_text("utf-8") for page in sorted(Path(__file__).parents[1].glob("docs/api*.md")))
FUNCTIONS = [x for x in re.findall(r"^::: (\S+)", MANUAL, re.M) if x.rpartition(".")[2].islower()]
OWN_CLASS = re.compile(r"ecgsig\.[\w.]+\.(Record|Beats|Model|Corrections|Confusion|MedianBeat|Table|Rhythm)")


@pytest.fixture(scope="module")
def record(sample_signal):
    return ecgsig.Record.from_array(sample_signal[:3600], fs=360)


@pytest.fixture(scope="module")
def beats(record):
    return ecgsig.label(record)


@pytest.fixture
def home(tmp_path, monkeypatch, sample_signal):
    """With the first ten seconds of the sample in ``in/``. The working folder is another, and stays empty."""
    for folder in ("home/in", "work"):
        (tmp_path / folder).mkdir(parents=True)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "home/in/sample.hea").write_text("sample 1 360 3600\nsample.dat 16 200\n# a comment\n")
    (200 * sample_signal[:3600]).round().astype("<i2").tofile(tmp_path / "home/in/sample.dat")
    yield tmp_path / "home"
    assert not list((tmp_path / "work").iterdir())


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if ".dtw." not in name])
def test_a_required_argument_or_one_of_ecgsig_s_values_of_the_wrong_kind(name, record, beats, home):
    function = resolve_name(name)
    parameters = {x.name: x for x in inspect.signature(function).parameters.values() if x.name != "options"}
    right = {"record": record, "recording": record, "beats": beats, "reference": beats, "test": beats}
    right |= {"index": 0, "model": ecgsig.load_model(), "rows": [], "models": ["c45"], "paths": home / "in"}
    right |= {"table": tabular.Table(np.zeros((2, 1)), np.array(["a", "b"]), ["x"]), "database": "?"}
    required = {
        x: right.get(x, home / "out") for x, given in parameters.items() if given.default is given.empty
    }
    valued = [x for x, given in parameters.items() if OWN_CLASS.search(repr(given.annotation))]
    for parameter in {*required, *valued} - {"estimator"}:
        with pytest.raises(InputError):
            function(**required | {parameter: object()})


def test_the_message_names_the_function_the_parameter_and_the_way_out(record, beats):
    with pytest.raises(InputError, match=r"summarise: beats must be .* Beats, not Record; .*ecgsig\.label"):
        ecgsig.summarise(record)
    with pytest.raises(InputError, match=r"plot_strip: record must be .* Record, not ndarray; .*from_array"):
        report.plot_strip(np.zeros(3600))
    with pytest.raises(InputError, match="start_s must be of type float, not str"):
        report.plot_strip(record, start_s="0:05")
    with pytest.raises(InputError, match=r"Corrections\.apply: beats must be of type Beats, not Record"):
        ecgsig.Corrections.for_record(record).apply(record, beats)
    with pytest.raises(InputError, match=r"join\(\*others\)"):
        beats.join([beats])
    assert len(ecgsig.group_beats(beats, np.int64(3))) >= 3


def test_a_folder_takes_a_list_of_leads_as_read_does(home):
    leads = list(ecgsig.read("~/in/sample").leads)
    assert ecgsig.label_folder("~/in", "~/out", lead=leads).succeeded
    shutil.copytree(home / "in", home / "moved")
    assert ecgsig.label_folder("~/moved", "~/out", lead=tuple(leads)).reused == 1
    assert ecgsig.measure_folder("~/in", lead=leads).status.tolist() == ["ok"]


def test_paths_that_start_at_the_home_folder(home):
    record = ecgsig.read("~/in/sample")
    beats = ecgsig.label(record)
    assert [source.path for source in ecgsig.io.find([Path("~/in")])] == [home / "in/sample.hea"]
    assert ecgsig.io.header_comments("~/in/sample.hea") == ["a comment"]
    ecgsig.io.write_annotations("~/in/sample.atr", beats)
    assert len(ecgsig.read_beats("~/in/sample", "atr")) == len(beats)
    ecgsig.Corrections.for_record(record).relabel(beats.samples[:2], "Q").save("~/review.json")
    assert len(ecgsig.Corrections.load("~/review.json")) == 2
    ecgsig.save_model(ecgsig.load_model(), "~/my.model")
    assert ecgsig.label_folder("~/in", "~/out", model="~/my.model", corrections="~/review.json").succeeded
    assert list(ecgsig.evaluate("~/in", "~/out", from_start=True).records) == ["sample"]
    assert ecgsig.measure_folder("~/in", model="~/my.model").status.tolist() == ["ok"]
    assert ecgsig.adapt("~/in", labels="~/out").training_records
    assert write_windows("~/in", "~/windows.npz")[0][0] and (home / "windows.npz").exists()
    page = report.write_page("~/page.html", record, beats, index="~/index.html")
    index = report.write_index("~/index.html", [report.IndexRow("a", "failed", page=Path("~/page.html"))])
    assert 'href="index.html"' in page.read_text("utf-8") and 'href="page.html"' in index.read_text("utf-8")
    (home / "table.csv").write_text("x,class\n" + "1,a\n2,b\n" * 5)
    assert len(tabular.read_table("~/table.csv", target="class").y) == 10


def test_a_file_or_folder_whose_own_name_starts_with_a_tilde(home, monkeypatch):
    monkeypatch.chdir(home / "in")
    shutil.copytree(home / "in", home / "copy")
    (home / "copy").rename(home / "in/~")
    assert as_path("~$notes.csv") == Path("~$notes.csv")
    assert as_path(as_path("./~/sample")) == home / "in/~/sample"
    assert [ecgsig.read(source.path).length for source in ecgsig.io.find(".")] == [3600, 3600]
