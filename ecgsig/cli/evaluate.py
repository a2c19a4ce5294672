"""``ecgsig evaluate``."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ecgsig.cli.console import percent, print_json, print_table, say
from ecgsig.cli.options import Json, Records
from ecgsig.cli.progress import progress

if TYPE_CHECKING:
    from ecgsig.scoring import Evaluation


class Classes(StrEnum):
    ec57 = "ec57"
    literature = "literature"


def evaluate(
    reference_dir: Annotated[
        Path, typer.Argument(metavar="REF_DIR", help="The records and their reference annotations.")
    ],
    test_dir: Annotated[Path, typer.Argument(metavar="TEST_DIR", help="The annotation files to score.")],
    annotator: Annotated[str, typer.Option(metavar="NAME", help="The test files' extension.")] = "ecgsig",
    reference: Annotated[str, typer.Option(metavar="NAME", help="The reference files' extension.")] = "atr",
    records: Records = None,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Score the first five minutes too, as shorter records need.")
    ] = False,
    marked_span: Annotated[
        bool, typer.Option("--marked-span", help="Score from the reference's first annotation to its last.")
    ] = False,
    classes: Annotated[
        Classes,
        typer.Option(metavar="NAME", help="'ec57', or 'literature' to count the escape beats e and j as N."),
    ] = Classes.ec57,
    as_json: Json = False,
) -> None:
    """Score annotation files against reference ones by ANSI/AAMI EC57: beats, runs and episodes."""
    from ecgsig import batch

    with progress("Scoring") as advance:
        evaluation = batch.evaluate(
            reference_dir,
            test_dir,
            annotator=annotator,
            reference=reference,
            records=records,
            from_start=from_start,
            marked_span=marked_span,
            classes=classes.value,
            progress=advance,
        )
    if as_json:
        print_json(evaluation.to_dict())
    else:
        _print_records(evaluation)
        _print_totals(evaluation)
        _print_events(evaluation)
        _print_matrix(evaluation)
    for notice in evaluation.notices:
        say(notice)


def _print_records(evaluation: "Evaluation") -> None:
    columns = [(kind, ratio) for kind in ("QRS", "V", "S") for ratio in ("se", "ppv")]
    rows = [
        [
            name + (" *" if record.in_training else ""),
            record.score("QRS").actual,
            *(percent(getattr(record.score(kind), ratio)) for kind, ratio in columns),
        ]
        for name, record in evaluation.records.items()
    ]
    start = "the start" if evaluation.from_start else "5:00"
    start = "the first reference mark to the last" if evaluation.marked_span else start
    print_table(
        ["Record", "Beats", *(f"{kind} {'Se' if ratio == 'se' else '+P'}" for kind, ratio in columns)],
        rows,
        title=f"Per record, in percent, from {start}, {evaluation.classes} classes",
    )
    if any(record.in_training for record in evaluation.records.values()):
        print("* The model was trained on this record.")


def _print_totals(evaluation: "Evaluation") -> None:
    from ecgsig.scoring.confusion import KINDS
    from ecgsig.scoring.evaluation import SPAN_KINDS

    gross, rows = evaluation.gross, []
    for kind in KINDS + SPAN_KINDS:
        score, is_span = gross.score(kind), kind in SPAN_KINDS
        if score.actual or score.claimed or not is_span:
            ratios = (score.se, score.ppv, score.f1, *evaluation.average(kind).values())
            rows.append(
                [f"{kind} (seconds)" if is_span else kind, round(score.actual), *map(percent, ratios)]
            )
    print()
    headings = ["", "Reference", "Gross Se", "+P", "F1", "Average Se", "+P", "F1"]
    print_table(headings, rows, title="All records")


def _print_events(evaluation: "Evaluation") -> None:
    from ecgsig.beats import CLASSES

    gross, rows = evaluation.gross, []
    for kind, events in gross.events.items():
        ratios = (events.se, events.ppv, *evaluation.average(kind).values())
        what, _, size = kind.partition(".")
        name = {"couplet": "couplets", "": "episodes"}.get(size, f"{size} runs")
        counts = (events.found + events.missed, events.true + events.false)
        rows.append([f"{what.partition('_')[0].upper()} {name}", *counts, *map(percent, ratios)])
    print()
    headings = ["", "Reference", "Test", "Gross Se", "+P", "Average Se", "+P"]
    print_table(headings, rows, title="Runs and episodes")
    missed = (f"{kind} {percent(gross.matrix.missed_in_shutdown(kind).se)}" for kind in ("QRS", *CLASSES))
    print(f"Shutdown: {gross.shutdown_s:,.1f} s. Percent of beats missed in it: {', '.join(missed)}.")


def _print_matrix(evaluation: "Evaluation") -> None:
    from ecgsig.scoring.confusion import COLUMNS

    rows = [[row, *counts.values()] for row, counts in evaluation.gross.matrix.to_dict().items()]
    print()
    print_table(["", *COLUMNS], rows, title="Confusion matrix: reference in rows, test in columns")
    print("O and o: no beat. X and x: no beat, in a span marked unreadable.")
