"""``ecgsig predict``."""

from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.console import say
from ecgsig.cli.options import Overwrite
from ecgsig.errors import InputError, ModelError

_MOST_BYTES = 1 << 30


def predict(
    model: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="From 'ecgsig compare --save'.", exists=True, dir_okay=False),
    ],
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV or other delimited text file.")],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.csv", help="The table to write.")],
    header: Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="The decimal mark, where it is ambiguous.")
    ] = None,
    force: Overwrite = False,
) -> None:
    """Classify a table's rows with a saved classifier. Columns are matched by name."""
    from ecgsig.batch.row_tables import write_rows
    from ecgsig.io.output import check_replaceable, keeping_edits
    from ecgsig.tabular import Predictor

    if out.resolve() in (model.resolve(), table.resolve()):
        raise InputError(f"{out} is an input; write elsewhere")
    check_replaceable(out, rb"\Aline,.*\bpredicted,", force=force)
    if model.stat().st_size > _MOST_BYTES:
        raise ModelError(f"{model} is over 1 GB, the limit for a classifier")
    try:
        predictor = Predictor.loads(model.read_bytes())
    except ModelError as error:
        raise ModelError(f"{model}: {error}") from None
    rows = predictor.predict(table, header=header, decimal=decimal)
    with keeping_edits(out, say) as partial:
        write_rows(rows, partial, 4)
    print(f"Classified {rows['predicted'].count():,} of {len(rows):,} rows with {predictor.name}: {out}")
