"""Full disclosure: the whole signal in files beside the page.

They are scripts, because a page that is opened from a disk may load nothing else.
"""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from ecgsig import io
from ecgsig.record import Record
from ecgsig.report.waveform import Grid, read_part

FILE_BLOCKS = 8192  # Over an hour, which a browser unpacks at once.


def signal_writers(record: Record, time_scale: float) -> dict[str, Callable[[Path], object]]:
    """By what follows the page's stem in each file's name. None if the page itself has room for all."""
    grid = Grid.of(record, time_scale)
    if grid.is_whole and grid.room(grid.blocks) >= len(record.leads):
        return {}
    fingerprint = cache(partial(io.fingerprint, record))

    def write(first: int, path: Path) -> None:
        part = read_part(record, grid, np.arange(first, min(first + FILE_BLOCKS, grid.blocks)))
        entry = {"fingerprint": fingerprint(), "stride": grid.stride, **part.entry(range(len(record.leads)))}
        with io.atomic(path) as temporary:
            temporary.write_text(f"document.currentScript.signal = {json.dumps(entry)};\n", encoding="ascii")

    firsts = range(0, grid.blocks, FILE_BLOCKS)
    return {f".signal-{number:04}.js": partial(write, first) for number, first in enumerate(firsts, 1)}
