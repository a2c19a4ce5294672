"""The rate of ``ecgsig label`` on thousands of ten-second, two-lead records.

    python -m benchmarks.many_records [--counts 1000 3000 10000] [--jobs N]

The records are different pieces of the MIT-BIH ones. The cost of one more record is the growth in wall time
since the row above, which leaves start-up out; it should stay flat.
"""

import argparse
import itertools
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.databases import mitdb
from benchmarks.measuring import ECGSIG, machine, measure, measure_label, print_markdown
from ecgsig import SAMPLE, io
from ecgsig.arrays import Ints
from ecgsig.scoring.splits import MITDB

FS, GAIN = 360, 200
FRAMES = 10 * FS


def pieces(count: int) -> Iterator[Ints]:
    """The same number from each record, spread over its length."""
    for name in MITDB:
        record = io.read(mitdb() / name)
        for start in np.linspace(0, record.length - FRAMES, math.ceil(count / len(MITDB)), dtype=int):
            yield np.rint(GAIN * record.read(start, start + FRAMES)).astype("<i2")


def write_records(folder: Path, count: int) -> None:
    folder.mkdir()
    for number, samples in enumerate(itertools.islice(pieces(count), count)):
        name = f"r{number:05}"
        samples.tofile(folder / f"{name}.dat")
        lines = [f"{name} 2 {FS} {FRAMES}"]
        for lead, column in enumerate(samples.T, 1):
            lines.append(f"{name}.dat 16 {GAIN} 16 0 {column[0]} {column.sum() % 65536} 0 ECG{lead}")
        (folder / f"{name}.hea").write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--counts", type=int, nargs="+", default=[1000, 3000, 10_000])
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    jobs = ["--jobs", arguments.jobs] if arguments.jobs else []
    measure_label(SAMPLE)  # Compiling is not what is measured.

    rows, before = [], None
    for count in sorted(set(arguments.counts)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_records(folder / "in", count)
            command = [*ECGSIG, "label", folder / "in", "-o", folder / "out", *jobs]
            wall_s, again_s = measure(*command).wall_s, measure(*command).wall_s
        one_more = f"{1000 * (wall_s - before[1]) / (count - before[0]):.2f}" if before else "-"
        per_record = f"{1000 * wall_s / count:.2f}"
        rows.append(
            [f"{count:,}", f"{wall_s:.1f}", f"{count / wall_s:.0f}", per_record, one_more, f"{again_s:.1f}"]
        )
        before = count, wall_s
    print(machine())
    print_markdown(
        ["Records", "Wall s", "Records a second", "ms a record", "ms for one more", "Run again, s"], rows
    )


if __name__ == "__main__":
    main()
