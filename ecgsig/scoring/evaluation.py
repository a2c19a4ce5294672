"""The scores of a set of records: each one's, gross and average."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from ecgsig.scoring.classes import Classes
from ecgsig.scoring.confusion import KINDS, Confusion
from ecgsig.scoring.score import Score

if TYPE_CHECKING:
    import pandas as pd

SPAN_KINDS = ("AF", "VF")
RATIOS = ("se", "ppv", "f1")


@dataclass(frozen=True)
class RecordScores:
    """The beat matrix, and the agreement in seconds on atrial and ventricular fibrillation.

    `in_training` says whether the model learnt from this record, and is ``None`` if that is not known.
    """

    matrix: Confusion = field(default_factory=Confusion)
    af: Score = field(default_factory=Score)
    vf: Score = field(default_factory=Score)
    in_training: bool | None = None

    def __add__(self, other: "RecordScores") -> "RecordScores":
        return RecordScores(self.matrix + other.matrix, self.af + other.af, self.vf + other.vf)

    def score(self, kind: str) -> Score:
        """``QRS``, a beat class, ``AF`` or ``VF``."""
        return {"AF": self.af, "VF": self.vf}.get(kind) or self.matrix.score(kind)


@dataclass(frozen=True)
class Evaluation:
    """Scores by record name, how they were made, and what a reader of the figures should know."""

    records: Mapping[str, RecordScores] = field(repr=False)
    from_start: bool = False
    classes: Classes = "ec57"
    notices: tuple[str, ...] = ()

    @property
    def gross(self) -> RecordScores:
        """Every beat counts the same."""
        return sum(self.records.values(), RecordScores())

    def average(self, kind: str) -> dict[str, float]:
        """Every record counts the same: the mean ``se``, ``ppv`` and ``f1`` of those that have one."""
        scores = [record.score(kind) for record in self.records.values()]
        return {ratio: _mean([getattr(score, ratio) for score in scores]) for ratio in RATIOS}

    def to_dict(self) -> dict[str, Any]:
        """What ``ecgsig evaluate --json`` prints."""
        return {
            "records": {
                name: {**_describe(record), "in_training": record.in_training}
                for name, record in self.records.items()
            },
            "gross": _describe(self.gross),
            "average": {kind.lower(): _without_nan(self.average(kind)) for kind in KINDS + SPAN_KINDS},
            "from_start": self.from_start,
            "classes": self.classes,
            "notices": list(self.notices),
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row per record, with columns such as ``qrs_se``, ``v_ppv`` and ``s_f1``."""
        import pandas as pd

        columns = {
            f"{kind.lower()}_{ratio}": (kind, ratio) for kind in KINDS + SPAN_KINDS for ratio in RATIOS
        }
        rows = [
            [getattr(record.score(kind), ratio) for kind, ratio in columns.values()]
            for record in self.records.values()
        ]
        return pd.DataFrame(rows, index=pd.Index(list(self.records), name="record"), columns=list(columns))


def _describe(record: RecordScores) -> dict[str, Any]:
    described: dict[str, Any] = {"matrix": record.matrix.to_dict()}
    for kind in KINDS + SPAN_KINDS:
        score = record.score(kind)
        described[kind.lower()] = _without_nan({ratio: getattr(score, ratio) for ratio in RATIOS}) | asdict(
            score
        )
    return described


def _without_nan(ratios: dict[str, float]) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in ratios.items()}


def _mean(values: list[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return statistics.fmean(known) if known else math.nan
