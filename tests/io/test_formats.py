"""From a file of each format to its beats."""

import edfio
import numpy as np
import pandas as pd
import pytest

import ecgsig
from ecgsig.errors import ReadError
from ecgsig.io import find, read

EXPORTS = {
    "chest-strap.txt": 130,
    "elapsed-time-units-row.csv": 360,
    "one-column.txt": None,
    "opensignals.txt": 1000,
    "sample-index-adc.csv": None,
    "spreadsheet-semicolon.csv": 250,
    "watch.csv": 512.5,
}


@pytest.mark.parametrize(("name", "own_fs"), EXPORTS.items())
def test_every_export_gives_the_expected_beats(database, name, own_fs):
    folder = database("exports")
    if own_fs is None:
        with pytest.raises(ReadError, match="pass --fs"):
            read(folder / name)
    record = read(folder / name, fs=None if own_fs else 360)
    assert (record.fs, record.duration_s) == (own_fs or 360, 30)
    assert_expected_beats(record, database)


NO_RATE = {"samples-on-one-line.txt": 100, "mains-frequency-line.csv": 360}
TEXT_FAULTS = [
    *("biopac-ecg-third.txt", "biopac-no-time.txt", "labchart-ecg-third.txt", "labchart-two-blocks.txt"),
    *("mixed-streams.csv", "sampling-interval.csv", "sentinel-values.csv", "signal-in-one-cell.csv"),
    *("watch-japanese.csv", *NO_RATE),
]
OTHER_FAULTS = [
    "eeg-electrodes-named-d1.edf",
    "ekg-with-eeg-prefix.edf",
    "empty-annotation-channel.edf",
    "119m.mat",
]


@pytest.mark.parametrize("name", TEXT_FAULTS + OTHER_FAULTS)
def test_awkward_layouts_give_the_expected_beats(database, name):
    path = database("faults/files") / name
    if name in NO_RATE:
        with pytest.raises(ReadError, match="pass --fs"):
            read(path)
    record = read(path, fs=NO_RATE.get(name))
    assert record.duration_s == 30
    assert_expected_beats(record, database)


def test_stacked_leads_are_refused(database):
    with pytest.raises(ReadError, match="stacked"):
        read(database("faults/files") / "two-leads-stacked.csv")


def assert_expected_beats(record, database):
    expected = pd.read_csv(database("exports") / "expected-beats.csv")
    beats = ecgsig.label(record)
    assert beats.labels.tolist() == expected["label"].tolist()
    np.testing.assert_allclose(beats.times_s, expected["time_s"], atol=0.075)


LAB = [
    *(
        "array.npy",
        "brainvision.vhdr",
        "brainvision.eeg",
        "leads-d3-d4",
        "mne_raw.fif",
        "plain.mat",
        "stream.xdf",
    ),
    *("sub-01_task-rest_physio.tsv.gz", "table.csv.gz", "table.parquet", "table.xlsx"),
]


@pytest.mark.parametrize("name", LAB)
def test_lab_formats_give_the_expected_beats(database, name):
    record = read(database("faults/lab") / name, fs=360 if name == "array.npy" else None)
    assert record.duration_s == 30
    assert_expected_beats(record, database)


def test_no_recording_of_a_lab_is_left_out_with_no_word(database, tmp_path):
    table = ecgsig.label_folder(database("faults/lab"), tmp_path).to_frame().set_index("record")
    reasons = table[table.status != "ok"].reason
    assert len(table) == 12 and list(reasons.index) == ["array", "opensignals", "wellue-line"]
    assert all(word in x for word, x in zip(("--fs", "HDF5", "header fields"), reasons, strict=True))


def test_every_kind_of_wfdb_record_is_labelled_or_skipped(database, tmp_path):
    table = ecgsig.label_folder(database("wfdb-formats"), tmp_path).to_frame().set_index("record")
    skipped = []
    for source in find(database("wfdb-formats")):
        if table.status[source.name] == "skipped":
            skipped.append(source.path.stem)
            continue
        record = read(source.path)
        beats = ecgsig.label(record)
        # A beat may lie in a dropout that is short enough to be bridged, but in no longer gap.
        reach = np.arange(-(half := int(0.025 * record.fs)), half + 1)
        around = record.read().take(beats.samples[:, None] + reach, axis=0, mode="clip")
        assert not np.isnan(around).all(axis=(1, 2)).any(), source.name
        readable = record.length - sum(span.stop - span.start for span in beats.spans_of("unreadable", "vf"))
        assert readable > record.length / 2, source.name
        assert 40 < len(beats) / (readable / record.fs / 60) < 160, source.name
    assert skipped == ["binformats", "s25047-2704-05-04-10-44n"]


def test_one_signal_gives_the_same_beats_in_every_format(tmp_path, write_record, counts):
    write_record("as-wfdb")
    ranges = {"physical_range": (-32767, 32767), "digital_range": (-32767, 32767)}
    leads = dict(zip(["MLII", "V1"], counts.T.astype(float), strict=True))
    edfio.Edf([edfio.EdfSignal(x, 360, label=name, **ranges) for name, x in leads.items()]).write(
        tmp_path / "as.edf"
    )
    pd.DataFrame({"time": np.arange(len(counts)) / 360, **leads}).to_csv(tmp_path / "as.csv")
    first, *others = (ecgsig.label(read(source.path)) for source in find(tmp_path))
    assert len(first) > 10
    assert [beats.samples.tolist() for beats in others] == [first.samples.tolist()] * 2
