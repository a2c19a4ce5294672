"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Records = Annotated[
    str | None,
    typer.Option("--records", metavar="LIST", help="Only these records: names or sets, between commas."),
]
Lead = Annotated[
    str | None,
    typer.Option(
        "--lead",
        metavar="NAME",
        help="Use only this signal, or these between commas. Default: all ECG leads.",
    ),
]
Rate = Annotated[
    float | None, typer.Option("--fs", metavar="HZ", help="The sampling rate of tables that state none.")
]
ModelFile = Annotated[
    Path | None,
    typer.Option("--model", metavar="FILE", help="A model from 'ecgsig train', instead of the shipped one."),
]
CorrectionFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--corrections",
        metavar="PATH",
        help="Apply and keep a file saved by a report page, or a folder of them. May be repeated.",
    ),
]
At = Annotated[
    str | None,
    typer.Option("--at", metavar="ANNOTATOR", help="Take the beats in these annotation files; detect none."),
]
TimeScale = Annotated[
    float | None,
    typer.Option(metavar="X", help="How many times as fast as a human's the heart runs. Default: as found."),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", help="Cores to use. Memory grows with it. Default: all."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
Overwrite = Annotated[bool, typer.Option("--force", help="Replace a file that this command did not write.")]
