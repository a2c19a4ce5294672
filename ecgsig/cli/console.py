"""Results go to standard output, messages to standard error. Neither is ever read as markup."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any


def say(message: str) -> None:
    """One line on standard error."""
    print(_printable(message), file=sys.stderr, flush=True)


def fail(message: str) -> None:
    say(f"error: {message}")


def conclude(result: str, failures: Sequence[Exception]) -> None:
    """Print what was done, after why any records were left out. Those make the exit status 1."""
    for failure in failures:
        fail(str(failure))
    print(result)
    if failures:
        raise SystemExit(1)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, title: str = "", footer_rows: int = 0
) -> None:
    """A table with names on the left and figures to the right. However narrow the screen, no cell is cut."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in table.columns[1:]:
        column.justify = "right"
    body = list(rows)
    for number, row in enumerate(body, 1):
        table.add_row(*(_printable(str(cell)) for cell in row), end_section=number == len(body) - footer_rows)
    console = Console(width=10_000, markup=False, emoji=False, highlight=False)
    if title:
        console.print(title, style="bold")
    console.print(table)


def percent(fraction: float) -> str:
    """Two decimals, or a dash where there was nothing to measure."""
    return "-" if math.isnan(fraction) else f"{100 * fraction:.2f}"


def _printable(text: str) -> str:
    """A line break or a terminal's control code in a file name is shown as a space."""
    return "".join(character if character.isprintable() else " " for character in text)
