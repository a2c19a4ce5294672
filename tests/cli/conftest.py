import math

import pytest

from ecgsig.cli import progress


@pytest.fixture(autouse=True)
def no_progress_lines(monkeypatch):
    """They would join the messages that a test reads, if the machine were slow enough."""
    monkeypatch.setattr(progress, "LOG_INTERVAL_S", math.inf)
