"""Settings for a process that is wholly ecgsig's: a command or a worker, never a user's own program."""

import ctypes
import gc
import os
import signal
import sys
import threading
import time
from contextlib import suppress

# Imports make many objects and no garbage. At Python's default of 700, collecting is a third of start-up.
OBJECTS_BETWEEN_COLLECTIONS = 50_000

# glibc's M_TOP_PAD, M_MMAP_THRESHOLD and M_ARENA_MAX. By default it hands freed arrays back to the system,
# above all a thread's, and the next record spends a tenth of its time on getting the pages again.
MALLOC_OPTIONS = {-2: 64 << 20, -3: 32 << 20, -8: 1}

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
FOLLOW_S = 0.25  # Between a worker's looks at whether its parent lives.


def tune_process() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # Another C library may lack it.
            for option, value in MALLOC_OPTIONS.items():
                ctypes.CDLL(None).mallopt(option, value)


def serve(parent: int) -> None:
    """Start a worker. It leaves Ctrl-C to the parent, and never outlives it or its lock on the folder."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(FOLLOW_S)
        os._exit(1)

    if os.name == "posix":  # Elsewhere an orphan keeps its parent's number.
        threading.Thread(target=follow, daemon=True).start()
