import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from ecgsig import SAMPLE, __version__
from ecgsig.cli import main


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ecgsig", *arguments]
    errors = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in errors.splitlines()}


def test_help_loads_no_numerical_library():
    modules = imported_by("--help")
    assert "typer" in modules and not modules & {"numpy", "numba", "pandas"}


def test_labelling_loads_only_what_it_needs(tmp_path):
    modules = imported_by("label", SAMPLE, "-o", tmp_path)
    assert "numba" in modules and not modules & {
        "scipy.linalg",
        "scipy.signal",
        "sklearn",
        "xgboost",
        "matplotlib",
        "dask",
    }


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"ecgsig {__version__}\n"


def test_every_option_is_in_the_manual():
    writer = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "write_options.py"))
    page = writer["PAGE"].read_text(encoding="utf-8")
    assert writer["updated"](page) == page, "run 'python docs/write_options.py'"
    assert writer["updated"](page.replace("`--pause S`", "`--rest S`")) == page
