import numpy as np
import pytest

from ecgsig.detection.candidates import TICK, PeakSettings, _crests, find_candidates, strongest
from ecgsig.leads.conditioning import prepare
from ecgsig.leads.filters import WORK_HZ
from ecgsig.models import RECIPES
from ecgsig.training.clear_beats import tall_crests
from tests.signals import FS, errors, sinus, steady

TIMES = steady(70, 40)


@pytest.mark.parametrize("settings", [PeakSettings(), RECIPES["paper"].peaks, PeakSettings(method="filter")])
def test_the_tall_candidates_are_the_beats(settings):
    found = find_candidates(prepare(sinus(TIMES, 40)[:, None], FS), settings)
    assert errors(TIMES, found.positions[found.fused[found.positions] > 0.6] / WORK_HZ) == (0, 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_peaks_are_placed_within_a_sample_of_the_tip_of_the_r_wave(sign):
    signal = sinus(TIMES, 40)
    placed, _ = tall_crests(sign * signal[:, None], FS)
    near = np.rint(TIMES * FS).astype(int)[:, None] + np.arange(-20, 21)
    assert np.abs(placed - near[np.arange(len(near)), signal[near].argmax(axis=1)]).max() <= 1


def test_the_cleaner_lead_has_the_weight_at_each_moment():
    signal = np.column_stack([sinus(TIMES, 40)] * 2)
    noise = np.random.default_rng(0).normal(0, 1.5, 20 * FS)
    signal[: 20 * FS, 0] += noise
    signal[20 * FS :, 1] += noise
    weight = find_candidates(prepare(signal, FS), PeakSettings()).weight
    first, second = (int(seconds * WORK_HZ) // TICK for seconds in (10, 30))
    assert weight[1, first] > 0.8
    assert weight[0, second] > 0.8


@pytest.mark.parametrize("seed", range(5))
def test_strongest_equals_the_obvious_version(seed):
    rng = np.random.default_rng(seed)
    positions, scores = np.sort(rng.choice(500, 80, replace=False)), rng.random(80).astype(np.float32)
    kept = []
    for position in positions[np.argsort(-scores)]:
        if all(abs(position - other) >= 12 for other in kept):
            kept.append(position)
    assert positions[strongest(positions, scores, 12.0)].tolist() == sorted(kept)


@pytest.mark.parametrize("seed", range(5))
def test_crests_equal_the_obvious_version(seed):
    trace, expected = (
        np.random.default_rng(seed).integers(12, size=10 ** (1 + seed % 3)).astype(np.float32),
        [],
    )
    for i, value in enumerate(trace):
        if value >= max(trace[max(i - 4, 0) : i + 5].max(), 10) and not (expected and i <= expected[-1] + 4):
            expected.append(i)
    assert _crests(trace, 4, 10.0).tolist() == expected
