"""The PVC morphologies that ecgsig counts, beside what the MIT-BIH headers say of each record's PVCs.

python -m benchmarks.morphology [--records LIST]
"""

import argparse
import re
from collections import defaultdict

import ecgsig
from benchmarks.databases import mitdb
from benchmarks.measuring import print_markdown
from ecgsig.scoring.splits import parse_records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", default="ds1,102,104")
    counts = defaultdict(list)
    for name in parse_records(parser.parse_args().records):
        path = mitdb() / f"{name}.hea"
        if stated := re.search(
            r"uniform|multiform|two (PVC )?forms", " ".join(ecgsig.io.header_comments(path))
        ):
            found = ecgsig.summarise(ecgsig.label(ecgsig.read(path))).v_morphologies
            counts["uniform" if stated[0] == "uniform" else "two forms or multiform"].append(found or 0)
    rows = [[kind, len(x), sum(n <= 1 for n in x), sum(n > 1 for n in x)] for kind, x in counts.items()]
    print_markdown(["The header says", "Records", "One group or none", "Several"], rows)


if __name__ == "__main__":
    main()
