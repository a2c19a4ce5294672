"""Get the kernels ready. numba compiles on one core, so the first run shares them among processes.

``kernels.json`` lists their signatures. ``python -m ecgsig.batch.first_run`` writes it once they are cached.
A kernel that it lacks is compiled when it is called.
"""

import json
import os
import sys
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import loky

from ecgsig import io, labelling, models
from ecgsig.compiling import announce
from ecgsig.jit import awaits_caching, signatures_of, types_of
from ecgsig.process import ONE_THREAD, serve
from ecgsig.record import Record
from ecgsig.sample import SAMPLE

KERNELS = Path(__file__).with_name("kernels.json")
MOST_PROCESSES = 8  # Each takes a second and 200 MB to start its compiler.
WARM_UP_S = 20

Listing = dict[str, dict[str, list[str]]]
"""Signatures, by module and kernel."""


def warm_up(model_file: Path | None, cores: int) -> None:
    """Compile the kernels once, and from here, where Ctrl-C is heard, rather than in every worker."""
    compile_on(cores)
    sample = io.read(SAMPLE)
    start = Record.from_array(sample.read(0, int(WARM_UP_S * sample.fs)), fs=sample.fs)
    labelling.label(start, model=models.load_model(model_file))


def compile_on(cores: int) -> None:
    """Fill the cache with the listed kernels, unless it holds the last of them."""
    listing: Listing = json.loads(KERNELS.read_bytes())
    module, kernels = next(reversed(listing.items()))
    name, signatures = next(reversed(kernels.items()))
    if cores > 1 and awaits_caching(getattr(import_module(module), name), types_of(signatures[-1])):
        announce(is_cached=True)
        count = min(cores, MOST_PROCESSES)
        pool = loky.ProcessPoolExecutor(count, initializer=serve, initargs=(os.getpid(),), env=ONE_THREAD)
        try:
            with suppress(BrokenExecutor):  # What a dead worker left is compiled when it is called.
                list(pool.map(_compile, listing.items()))
        finally:
            pool.shutdown(kill_workers=True)


def _compile(entry: tuple[str, dict[str, list[str]]]) -> None:
    """A whole module, since two processes must not add to one kernel's cache at once."""
    module, kernels = entry
    for name, signatures in kernels.items():
        for signature in signatures:
            getattr(import_module(module), name).compile(types_of(signature))


def loaded_kernels() -> Listing:
    """The largest modules come first. A kernel that only others call is not loaded if all are cached."""
    modules = [x for name, x in sorted(sys.modules.items()) if name.startswith("ecgsig.")]
    found = {x.__name__: kernels for x in modules if (kernels := signatures_of(x))}
    return dict(sorted(found.items(), key=lambda x: -sum(map(len, map(str, x[1].values())))))


if __name__ == "__main__":
    warm_up(None, 1)
    KERNELS.write_text(json.dumps(loaded_kernels(), indent=1) + "\n")
