"""Time and peak memory of ``ecgsig label`` on two-lead records of one day and of ten.

    python -m benchmarks.long_records [--hours 24 240]

The records are the MIT-BIH ones end to end, so the patient changes every half hour. Ten days take 1 GB in
the temporary folder. To check the seams, the beats are counted against the references of those records.
"""

import argparse
import csv
import itertools
import tempfile
from pathlib import Path

from benchmarks.databases import mitdb
from benchmarks.measuring import ECGSIG, machine, measure, measure_label, print_markdown
from ecgsig import SAMPLE, io
from ecgsig.io.wfdb.header import read_header
from ecgsig.scoring.splits import MITDB

FS, FRAMES = 360, 650_000  # Of every MIT-BIH record, which all share one format, gain and baseline too.


def join_records(path: Path, parts: list[Path]) -> None:
    headers = [read_header(part.with_suffix(".hea")) for part in parts]
    with path.with_suffix(".dat").open("wb") as file:
        for part in parts:
            file.write(part.with_suffix(".dat").read_bytes())
    lines = [f"{path.name} 2 {FS} {FRAMES * len(parts)}"]
    for lead, first in enumerate(headers[0].signals):
        checksum = sum(header.signals[lead].checksum or 0 for header in headers) % 65536
        lines.append(f"{path.name}.dat 212 200 11 1024 {first.first_value} {checksum} 0 ECG{lead + 1}")
    path.with_suffix(".hea").write_text("\n".join(lines) + "\n")


def reference_beats(record: Path) -> int:
    return len(io.annotations_to_beats(io.read_annotations(record, "atr"), fs=FS, length=FRAMES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hours", type=float, nargs="+", default=[24, 240])
    arguments = parser.parse_args()
    records = [mitdb() / name for name in MITDB]
    measure_label(SAMPLE)  # Compiling is not what is measured.

    rows, costs = [], []
    for hours in arguments.hours:
        parts = list(itertools.islice(itertools.cycle(records), max(1, round(hours * 3600 * FS / FRAMES))))
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            join_records(folder / "long", parts)
            costs.append(cost := measure(*ECGSIG, "label", folder / "long", "-o", folder / "out"))
            (summary,) = csv.DictReader((folder / "out" / "summary.csv").read_text().splitlines())
        rows.append(
            [
                f"{float(summary['duration_s']) / 3600:.1f} h",
                f"{cost.wall_s:.1f}",
                f"{cost.wall_s / costs[0].wall_s:.1f}",
                f"{cost.peak_mb:.0f}",
                f"{int(summary['beats']):,}",
                f"{sum(map(reference_beats, parts)):,}",
            ]
        )
    print(machine())
    print_markdown(["Record", "Wall s", "Ratio to the first", "Peak MB", "Beats", "Reference beats"], rows)


if __name__ == "__main__":
    main()
