import numpy as np
import pytest

from tests.features.tables import measured
from tests.signals import FS, sinus, steady

TIMES = steady(70, 60)


def medians(spike, hum):
    signal = sinus(TIMES, 60) + hum * np.sin(2 * np.pi * 50 * np.arange(60 * FS) / FS)
    signal[np.rint((TIMES - 0.08) * FS).astype(int)] += spike
    table = measured(signal, TIMES)
    return {
        x: np.median(table[f"early_spike_{x}"]) for x in ("clarity", "time_s", "jitter_s", "size", "contrast")
    }


@pytest.mark.parametrize("hum", [0, 0.3])
@pytest.mark.parametrize("spike", [0.4, -0.4])
def test_a_spike_before_the_complex_is_found_under_any_hum(spike, hum):
    paced, unpaced = medians(spike, hum), medians(0, hum)
    assert paced["time_s"] == pytest.approx(-0.08, abs=0.012)
    assert paced["jitter_s"] < 0.003
    assert paced["size"] > 1.3 * unpaced["size"]
    assert paced["clarity"] > unpaced["clarity"]
    assert paced["contrast"] > 3 * unpaced["contrast"]
