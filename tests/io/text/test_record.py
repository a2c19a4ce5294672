from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io import find, read
from ecgsig.io.text import layout as text_layout
from ecgsig.io.text import record as text_record
from ecgsig.io.text import rows as text_rows

ROWS = 1500
MIDNIGHT = datetime(2021, 2, 1) - timedelta(seconds=2)


@pytest.fixture(scope="module")
def ecg(sample_signal):
    return np.round(sample_signal[:ROWS], 3)


@pytest.fixture
def save(tmp_path, ecg):
    """Save ``above`` and then a ``row(number, seconds at 250 Hz, millivolts)`` for each sample."""

    def save(above, row, *, below="", encoding="utf-8", end="\n"):
        lines = [row(i, i / 250, value) for i, value in enumerate(ecg)]
        text = "\n".join([above] * bool(above) + [line for line in lines if line is not None]) + "\n" + below
        path = tmp_path / "export.csv"
        path.write_bytes(text.replace("\n", end).encode(encoding))
        return path

    return save


def commas(text):
    return text.replace(".", ",")


def stamp(seconds, spelling):
    return (MIDNIGHT + timedelta(seconds=seconds)).strftime(spelling)


TIMED = {
    "plain": ("time,ecg", lambda i, t, v: f"{t},{v}"),
    "no header": ("", lambda i, t, v: f"{t},{v}"),
    "numpy": ("# t ecg", lambda i, t, v: f"{t:.18e} {v:.18e}"),
    "pandas": (",time_s,ECG_mV", lambda i, t, v: f"{i},{t},{v}"),
    "pandas array": ("0,1", lambda i, t, v: f"{t},{v}"),
    "R": ('"t" "V1"', lambda i, t, v: f'"{i + 1}" {t} {v}'),
    "semicolons": ("Titel;\n;\nZeit [s];Spannung [mV]", lambda i, t, v: commas(f"{t};{v}")),
    "tabs and commas": ("Temps (ms)\tDérivation II", lambda i, t, v: commas(f"{4 * i}\t{v}")),
    "spaces and commas": ("Time [s] ECG [mV]", lambda i, t, v: commas(f"{t:.3f} {v}")),
    "aligned": (
        "  Elapsed time    Lead II\n  (seconds)    (mV)\n---------- -----",
        lambda i, t, v: f"{t:12.3f} {v:9.3f}",
    ),
    "pipes": ("| t | ECG |\n|---|---|", lambda i, t, v: f"| {t} | {v} |"),
    "quoted commas": ('"time","ecg"', lambda i, t, v: f'"{commas(str(t))}","{commas(str(v))}"'),
    "grouped": ("Zeit in ms;EKG", lambda i, t, v: f"{4 * i:,}".replace(",", ".") + commas(f";{v}")),
    "grouped and quoted": ("time (ms),ecg", lambda i, t, v: f'"{4 * i:,.1f}",{v}'),
    "trailing separator": ("time,ecg,", lambda i, t, v: f"{t},{v},"),
    "time last": ("ecg,t", lambda i, t, v: f"{v},{t}"),
    "units row": ("Time,ch1\nms,mV", lambda i, t, v: f"{4 * i},{v}"),
    "units only": ("ms,mV", lambda i, t, v: f"{4 * i},{v}"),
    "microseconds": ("t [µs];ECG [µV]", lambda i, t, v: f"{4000 * i};{v}"),
    "minutes": ("min\tCH1", lambda i, t, v: f"{t / 60:.9f}\t{v}"),
    "unix seconds": ("timestamp,value", lambda i, t, v: f"{1.6e9 + t:.3f},{v}"),
    "unix milliseconds": ("timestamp,value", lambda i, t, v: f"{1_600_000_000_000 + 4 * i},{v}"),
    "unix nanoseconds": ("", lambda i, t, v: f"{1_600_000_000 * 10**9 + 4_000_000 * i},{v}"),
    "clock over midnight": ("Clock,ECG", lambda i, t, v: f"{stamp(t, '%H:%M:%S.%f')},{v}"),
    "clock with commas": ("Uhrzeit;EKG", lambda i, t, v: commas(f"{stamp(t, '%H:%M:%S.%f')};{v}")),
    "minutes only": ("Time,ECG", lambda i, t, v: f"{stamp(t, '%M:%S.%f')},{v}"),
    "ISO": ("when,ECG", lambda i, t, v: f"{stamp(t, '%Y-%m-%dT%H:%M:%S.%f+01:00')},{v}"),
    "day first": ("Datum;EKG", lambda i, t, v: f"{stamp(t, '%d.%m.%Y %H:%M:%S,%f')};{v}"),
    "month first": ("Date,ECG", lambda i, t, v: f"{stamp(t, '%m/%d/%Y %I:%M:%S.%f %p')},{v}"),
    "date apart": ("Date Time ECG", lambda i, t, v: f"{stamp(t, '%Y-%m-%d %H:%M:%S.%f')} {v}"),
    "rdsamp": (
        "'Time and date','II'\n'hh:mm:ss.mmm dd/mm/yyyy','mV'",
        lambda i, t, v: f"'[{stamp(t, '%H:%M:%S.%f %d/%m/%Y')}]',{v}",
    ),
    "timedelta": ("time,ecg", lambda i, t, v: f"{pd.Timedelta(milliseconds=4 * i)},{v}"),
    "other signals": (
        "n,time,Resp,ECG,HR,note",
        lambda i, t, v: f"{i % 256},{t},{i % 50},{v},60,{'cough' * (i == 9)}",
    ),
    "unnamed extras": ("", lambda i, t, v: f"{i % 16} {t} 1 {i // 700 % 2} {v}"),
    "lead like a unit": ("t,E-S", lambda i, t, v: f"{t},{v}"),
    "named after the ECG": ("ecg_time,ecg realtime", lambda i, t, v: f"{t},{v}"),
    "subject column": ("subject,time,ecg", lambda i, t, v: f"7,{t},{v}"),
    "ragged": ("time,ecg,event", lambda i, t, v: f"{t},{v}" + ",press" * (i % 400 == 9)),
    "empty rows": ("time,ecg", lambda i, t, v: f"{t},{v}" + "\n\n," * (i % 100 == 0)),
    "stamped by packet": ("time [s],ecg", lambda i, t, v: f"{t if i % 10 == 0 else ''},{v}"),
    "rate column": ("fs,ecg", lambda i, t, v: f"250,{v}"),
}
STATEMENTS = [
    "Sample Rate,250 hertz\n\nLead,Lead I\nUnit,µV\n",
    "# fs = 250",
    "Sampling frequency (Hz): 250.0\nHeart rate: 60\nNotch frequency: 50 Hz\nFilter 0.5-150 Hz",
    "Abtastrate;250,00 Hz\nEKG",
    '{"sampling_rate": 250, "gain": 2}',
    "SampleRate 0.25 kHz",
    "Interval=\t0.004 s",
    "4 msec/sample",
    "ECG of 3 May, 250 samples/s",
]


