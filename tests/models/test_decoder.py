import itertools

import numpy as np
import pytest

from ecgsig.models.decoder import Decoder, log_chances, posterior
from ecgsig.training.decoders import Sequence, learn_costs


@pytest.mark.parametrize("states", [3, 4])
def test_the_chances_equal_a_sum_over_all_paths(states):
    rng, rows = np.random.default_rng(states), np.arange(6)
    weights, steps = rng.uniform(0.05, 1, (6, states)), rng.uniform(0.05, 1, (states, states))
    starts = rows == 4
    paths = np.array(list(itertools.product(range(states), repeat=6)))
    joined = np.flatnonzero(~starts[1:])
    each = weights[rows, paths].prod(axis=1) * steps[paths[:, joined], paths[:, joined + 1]].prod(axis=1)
    chances, taken, log_total = posterior(weights, steps, starts)
    assert log_total == pytest.approx(np.log(each.sum()))
    assert chances == pytest.approx(np.tensordot(each, paths[..., None] == range(states), 1) / each.sum())
    pairs = (paths[:, joined] * states + paths[:, joined + 1])[..., None] == range(states**2)
    assert taken.ravel() == pytest.approx(each @ pairs.sum(axis=1) / each.sum())


def test_without_costs_the_chain_of_tasks_multiplies_out():
    odds = np.log([[1 / 4], [3.0]])
    assert Decoder(np.ones(2), np.zeros((3, 3))).chances(odds)[0] == pytest.approx([0.2, 0.6, 0.2])
    assert np.exp(log_chances(odds * 1e9).sum(axis=0)).min() > 0


def test_a_state_that_is_not_allowed_is_never_taken():
    chances = Decoder(np.ones(2), np.zeros((3, 3))).chances(
        np.full((2, 4), 30.0), np.array([True, True, False])
    )
    assert chances == pytest.approx(np.tile([0, 1, 0], (4, 1)), abs=1e-9)


def test_learnt_costs_hold_episodes_together_though_half_the_states_are_unknown():
    rng = np.random.default_rng(0)
    truth = np.repeat(rng.integers(3, size=200), 25)
    odds = np.array([truth == 2, truth == 1]) * 2 - 1 + rng.normal(0, 1.5, (2, len(truth)))
    known = (truth[:, None] == range(3)) | (rng.random(len(truth)) < 0.5)[:, None]
    decoder = learn_costs([Sequence(odds, np.ones(known.shape, bool), known, np.ones(len(truth)))], 3)
    plain = Decoder(np.ones(2), np.zeros((3, 3)))
    right = [np.mean(x.chances(odds).argmax(axis=1) == truth) for x in (plain, decoder)]
    assert right[0] < 0.7 < 0.9 < right[1]
