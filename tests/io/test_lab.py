import gzip
import json
import struct
import sys

import mne
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import ecgsig
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io import find, read
from ecgsig.io.text import record as text_record

ROWS = 3600


@pytest.fixture(scope="module")
def table(sample_signal):
    times_s = np.arange(ROWS) / 360
    return pd.DataFrame({"time_s": times_s, "RESP": np.sin(times_s), "ECG": sample_signal[:ROWS]})


def workbook(table, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Name": ["Ada Byron"]}).to_excel(book, sheet_name="About")
        table.to_excel(book, sheet_name="Data", index=False, startrow=2)


def bids(table, path):
    table[["RESP", "ECG"]].to_csv(path, sep="\t", header=False, index=False)
    stated = {"SamplingFrequency": 360, "Columns": ["respiratory", "cardiac"]}
    (path.parents[1] / "task-rest_physio.json").write_text(json.dumps(stated))


def fif(table, path):
    info = mne.create_info(["Fz", "heart"], 360, ["eeg", "ecg"])
    mne.io.RawArray(table[["RESP", "ECG"]].T.to_numpy(), info, verbose=False).save(path, verbose=False)


def brainvision(table, path, markers=""):
    table[["RESP", "ECG"]].to_numpy("<f4").copy("C").tofile(path.with_suffix(".eeg"))
    path.with_suffix(".vmrk").write_text(
        f"Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n{markers}"
    )
    path.write_text(
        f"Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nDataFile={path.stem}.eeg\n"
        f"MarkerFile={path.stem}.vmrk\nDataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=2\n"
        f"SamplingInterval={1e6 / 360}\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n"
        "[Channel Infos]\nCh1=Cz,,1,V\nCh2=EKG,,1,V\n"
    )


def xdf(table, path, types=("EEG", "ECG")):
    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    parts = [b"XDF:", chunk(1, b"<info><version>1.0</version></info>")]
    for number, kind in enumerate(types, 1):
        about = f"<name>Ada Byron</name><type>{kind}</type><channel_count>1</channel_count>"
        about += "<nominal_srate>360</nominal_srate>"
        rows = (
            struct.pack("<Bdd", 8, 500 + x.time_s, x.ECG if kind == "ECG" else x.RESP)
            for x in table.itertuples()
        )
        parts.append(
            chunk(
                2,
                struct.pack("<I", number)
                + f"<info>{about}<channel_format>double64</channel_format></info>".encode(),
            )
        )
        parts.append(chunk(3, struct.pack("<IBI", number, 4, len(table)) + b"".join(rows)))
    path.write_bytes(b"".join(parts))


def stamped(table, path):
    stamps = pd.Timestamp("2024-03-21 09:30", tz="Europe/Berlin") + pd.to_timedelta(table.time_s, "s")
    table[["ECG"]].set_index(stamps).to_parquet(path)


WRITERS = {
    "a.csv.gz": lambda table, path: table.to_csv(path, index=False),
    "A.TXT.GZ": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=",", compression="gzip"),
    "sub-1_task-rest_physio.tsv.gz": bids,
    "a.xlsx": workbook,
    "a.parquet": lambda table, path: table.to_parquet(path),
    "stamped.parquet": stamped,
    "a.npy": lambda table, path: np.save(path, table[["time_s", "ECG"]].to_numpy().T),
    "fields.npy": lambda table, path: np.save(path, table.to_records(index=False)),
    "vectors.mat": lambda table, path: savemat(path, {name: x.to_numpy() for name, x in table.items()}),
    "matrix.mat": lambda table, path: savemat(
        path, {"data": table[["RESP", "ECG"]].to_numpy(), "labels": ["RESP", "II"], "Fs": 360, "ids": [1, 2]}
    ),
    "struct.mat": lambda table, path: savemat(path, {"ecg": {"data": table.ECG.to_numpy(), "fs": 360.0}}),
    "a_raw.fif": fif,
    "a.vhdr": brainvision,
    "a.xdf": xdf,
}


