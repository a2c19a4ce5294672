"""What adapting to a review of the first five minutes is worth on the rest of each record.

The simulated reviewer gives every beat of those minutes its reference class. Each adapted model also labels
the next record that its base model never saw, which shows what adapting costs other patients.
Without --folds, measure only ds2: the shipped model has learnt from the other sets.

    python -m benchmarks.adaptation [--sets LIST] [--folds FILE]
"""

import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import ecgsig
from benchmarks.measuring import print_markdown
from benchmarks.unseen import model_chooser, parser_for, record_sets
from ecgsig import Model, scoring
from ecgsig.review.kept import KEPT_CORRECTIONS
from ecgsig.scoring.comparison import LEARNING_S


def adapted(path: Path, base: Model) -> Model:
    reference = ecgsig.read_beats(path, "atr")
    seen = reference[reference.times_s < LEARNING_S]
    review = replace(
        ecgsig.Corrections.for_record(ecgsig.read(path)), samples=seen.samples, labels=seen.labels
    )
    with tempfile.TemporaryDirectory() as output:
        review.save(Path(output, path.name + KEPT_CORRECTIONS))
        return ecgsig.adapt(path, model=base, labels=output)


@cache
def scored(path: Path, model: Model) -> scoring.Confusion:
    return scoring.compare(ecgsig.read_beats(path, "atr"), ecgsig.label(ecgsig.read(path), model=model))


def main() -> None:
    options = parser_for(__doc__).parse_args()
    model_for, rows = model_chooser(options.folds), []
    for name, paths in record_sets(options.sets):
        cases = []
        for number, path in enumerate(paths, 1):
            base = model_for(path)
            other = next(x for x in paths[number:] + paths[:number] if model_for(x) is base)
            model = adapted(path, base)
            cases.append([scored(record, each) for record in (path, other) for each in (base, model)])
        gross = [sum(column, scoring.Confusion()) for column in zip(*cases, strict=True)]
        f1 = [[f"{100 * matrix.score(kind).f1:.1f}" for matrix in gross] for kind in "SV"]
        rows.append([name, *(f"{kind[at]} to {kind[at + 1]}" for at in (0, 2) for kind in f1)])
        print(rows[-1], file=sys.stderr)
    print_markdown(["Records", "S F1", "V F1", "S F1, another record", "V F1, another record"], rows)


if __name__ == "__main__":
    main()
