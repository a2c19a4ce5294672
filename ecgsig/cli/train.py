"""``ecgsig train``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ecgsig.cli.options import Lead, Overwrite, Rate, Records
from ecgsig.cli.progress import announce_compiling, progress
from ecgsig.errors import InputError

SIGNATURE = rb'"format": "ecgsig-model"'


def train(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Annotated or reviewed recordings.")],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    records: Records = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="Adapt this model file, or 'default', and keep what it knows."
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Adapt to the corrections kept in this output folder."),
    ] = None,
    recipe: Annotated[
        str, typer.Option(metavar="NAME", help="'default', or 'paper' for the published method.")
    ] = "default",
    classifier: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Decide with one of the models of 'ecgsig compare --list'."),
    ] = None,
    templates: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own templates: an .npz file with arrays N and V."),
    ] = None,
    annotator: Annotated[str, typer.Option(metavar="NAME", help="Extension of the label files.")] = "atr",
    noise: Annotated[
        list[Path] | None,
        typer.Option(metavar="RECORD", help="A WFDB record of noise to mix in. May be repeated."),
    ] = None,
    intervals: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="Labelled beats without signals, to drive rhythms. May be repeated."
        ),
    ] = None,
    network: Annotated[
        bool, typer.Option("--network", help="Fit the networks too, with PyTorch, and use no shipped one.")
    ] = False,
    rows: Annotated[
        int | None, typer.Option(metavar="N", help="Rows for --classifier. Default: as many as it can take.")
    ] = None,
    cache: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the tables here, so that training again is quick."),
    ] = None,
    lead: Lead = None,
    fs: Rate = None,
    force: Overwrite = False,
) -> None:
    """Learn a model from annotated recordings, or adapt one to reviewed beats."""
    import ecgsig
    from ecgsig.io.output import check_replaceable
    from ecgsig.training import check_output

    check_output(out, folders)
    check_replaceable(out, SIGNATURE, force=force)
    adapting = start is not None or labels is not None
    afresh: dict[str, Any] = {
        "classifier": classifier,
        "rows": rows,
        "templates": templates,
        "cache": cache,
        "intervals": intervals or None,
    }
    if adapting and (recipe != "default" or noise or network or any(x is not None for x in afresh.values())):
        raise InputError(
            "--from and --labels add to a model as it is; leave out --recipe, --classifier, --rows, "
            "--templates, --noise, --intervals, --network and --cache"
        )
    with announce_compiling(), progress("Training") as advance:
        options: dict[str, Any] = {
            "records": records,
            "annotator": annotator,
            "lead": lead,
            "fs": fs,
            "progress": advance,
        }
        if adapting:
            model = ecgsig.adapt(
                folders, model=None if start == "default" else start, labels=labels, **options
            )
        else:
            model = ecgsig.train(
                folders, recipe=recipe, noise=noise or (), network=network, **afresh | options
            )
        ecgsig.save_model(model, out)
    learnt = (
        f"adapted from {start or 'default'}"
        if adapting
        else f"trained on {len(model.training_records)} of the records"
    )
    print(f"Wrote {out}, {learnt}.")
    if "beats" in model.networks and not (network or adapting):
        print("Its networks are the shipped model's, so scores on that one's records are optimistic.")
