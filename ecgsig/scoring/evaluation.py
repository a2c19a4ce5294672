"""The scores of a set of records: each one's, gross and average."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from ecgsig import io
from ecgsig.beats import CLASSES
from ecgsig.scoring.classes import Classes, beat_classes
from ecgsig.scoring.comparison import WINDOW_S, compare, compare_episodes, compare_spans, scored_time
from ecgsig.scoring.confusion import KINDS, Confusion
from ecgsig.scoring.runs import RUN_KINDS, RUN_SIZES, compare_runs
from ecgsig.scoring.score import Events, Score
from ecgsig.spans import Span

if TYPE_CHECKING:
    import pandas as pd

SPAN_KINDS = ("AF", "VF")
EVENT_KINDS = (*(f"{kind}.{size}" for kind in RUN_KINDS for size in RUN_SIZES), "af_episodes", "vf_episodes")
RATIOS = ("se", "ppv", "f1")


@dataclass(frozen=True)
class RecordScores:
    """The beat matrix, and the agreement in seconds on atrial and ventricular fibrillation.

    `in_training` says whether the model learnt from this record, and is ``None`` if that is not known.
    `events` has the runs and episodes by `EVENT_KINDS`, and `shutdown_s` the time that the test called
    unreadable.
    """

    matrix: Confusion = field(default_factory=Confusion)
    af: Score = field(default_factory=Score)
    vf: Score = field(default_factory=Score)
    in_training: bool | None = None
    events: Mapping[str, Events] = field(default_factory=lambda: dict.fromkeys(EVENT_KINDS, Events()))
    shutdown_s: float = 0.0

    def __add__(self, other: "RecordScores") -> "RecordScores":
        return RecordScores(
            self.matrix + other.matrix,
            self.af + other.af,
            self.vf + other.vf,
            events={kind: self.events[kind] + other.events[kind] for kind in EVENT_KINDS},
            shutdown_s=self.shutdown_s + other.shutdown_s,
        )

    def score(self, kind: str) -> Score:
        """``QRS``, a beat class, ``AF`` or ``VF``."""
        return {"AF": self.af, "VF": self.vf}.get(kind) or self.matrix.score(kind)


def score_record(
    reference: io.Annotations,
    test: io.Annotations,
    *,
    length: int,
    from_start: bool = False,
    marked_span: bool = False,
    classes: Classes = "ec57",
    time_scale: float = 1.0,
) -> RecordScores:
    """All of EC57 for one recording of ``length`` samples at the reference's rate.

    With ``marked_span``, what is scored is the time from the reference's first annotation to its last.
    """
    fs, mapping, test = reference.fs, beat_classes(classes), test.at_rate(reference.fs)
    (truth, found), bracketed = (
        [
            io.annotations_to_beats(x, fs=fs, length=length, classes=mapping, rhythms=rhythms)
            for x in (reference, test)
        ]
        for rhythms in (True, False)
    )
    scored, window_s = scored_time(truth, from_start=from_start), WINDOW_S / time_scale
    if marked_span:
        scored = Span("scored", *(reference.samples[[0, -1]].tolist() if len(reference) else (0, -1)))
    runs = compare_runs(reference, test, scored, window=int(window_s * fs + 0.5), classes=mapping)
    return RecordScores(
        compare(*bracketed, scored=scored, window_s=window_s),
        af=compare_spans(truth, found, "af", scored=scored),
        vf=compare_spans(truth, found, "vf", scored=scored),
        events={
            **{f"{kind}.{size}": runs[kind][size] for kind in RUN_KINDS for size in RUN_SIZES},
            "af_episodes": compare_episodes(truth, found, "af", scored),
            "vf_episodes": compare_episodes(truth, found, "vf", scored),
        },
        shutdown_s=compare_spans(truth, found, "unreadable", scored=scored).claimed,
    )


@dataclass(frozen=True)
class Evaluation:
    """The result of `ecgsig.evaluate`.

    Attributes
    ----------
    records
        Each record's scores, by its name. ``score("V")`` gives a `Score`, and ``matrix`` is a `Confusion`.
    from_start, classes, marked_span
        The options with which they were scored.
    notices
        What a reader of the figures should know, such as which records the model learnt from.

    Examples
    --------
    Here the sample, with the shipped model's labels, stands in for your labelled recordings.

    >>> import shutil
    >>> import ecgsig
    >>> run = ecgsig.label_folder(ecgsig.SAMPLE, "mine")
    >>> copies = [shutil.copy(file, "mine") for file in ecgsig.read(ecgsig.SAMPLE).files]
    >>> evaluation = ecgsig.evaluate("mine", "mine", reference="ecgsig", from_start=True)
    >>> evaluation.average("QRS")
    {'se': 1.0, 'ppv': 1.0, 'f1': 1.0}
    """

    records: Mapping[str, RecordScores] = field(repr=False)
    from_start: bool = False
    classes: Classes = "ec57"
    notices: tuple[str, ...] = ()
    marked_span: bool = False

    @property
    def gross(self) -> RecordScores:
        """Every beat counts the same."""
        return sum(self.records.values(), RecordScores())

    def average(self, kind: str) -> dict[str, float]:
        """Every record counts the same: the mean ``se``, ``ppv`` and ``f1`` of those that have one."""
        scores = [record.events.get(kind) or record.score(kind) for record in self.records.values()]
        ratios = RATIOS[:2] if kind in EVENT_KINDS else RATIOS  # Runs and episodes have no F1.
        return {ratio: _mean([getattr(score, ratio) for score in scores]) for ratio in ratios}

    def to_dict(self) -> dict[str, Any]:
        """What ``ecgsig evaluate --json`` prints."""
        return {
            "records": {
                name: {**_describe(record), "in_training": record.in_training}
                for name, record in self.records.items()
            },
            "gross": _describe(self.gross),
            "average": _nested(
                {kind.lower(): _without_nan(self.average(kind)) for kind in KINDS + SPAN_KINDS + EVENT_KINDS}
            ),
            "from_start": self.from_start,
            "marked_span": self.marked_span,
            "classes": self.classes,
            "notices": list(self.notices),
        }

    def to_frame(self) -> "pd.DataFrame":
        """One row per record, with columns such as ``qrs_se``, ``v_ppv`` and ``s_f1``."""
        import pandas as pd

        def row(record: RecordScores) -> dict[str, float]:
            scores = {kind.lower(): record.score(kind) for kind in KINDS + SPAN_KINDS}
            events = {kind.replace(".", "_"): counts for kind, counts in record.events.items()}
            return {
                **{f"{kind}_{ratio}": getattr(x, ratio) for kind, x in scores.items() for ratio in RATIOS},
                **{
                    f"{kind}_{ratio}": getattr(x, ratio) for kind, x in events.items() for ratio in RATIOS[:2]
                },
                "shutdown_s": record.shutdown_s,
            }

        return pd.DataFrame(
            map(row, self.records.values()),
            index=pd.Index(list(map(io.escaped, self.records)), name="record"),
        )


def _describe(record: RecordScores) -> dict[str, Any]:
    described: dict[str, Any] = {"matrix": record.matrix.to_dict()}
    for kind in KINDS + SPAN_KINDS:
        score = record.score(kind)
        described[kind.lower()] = _without_nan({ratio: getattr(score, ratio) for ratio in RATIOS}) | asdict(
            score
        )
    missed = {kind.lower(): record.matrix.missed_in_shutdown(kind).se for kind in ("QRS", *CLASSES)}
    return {
        **described,
        **_nested({kind: asdict(events) for kind, events in record.events.items()}),
        "shutdown": {"seconds": record.shutdown_s, "missed": _without_nan(missed)},
    }


def _nested(flat: dict[str, Any]) -> dict[str, Any]:
    """``{"a.b": x}`` as ``{"a": {"b": x}}``."""
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        outer, _, inner = key.partition(".")
        nested[outer] = nested.get(outer, {}) | {inner: value} if inner else value
    return nested


def _without_nan(ratios: dict[str, float]) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in ratios.items()}


def _mean(values: list[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return statistics.fmean(known) if known else math.nan
