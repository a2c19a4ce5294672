"""What a user of each peer would run. As a script: ``python peers.py FUNCTION RECORD...``.

Each imports only its own library, since start-up counts.
"""

import sys
from typing import Any


def neurokit_peaks(signal: Any, fs: float) -> object:
    import neurokit2

    return neurokit2.ecg_peaks(neurokit2.ecg_clean(signal, fs), fs)


def sleepecg_peaks(signal: Any, fs: float) -> object:
    import sleepecg

    return sleepecg.detect_heartbeats(signal, fs)


def neurokit_waves(signal: Any, fs: float) -> object:
    import neurokit2

    clean = neurokit2.ecg_clean(signal, fs)
    return neurokit2.ecg_delineate(clean, neurokit2.ecg_findpeaks(clean, fs)["ECG_R_Peaks"], fs, "prominence")


def wfdb_scores(reference: str, test: str) -> object:
    """It matches beats, and scores neither classes nor runs."""
    import wfdb
    from wfdb.processing import compare_annotations

    truth, found = wfdb.rdann(reference, "atr"), wfdb.rdann(test, "ecgsig")
    return compare_annotations(truth.sample, found.sample, round(0.15 * truth.fs))


if __name__ == "__main__":
    from contextlib import suppress

    import wfdb

    function, *paths = sys.argv[1:]
    if function == wfdb_scores.__name__:
        for pair in zip(paths[::2], paths[1::2], strict=True):
            wfdb_scores(*pair)
    else:
        find = {each.__name__: each for each in (neurokit_peaks, sleepecg_peaks)}[function]
        for record in (wfdb.rdrecord(path, channels=[0]) for path in paths):
            with suppress(IndexError, ValueError):  # They fail on a few noisy records.
                find(record.p_signal[:, 0], record.fs)
