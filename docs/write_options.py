"""Write the tables of options in commands.md from the commands' own help: python docs/write_options.py"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import typer.main

from ecgsig.cli.app import app

PAGE = Path(__file__).with_name("commands.md")
_LEAST_SHARING = 3  # Commands that must have an option for it to be described once, at the top.


def commands(group: Any) -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from ((f"{name} {inner}", x) for inner, x in commands(command))
        else:
            yield name, command


def described(option: Any) -> tuple[str, str]:
    """How it is typed, and what it means."""
    names = [*sorted(option.opts, key=len), *option.secondary_opts]
    if not option.is_flag:
        names[-1] += f" {option.metavar}"
    meaning = re.sub(r"(?<!\w)'(.+?)'(?!\w)|(?<!\S)(--[\w-]+)", lambda x: f"`{x[1] or x[2]}`", option.help)
    if option.required:
        meaning += " Required."
    elif not option.is_flag and option.default not in (None, ""):
        meaning += f" Default: `{option.default}`."
    return ", ".join(f"`{name}`" for name in names), meaning


def table(rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (("Option", "Meaning"), ("---", "---"), *rows))


def tables() -> Iterator[tuple[str, str]]:
    """Each with the name of its place on the page."""
    options = {
        name: {described(x): x for x in command.params if x.param_type_name == "option"}
        for name, command in commands(typer.main.get_command(app))
    }
    uses = Counter(row for rows in options.values() for row, x in rows.items() if not x.required)
    shared = [row for row, count in uses.items() if count >= _LEAST_SHARING]
    yield "shared", table(shared)
    for name, rows in options.items():
        names = ", ".join(f"`{max(x.opts, key=len)}`" for row, x in rows.items() if row in shared)
        own = [row for row in rows if row not in shared]
        yield name, table([*own, (names, "See [above](#shared-options).")] if names else own)


def updated(page: str) -> str:
    for name, rows in tables():
        before, _, after = re.split(f"<!-- /?{name} -->", page)
        page = f"{before}<!-- {name} -->\n{rows}\n<!-- /{name} -->{after}"
    return page


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
