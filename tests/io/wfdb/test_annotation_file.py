import numpy as np
import pytest
import wfdb
from hypothesis import given, settings
from hypothesis import strategies as st

from ecgsig.errors import InputError, ReadError
from ecgsig.io import Annotations, read_annotations
from ecgsig.io.wfdb.annotation_file import decode, encode

SAMPLES = np.array([0, 5, 1028, 1028, 2052, 100_000, 5_000_000_000])
SYMBOLS = ["N", "+", "V", "~", "/", "+", "A"]
SUBTYPES = np.array([0, 0, 0, -1, 0, 0, 3])
NOTES = ["", "(AFIB", "", "", "", "(N", ""]


def written_by_wfdb(folder, **options):
    wfdb.wrann("rec", "atr", SAMPLES, SYMBOLS, SUBTYPES, aux_note=NOTES, write_dir=str(folder), **options)
    return folder / "rec"


def assert_same(ours, theirs):
    assert ours.samples.tolist() == theirs.sample.tolist()
    assert ours.symbols.tolist() == theirs.symbol
    assert ours.subtypes.tolist() == theirs.subtype.tolist()
    assert ours.notes.tolist() == [note.rstrip("\0") for note in theirs.aux_note]
    assert ours.fs == theirs.fs


def test_reads_what_wfdb_writes(tmp_path):
    path = written_by_wfdb(tmp_path, fs=249.89, chan=np.arange(7), num=np.arange(7))
    assert_same(read_annotations(path, "atr"), wfdb.rdann(str(path), "atr"))


@pytest.mark.parametrize("fs", [360.0, 62.4725, 1000 / 3])
def test_wfdb_reads_what_is_written(tmp_path, fs):
    annotations = Annotations(SAMPLES, np.array(SYMBOLS), SUBTYPES, np.array(NOTES, object), fs)
    (tmp_path / "rec.atr").write_bytes(encode(annotations))
    assert_same(annotations, wfdb.rdann(str(tmp_path / "rec"), "atr"))


@pytest.mark.parametrize(
    ("folder", "name", "annotator"),
    [("mitdb", "207", "atr"), ("ludb", "10", "ii"), ("wfdb-formats", "03700181", "gqrsh")],
)
def test_real_files_equal_wfdbs_own_reading(database, folder, name, annotator):
    path = database(folder) / name
    assert_same(read_annotations(path, annotator), wfdb.rdann(str(path), annotator))


def test_the_files_own_rate_wins_and_is_converted(tmp_path, write_record):
    path = write_record()
    written_by_wfdb(tmp_path, fs=720)
    assert read_annotations(path.with_suffix(".hea"), "atr").fs == 720
    assert read_annotations(path, "atr", fs=360).samples[:3].tolist() == [0, 3, 514]


def test_a_file_with_no_rate_takes_its_headers_and_then_the_callers(tmp_path, write_record):
    path = written_by_wfdb(tmp_path)
    with pytest.raises(ReadError, match="no sampling rate"):
        read_annotations(path, "atr")
    assert read_annotations(path, "atr", fs=720).samples[1] == 5
    write_record()
    assert read_annotations(path, "atr", fs=720).samples[1] == 10


def test_an_unknown_note_at_the_start_is_passed_over():
    notes = np.array(["## made by hand", ""], object)
    data = encode(Annotations(np.array([0, 9]), np.array(['"', "N"]), np.zeros(2, int), notes, 360))
    assert decode(data).samples.tolist() == [9]


def test_a_long_note_makes_no_phantom_annotations():
    data = encode(
        Annotations(np.array([9]), np.array(["N"]), np.zeros(1, int), np.array(["x" * 300], object), 360)
    )
    assert decode(data).notes.tolist() == ["x" * 255]


@pytest.mark.parametrize(("samples", "symbol"), [([5, 4], "N"), ([-1, 4], "N"), ([1, 2], "Z")])
def test_what_the_format_cannot_hold_is_refused(samples, symbol):
    with pytest.raises(InputError):
        encode(
            Annotations(np.array(samples), np.full(2, symbol), np.zeros(2, int), np.full(2, "", object), 360)
        )


def test_every_truncation_is_refused(tmp_path):
    whole = written_by_wfdb(tmp_path, fs=360).with_suffix(".atr").read_bytes()
    for size in range(len(whole)):
        (tmp_path / "cut.atr").write_bytes(whole[:size])
        with pytest.raises(ReadError, match=r"cut\.atr is damaged"):
            read_annotations(tmp_path / "cut", "atr", fs=360)


@pytest.mark.parametrize("data", [b"sample,label\n77,N\n", b"\x05\x04\0\0\x05\x04\0\0", b"\x05\xd0\0\0"])
def test_text_a_hole_and_an_undefined_code_are_refused(tmp_path, data):
    (tmp_path / "rec.atr").write_bytes(data)
    with pytest.raises(ReadError, match="not a WFDB annotation file"):
        read_annotations(tmp_path / "rec", "atr", fs=360)


def test_a_missing_file(tmp_path):
    with pytest.raises(ReadError, match=r"a\.b\.atr is missing"):
        read_annotations(tmp_path / "a.b", "atr")


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, 5, 22, 28, 45, 59, 60, 61, 62, 63]), st.integers(0, 1023)),
        max_size=12,
    )
)
def test_fuzzed_files_are_read_or_refused(words):
    data = np.array([code << 10 | value for code, value in words] + [0], "<u2").tobytes()
    try:
        annotations = decode(data)
    except ValueError as error:
        assert str(error).startswith("it")  # One of our own causes, not numpy's.
    else:
        assert np.all(np.diff(annotations.samples, prepend=0) >= 0)


@settings(max_examples=100)
@given(st.lists(st.sampled_from([0, 1, 1023, 1024, 65_536, 2**31 - 1, 2**31, 2**33]), max_size=8))
def test_any_steps_survive_a_round_trip(steps):
    samples, count = np.cumsum(steps, dtype=np.int64), len(steps)
    annotations = Annotations(
        samples, np.full(count, "N"), np.zeros(count, int), np.full(count, "", object), 360
    )
    assert decode(encode(annotations)).samples.tolist() == samples.tolist()
