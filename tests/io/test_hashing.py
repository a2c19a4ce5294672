import hashlib

import numpy as np

from ecgsig.io import fingerprint, hashing, read
from ecgsig.record import Record


def test_the_name_the_place_and_the_storage_format_do_not_matter(write_record):
    assert fingerprint(read(write_record("a"))) == fingerprint(read(write_record("moved/b", fmt="212")))


def test_one_sample_or_the_rate_does(sample_signal):
    edited = sample_signal.copy()
    edited[-1] += 0.005
    records = [(sample_signal, 360), (edited, 360), (sample_signal, 360.5), (sample_signal[:-1], 360)]
    assert len({fingerprint(Record.from_array(signal, fs=fs)) for signal, fs in records}) == 4


def test_hashing_in_passing_gives_the_same_whatever_is_read(counts):
    record = Record.from_array(np.array(counts), fs=360)
    passing = hashing.Fingerprinter(record)
    for start, stop in [(50, 90), (0, 700), (600, 1500), (10, 20), (2000, 2100)]:
        assert np.array_equal(passing(start, stop), record.read(start, stop))
    assert passing.finish() == fingerprint(record)


def test_the_definition_that_models_and_manifests_store(counts, monkeypatch):
    leads = [hashlib.sha256(lead.astype("<f4").tobytes()).digest() for lead in counts.T]
    expected = hashlib.sha256(b"360" + b"".join(leads)).hexdigest()[:32]
    monkeypatch.setattr(hashing, "PIECE", 1001)
    assert fingerprint(Record.from_array(np.array(counts), fs=360)) == expected
