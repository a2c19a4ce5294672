import numpy as np
import pytest
import wfdb

import ecgsig
from ecgsig.cli import main
from ecgsig.errors import InputError
from ecgsig.training import windows, write_windows

AT = np.array([10, 1000, 1400, 1800, 2200, 3590])


def write(folder, name, signal, fs=360, unit="mV", at=AT):
    leads = ["II", "V1"][: signal.shape[1]]
    wfdb.wrsamp(name, fs, [unit] * len(leads), leads, signal, fmt=["16"] * len(leads), write_dir=str(folder))
    beats = ecgsig.Beats(at, np.array(list("NVNSNN")), np.ones(len(at)), fs, len(signal))
    ecgsig.io.write_annotations(folder / f"{name}.ref", beats)


@pytest.fixture
def folder(tmp_path, sample_signal):
    write(tmp_path, "a", sample_signal[:3600, None] * [1, -1])
    write(tmp_path, "bb", 1000 * sample_signal[:3600, None], unit="uV")
    return tmp_path


def test_windows_are_slices_in_millivolts_of_the_leads_that_all_have(folder, sample_signal):
    found = ecgsig.beat_windows(folder, at="ref")
    assert (found["X"].shape, found["fs"], found["peak"]) == ((12, 252, 1), 360, 90)
    assert ("".join(found["y"]), found["record"].tolist()) == (2 * "NVNSNN", ["a"] * 6 + ["bb"] * 6)
    assert found["complete"].tolist() == 2 * [False, True, True, True, True, False]
    assert found["rr_s"][:6] == pytest.approx(np.diff(AT, prepend=np.nan) / 360, nan_ok=True)
    for window, at in zip(found["X"], found["sample"], strict=True):
        plain = sample_signal[np.clip(np.arange(at - 90, at + 162), 0, 3599)]
        assert window[:, 0] == pytest.approx(plain, abs=1e-3)


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_common_rate_keeps_the_wave_and_folds_no_hum_into_it(tmp_path, adaptive):
    for fs in (250, 1000):
        time_s = np.arange(12 * fs)[:, None] / fs
        signal = np.sin(2 * np.pi * 3 * time_s) + np.sin(2 * np.pi * 110 * time_s)
        write(tmp_path, f"r{fs}", signal, fs, at=np.arange(6, 12) * fs // 2)
    found = ecgsig.beat_windows(tmp_path, at="ref", rate=100, before=0.5, after=0.5, adaptive=adaptive)
    time_s = np.tile(np.arange(6, 12), 2)[:, None] / 2 + np.arange(-50, 50) / (200 if adaptive else 100)
    assert found["X"][..., 0] == pytest.approx(np.sin(2 * np.pi * 3 * time_s), abs=0.02)


def test_the_file_is_the_same_in_small_blocks_and_leaves_out_a_bad_record(folder, monkeypatch):
    expected = ecgsig.beat_windows(folder, records="bb", at="ref", rate=100)
    (folder / "a.ref").unlink()
    monkeypatch.setattr(windows, "_VALUES_AT_ONCE", 500)
    shape, failures = write_windows(folder, folder / "w.npz", at="ref", rate=100)
    assert shape == (6, 70, 1) and "a.ref is missing" in str(failures[0])
    with np.load(folder / "w.npz", allow_pickle=False) as written:
        assert written["X"] == pytest.approx(expected.pop("X"), abs=1e-3)
        np.testing.assert_equal({name: written[name] for name in expected}, expected)


def test_a_gap_is_bridged_and_flagged(tmp_path, sample_signal):
    signal = sample_signal[:3600, None].copy()
    signal[1410:1420] = np.nan
    write(tmp_path, "a", signal)
    found = ecgsig.beat_windows(tmp_path, at="ref")
    assert np.isfinite(found["X"]).all() and found["complete"][1:4].tolist() == [True, False, True]


def test_the_command_uses_ecgsig_s_labels_and_replaces_only_its_own_file(folder):
    out = folder / "w.npz"
    np.savez(out, mine=1)
    for extra, status in [([], "2"), (["--force"], "0"), ([], "0")]:
        with pytest.raises(SystemExit, match=status):
            main(["windows", str(folder / "a"), "-o", str(out), *extra])
    with np.load(out) as written:
        assert np.array_equal(written["y"], ecgsig.label(ecgsig.read(folder / "a")).labels)
        assert written["leads"][0].tolist() == ["II", "V1"]


@pytest.mark.parametrize(
    "options", [{"rate": 0}, {"before": -1}, {"after": np.nan}, {"after": 1e9}, {"after": 0}]
)
def test_wrong_sizes(folder, options):
    with pytest.raises(InputError, match="must"):
        ecgsig.beat_windows(folder, **options)


def test_features_at_given_beats_and_with_no_reference(folder):
    table = ecgsig.beat_table(folder, records="a", at="ref")
    assert (table["sample"].tolist(), "".join(table.reference)) == (AT.tolist(), "NVNSNN")
    detected = ecgsig.beat_table(folder, records="a", annotator="ref").reference
    assert detected.isna().any() and set(detected.dropna()) <= set("NVS")


def test_a_fast_heart_gives_the_same_windows_and_features(folder, sample_signal):
    write(folder, "fast", sample_signal[:3600, None] * [1, -1], fs=8 * 360)
    human, fast = {"records": "a"}, {"records": "fast", "time_scale": 8}
    expected, found = (ecgsig.beat_windows(folder, at="ref", adaptive=True, **x)["X"] for x in (human, fast))
    assert found == pytest.approx(expected, abs=1e-3)
    expected, found = (ecgsig.beat_table(folder, annotator="ref", **x) for x in (human, fast))
    assert found.assign(record="a", time_s=8 * found.time_s).equals(expected)


def test_read_beats_with_a_record_or_without(folder):
    for beats in (ecgsig.read_beats(folder / "a", "ref"), ecgsig.read_beats(folder / "a.ref")):
        assert (beats.samples.tolist(), beats.fs, beats.length) == (AT.tolist(), 360, 3600)
    assert ecgsig.read_beats((folder / "a.ref").rename(folder / "alone.ref")).length == AT[-1] + 1
    with pytest.raises(InputError, match="add an annotator"):
        ecgsig.read_beats(folder / "a")


def test_the_cause_is_told_when_no_record_can_be_read(folder):
    with pytest.raises(ecgsig.EcgsigError, match="has no lead 'typo'"):
        write_windows(folder, folder / "w.npz", lead="typo")


def test_a_reference_that_is_named_after_the_whole_file(folder, sample_signal):
    (folder / "t.csv").write_text("fs=360\n" + "\n".join(map(str, sample_signal[:3600])))
    (folder / "a.ref").rename(folder / "t.csv.ref")
    assert "".join(ecgsig.beat_table(folder / "t.csv", at="ref").reference) == "NVNSNN"