def assert_reads(path, expected, **options):
    record = read(path, **options)
    assert record.fs == 250
    np.testing.assert_allclose(record.read(), np.reshape(expected, (len(expected), -1)), atol=1e-12)
    return record


@pytest.mark.parametrize("kind", TIMED)
def test_layouts_with_a_rate_of_their_own(save, ecg, kind):
    path = save(*TIMED[kind])
    assert_reads(path, ecg, fs=999)
    assert len(find(path.parent)) == 1


@pytest.mark.parametrize(
    "spell", [str, lambda value: commas(str(value)), lambda value: commas(f"{value:.3f}")]
)
@pytest.mark.parametrize("above", STATEMENTS)
def test_a_stated_rate_above_one_column(save, ecg, above, spell):
    assert_reads(save(above, lambda i, t, v: spell(v)), ecg)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_line_ends(save, ecg, encoding, end):
    assert_reads(save(*TIMED["microseconds"], encoding=encoding, end=end), ecg)
    assert_reads(save("", lambda i, t, v: str(v), encoding=encoding, end=end), ecg, fs=250)


@pytest.mark.parametrize(
    ("above", "row"),
    [
        ("", lambda i, t, v: str(v)),
        ("'sample #','MLII'", lambda i, t, v: f"{i},{v}"),
        ("time,ecg", lambda i, t, v: f"{i},{v}"),
        ("", lambda i, t, v: f"{4 * i},{v}"),
        ("time,ecg", lambda i, t, v: f"12:{i // 1000:02},{v}"),
        ("time [ms],ecg", lambda i, t, v: f"{1.600004998e12 + 4 * i:.5E},{v}"),
        ("Sampling: 12 bit", lambda i, t, v: str(v)),
        ("Heart rate,60\nFrequency,50", lambda i, t, v: str(v)),
    ],
)
def test_a_rate_is_never_guessed(save, ecg, above, row):
    path = save(above, row)
    with pytest.raises(ReadError, match=r"no sampling rate.*pass --fs") as raised:
        read(path)
    assert not isinstance(raised.value, NoEcgError)
    assert_reads(path, ecg, fs=250)


