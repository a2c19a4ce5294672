import pickle
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecgsig import delimited
from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io import find, read, spool
from ecgsig.io.text import layout
from ecgsig.io.text import record as text_record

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


BIOPAC = "Ada.acq\n4 msec/sample\n2 channels\nRSP - RSP100C\nVolts\nECG - ECG100C\nmV\n"


def labchart(second):
    return (
        f"Interval=\t0.004 s\nExcelDateTime=\t4.5e+04\t03/21/24 09:00:{second:02}.000000\n"
        "ChannelTitle=\tBelt\tECG\nRange=\t10.000 V\t10.00 mV\nUnitName=\t*\tmV"
    )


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
    "BIOPAC": (BIOPAC + "sec\tCH1\tCH2\t\n\t1500\t1500\t", lambda i, t, v: f"{t}\t{i % 97}.5\t{v}\t"),
    "BIOPAC untimed": (BIOPAC + "CH1,CH2,\n9000,9000,", lambda i, t, v: f"{i * i % 97}.5,{v},"),
    "LabChart": (labchart(0), lambda i, t, v: f"{t}\t{i * i % 97}\t{v}"),
    "LabChart blocks": (
        labchart(0),
        lambda i, t, v: f"{labchart(3)}\n" * (i == 750) + f"{i % 750 / 250}\t{i * i % 97}\t{v}",
    ),
    "LabChart with remarks": (
        labchart(0).replace("ECG", "ECG\tRemarks"),
        lambda i, t, v: f"{t}\t{i * i % 97}\t{v}\tchecked",
    ),
    "channels one a line": ("CH1: Belt\nCH2: ECG\nt,CH1,CH2", lambda i, t, v: f"{t},{i * i % 97},{v}"),
    "count first": ("fs=250\n1500", lambda i, t, v: str(v)),
    "time restarts": ("time,ecg", lambda i, t, v: f"{t % 4:.3f},{v}"),
    "streams": (
        "time,source,value",
        lambda i, t, v: f"{t},Heart Rate,66\n" * (i % 99 == 0) + f"{t},{'ECG' if i else 'ecg'},{v}",
    ),
    "streams with long names": (
        "time,sensor_type,value",
        lambda i, t, v: f"{t},Polar ECG,{v}\n{t},Polar ACC,{i % 97}",
    ),
    "states of the ECG": (
        "time,value,status",
        lambda i, t, v: f"{t},{v},ECG {'good' if i < 900 else 'poor'}",
    ),
    "faster stream": ("kind;t;value", lambda i, t, v: f"PPG;{t};{i}\nPPG;{t + 0.002};7\nECG;{t};{v}"),
    "streams in an ECG column": (
        "t,kind,ecg",
        lambda i, t, v: f"{t},ECG,{v}" + f"\n{t},HR,60" * (i % 250 == 0),
    ),
    "one stream": ("t,source,ecg", lambda i, t, v: f"{t},chest strap,{v}"),
    "beat labels": ("t,value,label", lambda i, t, v: f"{t},{v},{'NV'[i // 300 % 2]}"),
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
    "Sampling interval: 4 ms",
    "Sample period (s),0.004",
    "Frequency: 50 Hz (mains)\nFrequency: 250 Hz",
    "サンプルレート,250ヘルツ\n\nリード,リードI\n単位,µV",
    "サンプリング周波数\uff1a250 Hz",
    "采样率,250赫兹\n\n导联,导联I",
    "取樣頻率: 250",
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
        ("Frequency: 50 Hz (mains)\nECG", lambda i, t, v: str(v)),
        ("Frequency: 60 Hz", lambda i, t, v: str(v)),
        ("Frequency: 150 Hz low-pass filter", lambda i, t, v: str(v)),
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


@pytest.mark.parametrize("spell", [str, commas])
@pytest.mark.parametrize("row", ["{t};{v}", "{v}"])
@pytest.mark.parametrize("negative", ["({})", "{}-"])
def test_an_accountants_negative_numbers(save, ecg, negative, row, spell):
    path = save("", lambda i, t, v: spell(row.format(t=t, v=negative.format(-v) if v < 0 else f"{v} ")))
    assert_reads(path, ecg, fs=250)


@pytest.mark.parametrize("spelling", ["%d.%m.%Y %H:%M:%S.%f", "%m/%d/%Y %H:%M:%S.%f", "%d/%m/%Y,%H:%M:%S.%f"])
def test_dates_tell_a_gap_of_more_than_a_day(save, ecg, spelling):
    record = read(save("", lambda i, t, v: f"{stamp(t + 100_000 * (i >= 1000), spelling)},{v}"))
    assert record.length == ROWS + 250 * 100_000
    np.testing.assert_allclose(record.read(record.length - 500, record.length)[:, 0], ecg[1000:])


