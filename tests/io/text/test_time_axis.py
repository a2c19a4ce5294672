import numpy as np
import pytest

from ecgsig.io.text.time_axis import Sampling, UnevenTimesError, unwrap_counter

ROWS = np.arange(20_000)
CLOCKS = {
    "exact": lambda t: t,
    "unix": lambda t: t + 1.6e9,
    "rounded to 1 ms": lambda t: np.round(t, 3),
    "cut to 10 ms": lambda t: np.floor(t * 100) / 100,
    "jitter": lambda t: t + np.random.default_rng(0).normal(0, 0.4 * t[1], len(t)),
    "packets": lambda t: np.repeat(t[::20], 20),
    "late packets": lambda t: (
        np.maximum.accumulate(
            np.repeat(t[19::20] + np.random.default_rng(0).exponential(0.01, len(t) // 20), 20)
        )
        + np.arange(len(t)) * 1e-7
    ),
}


@pytest.mark.parametrize("fs", [100, 130, 360, 512.5, 700, 900, 1000, 2000])
@pytest.mark.parametrize("clock", CLOCKS)
def test_the_rate_and_a_gap_survive_the_clock(clock, fs):
    for lost in (0, 3000):
        rows = ROWS + lost * (ROWS >= 8000)
        sampling = Sampling(CLOCKS[clock](rows / fs))
        assert sampling.rate(1.0) == pytest.approx(fs, rel=1e-3 if "packets" in clock else 0)
        runs = sampling.runs(fs)
        assert runs.edges.tolist() == ([0, 8000, 20_000] if lost else [0, 20_000])
        assert runs.length == pytest.approx(rows[-1] + 1, abs=0.01 * fs if "packets" in clock else 1)


@pytest.mark.parametrize("clock", ["exact", "rounded to 1 ms"])
@pytest.mark.parametrize("fs", [250, 360, 1000])
def test_single_lost_samples_are_gaps(clock, fs):
    rows = ROWS[(np.random.default_rng(0).random(len(ROWS)) > 0.02) | (ROWS < 2)]
    sampling = Sampling(CLOCKS[clock](rows / fs))
    runs = sampling.runs(fs)
    assert sampling.rate(1.0) == fs
    assert runs.starts.tolist() == rows[runs.edges[:-1]].tolist() and runs.length == rows[-1] + 1


def test_a_clock_of_whole_seconds():
    assert Sampling(np.floor(ROWS / 250 + 0.3)).rate(1.0) == 250


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (np.zeros(100), "does not advance"),
        (1 + ROWS % 9000 / 250, "goes back"),
        (np.random.default_rng(0).permutation(ROWS) / 250, "goes back"),
        (np.cumsum(np.where(ROWS < 9000, 0.004, 0.003)), "not evenly spaced"),
        (np.cumsum(np.where(ROWS < 9000, 0.004, 0.002)), "not evenly spaced"),
        (np.cumsum(np.where(ROWS < 12_000, 0.004, 0.002)), "not evenly spaced"),
    ],
)
def test_times_that_are_no_even_sampling(times, cause):
    with pytest.raises(UnevenTimesError, match=cause):
        Sampling(times).runs(250)


def test_a_wrapping_counter_keeps_its_losses():
    assert unwrap_counter(np.array([0.0, 14, 15, 0, 1, 14, 2])).tolist() == [0, 14, 15, 16, 17, 30, 34]
    assert unwrap_counter(np.array([0.0, 1, 2, 0, 1, 0])).tolist() == [0, 1, 2, 3, 4, 5]
