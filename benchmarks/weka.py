"""Accuracy of the learners that Weka also has, on the same training and test rows.

Needs Weka 3.6 and a JDK (Debian: weka, default-jdk-headless); WEKA_JAR names another jar. Weka's figures are
kept under out/benchmarks, and ours are measured on every run. Exits with 1 if a gap exceeds three points.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks import uci
from benchmarks.ledger import remembered
from benchmarks.measuring import print_markdown
from ecgsig.tabular import Method, Table, compare, make_classifier, plan_splits

JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
FOLDS = 10
ALLOWED_GAP = 3.0
# The seed alone moves these by up to three points, so both sides are averaged over several.
RANDOMISED = ("adaboost", "bagging", "multiboost", "dagging", "grading", "stacking", "mlp", "random-forest")
SEEDS = 5

J48, BAYES = "weka.classifiers.trees.J48", "weka.classifiers.bayes.NaiveBayes"
LOGISTIC = "weka.classifiers.functions.Logistic -R 0.5"  # the penalty that scikit-learn calls C=1
SMO = 'weka.classifiers.functions.SMO -N 1 -K "weka.classifiers.functions.supportVector.{}"'

TABLES = {"Arrhythmia, binary": uci.arrhythmia_binary, "SPECTF": uci.spectf, "Ecoli": uci.ecoli}
LEFT_OUT = {
    ("Arrhythmia, binary", "nbtree"): "too slow in Weka",
    ("Arrhythmia, binary", "mlp"): "too slow in Weka",
    ("Ecoli", "adtree"): "two classes only in Weka",
}


def weka_learners(table: Table) -> dict[str, str]:
    """Our name for each learner, and Weka's command for it with the same settings."""
    gamma = 1 / (np.nanstd(table.X, axis=0) > 0).sum()
    members = f"-X 5 -B {J48} -B {BAYES}"
    return {
        "c45": J48,
        "adtree": "weka.classifiers.trees.ADTree",
        "nbtree": "weka.classifiers.trees.NBTree",
        "naive-bayes": BAYES,
        "kernel-naive-bayes": f"{BAYES} -K",
        "adaboost": f"weka.classifiers.meta.AdaBoostM1 -W {J48}",
        "bagging": f"weka.classifiers.meta.Bagging -W {J48}",
        "multiboost": f"weka.classifiers.meta.MultiBoostAB -W {J48}",
        "dagging": f"weka.classifiers.meta.Dagging -W {J48}",
        "grading:c45+naive-bayes": f"weka.classifiers.meta.Grading -M {J48} {members}",
        "stacking:c45+naive-bayes": f'weka.classifiers.meta.Stacking -M "{LOGISTIC}" {members}',
        "svm-linear": SMO.format("PolyKernel -E 1"),
        "svm-rbf": SMO.format(f"RBFKernel -G {gamma}"),
        "svm-puk": SMO.format(f"Puk -O 1 -S {2 * np.sqrt(np.log(2) / gamma)}"),
        "knn": "weka.classifiers.lazy.IBk -K 7 -I",
        "logistic": LOGISTIC,
        "mlp": "weka.classifiers.functions.MultilayerPerceptron -N 200",
        "random-forest": "weka.classifiers.trees.RandomForest -I 100",
    }


def seeds_of(name: str) -> range:
    return range(SEEDS if name.startswith(RANDOMISED) else 1)


def our_accuracy(table: Table, splits: list, name: str) -> float:
    models = {str(seed): our_learner(name, seed) for seed in seeds_of(name)}
    results = compare(table, models, splits=splits).results
    return 100 * np.mean(
        [np.mean(x.proba.argmax(axis=1) == x.truth) for seed in models for x in results[seed].trials]
    )


def weka_accuracies(table: Table, splits: list, learners: dict[str, str]) -> dict[str, float]:
    seeded = {
        (name, seed): words.replace(" ", f" -S {seed + 1} ", 1) if name.startswith(RANDOMISED) else words
        for name, words in learners.items()
        for seed in seeds_of(name)
    }
    found = dict(zip(seeded, run_weka(table, splits, list(seeded.values())), strict=True))
    return {name: np.mean([found[name, seed] for seed in seeds_of(name)]) for name in learners}


def our_learner(name: str, seed: int) -> object:
    if name == "random-forest":
        return Method(RandomForestClassifier(100, random_state=seed))
    if name == "knn":  # IBk always scales to 0..1
        return make_classifier(name, scaler="min-max")
    return make_classifier(name, seed=seed)


def write_arff(path: Path, table: Table, rows: np.ndarray) -> None:
    classes, codes = table.coded()
    lines = ["@relation table", *(f"@attribute x{i} numeric" for i in range(table.X.shape[1]))]
    lines += ["@attribute class {" + ",".join(map(str, range(len(classes)))) + "}", "@data"]
    lines += [
        ",".join(map(repr, [*table.X[row].tolist(), int(codes[row])])).replace("nan", "?") for row in rows
    ]
    path.write_text("\n".join(lines) + "\n")


def run_weka(table: Table, splits: list, learners: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        for fold, (train, test) in enumerate(splits):
            write_arff(Path(folder, f"train{fold}.arff"), table, train)
            write_arff(Path(folder, f"test{fold}.arff"), table, test)
        driver = Path(__file__).with_name("WekaFolds.java")
        command = ["java", "-XX:+UseSerialGC", "-cp", JAR, driver, folder, str(len(splits)), *learners]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return [np.array(line.split(), float).mean() for line in lines]


def main() -> None:
    if not Path(JAR).exists():
        sys.exit(f"{JAR} is missing; install Weka 3.6, or set WEKA_JAR")
    cells: dict[str, dict[str, str]] = {}
    gaps = {}
    for title, load in TABLES.items():
        table = load()
        splits = plan_splits(table.coded()[1], folds=FOLDS)
        learners = {
            name: words for name, words in weka_learners(table).items() if (title, name) not in LEFT_OUT
        }
        theirs = remembered(f"weka {title}", partial(weka_accuracies, table, splits, learners))
        for name in weka_learners(table):
            cells.setdefault(name, {})[title] = LEFT_OUT.get((title, name), "")
        for name in learners:
            ours = our_accuracy(table, splits, name)
            gaps[f"{name} on {title}"] = ours - theirs[name]
            cells[name][title] = f"{ours:.1f} / {theirs[name]:.1f}"
    print_markdown(["ecgsig / Weka", *TABLES], [[f"`{name}`", *row.values()] for name, row in cells.items()])
    wide = [f"{name} ({gap:+.1f})" for name, gap in gaps.items() if abs(gap) > ALLOWED_GAP]
    print(f"{len(gaps) - len(wide)} of {len(gaps)} are within {ALLOWED_GAP:g} points.")
    if wide:
        sys.exit(f"Further apart: {'; '.join(wide)}")


if __name__ == "__main__":
    main()
