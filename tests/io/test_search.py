import os

import numpy as np
import pytest

from ecgsig.errors import ReadError
from ecgsig.io import find, read


def names(*paths):
    return [source.name for source in find(paths)]


def test_folders_are_searched_recursively_and_mirrored(tmp_path, write_record):
    for name in ("b", "ward/a", "ward/deep/a", ".trash/c"):
        write_record(name)
    (tmp_path / "RECORDS").write_text("b\nnot-downloaded\n")
    (tmp_path / "._b.hea").write_bytes(b"\0\5\26\7")
    (tmp_path / "night.EDF").touch()
    (tmp_path / "ward" / "loop").symlink_to(tmp_path)
    assert names(tmp_path) == ["b", "night", "ward/a", "ward/deep/a"]


def test_a_record_named_in_many_ways_is_found_once(tmp_path, write_record):
    path = write_record()
    path.with_suffix(".atr").touch()
    assert names(path, *tmp_path.iterdir(), tmp_path, tmp_path / ".." / tmp_path.name / "rec") == ["rec"]


def test_namesakes_get_names_of_their_own(tmp_path, write_record):
    for name in ("x/one/100", "x/two/100", "y/two/100", "x/one/101"):
        write_record(name)
    (tmp_path / "x/one/101.edf").touch()
    assert names(tmp_path / "x/one", tmp_path / "x/two") == ["one/100", "101.edf", "101", "two/100"]
    assert names(tmp_path / "x/two/100", tmp_path / "y/two/100") == ["x/two/100", "y/two/100"]
    assert names(tmp_path / "x", tmp_path / "y")[-2:] == ["x/two/100", "y/two/100"]


def test_names_differ_on_a_file_system_that_ignores_case(tmp_path):
    found = names(tmp_path / "a.csv", tmp_path / "A.csv", tmp_path / "a.csv-2")
    assert len({name.lower() for name in found}) == 3


def test_what_is_missing_is_kept_so_that_reading_it_fails(tmp_path, write_record):
    write_record().with_suffix(".hea").unlink()
    (tmp_path / "RECORDS").write_text("rec\n")
    sources = find([tmp_path, tmp_path / "absent"])
    assert [source.name for source in sources] == ["rec", "absent"]
    for source, cause in zip(sources, ["rec.hea is missing", "no such file"], strict=True):
        with pytest.raises(ReadError, match=cause):
            read(source.path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_never_opened(tmp_path):
    for name in ("a.csv", "b.hea"):
        os.mkfifo(tmp_path / name)
    assert names(tmp_path) == ["b"]
    with pytest.raises(ReadError):
        read(tmp_path / "b.hea")


def test_stray_text_is_left_out_and_a_recording_with_no_rate_is_not(tmp_path, counts):
    random = np.random.default_rng(0)
    peaks = np.cumsum(random.integers(280, 300, 500))
    ages, sizes = random.integers(20, 90, (2, 500))
    strays = {
        "SHA256SUMS.txt": [f"{i:064x} {i}.dat" for i in range(500)],
        "md5sums.txt": [f"{random.bytes(16).hex()}  {i}.dat" for i in range(500)],
        "LICENSE.txt": ["Licence 1.0", "", "1. You may copy it.", "2. Give credit, see 4.3"] * 50,
        "empty.txt": [],
        "records.txt": [str(i) for i in range(100, 600)],
        "patients.csv": [
            "id,age,sex,ECG,V1",
            *(f"{i},{ages[i]},F,{i % 7 // 6},{sizes[i]}" for i in range(500)),
        ],
        "visits.csv": [
            "time,weight",
            *(f"2020-01-01 {i // 60:02}:{i % 60:02}:00,{i % 80}" for i in range(500)),
        ],
        "unheaded.csv": [f"{age},{size}" for age, size in zip(ages, sizes, strict=True)],
        "rr.csv": ["RR [ms]", *map(str, np.diff(peaks))],
        "100.beats.csv": [
            "sample,time_s,label,confidence,v1",
            *(f"{p},{p / 360:.3f},N,0.99,1" for p in peaks),
        ],
        "features.csv": [
            "record,sample,time_s,v1,width",
            *(f"100,{p},{p / 360:.3f},1,{p % 9}" for p in peaks),
        ],
        "summary.csv": [
            "record,status,fs,beats,reason",
            *(f"{i},ok,360,{2000 + sizes[i]}," for i in range(500)),
        ],
        "100annotations.txt": [
            "Time  Sample #  Type  Sub Chan  Num",
            *(f"{p // 21600}:{p / 360 % 60:06.3f}  {p}  N  0  0  0" for p in peaks),
        ],
    }
    for name, lines in strays.items():
        (tmp_path / name).write_text("\n".join(lines))
    np.savetxt(tmp_path / "bare.txt", counts[:, 0])
    assert names(tmp_path) == ["bare"]
    with pytest.raises(ReadError, match="no sampling rate; pass --fs"):
        read(tmp_path / "bare.txt")


def test_real_folders(database):
    assert len(names(database("mitdb"))) == 48
    assert len(names(database("wfdb-formats"))) == 13
    assert len(names(database("exports"))) == 7
    assert names(database("uci"), database("ec57")) == []


def test_excerpts_are_left_out_where_their_records_are_found(tmp_path, write_record):
    for name in ("db/108", "db/x_db/x_108", "db/x_db/x_109"):
        write_record(name)
    assert [source.name for source in find(tmp_path / "db")] == ["108", "x_db/x_109"]
    assert [source.name for source in find(tmp_path / "db/x_db")] == ["x_108", "x_109"]
