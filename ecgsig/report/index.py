"""The page that lists every record of a run."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ecgsig.report.rendering import link, render
from ecgsig.rhythm import Summary


@dataclass(frozen=True)
class IndexRow:
    """One record, whose ``status`` is ``ok``, ``skipped`` or ``failed``, with any figures and page."""

    name: str
    status: str
    summary: Summary | None = None
    reason: str = ""
    page: Path | None = None


def write_index(path: str | PathLike[str], rows: Iterable[IndexRow]) -> Path:
    """Write a sortable table, with the records that most need a look at the top."""
    path = Path(path)
    ordered = sorted(rows, key=_urgency)
    links = [link(Path(row.page), page=path) if row.page else None for row in ordered]
    render("index.html", path, rows=ordered, links=links)
    return path


def _urgency(row: IndexRow) -> tuple[int, float, str]:
    """Failures, suspected ventricular fibrillation, then the most beats that are ectopic or in doubt."""
    summary = row.summary
    if summary is None:
        return (0 if row.status == "failed" else 4, 0, row.name)
    shares = (summary.v_burden_pct, summary.s_burden_pct, summary.doubtful_pct)
    rank = 1 if summary.vf_spans else 2 if not summary.beats else 3
    return (rank, -sum(share or 0 for share in shares), row.name)
