"""Fill a template and write it as one self-contained file."""

import math
import os
from datetime import datetime, time
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

import ecgsig
from ecgsig import io
from ecgsig.atria import BLOCK_NAMES
from ecgsig.beats import LETHAL, SPAN_NAMES
from ecgsig.report.palette import CLASS_LOOKS, SPAN_COLOURS, SPAN_TERMS
from ecgsig.rhythm import tables

DAY_S = 86_400
MISSING = "\N{EN DASH}"


def render(template: str, path: Path, **context: Any) -> None:
    """Write the page, whole or not at all. Everything in `context` is escaped."""
    page = _environment().get_template(template).render(context)
    with io.atomic(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def link(target: Path, *, page: Path) -> str:
    """The address of `target` from `page`, which stays right when their folder is moved."""
    return quote(os.fsencode(Path(os.path.relpath(target, page.parent)).as_posix()))


def number(value: float | None, decimals: int = 0) -> str:
    return MISSING if value is None or math.isnan(value) else f"{value:,.{decimals}f}"


def moment(time_s: float, *, of_s: float, start: datetime | time | None) -> str:
    """A moment of a recording that lasts ``of_s``, as the page's scripts write it.

    With a ``start`` it is the time of day, after the day's number if that can recur. Otherwise it is the time
    elapsed, as ``+4:07`` or ``+0:04:07``.
    """
    if start is not None:
        of_day_s = tables.times_of_day_s(start, [time_s])
        return f"day {1 + int(of_day_s[0] // DAY_S)} " * (of_s > DAY_S) + tables.clock(of_day_s).item()
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"+{hours}:{minutes:02}:{seconds:02}" if hours or of_s >= 3600 else f"+{minutes}:{seconds:02}"


def grave_kind(warning: str) -> str | None:
    """The kind of lethal rhythm or heart block that a warning is of, if it is."""
    names = {kind: SPAN_NAMES[kind] for kind in LETHAL} | BLOCK_NAMES
    suspected = warning.replace("Confirmed", "Suspected", 1)
    return next((kind for kind, name in names.items() if suspected.startswith(name)), None)


def css_string(text: str) -> Markup:
    """The inside of a CSS string, with every character escaped."""
    return Markup("".join(f"\\{ord(character):06x}" for character in text))


def duration(time_s: float | None) -> str:
    """A length of time: ``2.4 s``, ``30 min 6 s`` or ``23 h 58 min``."""
    if time_s is None:
        return MISSING
    if time_s < 59.5:
        return f"{time_s:.1f} s" if 0 < time_s < 10 else f"{time_s:.0f} s"
    large, small, amount = ("min", "s", time_s) if time_s < 3599.5 else ("h", "min", time_s / 60)
    whole, rest = divmod(round(amount), 60)
    return f"{whole} {large} {rest} {small}" if rest else f"{whole} {large}"


@cache
def _inline(*names: str) -> Markup:
    assets = files("ecgsig.report") / "assets"
    return Markup("\n".join((assets / name).read_text(encoding="utf-8") for name in names))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ecgsig.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, duration=duration, css_string=css_string)
    environment.globals.update(
        inline=_inline,
        version=ecgsig.__version__,
        looks=CLASS_LOOKS,
        lethal=LETHAL,
        grave_kind=grave_kind,
        span_names=SPAN_NAMES,
        span_terms=SPAN_TERMS,
        span_colours=SPAN_COLOURS,
    )
    return environment
