import shutil
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
import wfdb
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecgsig.errors import InputError, NoEcgError, ReadError
from ecgsig.io import find, fingerprint, read


def in_pieces(record, size=701):
    return np.concatenate([record.read(start, start + size) for start in range(0, record.length, size)])


def edit_header(path, old, new):
    header = path.with_suffix(".hea")
    assert old in header.read_text()
    header.write_text(header.read_text().replace(old, new, 1), encoding="utf-8")


@pytest.mark.parametrize("fmt", ["16", "24", "32", "80", "212", "508", "516", "524"])
def test_spans_equal_what_was_written(write_record, counts, streamed, fmt):
    record = read(write_record(fmt=fmt))
    assert (record.fs, record.length, record.leads) == (360, 3600, ("MLII", "V1"))
    np.testing.assert_array_equal(in_pieces(record), counts / 40)


def test_spans_of_a_file_of_differences_in_any_order(tmp_path, counts, streamed):
    np.diff(counts[:, 0], prepend=7).astype(np.int8).tofile(tmp_path / "d.dat")
    (tmp_path / "d.hea").write_text(f"d 1 360 3600\nd.dat 8 40 8 0 7 {counts[:, 0].sum()} 0 II\n")
    record = read(tmp_path / "d")
    for start in (2000, 10, 3000, 0):
        np.testing.assert_array_equal(
            record.read(start, start + 600)[:, 0], counts[start : start + 600, 0] / 40
        )
    np.testing.assert_array_equal(in_pieces(record)[:, 0], counts[:, 0] / 40)


def test_spans_of_a_record_with_no_stated_length(write_record, counts, streamed):
    path = write_record(fmt="212")
    edit_header(path, " 3600", "")
    np.testing.assert_array_equal(in_pieces(read(path)), counts / 40)


def test_an_ecg_among_slower_signals_keeps_its_own_rate(tmp_path, counts, streamed):
    np.column_stack([counts[:900, 1], counts[:, 0].reshape(-1, 4)]).astype("<i2").tofile(tmp_path / "m.dat")
    (tmp_path / "m.hea").write_text(
        "m 2 90 900\nm.dat 16 1/mmHg 16 0 0 0 0 ABP\nm.dat 16x4 40/µV 16 0 0 0 0 II\n", "utf-8"
    )
    record = read(tmp_path / "m")
    assert (record.fs, record.leads) == (360, ("II",))
    np.testing.assert_array_equal(in_pieces(record)[:, 0], counts[:, 0] / 40)


def test_invalid_samples_are_nan(write_record, counts):
    samples = counts.copy()
    samples[100:200, 1] = -32768
    invalid = np.isnan(read(write_record(samples=samples)).read())
    assert invalid[100:200, 1].all() and invalid.sum() == 100


@pytest.mark.parametrize("layout", ["fixed", "variable"])
def test_segments_are_joined_with_their_gaps(tmp_path, write_record, counts, layout):
    write_record("a")
    expected = np.concatenate([counts / 40, np.full((500, 2), np.nan), counts / 40])
    if layout == "fixed":
        write_record("b")
        (tmp_path / "all.hea").write_text("all/3 2 360 7700\na 3600\n~ 500\nb 3600\n")
    else:
        write_record("b", samples=counts[:, ::-1], leads=("V1", "ABP"))
        expected[4100:, 0] = np.nan
        (tmp_path / "lay.hea").write_text("lay 2 360 0\n~ 0 40 16 0 0 0 0 V1\n~ 0 40 16 0 0 0 0 MLII\n")
        (tmp_path / "all.hea").write_text("all/4 2 360 7700\nlay 0\na 3600\n~ 500\nb 3600\n")
    np.testing.assert_array_equal(in_pieces(read(tmp_path / "all")), expected)
    assert [source.name for source in find(tmp_path)] == ["all"]
    (tmp_path / "b.hea").unlink()
    with pytest.raises(ReadError, match=r"b\.hea is missing"):
        read(tmp_path / "all")


@pytest.mark.parametrize("suffix", ["", ".hea", ".dat"])
def test_spaces_dots_and_accents_in_a_path(tmp_path, write_record, counts, suffix):
    source = write_record()
    folder = tmp_path / "étude [1] v2.0*"
    folder.mkdir()
    shutil.copy(source.with_suffix(".dat"), folder / "josé.v2.dat")
    header = source.with_suffix(".hea").read_text().replace("rec", "josé.v2")
    (folder / "josé.v2.hea").write_text(header, encoding="utf-8")
    record = read(folder / f"josé.v2{suffix}")
    assert record.name == "josé.v2"
    np.testing.assert_array_equal(record.read(), counts / 40)


