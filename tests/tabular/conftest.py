import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from ecgsig.cli import main


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def blobs(rng):
    """150 rows of three classes that columns 0 and 1 separate; columns 2 to 7 are noise."""
    y = np.arange(150) % 3
    X = rng.normal(size=(150, 8))
    X[:, :2] += np.array([[0, 0], [5, 0], [0, 5]])[y]
    X.flags.writeable = False
    return X, y


@pytest.fixture
def run(capsys):
    """``run(*words)`` is the exit status, output and messages of ``ecgsig compare``."""

    def command(*words):
        with pytest.raises(SystemExit) as stop:
            main(["compare", *map(str, words)])
        return stop.value.code or 0, *capsys.readouterr()

    return command
