"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import ecgsig
from ecgsig.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = [
    "README.md",
    *(f"docs/{name}.md" for name in ("python", "dtw", "summary", "plots", "review", "tabular", "waves")),
]


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.S | re.M)


def run(folder, *arguments):
    result = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", RUNNABLE)
def test_python_examples(page, database, tmp_path, monkeypatch):
    program = "\n".join(blocks(page, "python"))
    assert program
    if "data/mitdb" in program:
        (tmp_path / "data").symlink_to(database("mitdb").parent)
    monkeypatch.setenv("MPLBACKEND", "agg")
    run(tmp_path, "-c", program)


def follow(page):
    """Its ecgsig commands and its Python in order, in this process to spare the imports."""
    steps = re.findall("^```(sh|python)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)
    assert {language for language, _ in steps} == {"sh", "python"}
    names = {}
    for language, text in steps:
        if language == "python":
            with warnings.catch_warnings(action="ignore"):  # Those of other libraries.
                exec(text, names)
        for line in re.findall("^ecgsig (.*)", text, re.M) if language == "sh" else ():
            with pytest.raises(SystemExit, match=r"^0$"):
                main([os.path.expanduser(word) for word in shlex.split(line)])  # noqa: PTH111
    return names


@pytest.mark.parametrize("page", ["holter", "variability", "machine-learning"])
def test_how_to_pages(page, database, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(database("mitdb").parent)
    monkeypatch.chdir(tmp_path)
    follow(f"docs/{page}.md")


def test_the_tutorial(tmp_path, monkeypatch):
    (tmp_path / "ecgsig").symlink_to(ROOT / "ecgsig")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    record = ecgsig.read(ecgsig.SAMPLE)
    review = ecgsig.Corrections.for_record(record).relabel(ecgsig.detect_peaks(record)[:3], "Q")
    review.save(tmp_path / "Downloads" / "sample.corrections.json")  # As the reader does on the page.
    plt.switch_backend("agg")
    assert follow("docs/tutorial.md")["table"].reviewed.sum() == 3
    plt.close("all")
    assert (tmp_path / "first-run" / "strip.png").exists()


def test_the_readmes_commands(database, tmp_path):
    (tmp_path / "data").symlink_to(database("mitdb").parent)
    commands = [
        shlex.split(line, comments=True) for block in blocks("README.md", "sh") for line in block.splitlines()
    ]
    offline = [words for words in commands if words[0] == "ecgsig" and words[1] != "fetch"]
    assert offline
    for words in offline:
        run(tmp_path, "-m", *words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
