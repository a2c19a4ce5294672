import numpy as np
import pytest

from ecgsig.detection.stretches import inside, runs, without


@pytest.mark.parametrize("seed", range(10))
def test_stretches_behave_as_their_masks(seed):
    kept, removed = np.random.default_rng(seed).random((2, 20)).repeat(3, axis=1) < 0.5
    removed = np.roll(removed, 1)
    assert np.array_equal(inside(np.arange(60), runs(kept)), kept)
    assert sorted(without(runs(kept), runs(removed)).tolist()) == runs(kept & ~removed).tolist()
