import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from ecgsig.batch.interruption import deferred_ctrl_c


@pytest.fixture(autouse=True)
def plain_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(("presses", "checked", "expected"), [(1, True, 1), (1, False, 2), (2, False, 0)])
def test_the_first_ctrl_c_waits_for_a_check_or_the_end(presses, checked, expected):
    steps = 0
    with pytest.raises(KeyboardInterrupt), deferred_ctrl_c() as check:
        check()
        for _ in range(presses):
            signal.raise_signal(signal.SIGINT)
        steps += 1
        if checked:
            check()
        steps += 1
    assert steps == expected
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_programs_own_handler_stays():
    heard = []
    signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    with deferred_ctrl_c():
        signal.raise_signal(signal.SIGINT)
    signal.raise_signal(signal.SIGINT)
    assert heard == [signal.SIGINT] * 2


def test_another_thread_leaves_the_handler_alone():
    def handler_inside():
        with deferred_ctrl_c():
            return signal.getsignal(signal.SIGINT)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(handler_inside).result() is signal.default_int_handler
