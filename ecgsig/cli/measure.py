"""``ecgsig measure``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.options import Jobs, Lead, ModelFile, Overwrite, Rate, Records, TimeScale
from ecgsig.cli.row_table import write_table

SIGNATURE = rb"\Arecord,status,reason,warnings,start_s,stop_s,beats,median_beats,"


def measure(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Files, WFDB record names or folders.", readable=False),
    ],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="TABLE", help="The CSV file to write.")],
    period: Annotated[
        float | None,
        typer.Option(metavar="S", help="A row for every S seconds, at least 5. Default: one a record."),
    ] = None,
    records: Records = None,
    lead: Lead = None,
    fs: Rate = None,
    model: ModelFile = None,
    time_scale: TimeScale = None,
    jobs: Jobs = None,
    force: Overwrite = False,
) -> None:
    """Write a table of each recording's rate, PR, QRS, QT, axes and amplitudes."""
    from ecgsig.batch.measuring import measure_folder

    measured = partial(
        measure_folder,
        paths,
        period_s=period,
        records=records,
        lead=lead,
        fs=fs,
        model=model,
        time_scale=time_scale,
        jobs=jobs,
    )
    write_table(measured, out, paths, SIGNATURE, force=force)
