import numpy as np
import pandas as pd
import pytest

import ecgsig

LENGTH = 30 * 360


def eeg(seed, channels=12):
    """With an alpha or theta rhythm, which on its own can pass for ventricular flutter."""
    random, hz = np.random.default_rng(seed), np.fft.rfftfreq(LENGTH, 1 / 360)
    shape = 1 / (hz + 0.5) + 1.5 * np.exp(-((hz - random.uniform(4, 9)) ** 2))
    waves = np.fft.irfft(np.fft.rfft(random.standard_normal((channels, LENGTH))) * shape, LENGTH)
    return {"time_s": np.arange(LENGTH) / 360} | {f"D{number + 1}": x for number, x in enumerate(waves)}


@pytest.mark.parametrize("seed", range(4))
def test_the_signal_that_shows_a_heartbeat_is_chosen_among_unknown_ones(tmp_path, sample_signal, seed):
    ecg = sample_signal[seed * LENGTH :][:LENGTH]
    pd.DataFrame(eeg(seed) | {"Brust [mV]": ecg}).to_csv(path := tmp_path / "a.csv", index=False)
    beats, alone = ecgsig.label(ecgsig.read(path)), ecgsig.label(ecg, 360)
    assert (beats.samples.tolist(), beats.spans) == (alone.samples.tolist(), alone.spans)
    assert beats.warnings[-1].endswith("are used: Brust.")
    assert set(ecgsig.beat_windows(path)["leads"].ravel()) == {"Brust"}
    assert ecgsig.measure_folder(path).qrs_ms[0] == ecgsig.measure(ecg, 360).qrs_ms[0]


def test_a_cap_with_no_ecg_is_skipped_by_every_command(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for seed in range(4):
        pd.DataFrame(eeg(seed)).to_csv(folder / f"{seed}.csv", index=False)
    assert set(ecgsig.label_folder(folder, tmp_path / "out").to_frame().status) == {"skipped"}
    assert set(ecgsig.measure_folder(folder).status) == {"skipped"}
    assert not len(ecgsig.beat_windows(folder)["y"]) and not len(ecgsig.beat_table(folder))
    assert ecgsig.label_folder(folder / "0.csv", tmp_path / "named", lead="D1").counts["ok"] == 1
