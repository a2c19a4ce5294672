"""``ecgsig train``."""

from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.options import Lead, Overwrite, Rate, Records
from ecgsig.cli.progress import announce_compiling, progress

SIGNATURE = rb'"format": "ecgsig-model"'


def train(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Annotated recordings.")],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    records: Records = None,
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
    """Learn a model from annotated recordings."""
    import ecgsig
    from ecgsig.io.output import check_replaceable
    from ecgsig.training import check_output

    check_output(out, folders)
    check_replaceable(out, SIGNATURE, force=force)
    with announce_compiling(), progress("Training") as advance:
        model = ecgsig.train(
            folders,
            records=records,
            recipe=recipe,
            classifier=classifier,
            rows=rows,
            templates=templates,
            cache=cache,
            annotator=annotator,
            noise=noise or (),
            lead=lead,
            fs=fs,
            progress=advance,
        )
        ecgsig.save_model(model, out)
    print(f"Wrote {out}, trained on {len(model.training_records)} of the records.")
