"""One table with some rows for each record, as ``measure`` and ``hrv`` write it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecgsig import io
from ecgsig.batch.result import Result, Status
from ecgsig.batch.tables import BETWEEN_WARNINGS
from ecgsig.batch.workers import Named

if TYPE_CHECKING:
    import pandas as pd

TEXT = ("record", "status", "reason", "warnings")
DECIMALS = {"s": 3, "bpm": 1, "ms": 1, "deg": 0, "mv": 3}  # By a column's unit.

Rows = list[dict[str, Any]]
Outcome = tuple[Result, Rows]


@dataclass
class Ledger:
    total: int
    progress: Callable[[float, int], None]
    notify: Callable[[str], None]
    tables: dict[str, Rows] = field(default_factory=dict)

    def collect(self, outcome: Outcome) -> None:
        result, rows = outcome
        warnings = BETWEEN_WARNINGS.join(result.warnings)
        text = dict(
            zip(TEXT, map(io.escaped, (result.record, result.status, result.reason, warnings)), strict=True)
        )
        self.tables[result.record] = [text | row for row in rows or [{}]]
        if result.status != "ok":
            self.notify(result.complaint)
        elif warnings:
            self.notify(f"warning: {result.record}: {' '.join(result.warnings)}")

    def tick(self, in_hand: float) -> None:
        self.progress(len(self.tables) + in_hand, self.total)

    def frame(self, columns: Sequence[str]) -> "pd.DataFrame":
        """In order of name, with those columns first."""
        import pandas as pd

        table = pd.DataFrame([row for name in sorted(self.tables) for row in self.tables[name]])
        return table.reindex(columns=list(dict.fromkeys((*TEXT, *columns, *table.columns))))


def give_up(task: Named, reason: str, status: Status = "failed") -> Outcome:
    return Result(task.name, status, " ".join(reason.splitlines())), []


def write_rows(table: "pd.DataFrame", path: Path, decimals: int | None = None) -> None:
    """Rounded by each column's unit, or all to the same ``decimals``."""
    by_unit = {name: DECIMALS[unit] for name in table if (unit := name.rpartition("_")[2]) in DECIMALS}
    cells = table.round(by_unit if decimals is None else decimals).replace(-0.0, 0.0)
    for name in (name for name in table if table[name].dtype.kind == "O"):
        cells[name] = table[name].map(io.as_text_cell, na_action="ignore")
    cells.rename(columns=io.as_text_cell).to_csv(path, index=False, lineterminator="\n")
