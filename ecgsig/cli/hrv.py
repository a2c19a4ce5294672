"""``ecgsig hrv``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.options import Jobs, Lead, ModelFile, Overwrite, Rate, Records, TimeScale
from ecgsig.cli.row_table import write_table
from ecgsig.errors import InputError

SIGNATURE = rb"\Arecord,status,reason,warnings,start_s,stop_s,nn_intervals,"
DECIMALS = 4


def hrv(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH", help="Recordings, annotation files, RR intervals or folders.", readable=False
        ),
    ],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="TABLE", help="The CSV file to write.")],
    window: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="A row for every S seconds, from 5, or 0 for one a record. Default: 300."
        ),
    ] = None,
    epochs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A row for each record, start_s and stop_s in this table."),
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="ANNOTATOR", help="Take the beats and classes in these annotation files."),
    ] = None,
    corrections: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="Apply a page's saved file, or those in a folder. May be repeated."
        ),
    ] = None,
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="Save 'NAME.hrv.png' here.")] = None,
    records: Records = None,
    lead: Lead = None,
    fs: Rate = None,
    model: ModelFile = None,
    time_scale: TimeScale = None,
    jobs: Jobs = None,
    force: Overwrite = False,
) -> None:
    """Write a table of heart-rate variability, by window or by epoch."""
    from ecgsig.batch.variability import hrv_folder

    if window is not None and epochs is not None:
        raise InputError("--epochs takes the place of --window; pass one of them")
    measured = partial(
        hrv_folder,
        paths,
        window_s=300 if window is None else window,
        epochs=epochs,
        at=at,
        corrections=corrections or (),
        plots=plots,
        records=records,
        lead=lead,
        fs=fs,
        model=model,
        time_scale=time_scale,
        jobs=jobs,
    )
    write_table(measured, out, paths, SIGNATURE, force=force, decimals=DECIMALS)
