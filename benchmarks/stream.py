"""A stream beside `label`: agreement, scores against the reference, and speed on one core.

    python -m benchmarks.stream [--records LIST]

Each record's first lead is pushed half a second at a time.
"""

import argparse
import time
from dataclasses import replace

import joblib
import numpy as np

import ecgsig
from benchmarks.databases import DATA, reference_of
from benchmarks.measuring import print_markdown
from ecgsig import scoring
from ecgsig.scoring.splits import parse_records

CHUNK_S = 0.5


def compared(name: str) -> tuple[list[scoring.Confusion], np.ndarray]:
    """Against the reference and each other; then like labels, all beats, seconds of signal and of work."""
    record = ecgsig.read(DATA / "mitdb" / name)
    signal, step = record.read()[:, 0], round(CHUNK_S * record.fs)
    whole, stream, started = ecgsig.label(signal, record.fs), ecgsig.Stream(record.fs), time.process_time()
    parts = [stream.push(signal[i : i + step]) for i in range(0, len(signal), step)] + [stream.flush()]
    spent_s = time.process_time() - started
    first, *others = (replace(x, length=record.length) for x in parts if len(x) or x.spans)
    live, reference = first.join(*others), reference_of(DATA / "mitdb" / name, record)
    pairs = scoring.match(whole.samples, live.samples, window=round(0.15 * record.fs))
    alike = np.sum(whole.labels[pairs.reference] == live.labels[pairs.test])
    matrices = [scoring.compare(*x) for x in ((reference, whole), (reference, live), (whole, live))]
    return matrices, np.array([alike, len(whole) + len(pairs.extra), record.duration_s, spent_s])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", default="ds2")
    results = joblib.Parallel(-1)(
        joblib.delayed(compared)(x) for x in parse_records(parser.parse_args().records)
    )
    rows = []
    for number, name in enumerate(("`label`", "`Stream`", "`Stream` against `label`")):
        gross = sum((x[number] for x, _ in results), scoring.Confusion())
        rows.append([name, *(f"{100 * gross.score(kind).f1:.2f}" for kind in ("QRS", "V", "S"))])
    print_markdown(["F1", "QRS", "V", "S"], rows)
    alike, beats, signal_s, spent_s = sum(x for _, x in results)
    print(f"{alike / beats:.1%} of labels agree, at {signal_s / spent_s:.0f} times real time.")


if __name__ == "__main__":
    main()