def test_two_columns_of_whole_numbers_are_not_one_of_fractions(save, ecg):
    raw = np.rint(ecg * 200).astype(int) + 1024
    assert_reads(save("", lambda i, t, v: f"{raw[i]},{raw[-i]}"), np.c_[raw, raw[-np.arange(ROWS)]], fs=250)
    assert_reads(save("", lambda i, t, v: f"{i},{raw[i]}"), raw, fs=250)
    assert_reads(save("ECG", lambda i, t, v: f"{raw[i]:,}"), raw, fs=250)


@pytest.mark.parametrize("cell", ["", "NaN", "#N/A", "--", "LEAD OFF", "inf"])
@pytest.mark.parametrize("row", ["{t},{v}", "{t};{v}", "{i},{v}", "{v}"])
@pytest.mark.parametrize("start", [0, 600])
def test_empty_cells_are_gaps(save, ecg, cell, row, start):
    gap = range(start, start + 300)
    path = save(
        row.format(i="n", t="time", v="ecg"), lambda i, t, v: row.format(i=i, t=t, v=cell if i in gap else v)
    )
    assert_reads(path, np.where(np.isin(np.arange(ROWS), gap), np.nan, ecg), fs=250)


@pytest.mark.parametrize("kind", ["plain", "no header", "ISO", "unix milliseconds", "counter"])
def test_a_jump_in_time_is_a_gap(save, ecg, kind):
    above, row = TIMED.get(kind, ("fs=250\nsample,ecg", lambda i, t, v: f"{i},{v}"))
    lost = [100, *range(400, 900)]
    expected = ecg.copy()
    expected[lost] = np.nan
    assert_reads(save(above, lambda i, t, v: None if i in lost else row(i, t, v)), expected)


def test_a_change_to_summer_time_is_no_gap(save, ecg):
    def row(i, t, v):
        return (
            f"2021-03-28 {'01:59:%06.3f+01:00' % (58 + t) if t < 2 else '03:00:%06.3f+02:00' % (t - 2)},{v}"
        )

    assert_reads(save("time,ecg", row), ecg)


def test_newest_first(save, ecg):
    assert_reads(save("time,ecg", lambda i, t, v: f"{10 - t:.3f},{v}"), ecg[::-1])


@pytest.mark.parametrize(
    "below", ["End of export\n", "Total,12.5\n", "4497,12.5\n", "6.", "\n\n,\n", "\0" * 99]
)
def test_what_follows_the_table_is_no_sample(save, ecg, below):
    assert_reads(save(*TIMED["plain"], below=below), ecg)


def test_comments_and_repeated_headers_take_no_time(save, ecg):
    def row(i, t, v):
        return f"{v},{v}" + "\n# page 2\nII,V1" * (i % 200 == 99)

    assert_reads(save("II,V1", row, below="1500 samples"), np.c_[ecg, ecg], fs=250)


@pytest.mark.parametrize("kind", ["semicolons", "day first", "empty rows", "ragged", "grouped"])
def test_a_file_longer_than_its_head_and_than_one_piece(save, ecg, kind, monkeypatch):
    monkeypatch.setattr(text_layout, "HEAD_BYTES", 5000)
    monkeypatch.setattr(text_rows, "PIECE_ROWS", 101)
    assert_reads(save(*TIMED[kind]), ecg)


def test_a_lead_that_is_off_for_all_of_the_head(save, ecg, monkeypatch):
    monkeypatch.setattr(text_layout, "HEAD_BYTES", 2000)
    path = save("Zeit [s];EKG", lambda i, t, v: commas(f"{t};{v if i >= 500 else ''}"))
    assert_reads(path, np.where(np.arange(ROWS) < 500, np.nan, ecg))


def test_opensignals_ties_sensors_to_columns(save, ecg):
    device = '{"sensor": ["EDA", "ECG"], "label": ["A1", "A2"], "column": ["nSeq", "A1", "A2"], '
    device += '"sampling rate": 250}'
    path = save(
        f'# OpenSignals\n# {{"a": {device}}}\n# EndOfHeader', lambda i, t, v: f"{i % 16}\t{i * i % 97}\t{v}\t"
    )
    assert assert_reads(path, ecg).leads == ("ECG",)


