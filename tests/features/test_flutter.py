import numpy as np
import pytest

from ecgsig.features.atrial_trace import TRACE_HZ, AtrialTrace
from ecgsig.features.flutter import FLUTTER
from tests.features.tables import table_of


def table_with(band, residual, at):
    rr_s = np.full(len(at), 0.8, np.float32)
    table = table_of(local_rr_s=rr_s)
    table.values["atrial_trace"] = AtrialTrace(band, band, residual, at)
    return table


def naive(trace, seen, at, beat):
    def nearby(x):
        edges = np.minimum([0, *at], len(x) - 48)
        stretches = [np.arange(*edges[i : i + 2]) for i in range(max(beat - 8, 0), min(beat + 9, len(at)))]
        return np.mean(
            [[np.mean(x[i] * x[i + lag]) for lag in range(48)] for i in stretches if len(i)], axis=0
        )

    sums = np.array([nearby(x) / (nearby(seen) + 0.03) for x in trace])
    alike = sums / sums[:, :1]
    _, lead, cycle = max(
        (2 * x[c] - x[c // 2] + x[2 * c], i, c) for i, x in enumerate(alike) for c in range(10, 21)
    )
    repeats = alike[lead, [cycle, cycle // 2, 2 * cycle, 3 * cycle // 2]]
    return [
        cycle / TRACE_HZ,
        *repeats,
        np.sqrt(sums[lead, 0]),
        0.8 * TRACE_HZ / cycle,
        alike[:, cycle].mean(),
    ]


@pytest.mark.parametrize(("leads", "beats"), [(1, 3), (3, 24)])
def test_the_columns_equal_the_obvious_ones(leads, beats):
    rng = np.random.default_rng(beats)
    at = rng.integers(20, 70, beats).cumsum()
    seen = np.abs(np.arange(at[-1] + 20)[:, None] - at).min(axis=1) > 5
    band, residual = rng.normal(size=(2, leads, len(seen))).astype(np.float32) * seen
    found = table_with(band, residual, at).stack(FLUTTER)
    for beat in (0, beats // 2, beats - 1):
        expected = [x for trace in (band, residual) for x in naive(trace, 1.0 * seen, at, beat)]
        assert found[:, beat] == pytest.approx(expected, abs=1e-4)


def test_waves_at_300_a_minute_have_their_cycle_found():
    waves = np.sin(2 * np.pi * 5 * np.arange(600) / TRACE_HZ + 0.1).astype(np.float32)[None]
    table = table_with(waves, waves, np.arange(48, 600, 48))
    assert table["residual_cycle_s"] == pytest.approx(0.2)
    assert table["residual_repeat"].min() > 0.95 > -0.95 > table["residual_trough"].max()
