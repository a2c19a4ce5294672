import numpy as np
import pytest
import wfdb


@pytest.fixture(scope="session")
def counts(sample_signal):
    """Ten seconds of the sample as two leads of raw integers, small enough for every WFDB format."""
    leads = np.column_stack([sample_signal[:3600], sample_signal[3600:7200]])
    counts = np.clip(np.rint(leads * 40), -120, 120).astype(np.int64)
    counts.flags.writeable = False
    return counts


@pytest.fixture
def write_record(tmp_path, counts):
    """Write a WFDB record at 360 Hz and 40 counts a millivolt, and return its name as a path."""

    def write(name="rec", *, samples=counts, leads=("MLII", "V1"), fmt="16"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        each = len(leads)
        wfdb.wrsamp(
            path.name,
            fs=360,
            units=["mV"] * each,
            sig_name=list(leads),
            d_signal=np.array(samples),
            fmt=[fmt] * each,
            adc_gain=[40.0] * each,
            baseline=[0] * each,
            write_dir=str(path.parent),
        )
        return path

    return write


@pytest.fixture
def streamed(monkeypatch):
    """Treat every WFDB record as too long to load when it is opened."""
    monkeypatch.setattr("ecgsig.io.wfdb.record.LOAD_SAMPLES", 0)
