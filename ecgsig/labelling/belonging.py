"""Whether beats are those of a recording. Two recordings may well share their rate and length."""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.beats import OBSCURED, Beats
from ecgsig.errors import InputError
from ecgsig.labelling.pipeline import detect_peaks
from ecgsig.record import Record

_RUNS, _RUN, _LONGEST_S, _MARGIN_S = 5, 10, 8.0, 1.0  # Runs of beats, spread over the recording.
_REACH_S, _ASIDE_S = 0.1, 0.25  # From a mark to its QRS complex, and to a place that has none.
_STEEPER, _NEARLY_ALL = 1.5, 0.9
_MOST = 0.65  # Of another heart's beats, about a quarter lie beside a peak by chance.
_FEWEST = 4


def check_belonging(record: Record, beats: Beats) -> None:
    """Refuse beats of which too few lie on a QRS complex. Peaks are detected only if slopes leave a doubt."""
    if (beats.fs, beats.length) != (record.fs, record.length):
        raise InputError(
            f"{record.name} has {record.length} samples at {record.fs:g} Hz, but the beats are of a "
            f"recording with {beats.length} at {beats.fs:g} Hz"
        )
    fs, runs = record.fs / beats.time_scale, _runs(record, beats)
    if not runs or np.concatenate([_is_steep(*run, fs) for run in runs]).mean() >= _NEARLY_ALL:
        return
    on_peaks: list[bool] = []
    for signal, at in runs:
        if len(peaks := detect_peaks(signal, fs)) >= _FEWEST:
            on_peaks += (np.abs(at[:, None] - peaks).min(axis=1) <= _REACH_S * fs).tolist()
    if len(on_peaks) >= _FEWEST and np.mean(on_peaks) < _MOST:
        raise InputError(
            f"only {np.mean(on_peaks):.0%} of the beats that were checked lie on a QRS complex of "
            f"{record.name}; pass the beats of this recording"
        )


def _runs(record: Record, beats: Beats) -> list[tuple[Floats, Positions]]:
    at = beats.samples[~beats.spans_of(*OBSCURED).holds(beats.samples) & (beats.samples < record.length)]
    fs, runs = record.fs / beats.time_scale, []
    for first in np.linspace(0, max(len(at) - _RUN, 0), min(-(-len(at) // _RUN), _RUNS)).astype(int):
        run = at[first : first + _RUN]
        run, start = run[run <= run[0] + _LONGEST_S * fs], max(run[0] - round(_MARGIN_S * fs), 0)
        runs.append((record.read(start, run[-1] + round(_MARGIN_S * fs))[:, :2], run - start))
    return runs


def _is_steep(signal: Floats, at: Positions, fs: float) -> np.ndarray:
    """Whether the signal is steeper at each beat than a little before and after it."""
    lag = max(round(0.02 * fs), 1)
    slopes = np.nansum(np.abs(signal[lag:] - signal[:-lag]), axis=1)
    if not len(slopes):
        return np.zeros(len(at), bool)
    near = at[:, None] + np.arange(-round(_REACH_S * fs), round(_REACH_S * fs))
    before, own, after = (
        slopes.take(near + round(x * _ASIDE_S * fs), mode="clip").max(axis=1) for x in (-1, 0, 1)
    )
    return own > _STEEPER * np.maximum(before, after)
