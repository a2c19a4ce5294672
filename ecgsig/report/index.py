"""The page that lists every record of a run."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ecgsig.beats import LETHAL
from ecgsig.errors import InputError
from ecgsig.paths import PathLike, as_path
from ecgsig.report.rendering import link, render
from ecgsig.rhythm import Summary


@dataclass(frozen=True)
class IndexRow:
    """One record's row in the index page.

    Attributes
    ----------
    name
        The record's name.
    status, reason
        ``ok``, ``skipped`` or ``failed``, and why if it is not ``ok``.
    summary
        Its figures, from `ecgsig.summarise`.
    page
        Its page, from `write_page`.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> row = ecgsig.report.IndexRow("sample", "ok", ecgsig.summarise(beats))
    """

    name: str
    status: str
    summary: Summary | None = None
    reason: str = ""
    page: Path | None = None


def write_index(path: PathLike, rows: Iterable[IndexRow]) -> Path:
    """Write a sortable table, with the records that most need a look at the top.

    Parameters
    ----------
    path
        The HTML file to write.
    rows
        One for each record.

    Returns
    -------
    pathlib.Path
        The page.

    Examples
    --------
    >>> from ecgsig.report import IndexRow, write_index
    >>> write_index("index.html", [IndexRow("100", "failed", reason="truncated")]).name
    'index.html'
    """
    path = as_path(path)
    given = list(rows) if isinstance(rows, Iterable) else [rows]
    if not all(isinstance(row, IndexRow) for row in given):
        raise InputError("write_index takes a list of ecgsig.report.IndexRow for rows")
    ordered = sorted(given, key=_urgency)
    links = [link(as_path(row.page), page=path) if row.page else None for row in ordered]
    render("index.html", path, rows=ordered, links=links)
    return path


def _urgency(row: IndexRow) -> tuple[int, list[float], str]:
    """Failures, the gravest and longest lethal rhythms, other warnings, then ectopic and doubtful beats."""
    summary = row.summary
    if summary is None:
        return (0 if row.status == "failed" else 2, [], row.name)
    sizes = [
        *(getattr(summary, f"{kind}_s") or 0 for kind in LETHAL),
        bool(summary.warnings),
        sum(share or 0 for share in (summary.v_burden_pct, summary.s_burden_pct, summary.doubtful_pct)),
    ]
    return (1, [-size for size in sizes], row.name)
