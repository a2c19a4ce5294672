import pytest

import ecgsig
from tests.signals import FS, write_annotated


@pytest.fixture(scope="session")
def annotated(tmp_path_factory, sample_signal):
    """The thirds of the bundled sample as records a, b and c, model-labelled by the shipped model."""
    folder = tmp_path_factory.mktemp("annotated")
    for name, part in zip("abc", sample_signal.reshape(3, -1), strict=True):
        write_annotated(folder, name, part, ecgsig.label(part, fs=FS))
    return folder


@pytest.fixture(scope="session")
def paper_model(annotated):
    return ecgsig.train(annotated, records="a,b", recipe="paper")


@pytest.fixture(scope="session")
def one_record_model(annotated):
    return ecgsig.train(annotated / "a")
