from itertools import pairwise, product

import numpy as np
import pytest

from ecgsig.columns import ColumnTable
from ecgsig.features import peak_context
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models import registry


def test_of_two_doubtful_candidates_the_one_that_fills_a_gap_is_the_beat():
    times = np.sort([*np.arange(1.0, 30), 20.3])
    odds = np.where(np.isin(times, [10, 20.3]), -0.4, 6).astype(np.float32)
    table = ColumnTable(
        registry.CANDIDATES, {"position": (times * WORK_HZ).astype(int), "peak_odds": odds}, (0,), 30
    )
    filling, extra = np.searchsorted(times, [10, 20.3])
    assert table["chance_in_rhythm"][filling] > 0.9 > 0.1 > table["chance_in_rhythm"][extra]
    assert table["gap_without"][[filling, extra]] == pytest.approx([2, 1])
    assert table["since_beat_s"][extra] == pytest.approx(0.3)
    assert table["rival_before"][extra] > 0.99


@pytest.mark.parametrize("seed", range(5))
def test_the_posterior_equals_the_sum_over_every_sequence_of_beats(seed):
    rng = np.random.default_rng(seed)
    times, odds = np.cumsum(rng.uniform(0.1, 1.2, 8)), np.exp(rng.normal(0, 2, 8))
    restart, total, within = peak_context._RESTART, 1.0, np.zeros(8)
    for chosen in map(np.array, product([False, True], repeat=8)):
        if chosen.any():
            steps = [
                restart if b - a > 3 else peak_context._step_weight(b - a, 0.8, 0.1)
                for a, b in pairwise(times[chosen])
            ]
            weight = restart**2 * np.prod(steps) * odds[chosen].prod()
            total, within = total + weight, within + weight * chosen
    found = peak_context._rhythm_posterior(times, odds, np.full(8, 0.8), np.full(8, 0.1))
    # The kernel ends a sequence in the same way at both ends only for a long record, hence the common factor.
    assert found / found.sum() == pytest.approx(within / within.sum(), abs=0.02)
