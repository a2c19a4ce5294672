import struct
import sys
import traceback
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pydicom
import pytest
from pydicom.dataset import Dataset, FileMetaDataset

import ecgsig
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io import find, libraries, read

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
    monkeypatch.setattr(libraries, "MAX_BYTES", 1000)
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


def test_a_file_with_fewer_samples_than_it_states_comes_with_both_counts(holter):
    assert not ecgsig.label(read(holter)).notices
    holter.write_bytes(holter.read_bytes()[: -4 * 600])
    assert "holds 3,000 of the 3,600 samples" in ecgsig.label(read(holter)).warnings[-1]


def dicom(path, *groups, fs=360):
    """Each group is its leads' samples by their codes, its offset in ms, and whether it is derived."""

    def coded(value, scheme, meaning):
        item = Dataset()
        item.CodeValue, item.CodingSchemeDesignator, item.CodeMeaning = value, scheme, meaning
        return [item]

    file = Dataset()
    file.file_meta, file.WaveformSequence = FileMetaDataset(), []
    file.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    file.SOPClassUID, file.SOPInstanceUID = pydicom.uid.GeneralECGWaveformStorage, "1.2.3"
    for leads, offset_ms, is_derived in groups:
        samples, group = np.column_stack(list(leads.values())).astype("<i2"), Dataset()
        group.NumberOfWaveformSamples, group.NumberOfWaveformChannels = samples.shape
        group.SamplingFrequency, group.MultiplexGroupTimeOffset = fs, offset_ms
        group.WaveformOriginality = "DERIVED" if is_derived else "ORIGINAL"
        group.WaveformBitsAllocated, group.WaveformSampleInterpretation = 16, "SS"
        group.WaveformData, group.ChannelDefinitionSequence = samples.tobytes(), [Dataset() for _ in leads]
        for channel, code in zip(group.ChannelDefinitionSequence, leads, strict=True):
            channel.ChannelSourceSequence = coded(f"5.6.3-9-{code}", "SCPECG", "lead")
            channel.ChannelSensitivity, channel.ChannelSensitivityUnitsSequence = 1, coded("uV", "UCUM", "uV")
        file.WaveformSequence.append(group)
    file.save_as(path, enforce_file_format=True)
    return path