def test_leads_are_ordered_and_picked(save, ecg):
    path = save("time,V1 [mV],MLII [mV]", lambda i, t, v: f"{t},{-v},{v}")
    assert assert_reads(path, np.c_[ecg, -ecg]).leads == ("MLII", "V1")
    for lead in ("v1", "V1 [mV]"):
        assert_reads(path, -ecg, lead=lead)


@pytest.mark.parametrize(
    "above", ["Name,Ada Byron", "Ada Byron", "Patient: Ada,Byron", "ECG of Ada Byron, 1815"]
)
@pytest.mark.parametrize("row", ["{t},{v}", "{v}"])
def test_no_line_about_the_patient_becomes_a_lead_name(save, ecg, above, row):
    record = assert_reads(save(above, lambda i, t, v: row.format(t=t, v=v)), ecg, fs=250)
    assert record.leads[0].startswith("column")


def test_a_recording_of_something_else_is_skipped_with_its_names(save):
    path = save("time,PPG,acc_x", lambda i, t, v: f"{t},{v},{v}")
    assert len(find(path.parent)) == 1
    with pytest.raises(NoEcgError, match="signals: PPG, acc_x"):
        read(path)


@pytest.mark.parametrize(
    ("above", "row", "cause"),
    [
        ("fs=500\ntime [s],ecg", lambda i, t, v: f"{t},{v}", "states 500 Hz, but time gives 250 Hz"),
        ("fs=500\nSample rate: 250", lambda i, t, v: str(v), "rates of 250 and 500 Hz"),
        ("fs=0", lambda i, t, v: str(v), "0 Hz is outside"),
        ("time [s],ecg", lambda i, t, v: f"{4 * i},{v}", "0.25 Hz is outside"),
        ("time,ecg", lambda i, t, v: f"{t % 4},{v}", "goes back in time near data row 1,001"),
        ("time,ecg", lambda i, t, v: f"{t + 1e8 * (i > 700)},{v}", "longer than the limit"),
        ("time,ecg", lambda i, t, v: commas(f"{t:.3f},{v:.3f}"), "both separator and decimal mark"),
        ("time;ecg", lambda i, t, v: f"{t};{v} mV", "not numbers, the first being '-0.245 mV'"),
        ("time;ecg", lambda i, t, v: f"{t};{v if i < 1000 else commas(str(v))}", "write all numbers one way"),
        ("time,ecg", lambda i, t, v: f"{7692 if i == 9 else 2021}-01-01 00:00:{t:06.3f},{v}", "goes back"),
        ("time,lead,value", lambda i, t, v: f"{t},I,{v}\n{t},II,{v}", "mixes leads"),
        (",".join(["0.5"] * 2000), lambda i, t, v: None, "one sample a row"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_damaged_fails_with_its_cause(save, above, row, cause):
    path = save(above, row)
    assert len(find(path.parent)) == 1
    with pytest.raises(ReadError, match=cause) as raised:
        read(path)
    assert not isinstance(raised.value, NoEcgError)


def test_a_file_beyond_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(text_record, "MAX_BYTES", 1000)
    with pytest.raises(ReadError, match="over the limit"):
        read(save(*TIMED["plain"]))


ODD_CELLS = (
    "| |0|1|-1|0.5|0,5|1.000|1e999|1e-320|NaN|True|\"|'|#|\0|12:00:00|0:01.5|2021-02-30 12:00:00|1/2/2020|"
    "time|t [s]|ECG|mV|fs=|\n|\r|\u0663|" + "9" * 400
)
CELLS = st.sampled_from(ODD_CELLS.split("|"))


@settings(max_examples=400, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    kind=st.sampled_from(sorted(TIMED)),
    rows=st.integers(0, 9),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 6), CELLS | st.text(",;\t |.-09", max_size=3)), max_size=5
    ),
    fs=st.sampled_from([None, 250]),
)
def test_fuzzed_tables_are_read_or_refused(tmp_path, ecg, kind, rows, edits, fs):
    above, row = TIMED[kind]
    text = "\n".join([above, *(row(i, i / 250, ecg[i]) for i in range(rows))])
    for place, size, cell in edits:
        at = int(place * len(text))
        text = text[:at] + cell + text[at + size :]
    (tmp_path / "fuzzed.csv").write_bytes(text.encode())
    assert len(find(tmp_path)) <= 1
    with suppress(ReadError):
        record = read(tmp_path / "fuzzed.csv", fs=fs)
        assert record.read(0, 99).shape == (min(99, record.length), len(record.leads))
