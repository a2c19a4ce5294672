import os
from pathlib import Path

import pytest
import wfdb
from hypothesis import HealthCheck, settings

from ecgsig.sample import SAMPLE

# The same examples in every run, however slow the machine.
settings.register_profile(
    "steady", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("steady")


def pytest_itemcollected(item):
    if "database" in getattr(item, "fixturenames", ()):
        item.add_marker("database")


def pytest_configure(config):
    config.addinivalue_line("markers", "database: looks for a database under ECGSIG_DATA")
    # Python gives these for other libraries' source, if they were installed without bytecode.
    for warning in ("invalid escape sequence:DeprecationWarning", ":SyntaxWarning"):
        config.addinivalue_line("filterwarnings", f"ignore:{warning}")
    # Where each core has a worker of its own, the numerical libraries' further threads would only spin.
    if config.getoption("numprocesses", None):
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(variable, "1")


@pytest.fixture(scope="session")
def database():
    """``database("mitdb")`` is that folder under ECGSIG_DATA; without it the test is skipped."""

    def find(name):
        folder = Path(os.environ.get("ECGSIG_DATA", "data")).resolve() / name
        if not folder.is_dir():
            message = f"{folder} is missing; docs/development.md says how to get it and set ECGSIG_DATA"
            (pytest.fail if os.environ.get("ECGSIG_REQUIRE_DATA") else pytest.skip)(message)
        return folder

    return find


@pytest.fixture(scope="session")
def sample_signal():
    """The bundled sample in millivolts, at 360 Hz. Read-only, so that code which modifies its input fails."""
    signal = wfdb.rdrecord(str(SAMPLE)).p_signal[:, 0].copy()
    signal.flags.writeable = False
    return signal
