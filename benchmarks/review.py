"""What a few decisions per record are worth, with a simulated reviewer.

The reviewer gives each group the reference label of its typical beat, or "not a beat" if the reference has
none there. It looks at no other beat and makes no mistakes.

    python -m benchmarks.review [--records LIST] [--database NAME] [--model FILE]
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import ecgsig
from benchmarks.databases import DATA, reference_of
from benchmarks.measuring import markdown
from ecgsig import Beats, Record, scoring
from ecgsig.review.corrections import TOLERANCE_S, Corrections
from ecgsig.review.groups import group_beats
from ecgsig.review.span_decisions import NOT_A_BEAT
from ecgsig.scoring.splits import parse_records

DECISIONS = (6, 9, 12, 18, 24, 36, 48)


def simulate(record: Record, beats: Beats, reference: Beats, decisions: int) -> Beats:
    """The beats after one decision on each of so many groups."""
    pairs = scoring.match(reference.samples, beats.samples, window=round(TOLERANCE_S * beats.fs))
    truth = np.full(len(beats), NOT_A_BEAT)
    truth[pairs.test] = reference.labels[pairs.reference]
    corrections = Corrections.for_record(record)
    for group in group_beats(beats, decisions):
        corrections = corrections.relabel(beats.samples[group.members], str(truth[group.typical]))
    return corrections.apply(beats, record)


def curve(cases: Iterable[tuple[Record, Beats, Beats]]) -> dict[int, scoring.Confusion]:
    """The gross matrix for each number of decisions; 0 stands for the automatic labels."""
    gross = dict.fromkeys((0, *DECISIONS), scoring.Confusion())
    for record, beats, reference in cases:
        for decisions in gross:
            reviewed = simulate(record, beats, reference, decisions) if decisions else beats
            gross[decisions] += scoring.compare(reference, reviewed)
    return gross


def table(gross: dict[int, scoring.Confusion]) -> str:
    rows = []
    for decisions, confusion in gross.items():
        scores = [confusion.score(kind) for kind in "VS"]
        cells = [f"{100 * value:.1f}" for score in scores for value in (score.se, score.ppv, score.f1)]
        rows.append([decisions or "None (automatic)", *cells])
    return markdown(["Decisions per record", "V Se", "V +P", "V F1", "S Se", "S +P", "S F1"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", default="ds2")
    parser.add_argument("--database", default="mitdb")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    folder = DATA / options.database

    def case(name: str) -> tuple[Record, Beats, Beats]:
        record = ecgsig.read(folder / name)
        return record, ecgsig.label(record, model=options.model), reference_of(folder / name, record)

    print(table(curve(map(case, parse_records(options.records)))))


if __name__ == "__main__":
    main()
