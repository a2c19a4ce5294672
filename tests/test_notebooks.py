"""Every notebook runs. One whose database is absent is skipped, so that no test downloads."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
DATABASE = re.compile(r"""["'/](mitdb|svdb|nstdb|ludb|uci|chapman)\b""")

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@each_notebook
def test_stores_no_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(notebook))


@each_notebook
def test_runs(path, database, tmp_path, monkeypatch):
    notebook = nbformat.read(path, as_version=4)
    for name in {name for cell in code_cells(notebook) for name in DATABASE.findall(cell.source)}:
        monkeypatch.setenv("ECGSIG_DATA", str(database(name).parent))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)

    patience = dict.fromkeys(("timeout", "startup_timeout", "iopub_timeout"), 900)
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}, **patience).execute()

    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert any(output.output_type in ("display_data", "execute_result") for output in outputs)
