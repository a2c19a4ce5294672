"""``ecgsig label``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ecgsig.cli.console import fail, say
from ecgsig.cli.options import At, CorrectionFiles, Jobs, Lead, ModelFile, Rate, Records, TimeScale
from ecgsig.cli.progress import announce_compiling, progress

if TYPE_CHECKING:
    from ecgsig.batch import Run

INTERRUPTED = 130  # As shells report Ctrl-C.


def label(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Files, WFDB record names or folders.", readable=False),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The folder to write to.")],
    records: Records = None,
    lead: Lead = None,
    fs: Rate = None,
    model: ModelFile = None,
    at: At = None,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at tcp://HOST:PORT.")
    ] = None,
    corrections: CorrectionFiles = None,
    report: Annotated[bool, typer.Option("--report", help="Write a page per record, and an index.")] = False,
    full_disclosure: Annotated[
        bool, typer.Option("--full-disclosure", help="As --report, with all of a long recording's signal.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Also redo records that are up to date.")] = False,
    clock: Annotated[
        bool, typer.Option("--clock", help="Add the time of day, where a file states its start.")
    ] = False,
    pause: Annotated[
        float | None, typer.Option(metavar="S", help="A longer interval is a pause. Default: 2 in a human.")
    ] = None,
    time_scale: TimeScale = None,
) -> None:
    """Label every beat of the recordings. Running it again does only what is missing or has changed."""
    run = run_with_progress(
        paths,
        output,
        records=records,
        lead=lead,
        fs=fs,
        model=model,
        at=at,
        jobs=jobs,
        scheduler=scheduler,
        corrections=corrections or (),
        report=report,
        full_disclosure=full_disclosure,
        force=force,
        clock=clock,
        pause=pause,
        time_scale=time_scale,
    )
    _print_totals(run, report=report or full_disclosure)
    if not run.succeeded:
        if not run.counts["failed"]:
            fail("no recording held an ECG; name the signal to use with --lead")
        raise typer.Exit(1)


def run_with_progress(paths: list[Path], output: Path, **options: Any) -> "Run":
    try:
        from ecgsig.batch import label_folder

        with announce_compiling(), progress("Labelling") as advance:
            run = label_folder(paths, output, progress=advance, notify=say, **options)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command again to finish.")
        raise typer.Exit(INTERRUPTED) from None
    for result in run.results:
        if result.warnings:
            say(f"warning: {result.record}: {' '.join(result.warnings)}")
    return run


def _print_totals(run: "Run", *, report: bool) -> None:
    from ecgsig.batch.folder import INDEX, SUMMARY
    from ecgsig.beats import CLASSES

    def total(figure: str) -> str:
        return f"{sum(result.figures.get(figure) or 0 for result in run.results):,}"

    reused = f" ({run.reused:,} already up to date)" if run.reused else ""
    done, skipped, failed = (run.counts[status] for status in ("ok", "skipped", "failed"))
    print(f"Records: {done:,} labelled{reused}, {skipped:,} skipped, {failed:,} failed")
    if done:
        by_class = ", ".join(f"{name} {total(f'{name.lower()}_beats')}" for name in CLASSES)
        print(f"Beats:   {total('beats')} ({by_class})")
    if (reviewed := total("reviewed_beats")) != "0":
        print(f"Review:  {reviewed} of the beats were set or confirmed by corrections")
    if warned := sum(bool(result.warnings) for result in run.results):
        print(f"Warned:  {warned:,} of the records")
    print(f"Summary: {run.output / SUMMARY}")
    if report:
        print(f"Report:  {run.output / INDEX}")
