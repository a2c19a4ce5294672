"""``ecgsig demo``."""

from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.console import print_table
from ecgsig.cli.label import run_with_progress
from ecgsig.cli.options import CorrectionFiles
from ecgsig.sample import SAMPLE

MEANINGS = {
    "N": "normal",
    "S": "supraventricular ectopic",
    "V": "ventricular ectopic",
    "F": "fusion",
    "Q": "paced or unclassifiable",
}


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The folder to write to.")
    ] = Path("ecgsig-demo"),
    corrections: CorrectionFiles = None,
) -> None:
    """Label the bundled five-minute recording and show the result."""
    run = run_with_progress([SAMPLE], output, corrections=corrections or (), report=True)
    if not run.succeeded:
        raise typer.Exit(1)

    from ecgsig.batch.files import BEAT_TABLE, PAGE

    (result,) = run.results
    figures = result.figures
    print("Five minutes of record 208 of the MIT-BIH Arrhythmia Database (Moody and Mark; PhysioNet).")
    print("The shipped model was trained on this record, so new patients are harder than this.\n")
    rows = [(f"{name}  {meaning}", figures[f"{name.lower()}_beats"]) for name, meaning in MEANINGS.items()]
    print_table(("Class", "Beats"), [*rows, ("All", figures["beats"])], footer_rows=1)
    print(
        f"\nMean heart rate: {figures['hr_mean_bpm'] or 0:.0f} a minute. "
        f"Ventricular couplets: {figures['v_couplets']}. Ventricular runs: {figures['v_runs']}.\n"
    )
    print("Label your own:  ecgsig label FOLDER -o OUT --report")
    print(f"Every beat:      {output / (result.record + BEAT_TABLE)}")
    print(f"Open the report: {(output / (result.record + PAGE)).absolute()}")
