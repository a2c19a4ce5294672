"""The list of commands."""

import os
from typing import Annotated

import typer

from ecgsig import __version__
from ecgsig.cli.bench import bench
from ecgsig.cli.compare import compare
from ecgsig.cli.demo import demo
from ecgsig.cli.evaluate import evaluate
from ecgsig.cli.features import features
from ecgsig.cli.fetch import fetch
from ecgsig.cli.hrv import hrv
from ecgsig.cli.label import label
from ecgsig.cli.measure import measure
from ecgsig.cli.predict import predict
from ecgsig.cli.stream import stream
from ecgsig.cli.train import train
from ecgsig.cli.windows import windows

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo,
    fetch,
    label,
    stream,
    evaluate,
    train,
    features,
    windows,
    measure,
    hrv,
    compare,
    predict,
):
    app.command()(command)
app.add_typer(bench, name="bench")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ecgsig {__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def ecgsig(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Label every heartbeat in ECG recordings. Research software, not a medical device."""
    if context.invoked_subcommand not in (train.__name__, compare.__name__, "bench"):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Or numpy starts threads that only spin.
