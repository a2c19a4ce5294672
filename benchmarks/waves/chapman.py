"""From raw 12-lead ECGs to the papers' methods: ``python -m benchmarks.waves.chapman``.

Joins ``ecgsig measure`` with the diagnoses of the Chapman-Shaoxing records, and runs ``ecgsig compare``.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.databases import DATA
from benchmarks.measuring import ECGSIG, print_markdown
from ecgsig import io
from ecgsig.findings import FINDINGS

METHODS = (
    "dtw-template-matching",
    "threshold-partition-xgboost",
    "smote-lasso-rfe",
    "wrapper-selection-svm",
    "multi-tier-ensembles",
)
# SNOMED CT codes. A record has the first of these rhythms that its header lists.
RHYTHMS = {
    "164889003": "fibrillation",
    "164890007": "flutter",
    "426177001": "bradycardia",
    "427084000": "tachycardia",
    "426783006": "sinus",
}
# A diagnosis, the column that should show it, and the usual limit.
CRITERIA = (
    ("First-degree AV block", {"270492004"}, "pr_ms > 200"),
    ("Bundle branch block", {"59118001", "164909002"}, "qrs_ms >= 120"),
    ("Left axis deviation", {"39732003"}, "qrs_axis_deg < -30"),
    ("Right axis deviation", {"47665007"}, "qrs_axis_deg > 90"),
    ("Atrial fibrillation", {"164889003"}, "pr_ms.isna()"),
    ("Atrial flutter", {"164890007"}, "pr_ms.isna()"),
)
FOLDS = 5


def codes_of(header: Path) -> set[str]:
    line = next(line for line in io.header_comments(header) if line.startswith("Dx:"))
    return set(line.removeprefix("Dx:").strip().split(","))


def main() -> None:
    folder = DATA / "chapman"
    if not folder.is_dir():
        sys.exit(f"{folder} is missing; docs/development.md says how to get it")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "table.csv")
        subprocess.run([*ECGSIG, "measure", folder, "-o", path], check=True, stdout=sys.stderr)
        table = pd.read_csv(path)
        codes = table.record.map(lambda name: codes_of(folder / f"{name}.hea"))
        rhythm = codes.map(lambda own: next((RHYTHMS[code] for code in RHYTHMS if code in own), None))
        has_p = table.pr_ms.notna().astype(int)  # Imputing a PR interval would hide that there is none.
        measured = table.drop(columns=list(FINDINGS))  # Those were learnt from these records' diagnoses.
        measured.loc[:, "rate_bpm":].assign(has_p=has_p, rhythm=rhythm).to_csv(path, index=False)
        options = ["--target", "rhythm", "--models", ",".join(METHODS), "--folds", str(FOLDS), "--json"]
        compared = subprocess.run([*ECGSIG, "compare", path, *options], check=True, stdout=subprocess.PIPE)

    rows = []
    for name, wanted, criterion in CRITERIA:
        has, meets = ~codes.map(wanted.isdisjoint), table.eval(criterion)
        rows.append([name, f"`{criterion}`", *(f"{meets[x].sum()} of {x.sum()}" for x in (has, ~has))])
    print_markdown(["Diagnosis", "Criterion", "Met with the diagnosis", "Met without it"], rows)
    print_markdown(
        ["Method", "Accuracy", "Balanced accuracy"],
        (
            [f"`{name}`", *(f"{100 * figures[x]:.1f}" for x in ("accuracy", "balanced_accuracy"))]
            for name, figures in json.loads(compared.stdout)["models"].items()
        ),
    )


if __name__ == "__main__":
    main()
