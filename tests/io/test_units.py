"""Every reader gives a record its units and its start."""

from dataclasses import replace
from datetime import date, datetime, time

import edfio
import pytest

from ecgsig import Record
from ecgsig.io import fingerprint, read


def edit_header(path, old, new):
    header = path.with_suffix(".hea")
    text = header.read_text()
    assert old in text
    header.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "scale", "unit"),
    [
        ("II", "40/mV", "mV"),
        ("II", "40", "mV"),
        ("II", "40/µV", "uV"),
        ("II", "0/mV", ""),
        ("II", "40/NU", ""),
        ("ch1", "40", ""),
        ("PLETH", "40/mV", ""),
        ("ABP", "40/mmHg", "mmHg"),
    ],
)
def test_wfdb_units_are_given_only_where_known(write_record, counts, name, scale, unit):
    path = write_record(samples=counts[:, :1], leads=[name])
    edit_header(path, "40.0(0)/mV", scale)
    assert read(path, lead=name).units == (unit,)


@pytest.mark.parametrize(
    ("stated", "start"),
    [
        ("", None),
        ("0:0:0 0/0/0", None),
        ("25:00:00", None),
        ("19:46:25.757", time(19, 46, 25, 757_000)),
        ("7:27:45 5/08/1994", datetime(1994, 8, 5, 7, 27, 45)),
    ],
)
def test_wfdb_start(write_record, stated, start):
    path = write_record()
    before = fingerprint(read(path))
    edit_header(path, "360 3600", f"360 3600 {stated}")
    assert (read(path).start, fingerprint(read(path))) == (start, before)


@pytest.mark.parametrize(
    ("day", "at", "start"),
    [
        (date(2024, 3, 1), time(9, 30, 0, 250_000), datetime(2024, 3, 1, 9, 30, 0, 250_000)),
        (None, time(9, 30), time(9, 30)),
        (None, None, None),
    ],
)
def test_edf_units_and_start(tmp_path, counts, day, at, start):
    signal = edfio.EdfSignal(counts[:, 0] * 25.0, 360, label="ECG", physical_dimension="uV")
    edf = edfio.Edf([signal], recording=edfio.Recording(startdate=day), starttime=at, annotations=[])
    edf.write(tmp_path / "a.edf")
    record = read(tmp_path / "a.edf")
    assert (record.units, record.start) == (("uV",), start)


def test_an_array_has_an_unknown_unit_for_each_lead(counts):
    record = Record.from_array(counts, fs=360)
    assert (record.units, record.start) == (("", ""), None)
    assert replace(record, leads=("II",)).units == ("",)