def test_each_dicom_group_lies_at_its_own_time_and_a_median_beat_nowhere(tmp_path, counts):
    ii, v1 = counts.T
    groups = ({2: ii[:400]}, 0, True), ({2: ii[:900]}, 0, False), ({3: v1[1800:2700]}, 5000, False)
    expected = np.column_stack([ii, np.where(np.arange(3600) // 900 == 2, v1, np.nan)])
    np.testing.assert_array_equal(
        read(dicom(tmp_path / "a.dcm", *groups, ({2: ii}, 0, False))).read(), expected
    )
    with pytest.raises(NoEcgError, match="median beat"):
        read(dicom(tmp_path / "b.dcm", groups[0]))
    with pytest.raises(ReadError, match="two recordings of one lead"):
        read(dicom(tmp_path / "c.dcm", ({2: ii}, 0, False), ({2: v1}, 0, False)))
    assert read(dicom(tmp_path / "d.dcm", ({2: ii}, 0, True), fs=128.5)).fs == 128.5


def aecg(path, *series, step="0.004"):
    """Each series is the time of its first sample, and lead II."""
    parts = "".join(
        f"""<component><series><code code="RHYTHM"/><component><sequenceSet>
        <component><sequence><code code="TIME_ABSOLUTE"/>
        <value><head value="{head}"/><increment value="{step}" unit="s"/></value></sequence></component>
        <component><sequence><code code="MDC_ECG_LEAD_II"/><value><scale value="1" unit="uV"/>
        <digits>{" ".join(map(str, samples))}</digits></value></sequence></component>
        </sequenceSet></component></series></component>"""
        for head, samples in series
    )
    path.write_text(
        f'<AnnotatedECG><effectiveTime><low value="202001010800"/></effectiveTime>{parts}</AnnotatedECG>'
    )
    return path


def test_every_aecg_series_is_read_from_its_own_time_at_the_exact_rate(tmp_path, counts):
    first, second = counts[:1000].T
    record = read(aecg(tmp_path / "a.xml", ("20240321093006", second), ("20240321093000", first)))
    np.testing.assert_array_equal(record.read()[:, 0], np.r_[first, np.full(500, np.nan), second])
    assert record.start == datetime(2024, 3, 21, 9, 30)
    assert read(aecg(tmp_path / "b.xml", ("20240321093000", first), step="0.0078")).fs == pytest.approx(
        1 / 0.0078
    )


@pytest.mark.parametrize(("after_s", "gap"), [(65, 60 * 360), (None, 3 * 360)])
def test_appended_biopac_segments_keep_their_gap(tmp_path, counts, monkeypatch, after_s, gap):
    began = datetime(2024, 3, 21, tzinfo=UTC)
    markers = [
        SimpleNamespace(
            type_code="apnd", sample_index=at, date_created_utc=after_s and began + timedelta(seconds=s)
        )
        for at, s in ((2**32 - 720, -1), (3600, after_s))
    ]
    channel = SimpleNamespace(name="ECG", units="mV", samples_per_second=360, data=counts[:, 0])
    file = SimpleNamespace(channels=[channel], event_markers=markers, samples_per_second=720)
    monkeypatch.setattr("bioread.read", lambda path: file)
    (tmp_path / "a.acq").write_bytes(b"")
    record = read(tmp_path / "a.acq")
    np.testing.assert_array_equal(
        record.read()[:, 0], np.insert(counts[:, 0] * 1.0, 1800, np.full(gap, np.nan))
    )
    beats = ecgsig.label(record)
    assert np.isnan(beats.rr_s[beats.samples > 1800][0]) and np.nanmax(beats.rr_s) < 1.5
    assert any("interrupted" in x for x in beats.warnings) == (after_s is None)


@pytest.mark.parametrize(
    ("name", "whole", "fs", "length"),
    [
        ("four-groups.dcm", "dicom.dcm", 500, 5000),
        ("two-series.xml", "aecg.xml", 500, 10_000),
        ("leads-in-turn.scp", "scp.scp", 500, 10_000),
        ("rate-128.5.dcm", "dicom.dcm", 128.5, 5000),
    ],
)
def test_edited_public_samples_are_read_whole(database, name, whole, fs, length):
    record, plain = read(database("faults/hospital") / name), read(database("formats") / whole)
    assert (record.fs, record.length, record.leads) == (fs, length, plain.leads)
    samples = record.read()
    known = ~np.isnan(samples)
    np.testing.assert_array_equal(samples[known], np.tile(plain.read(), (length // 5000, 1))[known])
    first_of_v1 = {"four-groups.dcm": 2500, "leads-in-turn.scp": 5000}.get(name, 0)
    assert known[:, 1].argmax() == first_of_v1 and known.any(axis=1).all()


def test_other_leads_fill_no_standard_leads_columns(database):
    plain = ecgsig.measure(read(database("formats") / "dicom.dcm")).iloc[0]
    inverted, right = (
        ecgsig.measure(read(database("faults/hospital") / x)).iloc[0] for x in ("minus-avr.dcm", "v4r.dcm")
    )
    assert inverted.qrs_axis_deg == pytest.approx(plain.qrs_axis_deg, abs=1) and "avr_r_mv" not in inverted
    assert (right.v4r_r_mv, right.v4_r_mv) == pytest.approx((plain.v1_r_mv, plain.v4_r_mv), abs=0.02)


@pytest.mark.parametrize(
    ("name", "whole"), [("four-groups.dcm", "dicom.dcm"), ("leads-in-turn.scp", "scp.scp")]
)
def test_leads_recorded_in_turn_are_all_measured(database, name, whole):
    found, plain = (
        ecgsig.measure(read(x)).iloc[0]
        for x in (database("faults/hospital") / name, database("formats") / whole)
    )
    heights = [x for x in plain.index if x.endswith("_r_mv")]
    assert len(heights) == 12 and found[heights].tolist() == pytest.approx(plain[heights].tolist(), abs=0.15)
    assert (found.qrs_ms, found.qrs_axis_deg) == pytest.approx((plain.qrs_ms, plain.qrs_axis_deg), abs=15)
