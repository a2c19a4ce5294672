"""``ecgsig windows``."""

from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.console import conclude, say
from ecgsig.cli.options import At, Lead, ModelFile, Overwrite, Rate, Records, TimeScale
from ecgsig.cli.progress import announce_compiling, progress


def windows(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files, WFDB record names or folders.")],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .npz file to write.")],
    records: Records = None,
    at: At = None,
    before: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds before the R peak. Default: 0.25.")
    ] = None,
    after: Annotated[float | None, typer.Option(metavar="S", help="Seconds after it. Default: 0.45.")] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="The windows' rate. Default: the records' lowest.")
    ] = None,
    adaptive: Annotated[
        bool,
        typer.Option("--adaptive", help="Count in RR intervals, not seconds: by default half to each side."),
    ] = False,
    model: ModelFile = None,
    lead: Lead = None,
    fs: Rate = None,
    time_scale: TimeScale = None,
    force: Overwrite = False,
) -> None:
    """Write a window of signal around every beat, with its class, record and intervals."""
    from ecgsig.io.output import check_replaceable
    from ecgsig.training import check_output
    from ecgsig.training.windows import FORMAT, write_windows

    check_output(out, paths)
    check_replaceable(out, FORMAT.encode(), force=force)
    with announce_compiling(), progress("Cutting") as advance:
        (beats, samples, leads), failures = write_windows(
            paths,
            out,
            records=records,
            at=at,
            before=before,
            after=after,
            rate=rate,
            adaptive=adaptive,
            model=model,
            lead=lead,
            fs=fs,
            time_scale=time_scale,
            progress=advance,
            notify=say,
        )
    shared = "the first lead" if leads == 1 else f"the first {leads} leads"
    conclude(f"Wrote {beats} windows of {samples} samples to {out}, from {shared} of each record.", failures)
