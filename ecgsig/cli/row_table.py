"""What the commands share that write one table with rows for each record."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from ecgsig.cli.console import fail, say
from ecgsig.cli.label import INTERRUPTED
from ecgsig.cli.progress import announce_compiling, progress


def write_table(
    measured: Callable[..., Any],
    out: Path,
    inputs: list[Path],
    signature: bytes,
    *,
    force: bool,
    decimals: int | None = None,
) -> None:
    """``measured(progress=..., notify=...)`` gives the table."""
    from ecgsig.batch.row_tables import write_rows
    from ecgsig.io.output import check_replaceable, keeping_edits
    from ecgsig.training.recordings import check_output

    check_output(out, inputs)
    check_replaceable(out, signature, force=force)
    try:
        with keeping_edits(out, say) as partial, announce_compiling(), progress("Measuring") as advance:
            partial.touch()  # A folder that cannot be written to says so before the work.
            table = measured(progress=advance, notify=say)
            write_rows(table, partial, decimals)
    except KeyboardInterrupt:
        say("Interrupted. Nothing was written.")
        raise typer.Exit(INTERRUPTED) from None
    statuses = table.drop_duplicates("record").status
    done, skipped, failed = ((statuses == status).sum() for status in ("ok", "skipped", "failed"))
    print(f"Records: {done:,} measured, {skipped:,} skipped, {failed:,} failed")
    print(f"Table:   {out}")
    if not done and not failed:
        fail("no recording held an ECG; name the signal to use with --lead")
    if failed or not done:
        raise typer.Exit(1)
