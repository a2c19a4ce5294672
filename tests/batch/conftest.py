import csv

import numpy as np
import pytest


@pytest.fixture(scope="session")
def make_record(sample_signal):
    """``make_record(path, start_s)`` writes a piece of the sample as the WFDB record ``path``."""

    def make(path, start_s=0, *, seconds=10, leads=("MLII",)):
        piece = np.resize(np.roll(sample_signal, -int(start_s * 360)), seconds * 360)
        columns = np.column_stack([piece * (-0.5) ** number for number in range(len(leads))])
        path.parent.mkdir(parents=True, exist_ok=True)
        data = f"{path.name.encode().hex()}.dat"
        np.rint(200 * columns).astype("<i2").tofile(path.with_name(data))
        lines = [f"record {len(leads)} 360 {len(piece)}"]
        for lead, column in zip(leads, np.rint(200 * columns.T).astype(int), strict=True):
            lines.append(f"{data} 16 200 16 0 {column[0]} {column.sum() % 65536} 0 {lead}")
        path.with_name(f"{path.name}.hea").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return make


@pytest.fixture
def inputs(tmp_path, make_record):
    """A folder of the records a, b and ward/c."""
    for number, name in enumerate(["a", "b", "ward/c"]):
        make_record(tmp_path / "in" / name, 20 * number)
    return tmp_path / "in"


@pytest.fixture(scope="session")
def many_inputs(tmp_path_factory, make_record):
    """Enough records that a run can be stopped midway."""
    folder = tmp_path_factory.mktemp("many")
    for number in range(80):
        make_record(folder / f"r{number:03}", 2 * number)
    return folder


@pytest.fixture(scope="session")
def many_outputs(many_inputs, tmp_path_factory, contents):
    """What an undisturbed run of one job makes of them."""
    from ecgsig.batch import label_folder

    return contents(label_folder(many_inputs, tmp_path_factory.mktemp("expected"), jobs=1).output)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="session")
def contents():
    """``contents(folder)`` is the bytes of each file, by relative name, less the manifest and the lock."""

    def read(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        kept = (path for path in files if path.name not in ("manifest.jsonl", ".ecgsig.lock"))
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in kept}

    return read


@pytest.fixture(scope="session")
def summary():
    """``summary(folder)`` is the rows of its summary, by record."""

    def read(folder):
        with (folder / "summary.csv").open(encoding="utf-8", newline="") as file:
            return {row["record"]: row for row in csv.DictReader(file)}

    return read
