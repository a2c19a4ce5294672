"""The threshold multi-classifier against XGBoost on 200,000 rows by 13 columns, and each fit on Arrhythmia.

The paper's hospital table is private, so the large one is made up: two noisy classes, with 5% of cells
missing or replaced by a wild instrument reading. Times are processor time on one thread.
"""

import statistics
import time

import numpy as np
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from benchmarks import uci
from benchmarks.measuring import machine, print_markdown
from ecgsig.tabular import make_classifier

ROWS, TEST_ROWS, RUNS = 200_000, 20_000, 3
WRITTEN = (
    "c45 adtree nbtree naive-bayes kernel-naive-bayes genetic svm-puk-ecoc twin-svm "
    "adaboost multiboost dagging grading stacking threshold two-stage"
)


def fit_seconds(model: object, X: np.ndarray, y: np.ndarray) -> float:
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def main() -> None:
    X, y = make_classification(ROWS + TEST_ROWS, 13, n_informative=8, flip_y=0.2, random_state=0)
    luck = np.random.default_rng(0).uniform(size=X.shape)
    X = np.select([luck < 0.01, luck < 0.05], [np.nan, 5000], X)
    models = {"plain XGBoost": XGBClassifier(n_jobs=1), "threshold": make_classifier("threshold")}
    for model in models.values():
        model.fit(X[:1000], y[:1000])  # imports and compilation
    runs = [[fit_seconds(model, X[:ROWS], y[:ROWS]) for model in models.values()] for _ in range(RUNS)]
    seconds = [statistics.median(column) for column in zip(*runs, strict=True)]
    print(machine())
    print_markdown(
        ["Model", "Fit s", "Ratio", "Accuracy %"],
        [
            [name, f"{took:.2f}", f"{took / seconds[0]:.1f}", f"{100 * model.score(X[ROWS:], y[ROWS:]):.1f}"]
            for (name, model), took in zip(models.items(), seconds, strict=True)
        ],
    )
    table, rows = uci.arrhythmia(), []
    for name in WRITTEN.split():
        make_classifier(name).fit(table.X[:100, :20], table.y[:100])
        rows.append([f"`{name}`", f"{fit_seconds(make_classifier(name), table.X, table.y):.2f}"])
    print_markdown(["Model", "Fit s on Arrhythmia"], rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
