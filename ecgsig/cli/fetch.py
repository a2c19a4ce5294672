"""``ecgsig fetch``"""

from pathlib import Path
from typing import Annotated

import typer

from ecgsig.cli.console import say
from ecgsig.cli.progress import progress


def fetch(
    database: Annotated[
        str, typer.Argument(help="A PhysioNet database, such as mitdb, or a version: ludb/1.0.1.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The database gets a folder under this one.")
    ] = Path("data"),
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A mirror to use instead of PhysioNet's /files.")
    ] = None,
) -> None:
    """Download a PhysioNet database. Checksums are verified, and files that are already whole are kept."""
    from ecgsig.io import download

    with progress(f"Fetching {database}") as advance:
        url = download.PHYSIONET if base_url is None else base_url
        result = download.fetch(database, output, base_url=url, progress=advance)
    for path in result.set_aside:
        say(f"{path.with_suffix('')} differed from the database's, so it is kept as {path.name}")
    print(f"{result.folder}: {result.downloaded} files downloaded, {result.kept} already whole")
