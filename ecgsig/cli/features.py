"""``ecgsig features``."""

from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.console import fail
from ecgsig.cli.options import Lead, ModelFile, Rate, Records
from ecgsig.cli.progress import announce_compiling, progress


def features(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Recordings.")],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="TABLE", help="The CSV file to write.")],
    records: Records = None,
    model: ModelFile = None,
    annotator: Annotated[str, typer.Option(metavar="NAME", help="Extension of the label files.")] = "atr",
    lead: Lead = None,
    fs: Rate = None,
) -> None:
    """Write a table with one row of features per beat."""
    from ecgsig.training import write_beat_table

    with announce_compiling(), progress("Measuring") as advance:
        rows, failures = write_beat_table(
            folders,
            out,
            records=records,
            model=model,
            annotator=annotator,
            lead=lead,
            fs=fs,
            progress=advance,
        )
    for failure in failures:
        fail(str(failure))
    print(f"Wrote {rows} beats to {out}.")
    if failures:
        raise typer.Exit(1)
