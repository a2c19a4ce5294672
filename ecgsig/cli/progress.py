"""Show how far long work has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ecgsig.cli.console import say
from ecgsig.compiling import announce_compilation

LOG_INTERVAL_S = 5.0  # Between progress lines, when standard error is a file or a pipe.


@contextmanager
def progress(description: str) -> Iterator[Callable[[float, int], None]]:
    """Yields ``advance(done, total)``, which draws a bar on a terminal and writes a few lines elsewhere."""
    if not sys.stderr.isatty():
        yield _logger(description)
        return

    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _logger(description: str) -> Callable[[float, int], None]:
    last, said = time.monotonic(), ""

    def advance(done: float, total: int) -> None:
        nonlocal last, said
        share = f"{int(100 * done / max(total, 1))}%"
        line = f"{description}: {int(done)} of {total} ({share})" if total > 1 else f"{description}: {share}"
        if line != said and time.monotonic() - last >= LOG_INTERVAL_S:
            last, said = time.monotonic(), line
            say(line)

    return advance


def announce_compiling() -> AbstractContextManager[None]:
    """Within this context, say once why there is a wait when a kernel is not in numba's cache."""
    return announce_compilation(say)