def test_a_date_that_stays_the_same_over_midnight(save, ecg):
    assert_reads(save("date,time,ecg", lambda i, t, v: f"31.01.2021,{stamp(t, '%H:%M:%S.%f')},{v}"), ecg)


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
    monkeypatch.setattr(delimited, "HEAD_BYTES", 5000)
    monkeypatch.setattr(layout, "PIECE_CELLS", 404)
    assert_reads(save(*TIMED[kind]), ecg)


def test_a_lead_that_is_off_for_all_of_the_head(save, ecg, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_BYTES", 2000)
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
    "above",
    [
        *("Name,Ada Byron", "Ada Byron", "Patient: Ada,Byron", "ECG of Ada Byron, 1815"),
        *("Nachname,Byron", "Byron", "心电图\uff1a拜伦"),
    ],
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
        ("time,ecg", lambda i, t, v: f"{t - 2 * (t >= 4)},{v}", "goes back in time near data row 1,001"),
        ("time,ecg", lambda i, t, v: f"{t % 3:.3f},{v}", "as if leads were stacked, near data row 751"),
        ("fs=250\nLead I", lambda i, t, v: "Lead II\n" * (i == 750) + str(v), "stacked.*Lead II"),
        ("fs=250\nECG", lambda i, t, v: "\n# RESP\n" * (i == 750) + str(v), "stacked.*RESP"),
        ("fs=250\n[Channel 1]", lambda i, t, v: "[Channel 2]\n" * (i == 750) + str(v), "stacked.*Channel 2"),
        (
            "fs=250\nn,ecg",
            lambda i, t, v: f"{2 * i % ROWS},{v}\n{2 * i % ROWS + 1},{v}",
            "leads were stacked",
        ),
        ("t,I", lambda i, t, v: "t,II\n" * (i == 900) + f"{i % 900 / 250},{v}", "stacked.*II"),
        ("t,ECG,Belt", lambda i, t, v: "t,Belt,ECG\n" * (i == 900) + f"{t},{v},1", "stacked.*ECG"),
        ("fs = 250\nECG", lambda i, t, v: "# fs = 500\n" * (i == 900) + str(v), "changes its sampling rate"),
        ("time,ecg", lambda i, t, v: f"{t + 1e8 * (i > 700)},{v}", "longer than the limit"),
        ("time,ecg", lambda i, t, v: commas(f"{t:.3f},{v:.3f}"), "both separator and decimal mark"),
        ("time;ecg", lambda i, t, v: f"{t};{v} mV", "not numbers, the first being '-0.245 mV'"),
        ("time;ecg", lambda i, t, v: f"{t};{v if i < 1000 else commas(str(v))}", "write all numbers one way"),
        ("time,ecg", lambda i, t, v: f"{7692 if i == 9 else 2021}-01-01 00:00:{t:06.3f},{v}", "goes back"),
        ("time,lead,ch1,ch2", lambda i, t, v: f"{t},I,{v},{v}\n{t},II,{v},{v}", "mixes signals"),
        ("fs,ecg" + f'\n250,"{"1,2," * 1500}"' * 2, lambda i, t, v: None, "a recording in each row"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_damaged_fails_with_its_cause(save, above, row, cause):
    path = save(above, row)
    assert len(find(path.parent)) == 1
    with pytest.raises(ReadError, match=cause) as raised:
        read(path)
    assert not isinstance(raised.value, NoEcgError)


def test_stated_names_are_never_passed_over_or_given_to_the_wrong_column(save, ecg):
    path = save(
        labchart(0).replace("ECG", "Chest").replace("\tmV", "\t*"), lambda i, t, v: f"{t}\t{i * i % 97}\t{v}"
    )
    assert read(path).leads == ("unknown 2", "Chest")
    assert_reads(path, ecg, lead="Chest")
    assert_reads(save("fs=250\nLead: II", lambda i, t, v: f"{v},{-v}"), np.c_[ecg, -ecg])


def test_a_later_block_starts_when_it_says(save, ecg):
    path = save(
        labchart(0), lambda i, t, v: f"{labchart(5)}\n" * (i == 750) + f"{i % 750 / 250}\t{i % 9}\t{v}"
    )
    record = assert_reads(path, np.insert(ecg, 750, np.full(500, np.nan)))
    assert (record.leads, record.units, record.start) == (("ECG",), ("mV",), datetime(2024, 3, 21, 9))


def test_a_long_table_gives_each_lead_even_one_that_starts_after_the_head(save, ecg, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_BYTES", 5000)
    monkeypatch.setattr(layout, "PIECE_CELLS", 404)
    below = "".join(f"{i / 250},II,{-v}\n{i / 250},Ada Byron,1\n" for i, v in enumerate(ecg))
    path = save("time,lead,value", lambda i, t, v: f"{t},V1,{v}", below=below)
    assert assert_reads(path, np.c_[-ecg, ecg]).leads == ("II", "V1")
    with pytest.raises(ReadError, match=r"its signals are V1, II, stream 3$"):
        read(path, lead="V5")


FOLDED = {
    "line": lambda x: "fs=250\n" + " ".join(x),
    "bracketed line": lambda x: f"fs=250\n[{', '.join(x)}]",
    "line with decimal commas": lambda x: "fs=250\n" + commas(";".join(x)),
    "named lines": lambda x: f"time,{','.join(str(i / 250) for i in range(ROWS))}\nECG,{','.join(x)}\n",
    "cell": lambda x: f'name,frequency,duration,signal\nAda Byron,250,6,"{",".join(x)}"\n',
    "bare cell": lambda x: f"fs;ecg;note\n250;{','.join(x)};calm\n",
    "quoted cell alone": lambda x: f'fs=250\necg\n"{",".join(x)}"\n',
    "packets": lambda x: (
        "time [s];ecg\n" + "".join(f"{i / 250};[{', '.join(x[i : i + 20])}]\n" for i in range(0, ROWS, 20))
    ),
}


@pytest.mark.parametrize("head_bytes", [5000, delimited.HEAD_BYTES])
@pytest.mark.parametrize("kind", FOLDED)
def test_samples_along_a_line_or_in_a_cell(save, ecg, kind, head_bytes, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_BYTES", head_bytes)
    path = save(FOLDED[kind](list(map(str, ecg))), lambda i, t, v: None)
    assert_reads(path, ecg, fs=250 if kind == "packets" else 999)
    assert len(find(path.parent)) == 1


@pytest.mark.parametrize(
    ("value", "scale"), [(-32768, 1000), (32767, 1000), (-32.768, 1), (-9999, 1000), (-777, 1)]
)
def test_a_devices_value_for_no_sample_is_a_gap(save, ecg, value, scale):
    is_lost = (np.arange(ROWS) % 250 == 0) | (np.arange(ROWS) // 100 == 7)
    path = save("time,ecg", lambda i, t, v: f"{t},{value if is_lost[i] else v * scale}")
    assert_reads(path, np.where(is_lost, np.nan, ecg * scale))


def test_a_clipped_signal_keeps_its_samples(save, ecg):
    clipped = np.clip(np.rint(ecg * 60_000), -32768, 32767)
    assert clipped.max() == 32767
    assert_reads(save("time,ecg", lambda i, t, v: f"{t},{clipped[i]}"), clipped)


@pytest.mark.parametrize(
    ("kind", "unit", "start"),
    [
        ("plain", "", None),
        ("microseconds", "uV", None),
        ("minutes only", "", None),
        ("timedelta", "", None),
        ("BIOPAC", "mV", None),
        ("rdsamp", "mV", MIDNIGHT),
        ("date apart", "", MIDNIGHT),
        ("clock over midnight", "", MIDNIGHT.time()),
        ("ISO", "", MIDNIGHT.replace(tzinfo=timezone(timedelta(hours=1)))),
        ("unix milliseconds", "", datetime.fromtimestamp(1.6e9, UTC)),
    ],
)
def test_units_and_start(save, kind, unit, start):
    record = read(save(*TIMED[kind]))
    assert (record.units, record.start) == ((unit,), start)


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("Recorded Date,2020-01-02 12:00:00 +0000", datetime(2020, 1, 2, 12, tzinfo=UTC)),
        ("Start: 01/02/2020 12:00:00", time(12)),
        ("Date of Birth,1815-12-10 00:00:00", None),
        ("Recording time: 01:30:00", None),
    ],
)
def test_a_stated_start(save, line, start):
    record = read(save(f"{line}\nLead,Lead I\nUnit,µV", lambda i, t, v: str(v)), fs=250)
    assert (record.leads, record.units, record.start) == (("Lead I",), ("uV",), start)


@pytest.mark.parametrize(
    "kind", ["plain", "other signals", "stamped by packet", "clock over midnight", "counter"]
)
def test_a_long_file_is_spooled_and_timed_in_windows(save, ecg, kind, monkeypatch):
    for name, value in {"MEMORY_BYTES": 1000, "WINDOW": 400, "MARGIN": 100}.items():
        monkeypatch.setattr(spool, name, value)
    monkeypatch.setattr(layout, "PIECE_CELLS", 404)
    above, row = TIMED.get(kind, ("fs=250\nsample,ecg", lambda i, t, v: f"{i % 128},{v}"))
    is_lost = np.arange(ROWS) // 100 == 8
    expected = np.where(is_lost, np.nan, ecg)
    record = assert_reads(save(above, lambda i, t, v: None if is_lost[i] else row(i, t, v)), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(record)).read(), record.read())


def test_a_file_beyond_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(text_record, "MAX_BYTES", 1000)
    with pytest.raises(ReadError, match="over the limit"):
        read(save(*TIMED["plain"]))


ODD_CELLS = (
    "| |0|1|-1|0.5|0,5|1.000|1e999|1e-320|NaN|True|\"|'|#|\0|12:00:00|0:01.5|2021-02-30 12:00:00|1/2/2020|"
    "time|t [s]|ECG|mV|fs=|\n|\r|\u0663|" + "9" * 400
)
CELLS = st.sampled_from(ODD_CELLS.split("|"))


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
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
