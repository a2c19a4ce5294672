"""Settings for a process that is wholly ecgsig's: a command or a worker, never a user's own program."""

import ctypes
import gc
import sys
from contextlib import suppress

# Imports make many objects and no garbage. At Python's default of 700, collecting is a third of start-up.
OBJECTS_BETWEEN_COLLECTIONS = 50_000

# glibc's M_TOP_PAD, M_MMAP_THRESHOLD and M_ARENA_MAX. By default it hands freed arrays back to the system,
# above all a thread's, and the next record spends a tenth of its time on getting the pages again.
MALLOC_OPTIONS = {-2: 64 << 20, -3: 32 << 20, -8: 1}


def tune_process() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # Another C library may lack it.
            for option, value in MALLOC_OPTIONS.items():
                ctypes.CDLL(None).mallopt(option, value)
