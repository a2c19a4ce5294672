import numpy as np
import pytest

import ecgsig
from tests.signals import FS
from tests.waves.drawn import beats_at, train

PEAKS_S = 1 + 0.9 * np.arange(20)


@pytest.mark.parametrize("seed", range(8))
def test_a_lead_of_noise_moves_no_mark(seed):
    """The one V beat is a shape by itself."""
    signal = train(PEAKS_S, 20)
    beats = beats_at(PEAKS_S, signal, labels="N" * 12 + "V")
    both = np.column_stack((np.random.default_rng(seed).normal(0, 1, len(signal)), signal))
    np.testing.assert_allclose(*(ecgsig.delineate(x, FS, beats=beats) for x in (both, signal)), atol=1)
    beside, alone = (ecgsig.median_beat(x, FS, beats=beats).marks for x in (both, signal))
    assert beside == pytest.approx(alone, abs=1)


def test_a_noisy_lead_is_still_marked_where_there_is_no_other():
    signal = train(PEAKS_S, 20, noise=1.5)
    assert ecgsig.delineate(signal, FS, beats=beats_at(PEAKS_S, signal)).qrs_onset.notna().all()
