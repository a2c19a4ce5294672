import numpy as np
import pytest

import ecgsig
from ecgsig.errors import InputError


def test_a_record_played_eight_times_as_fast_gives_the_same_beats(sample_signal):
    human, fast = ecgsig.label(sample_signal, fs=360), ecgsig.label(sample_signal, fs=2880, time_scale=8)
    for name in ("samples", "labels", "confidence", "morphology"):
        assert np.array_equal(getattr(human, name), getattr(fast, name))
    assert (fast.spans, fast.fs) == (human.spans, 2880)
    assert 8 * fast.nn_intervals() == pytest.approx(human.nn_intervals())
    assert np.array_equal(ecgsig.detect_peaks(sample_signal, fs=2880, time_scale=8), human.samples)


@pytest.mark.parametrize(
    ("scale", "message"), [(0, "from 0.1"), (np.nan, "from 0.1"), (8, "45 Hz.*time scale")]
)
def test_a_scale_that_cannot_be_used(sample_signal, scale, message):
    with pytest.raises(InputError, match=message):
        ecgsig.label(sample_signal, fs=360, time_scale=scale)


def test_decisions_on_neighbouring_fast_beats_both_stay(sample_signal, tmp_path):
    record = ecgsig.Record.from_array(sample_signal[:7200], fs=2880)
    beats = ecgsig.label(record, time_scale=8)
    corrections = ecgsig.Corrections.for_record(record, time_scale=8)
    corrections.relabel(beats.samples[[3]], "Q").save(tmp_path / "first.json")
    both = ecgsig.Corrections.load(tmp_path / "first.json").relabel(beats.samples[[4]], "F")
    assert both.apply(beats, record).labels[3:5].tolist() == ["Q", "F"]