@pytest.fixture
def save(tmp_path, table):
    def save(name):
        (tmp_path / "sub-1").mkdir(exist_ok=True)
        WRITERS[name](table, path := tmp_path / "sub-1" / name)
        return path

    return save


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_is_found_and_gives_the_ecg_alone(save, table, tmp_path, name):
    path = save(name)
    assert [(x.path, x.name) for x in find(tmp_path)] == [(path, f"sub-1/{name.partition('.')[0]}")]
    record = read(path)
    assert record.fs == pytest.approx(360)
    np.testing.assert_allclose(record.read(), table[["ECG"]], atol=1e-6)


@pytest.mark.parametrize(
    "name", ["a.csv.gz", "a.xlsx", "a.parquet", "a.npy", "vectors.mat", "a_raw.fif", "a.xdf"]
)
def test_a_truncated_file_fails_by_name(save, name):
    path = save(name)
    path.write_bytes(path.read_bytes()[: -path.stat().st_size // 4])
    assert len(find(path.parent)) == 1
    with pytest.raises(ReadError, match=f"{name} is .*truncated"):
        read(path)


@pytest.mark.parametrize(
    ("name", "library"), [("a.parquet", "pyarrow"), ("a.xdf", "pyxdf"), ("a.vhdr", "mne")]
)
def test_without_the_extra_the_error_says_what_to_install(save, monkeypatch, name, library):
    path = save(name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ReadError, match=r"pip install '\.\[formats\]'"):
        read(find(path.parent)[0].path)


def test_gzipped_text_is_limited_by_its_unpacked_size(save, monkeypatch):
    path = save("a.csv.gz")
    monkeypatch.setattr(text_record, "MAX_BYTES", len(gzip.decompress(path.read_bytes())) - 1)
    with pytest.raises(ReadError, match="over the limit"):
        read(path)


def test_tables_of_other_things_are_left_out_and_unread_recordings_are_listed(tmp_path):
    people = pd.DataFrame({"age": np.random.default_rng(0).integers(20, 90, 300), "name": "Ada"})
    people.to_excel(tmp_path / "people.xlsx", index=False)
    people.to_parquet(tmp_path / "people.parquet")
    np.save(tmp_path / "beats.npy", np.ones((500, 187)))
    np.save(tmp_path / "objects.npy", np.array([{}]))
    (tmp_path / "a.h5").write_bytes(b"\x89HDF")
    assert [x.name for x in find(tmp_path)] == ["a"]
    with pytest.raises(NoEcgError, match="HDF5, which is not read"):
        read(tmp_path / "a.h5")


def test_a_converted_copy_does_not_change_the_name_of_its_original(save, table):
    folder = save("a.xlsx").parent
    table.to_csv(folder / "a.csv", index=False)
    (folder / "a.h5").write_bytes(b"")
    assert [x.name for x in find(folder)] == ["a", "a.h5", "a.xlsx"]


def test_a_dropout_or_a_new_segment_is_a_gap(tmp_path, table):
    xdf(table.drop(range(1000, 1200)), tmp_path / "a.xdf")
    assert np.flatnonzero(np.isnan(read(tmp_path / "a.xdf").read())).tolist() == list(range(1000, 1200))
    brainvision(table, tmp_path / "b.vhdr", "Mk1=New Segment,,1,1,0\nMk2=New Segment,,1001,1,0\n")
    record = read(tmp_path / "b.vhdr")
    assert np.flatnonzero(np.isnan(record.read())).tolist() == list(range(1000, 2080)) and record.notices


def test_the_ecgs_of_two_people_are_not_mixed(tmp_path, table):
    xdf(table, tmp_path / "a.xdf", ("ECG", "ECG"))
    with pytest.raises(ReadError, match="more than one stream"):
        read(tmp_path / "a.xdf")


def test_header_fields_on_the_line_of_samples_are_refused(tmp_path, counts):
    (tmp_path / "a.txt").write_text(",".join(map(str, ["F-0-01", 360, "II", 405, *counts[:, 0]])))
    with pytest.raises(ReadError, match="header fields"):
        ecgsig.read(tmp_path / "a.txt", fs=360)
