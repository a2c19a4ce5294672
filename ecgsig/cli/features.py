"""``ecgsig features``."""

from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.console import conclude, say
from ecgsig.cli.options import At, Lead, ModelFile, Overwrite, Rate, Records, TimeScale
from ecgsig.cli.progress import announce_compiling, progress

SIGNATURE = rb"\Arecord,sample,time_s,reference,template_source,"


def features(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files, WFDB record names or folders.")],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="TABLE", help="The CSV file to write.")],
    records: Records = None,
    model: ModelFile = None,
    at: At = None,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Extension of the label files. Default: --at, or atr.")
    ] = None,
    lead: Lead = None,
    fs: Rate = None,
    time_scale: TimeScale = None,
    force: Overwrite = False,
) -> None:
    """Write a table with one row of features per beat."""
    from ecgsig.io.output import check_replaceable
    from ecgsig.training import check_output, write_beat_table

    check_output(out, paths)
    check_replaceable(out, SIGNATURE, force=force)
    with announce_compiling(), progress("Measuring") as advance:
        rows, failures = write_beat_table(
            paths,
            out,
            records=records,
            model=model,
            at=at,
            annotator=annotator,
            lead=lead,
            fs=fs,
            time_scale=time_scale,
            progress=advance,
            notify=say,
        )
    conclude(f"Wrote {rows} beats to {out}.", failures)
