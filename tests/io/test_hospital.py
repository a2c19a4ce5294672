import struct
import sys
import traceback
from datetime import datetime

import numpy as np
import pytest

import ecgsig
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io import find, hospital, read

IMAGE = bytes(128) + b"DICM" + b"1.2.840.10008.5.1.4.1.1.2" + bytes(500)


@pytest.fixture
def holter(tmp_path, counts):
    """An ISHNE file of leads V1 and II at 25 µV a count, with one lead fault."""
    samples = np.array(counts[:, ::-1], "<i2")
    samples[100:200, 1] = -32768
    header = struct.pack("<4ih40s40s20s2h", 0, len(samples), 522, 522, 1, b"Ada", b"Byron", b"1815", 2, 0)
    header += struct.pack("<13h", 10, 12, 1815, 21, 3, 2024, 21, 3, 2024, 9, 30, 0, 2)
    header += struct.pack("<37h", 11, 6, *[-9] * 10, 1, 1, *[-9] * 10, 25_000, 25_000, *[-9] * 10, 0)
    header += struct.pack("<40sh", b"digital", 360)
    path = tmp_path / "day.ecg"
    path.write_bytes(b"ISHNE1.0\0\0" + header.ljust(512, b"\0") + samples.tobytes())
    return path


def test_a_holter_file(holter, counts):
    record, expected = read(holter), counts * 25.0
    expected[100:200, 0] = np.nan
    np.testing.assert_array_equal(record.read(), expected)
    assert (record.name, record.fs, record.leads, record.units) == ("day", 360, ("II", "V1"), ("uV", "uV"))
    assert record.start == datetime(2024, 3, 21, 9, 30)
    assert read(holter, lead="v1").leads == ("V1",)


def test_no_patient_field_reaches_an_output(holter, tmp_path):
    assert list(ecgsig.label_folder(holter, tmp_path / "out").to_frame()["status"]) == ["ok"]
    assert not any(b"Byron" in file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file())


def test_a_librarys_message_is_never_passed_on(holter, monkeypatch):
    secret = "Byron"

    def fail(*arguments, **options):
        raise ValueError(secret)

    monkeypatch.setattr("ecgdatakit.FileParser.parse", fail)
    with pytest.raises(ReadError, match=r"day\.ecg is damaged") as raised:
        read(holter)
    assert secret not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("size", [300, 5001])
def test_a_truncated_file(holter, size):
    holter.write_bytes(holter.read_bytes()[:size])
    with pytest.raises(ReadError, match="truncated"):
        read(holter)


def test_a_file_beyond_the_limit(holter, monkeypatch):
    monkeypatch.setattr(hospital, "MAX_BYTES", 1000)
    with pytest.raises(ReadError, match="over the limit"):
        read(holter)


def test_without_the_extra_the_error_says_what_to_install(holter, monkeypatch):
    monkeypatch.setitem(sys.modules, "ecgdatakit", None)
    assert len(find(holter.parent)) == 1
    with pytest.raises(ReadError, match=r"is ISHNE.*pip install '\.\[formats\]'"):
        read(holter)


def test_a_file_is_known_by_its_content(holter, tmp_path):
    holter.rename(tmp_path / "IM0001")
    strays = {"scan.dcm": IMAGE, "IM0002": IMAGE, "pom.xml": b"<project>\n<name>x</name>\n</project>"}
    for name, content in strays.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(NoEcgError):
            read(tmp_path / name)
    assert [read(source.path).name for source in find(tmp_path)] == ["IM0001"]
    (tmp_path / "text.ecg").write_text("fs=250\n" + "0.1\n0.2\n0.3\n" * 50)
    assert read(tmp_path / "text.ecg").length == 150


@pytest.mark.parametrize(
    ("name", "fs", "length", "first", "unit"),
    [
        ("aecg.xml", 500, 5000, "II", "uV"),
        ("biopac.acq", 1000, 61_893, "EKG - ERS100C", "mV"),
        ("dicom.dcm", 500, 5000, "II", "uV"),
        ("ishne.ecg", 1000, 95_573, "II", "uV"),
        ("muse.xml", 500, 5000, "II", "uV"),
        ("philips.xml", 500, 5000, "II", "uV"),
        ("scp.scp", 500, 5000, "II", "uV"),
    ],
)
def test_a_public_sample_of_each_format(database, tmp_path, name, fs, length, first, unit):
    path = database("formats") / name
    assert path in [source.path for source in find(path.parent)]
    record = read(path)
    assert (record.fs, record.length, record.leads[0], record.units[0]) == (fs, length, first, unit)
    assert 40 < len(ecgsig.label(record)) / record.duration_s * 60 < 130
    (tmp_path / name).write_bytes(path.read_bytes()[: path.stat().st_size // 2 | 1])
    with pytest.raises(ReadError, match="truncated"):
        read(tmp_path / name)


def test_two_formats_of_one_recording_give_the_same_samples(database):
    np.testing.assert_array_equal(
        *(read(database("formats") / n).read()[:, :2] for n in ("aecg.xml", "scp.scp"))
    )
