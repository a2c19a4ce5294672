"""``ecgsig measure``."""

from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.console import fail, say
from ecgsig.cli.label import INTERRUPTED
from ecgsig.cli.options import Jobs, Lead, ModelFile, Overwrite, Rate, Records, TimeScale
from ecgsig.cli.progress import announce_compiling, progress

SIGNATURE = rb"\Arecord,status,reason,warnings,start_s,stop_s,beats,median_beats,"


def measure(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Files, WFDB record names or folders.", readable=False),
    ],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="TABLE", help="The CSV file to write.")],
    period: Annotated[
        float | None, typer.Option(metavar="S", help="A row for every S seconds. Default: one a record.")
    ] = None,
    records: Records = None,
    lead: Lead = None,
    fs: Rate = None,
    model: ModelFile = None,
    time_scale: TimeScale = 1.0,
    jobs: Jobs = None,
    force: Overwrite = False,
) -> None:
    """Write a table of each recording's rate, PR, QRS, QT, axes and amplitudes."""
    from ecgsig.batch.measuring import measure_folder, write_measurements
    from ecgsig.io.output import check_replaceable, keeping_edits
    from ecgsig.training.recordings import check_output

    check_output(out, paths)
    check_replaceable(out, SIGNATURE, force=force)
    try:
        with keeping_edits(out, say) as partial, announce_compiling(), progress("Measuring") as advance:
            partial.touch()  # A folder that cannot be written to says so before the work.
            table = measure_folder(
                paths,
                period_s=period,
                records=records,
                lead=lead,
                fs=fs,
                model=model,
                time_scale=time_scale,
                jobs=jobs,
                progress=advance,
                notify=say,
            )
            write_measurements(table, partial)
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
