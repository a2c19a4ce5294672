import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from ecgsig import SAMPLE, __version__
from ecgsig.cli import main
from ecgsig.cli.app import app


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ecgsig", *arguments]
    errors = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in errors.splitlines()}


def commands(group, prefix="ecgsig"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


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
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"^## `(.+?)`\n(.*?)(?=^## |\Z)", manual, re.MULTILINE | re.DOTALL))
    for name, command in commands(typer.main.get_command(app)):
        for option in (option for parameter in command.params for option in parameter.opts):
            assert not option.startswith("-") or option in sections[name], f"{name} {option}"
