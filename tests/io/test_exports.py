"""The sample, saved as devices and spreadsheets save it, gives its beats.

These are twins of the tests in ``test_formats.py`` that read the folders ``exports`` and ``faults/files``.
"""

import json
from datetime import datetime, timedelta

import edfio
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.signal import resample_poly

import ecgsig
from ecgsig.errors import ReadError
from ecgsig.io import find
from tests.signals import FS, agreement

SECONDS = 30
NOON = datetime(2020, 1, 1, 12)
OPENSIGNALS = {"sensor": ["ECG"], "column": ["nSeq", "I1", "A2"], "label": ["A2"], "sampling rate": 1000}
BIOPAC = "a.acq\n5 msec/sample\n2 channels\nRSP - RSP100C\nVolts\nECG - ECG100C\nmV\n"
LABCHART = "Interval=\t0.005 s\nChannelTitle=\tBelt\tECG\nRange=\t10.000 V\t10.00 mV"


def clock(seconds):
    return (NOON + timedelta(seconds=seconds)).isoformat(timespec="milliseconds")


def block(i, t, v):
    """LabChart's row. Half-way, a second block starts from zero."""
    return f"{LABCHART}\n" * (t == SECONDS / 2) + f"{t % (SECONDS / 2):.3f}\t{np.sin(t):.4f}\t{v:.4f}"


# The sampling rate, the lines above the samples, and row(number, seconds, millivolts).
STATED = {
    "chest strap": (
        130,
        "Phone timestamp;timestamp [ms];ecg [uV]",
        lambda i, t, v: f"{clock(t)};{1000 * t:.5f};{1000 * v:.0f}",
    ),
    "units row": (
        360,
        "'Elapsed time','MLII'\n'hh:mm:ss.mmm','mV'",
        lambda i, t, v: f"'0:{t:06.3f}',{v:.3f}",
    ),
    "opensignals": (
        1000,
        f"# OpenSignals Text File Format\n# {json.dumps({'device': OPENSIGNALS})}\n# EndOfHeader",
        lambda i, t, v: f"{i % 16}\t1\t{512 + 150 * v:.0f}\t",
    ),
    "spreadsheet": (
        250,
        "\ufeffRuhe-EKG;\n;\nZeit [s];EKG [mV]",
        lambda i, t, v: f"{t:.3f};{v:.3f}".replace(".", ","),
    ),
    "watch": (
        512.5,
        "Name,\nSample Rate,512.5 hertz\n\nLead,Lead I\nUnit,µV\n",
        lambda i, t, v: f"{1000 * v:.3f}",
    ),
    "japanese watch": (
        512,
        "サンプルレート,512ヘルツ\n\nリード,リードI\n単位,µV\n",
        lambda i, t, v: f"{1000 * v:.3f}",
    ),
    "biopac": (200, BIOPAC + "sec\tCH1\tCH2\t", lambda i, t, v: f"{t}\t{np.sin(t):.4f}\t{v:.4f}\t"),
    "biopac with no time": (
        200,
        BIOPAC + "CH1\tCH2\t\n6000\t6000\t",
        lambda i, t, v: f"{np.sin(t):.4f}\t{v:.4f}\t",
    ),
    "labchart": (200, LABCHART, lambda i, t, v: f"{t}\t{np.sin(t):.4f}\t{v:.4f}"),
    "labchart blocks": (200, LABCHART, block),
    "streams": (
        100,
        "timestamp,source,value",
        lambda i, t, v: f"{clock(t)},ECG,{1000 * v:.0f}" + f"\n{clock(t)},Heart Rate,66" * (i % 130 == 77),
    ),
    "interval": (360, "Sampling interval: 2.7777778 ms\nECG", lambda i, t, v: f"{v:.3f}"),
    "no sample": (360, "time,ecg", lambda i, t, v: f"{t},{1000 * v if i % 1000 else -32768:.0f}"),
}
UNSTATED = {
    "one column": (360, "", lambda i, t, v: f"{v:.3f}"),
    "counter": (360, "'sample #','MLII'", lambda i, t, v: f"{i},{1024 + 200 * v:.0f}"),
    "mains frequency": (360, "Frequency: 50 Hz (mains)\nECG", lambda i, t, v: f"{v:.3f}"),
}


