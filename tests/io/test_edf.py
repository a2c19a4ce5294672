from contextlib import suppress

import edfio
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io import edf, read


@pytest.fixture(params=["edf", "bdf"])
def path(request, tmp_path, counts):
    """Ten one-second data records with their times: a slower EEG, and two leads."""
    file, signal = {"edf": (edfio.Edf, edfio.EdfSignal), "bdf": (edfio.Bdf, edfio.BdfSignal)}[request.param]
    ranges = {"physical_range": (-1000, 1000), "digital_range": (-1000, 1000)}
    signals = [
        signal(np.zeros(1000), 100, label="EEG Fpz-Cz", **ranges),
        signal(counts[:, 1].astype(float), 360, label="ECG V1", **ranges),
        signal(counts[:, 0].astype(float), 360, label="ECG II", **ranges),
    ]
    path = tmp_path / f"night.{request.param}"
    file(signals, annotations=[edfio.EdfAnnotation(1, None, "a note that makes room")]).write(path)
    return path


def patch(path, at, text):
    data = path.read_bytes()
    path.write_bytes(data[:at] + text + data[at + len(text) :])


def retime(path, onsets, variant=b"+D"):
    data = path.read_bytes()
    patch(path, 195, variant)
    for second, onset in onsets.items():
        patch(path, data.index(b"+%d\x14\x14\0" % second), b"+%s\x14\x14\0" % onset.encode())


def test_ecg_channels_are_read_at_their_own_rate(path, counts, monkeypatch):
    monkeypatch.setattr(edf, "BLOCK_BYTES", 5000)
    record = read(path)
    assert (record.name, record.fs, record.length, record.leads) == ("night", 360, 3600, ("ECG II", "ECG V1"))
    np.testing.assert_array_equal(record.read(), counts)
    np.testing.assert_array_equal(record.read(359, 1441), counts[359:1441])
    assert read(path, lead="eeg fpz-cz").fs == 100


@pytest.mark.parametrize("variant", [b"+D", b"+C"])
def test_a_discontinuity_is_a_gap(path, counts, variant):
    retime(path, {7: "9.5", 8: "10.5", 9: "20"}, variant)
    expected = np.full((21 * 360, 2), np.nan)
    expected[:2520], expected[3420:4140], expected[7200:] = counts[:2520], counts[2520:3240], counts[3240:]
    record = read(path)
    np.testing.assert_array_equal(record.read(), expected)
    np.testing.assert_array_equal(record.read(3000, 3500), expected[3000:3500])


@pytest.mark.parametrize(
    ("onset", "cause"), [("2", "record 10 .* back in time"), ("999999999", "longer than the limit")]
)
def test_impossible_times(path, onset, cause):
    retime(path, {9: onset})
    with pytest.raises(ReadError, match=cause):
        read(path)


def test_an_unfinished_recording_is_read_as_far_as_it_goes(path, counts):
    patch(path, 236, b"-1      ")
    path.write_bytes(path.read_bytes()[:-10])
    np.testing.assert_array_equal(read(path).read(), counts[:3240])


def test_a_channel_with_no_calibration_is_read_raw(path, counts):
    patch(path, 256 + 4 * 112 + 16, b"-1000   ")  # The third signal's physical maximum.
    np.testing.assert_array_equal(read(path).read(), counts)


@pytest.mark.parametrize("size", [300, 5000, -1])
def test_a_truncated_file(path, size):
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(ReadError, match="truncated"):
        read(path)


@pytest.mark.parametrize(
    ("at", "text", "cause"),
    [
        (0, b"RIFF", "not an EDF"),
        (244, b"0 ", "record duration"),
        (244, b"0.00001", "sampling rate"),
        (252, b"x", "signals"),
    ],
)
def test_a_damaged_header(path, at, text, cause):
    patch(path, at, text)
    with pytest.raises(ReadError, match=cause):
        read(path)


def test_a_file_with_no_ecg_is_skipped(tmp_path):
    edfio.Edf([edfio.EdfSignal(np.arange(1000.0), 100, label="C3-A2")]).write(tmp_path / "eeg.edf")
    edfio.Edf([], annotations=[edfio.EdfAnnotation(0, 30, "Sleep stage W")]).write(tmp_path / "stages.edf")
    for name, listing in [("eeg", "C3-A2"), ("stages", "none")]:
        with pytest.raises(NoEcgError, match=f"signals: {listing}"):
            read(tmp_path / f"{name}.edf")


FIELDS = st.sampled_from(
    [184, 192, 236, 244, 252, *range(256, 320, 16), *range(640, 800, 8), *range(1120, 1152, 8)]
)
VALUES = st.sampled_from(
    [b"", b"0", b"-1", b"1", b"2.5", b"nan", b"inf", b"1e-99", b"1e99", b"99999999", b"EDF+D"]
)


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(edits=st.lists(st.tuples(FIELDS, VALUES | st.binary(max_size=8)), min_size=1, max_size=3))
def test_fuzzed_headers_are_read_or_refused(path, edits):
    copy = path.with_stem("fuzzed")
    copy.write_bytes(path.read_bytes())
    for at, value in edits:
        patch(copy, at, value.ljust(4 if at == 252 else 8))
    with suppress(ReadError):
        record = read(copy)
        assert record.read(0, 9999).shape == (min(9999, record.length), len(record.leads))


def test_an_annotation_channel_with_no_room_is_passed_over(tmp_path, counts):
    ranges = {"physical_range": (-1000, 1000), "digital_range": (-1000, 1000)}
    data = edfio.Edf([edfio.EdfSignal(counts[:, 0].astype(float), 360, label="II", **ranges)], annotations=[])
    path = tmp_path / "night.edf"
    path.write_bytes(data.to_bytes()[:768] + counts[:, 0].astype("<i2").tobytes())
    patch(path, 256 + 216 * 2 + 8, b"0       ")
    np.testing.assert_array_equal(read(path).read(), counts[:, :1])


def test_the_lowest_integer_far_below_a_channels_range_is_a_gap(tmp_path, counts):
    ranges = {"physical_range": (-1000, 1000), "digital_range": (-1000, 1000)}
    edfio.Edf([edfio.EdfSignal(counts[:, 0].astype(float), 360, label="II", **ranges)]).write(
        tmp_path / "a.edf"
    )
    patch(tmp_path / "a.edf", 512 + 2 * 7, b"\x00\x80")
    assert np.flatnonzero(np.isnan(read(tmp_path / "a.edf").read())).tolist() == [7]
