"""Every public function and class is in the API reference, with its parameters, result and an example."""

import doctest
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import matplotlib.pyplot as plt
import pytest

import ecgsig

ROOT = Path(__file__).parents[1]
LISTED = [
    name
    for page in sorted(ROOT.glob("docs/api*.md"))
    for name in re.findall(r"^::: (\S+)", page.read_text(encoding="utf-8"), re.M)
]
PROSE = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("notebooks/*.ipynb"))]

each_name = pytest.mark.parametrize("name", LISTED)


def sections(thing):
    """The text under each heading of its own NumPy docstring."""
    parts = re.split(r"^(\w+)\n-+\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.M)
    return {"Summary": parts[0], **dict(zip(parts[1::2], parts[2::2], strict=True))}


def described(section):
    """The headings of a section's entries, if they have a description below them."""
    return re.findall(r"^(\S.*)\n +\S", section, re.M)


def faults(thing):
    found = sections(thing)
    lacking = [heading for heading in ("Summary", "Examples") if not found.get(heading)]
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return lacking
    signature = inspect.signature(thing)
    headings = described(found.get("Parameters", "")) + described(found.get("Attributes", ""))
    names = {name.strip(" *") for heading in headings for name in heading.split(",")}
    lacking += [name for name in signature.parameters if name not in names]
    returns = not inspect.isclass(thing) and signature.return_annotation is not None
    return lacking + ["Returns"] * (returns and not described(found.get("Returns", "")))


def names_in(text):
    """The dotted names in ecgsig that a page or notebook spells out or imports."""
    yield from re.findall(r"(?<![\w./-])ecgsig(?:\.\w+)+", text)
    for name in re.findall(r"(?<![\w./-])(?:dtw|tabular)\.(?!md\b)\w+", text):
        yield f"ecgsig.{name}"
    for module, names in re.findall(r"from (ecgsig[\w.]*) import ([\w, ]+)", text):
        yield from (f"{module}.{name.strip()}" for name in names.split(","))


def unlisted(names):
    listed = set(map(resolve_name, LISTED))
    things = {name: resolve_name(name) for name in names}
    methods = [
        member for thing in listed if inspect.isclass(thing) for _, member in inspect.getmembers(thing)
    ]
    return [name for name, x in things.items() if callable(x) and x not in listed and x not in methods]


def test_the_package_s_names_are_listed_and_the_listed_ones_need_no_further_import():
    assert {name.split(".")[1] for name in LISTED} <= set(ecgsig.__all__)
    assert not unlisted(f"ecgsig.{name}" for name in ecgsig.__all__)


@pytest.mark.parametrize("path", PROSE, ids=lambda path: path.name)
def test_the_manual_and_the_notebooks_use_only_listed_names(path):
    assert not unlisted(names_in(path.read_text(encoding="utf-8")))


@each_name
def test_the_docstring_is_complete(name):
    assert not faults(resolve_name(name))


@each_name
def test_the_example_runs(name, tmp_path, monkeypatch):
    """As if pasted into a fresh Python, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    example = doctest.DocTestParser().get_doctest(resolve_name(name).__doc__, {}, name, None, None)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    plt.close("all")
    assert tried and not failed


def test_the_checks_notice_what_is_missing():
    def bare(signal, fs) -> int:
        """Count.

        Parameters
        ----------
        signal
            The samples.
        fs
        """

    assert faults(bare) == ["Examples", "fs", "Returns"]
    assert unlisted(names_in("from ecgsig.labelling.pieces import pieces")) == [
        "ecgsig.labelling.pieces.pieces"
    ]