@pytest.mark.parametrize("name_inside", ["rec", "patient 7"])
def test_a_record_whose_files_were_renamed(tmp_path, write_record, counts, name_inside):
    path = write_record()
    path.with_suffix(".dat").rename(tmp_path / "patient 7.dat")
    (tmp_path / "patient 7.hea").write_text(path.with_suffix(".hea").read_text().replace("rec", name_inside))
    write_record(samples=-counts)  # Another recording now has the old name.
    np.testing.assert_array_equal(read(tmp_path / "patient 7").read(), counts / 40)


def test_a_span_of_ten_days_costs_only_the_span(tmp_path):
    length = 10 * 86_400 * 360
    with (tmp_path / "long.dat").open("wb") as file:
        file.truncate(2 * length)  # Sparse: it takes no room.
    (tmp_path / "long.hea").write_text(f"long 1 360 {length}\nlong.dat 16 200 16 0 0 1 0 II\n")
    read(tmp_path / "long").read(0, 1)  # Imports are not the span's cost.
    tracemalloc.start()
    span = read(tmp_path / "long").read(length - 3600, length)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert span.shape == (3600, 1) and peak < 1_000_000


def test_a_wrong_checksum_fails_when_a_short_record_is_opened(write_record):
    path = write_record()
    with path.with_suffix(".dat").open("r+b") as file:
        file.write(b"\x7f")
    with pytest.raises(ReadError, match=r"rec\.dat is damaged: MLII .* checksum"):
        read(path)


@pytest.mark.parametrize("skew", ["", ":3"])
def test_a_wrong_checksum_fails_a_long_record_as_overlapping_spans_reach_its_end(
    write_record, streamed, skew
):
    path = write_record(samples=np.arange(3600)[:, None], leads=("II",))
    edit_header(path, "rec.dat 16", f"rec.dat 16{skew}")
    assert in_pieces(read(path))[0, 0] == (3 / 40 if skew else 0)
    with path.with_suffix(".dat").open("r+b") as file:
        file.write(b"\x7f")
    record = read(path)
    record.read(0, 2000)
    record.read(1500, 3000)
    for _ in range(2):
        with pytest.raises(ReadError, match="checksum"):
            record.read(2500, 3600)


@pytest.mark.parametrize("fmt", ["16", "212", "516"])
@pytest.mark.parametrize("size", [0, 4, 1500])
def test_a_truncated_signal_file(write_record, fmt, size):
    path = write_record(fmt=fmt)
    with path.with_suffix(".dat").open("r+b") as file:
        file.truncate(size)
    with pytest.raises(ReadError, match=r"rec\.dat is (damaged|truncated)"):
        read(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (" 360 ", " abc ", "sampling rate is 'abc'"),
        (" 360 ", " 36O ", "sampling rate is '36O'"),
        (" 360 ", " nan ", "sampling rate"),
        (" 360 ", " 0 ", "sampling rate is 0"),
        (" 360 ", " -360 ", "sampling rate is -360"),
        (" 360 ", " 1e9 ", "sampling rate of 1e\\+09 Hz is outside"),
        (" 360 ", " 0.001 ", "sampling rate of 0.001 Hz is outside"),
        (" 3600", " 3601", "truncated"),
        (" 3600", " 99999999999999", "truncated"),
        ("rec 2", "rec 3", "announces 3 signals"),
        ("rec.dat 16", "rec.dat 17", "unknown signal format"),
        ("rec.dat", "lost.dat", r"lost\.dat is missing"),
        ("rec.dat", "../rec.dat", "not the name of a file in the header's folder"),
    ],
)
def test_a_damaged_header_names_the_cause(write_record, old, new, cause):
    path = write_record()
    edit_header(path, old, new)
    with pytest.raises(ReadError, match=cause) as raised:
        read(path)
    assert not isinstance(raised.value, NoEcgError)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(0)", "(+0)"),
        (" V1\n", " V1\nspare.dat 16 200 12 0 0 0 0 V2\nnot a signal\n"),
        ("rec.dat", "raw/rec.dat"),
    ],
)
def test_headers_that_the_wfdb_library_accepts(tmp_path, write_record, counts, old, new):
    path = write_record()
    path.with_suffix(".hea").write_text(path.with_suffix(".hea").read_text().replace(old, new))
    if "/" in new:
        (tmp_path / "raw").mkdir()
        (tmp_path / "rec.dat").rename(tmp_path / new)
    np.testing.assert_array_equal(read(path).read(), counts / 40)


def test_segments_of_a_fixed_layout_are_matched_by_position(tmp_path, write_record, counts):
    write_record("a")
    write_record("b", leads=("record b, signal 0", "ECG"))
    (tmp_path / "all.hea").write_text("all/2 2 360 7200\na 3600\nb 3600\n")
    record = read(tmp_path / "all")
    assert record.leads == ("MLII", "V1")
    np.testing.assert_array_equal(record.read(), np.r_[counts, counts] / 40)


