import subprocess
import sys

import numpy as np
import pytest
import wfdb
from wfdb.io import _signal
from wfdb.io.annotation import ann_labels

from ecgsig.io.wfdb import storage
from ecgsig.io.wfdb.annotation_file import SYMBOLS


def test_the_tables_are_wfdbs():
    assert {name: round(6 * size) for name, size in _signal.BYTES_PER_SAMPLE.items()} == storage.BYTES_PER_SIX
    assert {name: x for name, x in _signal.INVALID_SAMPLE_VALUE.items() if x} == storage.INVALID
    assert list(storage.COMPRESSED) == _signal.COMPRESSED_FMTS
    standard = {label.label_store: label.symbol for label in ann_labels}
    assert SYMBOLS.tolist() == [standard.get(code, f"[{code}]") for code in range(50)]


@pytest.mark.parametrize("name", storage.DECODED_HERE)
def test_any_span_is_what_wfdb_wrote(tmp_path, name):
    rng, least = np.random.default_rng(0), storage.INVALID[name]
    samples = np.append(rng.integers(least, -least, 31), [least, -least - 1])
    scale = {"adc_gain": [1], "baseline": [0], "units": ["mV"], "sig_name": ["II"]}
    wfdb.wrsamp("x", 360, d_signal=samples[:, None], fmt=[name], write_dir=str(tmp_path), **scale)
    path = tmp_path / "x.dat"
    path.write_bytes(b"prolog!" + path.read_bytes())
    for start in range(len(samples)):
        for stop in range(start + 1, len(samples) + 1):
            assert np.array_equal(storage.read_samples(path, name, 7, start, stop), samples[start:stop])
    with pytest.raises(EOFError):
        storage.read_samples(path, name, 7, 0, len(samples) + 2)


@pytest.mark.parametrize("name", storage.COMPRESSED)
def test_a_span_of_flac_is_what_wfdb_wrote(write_record, name, monkeypatch):
    monkeypatch.setattr(storage, "_FLAC_STEP", 16)
    least = storage.INVALID[name]
    samples = np.random.default_rng(0).integers(least, -least, (100, 2))
    path = write_record(samples=samples, fmt=name).with_suffix(".dat")
    assert np.array_equal(storage.read_flac(path, name, 2, 7, 100), samples[7:].T)
    with pytest.raises(EOFError):
        storage.read_flac(path, name, 2, 7, 101)


@pytest.mark.parametrize(("name", "signals"), [("508", 2), ("516", 1)])
def test_flac_that_is_not_as_its_header_says_is_refused(write_record, name, signals):
    with pytest.raises(ValueError, match=f"not {signals} signals in format {name}"):
        storage.read_flac(write_record(fmt="516").with_suffix(".dat"), name, signals, 0, 10)


def test_a_common_format_is_read_without_importing_wfdb():
    script = "import sys, ecgsig; ecgsig.read(ecgsig.SAMPLE).read(); sys.exit('wfdb' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
