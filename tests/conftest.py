import os
from pathlib import Path

import pytest
import wfdb

from ecgsig.sample import SAMPLE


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