@pytest.mark.parametrize("null", ["null 2 360 100\nnull.dat 0\nnull.dat 0\n", "null 0\n"])
def test_a_named_null_segment_is_a_gap(tmp_path, write_record, counts, null):
    write_record("a")
    (tmp_path / "null.hea").write_text(null)
    (tmp_path / "all.hea").write_text("all/3 2 360\nnull 100\na 3600\nnull 100\n")
    gap = np.full((100, 2), np.nan)
    np.testing.assert_array_equal(read(tmp_path / "all").read(), np.r_[gap, counts / 40, gap])
    assert [source.name for source in find(tmp_path)] == ["all"]


def test_a_gap_beyond_the_limit_is_refused(tmp_path, write_record):
    write_record("a")
    (tmp_path / "all.hea").write_text("all/2 2 360\na 3600\n~ 99999999999\n")
    with pytest.raises(ReadError, match="longer than the limit"):
        read(tmp_path / "all")


@pytest.mark.parametrize("name", ["rec", "rec.hea", "rec.dat"])
def test_a_missing_header(tmp_path, write_record, name):
    write_record().with_suffix(".hea").unlink()
    with pytest.raises(ReadError, match=r"\.hea") as raised:
        read(tmp_path / name)
    assert not isinstance(raised.value, NoEcgError)


@pytest.mark.parametrize(
    "options", [{"fs": 0}, {"fs": float("nan")}, {"fs": "360"}, {"lead": 1}, {"lead": []}]
)
def test_a_wrong_argument_is_the_callers_fault(write_record, options):
    with pytest.raises(InputError):
        read(write_record(), **options)


ODD_TOKENS = (
    "|0|1|-1|8|212|310|311|516|16x0|16x3|16x999999|16:9999|16+3|1e400|999999999999999|~|rec|rec/1|rec.hea|"
    ".|..|\n|(|1(|\u0663|\0|" + "9" * 30
)
TOKENS = st.sampled_from(ODD_TOKENS.split("|"))


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(edits=st.lists(st.tuples(st.integers(0, 21), TOKENS | st.text(max_size=4)), min_size=1, max_size=3))
def test_fuzzed_headers_are_read_or_refused(tmp_path, counts, edits):
    counts.astype("<i2").tofile(tmp_path / "rec.dat")
    header = "rec 2 360 3600\n " + "rec.dat 16 40/mV 16 0 0 0 0 II\n " * 2
    tokens = header.split(" ")
    for position, token in edits:
        tokens[position] = token + "\n" * tokens[position].endswith("\n")
    (tmp_path / "rec.hea").write_text(" ".join(tokens), encoding="utf-8")
    assert len(find(tmp_path)) == 1
    with suppress(ReadError):
        record = read(tmp_path / "rec")
        assert record.read().shape == (record.length, len(record.leads))


REAL_RECORDS = {
    "00001_lr": (100, "II", "V1"),
    "03700181": (500, "MCL1"),
    "3000003_0003": (125, "II", "V"),
    "HR06000": (500, "II", "V1"),
    "a103l": (250, "II", "V"),
    "a103l-no-len": (250, "II", "V"),
    "mixedsignals": (249.89, "II", "V"),
    "test01_00s": (500, "ECG 1", "ECG 2"),
    "test01_00s_skew": (500, "ECG_1", "ECG_2"),
    "multi-segment/fixed1/v102s": (250, "II", "V"),
    "multi-segment/s25047/s25047-2704-05-04-10-44": (125, "II", "V"),
}


@pytest.mark.parametrize("name", REAL_RECORDS)
def test_real_records_equal_wfdbs_own_reading(database, streamed, name):
    path = database("wfdb-formats") / name
    record = read(path)
    assert (record.fs, *record.leads[:2]) == REAL_RECORDS[name]
    expected = wfdb.rdrecord(str(path), channel_names=list(record.leads), smooth_frames=False).e_p_signal
    np.testing.assert_array_equal(in_pieces(record, 9973), np.column_stack(expected))


def test_every_storage_format_equals_wfdbs_own_reading(database, streamed):
    path = database("wfdb-formats") / "binformats"
    expected = wfdb.rdrecord(str(path))
    np.testing.assert_array_equal(in_pieces(read(path, lead=expected.sig_name), 50), expected.p_signal)


def test_a_signal_file_leads_to_its_header(database):
    folder = database("wfdb-formats")
    assert fingerprint(read(folder / "mixedsignals_e.dat")) == fingerprint(read(folder / "mixedsignals"))


def test_skew_counts_samples_and_not_frames(tmp_path):
    np.arange(4000, dtype="<i2").tofile(tmp_path / "a.dat")
    (tmp_path / "a.hea").write_text("a 1 100 1000\na.dat 16x4:8 1/mV 16 0 0 0 0 II\n")
    assert read(tmp_path / "a").read(0, 3)[:, 0].tolist() == [8, 9, 10]
