import time
from concurrent import futures

import numpy as np
import pytest

from ecgsig import dtw
from ecgsig.dtw import _tiles

# Each with a size at which it would take many minutes.
CALLS = {
    "distance": (lambda x: dtw.distance(x, -x), 2_000_000),
    "matrix": (lambda x: dtw.distance_matrix(x.reshape(20, -1), threads=2), 4_000_000),
    "nearest": (lambda x: dtw.nearest(*np.split(x.reshape(200, -1), 2)), 8_000_000),
    "search": (lambda x: dtw.search(x[: len(x) // 10], x), 2_000_000),
    "barycenter": (lambda x: dtw.barycenter(x.reshape(-1, 20_000)), 8_000_000),
}


@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_ends_the_call_and_its_kernel(name, monkeypatch):
    call, size = CALLS[name]
    left_running = []

    def interrupted(running, timeout):
        left_running.extend(futures.wait(running, timeout).not_done)
        raise KeyboardInterrupt

    monkeypatch.setattr(_tiles, "wait", interrupted)
    with pytest.raises(KeyboardInterrupt):
        call(np.random.default_rng(0).random(size))
    assert len(left_running) == 1
    allowed_s = time.process_time() + 120  # Of processor time, which other programs do not use up.
    while futures.wait(left_running, 1).not_done:
        assert time.process_time() < allowed_s
    assert left_running[0].exception() is None
    assert dtw.distance([0, 3], [0, 1]) == 2
