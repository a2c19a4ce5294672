"""Keep the finished parts of a long benchmark, so that it resumes where it stopped."""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ecgsig.io import atomic

FOLDER = Path("out/benchmarks")


def remembered(name: str, measure: Callable[[], Any]) -> Any:
    """The stored result called `name`, measured first if there is none. Delete its file to measure again."""
    path = FOLDER / (re.sub(r"[^\w.]+", "-", name).lower() + ".json")
    if path.exists():
        print(f"{name}: reusing {path}", file=sys.stderr)
    else:
        start = time.perf_counter()
        result = json.dumps(measure())
        with atomic(path) as partial:
            partial.write_text(result)
        print(f"{name}: {time.perf_counter() - start:.0f} s", file=sys.stderr, flush=True)
    return json.loads(path.read_text())
