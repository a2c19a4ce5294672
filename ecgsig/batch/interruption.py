"""Letting Ctrl-C arrive only where the work is in a whole state."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_ctrl_c() -> Iterator[Callable[[], None]]:
    """Yields a function that raises KeyboardInterrupt if Ctrl-C has been pressed, as leaving the block does.

    Python otherwise raises it between any two steps, such as those that take and release a pool's lock.
    A second Ctrl-C is raised at once, and a program's own handler is left alone.
    """
    plain, pressed = signal.default_int_handler, False
    ours = threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is plain

    def remember(*_: object) -> None:
        nonlocal pressed
        check()
        pressed = True

    def check() -> None:
        if pressed:
            raise KeyboardInterrupt

    try:
        if ours:
            signal.signal(signal.SIGINT, remember)
        yield check
    finally:
        if ours:
            signal.signal(signal.SIGINT, plain)
    check()
