"""Time whole commands, as a user would, and print what was measured."""

import os
import platform
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import loky

ECGSIG = (sys.executable, "-m", "ecgsig")


@dataclass(frozen=True)
class Cost:
    """`cpu_s` includes the command's workers; `peak_mb` is that of its largest process, or 0 if unknown."""

    wall_s: float
    cpu_s: float
    peak_mb: float


def measure(*command: object) -> Cost:
    """Run a command, which must succeed. Needs Linux or macOS."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"A command under test failed:\n{log.read().decode(errors='replace')}")
    # A process inherits the peak of the one that started it.
    peak = usage.ru_maxrss if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss else 0
    peak_bytes = peak * (1 if sys.platform == "darwin" else 1024)
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*: (.+)", info.read_text(), re.MULTILINE) if info.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    return f"{processor}, {loky.cpu_count()} cores, Python {platform.python_version()}"


def markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (headings, ["---", *["---:"] * (len(headings) - 1)], *rows)
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def print_markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{markdown(headings, rows)}\n", flush=True)