@pytest.fixture(scope="module")
def ecg(sample_signal):
    """``ecg(fs)`` is half a minute of the sample at that rate."""
    return lambda fs: resample_poly(sample_signal[: SECONDS * FS], round(2 * fs), 2 * FS, padtype="line")


@pytest.fixture
def save(tmp_path, ecg):
    def save(fs, above, row):
        lines = [above] * bool(above) + [row(i, i / fs, value) for i, value in enumerate(ecg(fs))]
        (tmp_path / "export.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / "export.csv"

    return save


@pytest.fixture
def check(ecg):
    """The file is found, holds the signal, and gives its beats, but for a few that rounding may tip."""

    def check(path, fs, *, given=None):
        assert len(find(path.parent)) == 1
        record = ecgsig.read(path, fs=given)
        assert (record.fs, record.duration_s) == pytest.approx((fs, SECONDS))
        assert pd.Series(record.read()[:, 0]).corr(pd.Series(ecg(fs))) > 0.999
        assert min(agreement(ecgsig.label(record), ecgsig.label(ecg(fs), fs=fs))) > 0.9

    return check


@pytest.mark.parametrize("name", STATED)
def test_text_that_states_its_rate(save, check, name):
    check(save(*STATED[name]), STATED[name][0])


@pytest.mark.parametrize("name", UNSTATED)
def test_text_that_states_no_rate(save, check, name):
    path = save(*UNSTATED[name])
    with pytest.raises(ReadError, match="pass --fs"):
        ecgsig.read(path)
    check(path, FS, given=FS)


@pytest.mark.parametrize(
    ("layout", "separator", "given"),
    [("{}\n", " ", 300), ('type,frequency,signal\necg,300,"{}"\n', ",", None)],
)
def test_samples_along_a_line_or_in_a_cell(tmp_path, ecg, check, layout, separator, given):
    (tmp_path / "a.csv").write_text(layout.format(separator.join(f"{1000 * v:.0f}" for v in ecg(300))))
    check(tmp_path / "a.csv", 300, given=given)


def test_stacked_leads_are_refused(save):
    path = save(FS, "fs = 360\nLead I", lambda i, t, v: "Lead II\n" * (t == SECONDS / 2) + f"{v:.3f}")
    with pytest.raises(ReadError, match="stacked"):
        ecgsig.read(path)


@pytest.mark.parametrize("names", ["C31|C32|D1|D2|D3|ECG", "EEG FP1-REF|EEG EKG1-REF"])
def test_the_ecg_among_an_eeg_caps_electrodes(tmp_path, ecg, check, names):
    *electrodes, heart = names.split("|")
    noise = np.random.default_rng(0).normal(size=SECONDS * FS)
    signals = {**dict.fromkeys(electrodes, noise), heart: ecg(FS)}
    edfio.Edf([edfio.EdfSignal(x, FS, label=name) for name, x in signals.items()]).write(tmp_path / "a.edf")
    assert ecgsig.read(tmp_path / "a.edf").leads == (heart,)
    check(tmp_path / "a.edf", FS)


def test_an_edf_channel_with_no_samples(tmp_path, ecg, check):
    """edfio writes no such file, so the header of a second channel is changed and its samples are cut."""
    signals = [edfio.EdfSignal(ecg(FS), FS, label=name) for name in ("ECG", "EDF Annotationz")]
    data = edfio.Edf(signals, data_record_duration=1).to_bytes()
    header = data[:768].replace(b"Annotationz", b"Annotations").replace(b"360     360 ", b"360     0   ")
    samples = np.frombuffer(data[768:], "<i2").reshape(SECONDS, 2, FS)[:, 0]
    (tmp_path / "a.edf").write_bytes(header + samples.tobytes())
    check(tmp_path / "a.edf", FS)


def test_matlab_with_its_info(tmp_path, ecg, check):
    savemat(tmp_path / "am.mat", {"val": np.rint(1024 + 200 * ecg(FS)).astype(np.int16)[None]}, format="4")
    (tmp_path / "am.info").write_text(
        "Source: record a\nSampling frequency: 360 Hz\n"
        "Row\tSignal\tGain\tBase\tUnits\n1\tMLII\t200\t1024\tmV\n"
    )
    check(tmp_path / "am.mat", FS)
