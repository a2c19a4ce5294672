"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import ecgsig
from ecgsig.cli import main
from ecgsig.scoring import splits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = [
    "README.md",
    *(f"docs/{name}.md" for name in ("python", "dtw", "summary", "plots", "review", "tabular", "waves")),
]


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.S | re.M)


def run_python(text, names):
    with warnings.catch_warnings(action="ignore"):  # Those of other libraries.
        exec(text, names)


def run_commands(text):
    """Those of ecgsig that need no network, in this process to spare the imports."""
    lines = re.findall("^ecgsig (?!fetch)(.*)", text, re.M)
    for line in lines:
        with pytest.raises(SystemExit, match=r"^0$"):
            main(shlex.split(line, comments=True))
    return lines


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize("page", RUNNABLE)
def test_python_examples(page, database, tmp_path):
    program = "\n".join(blocks(page, "python"))
    assert program
    if "data/mitdb" in program:
        (tmp_path / "data").symlink_to(database("mitdb").parent)
    run_python(program, {})


def follow(page):
    """Its ecgsig commands and its Python, in order."""
    steps = re.findall("^```(sh|python)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)
    assert {language for language, _ in steps} == {"sh", "python"}
    names = {}
    for language, text in steps:
        if language == "python":
            run_python(text, names)
        else:
            run_commands(text)
    return names


def test_the_replayed_stream(monkeypatch, capsys):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    run_python("".join(blocks("docs/stream.md", "python")), {})
    assert "'N'" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["holter", "variability", "machine-learning"])
def test_how_to_pages(page, database, tmp_path):
    (tmp_path / "data").symlink_to(database("mitdb").parent)
    follow(f"docs/{page}.md")


def test_the_tutorial(tmp_path, monkeypatch):
    (tmp_path / "ecgsig").symlink_to(ROOT / "ecgsig")
    monkeypatch.setenv("HOME", str(tmp_path))
    record = ecgsig.read(ecgsig.SAMPLE)
    review = ecgsig.Corrections.for_record(record).relabel(ecgsig.detect_peaks(record)[:3], "Q")
    review.save(tmp_path / "Downloads" / "sample.corrections.json")  # As the reader does on the page.
    assert follow("docs/tutorial.md")["table"].reviewed.sum() == 3
    assert (tmp_path / "first-run" / "strip.png").exists()


def test_the_readmes_commands(database, tmp_path):
    """On the half of the database that they score."""
    mitdb = database("mitdb")  # Before the folder below exists, which would pass for it.
    (part := tmp_path / "data/mitdb").mkdir(parents=True)
    for name in splits.DS2:
        for file in mitdb.glob(f"{name}.*"):
            (part / file.name).symlink_to(file)
    assert run_commands("".join(blocks("README.md", "sh")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
