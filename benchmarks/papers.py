"""Rebuild the five papers' tables on public data, with the published figure beside the leak-free one.

Give names of tables to build only those. Finished parts are kept under out/benchmarks and reused.
"""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import ecgsig
from benchmarks import published, uci
from benchmarks.databases import mitdb
from benchmarks.ledger import remembered
from benchmarks.measuring import machine, print_markdown
from ecgsig.scoring.splits import DS1
from ecgsig.tabular import Table, compare, describe_names, make_classifier

Scores = dict[str, dict[str, Any]]

BEAT_TRAINING_ROWS = 3000


def measured(table: Table, models: Mapping[str, Any], **options: Any) -> Scores:
    comparison = compare(table, models, limit_s=None, **options)
    if comparison.failures:
        sys.exit(f"Some models failed: {comparison.failures}")
    return comparison.to_dict()["models"]


def scores(title: str, table: Table, models: Mapping[str, Any], **options: Any) -> Scores:
    return remembered(f"papers {title}", lambda: measured(table, models, **options))


def named(names: Any, **steps: str) -> dict[str, Any]:
    return {name: make_classifier(name, **steps) for name in names}


def accuracy(result: dict[str, Any]) -> str:
    return f"{100 * result['accuracy']:.1f} ({100 * result['accuracy_sd']:.1f})"


def prepared_before_the_split(table: Table, method: Any) -> Table:
    """The mistake: fit a method's steps, SMOTE among them, on all rows, the future test rows included."""
    X, y = table.X, table.y
    for step in method.preparation:
        X, y = step.fit_resample(X, y) if hasattr(step, "fit_resample") else (step.fit_transform(X, y), y)
    return Table(X, y)


def leaky_scores(title: str, table: Table, method: Any, models: Mapping[str, Any], **options: Any) -> Scores:
    return remembered(
        f"papers {title}", lambda: measured(prepared_before_the_split(table, method), models, **options)
    )


def dtw_template_matching() -> None:
    table, models = uci.arrhythmia_binary(), named(["naive-bayes", "genetic", "c45", "svm", "mlp"])
    found = scores("dtw splits", table, models, train_shares=(0.5, 0.7, 0.8), repeats=10)
    rows = []
    for name, model in models.items():
        paper = published.BY_SPLIT.get(name, ["-"] * 4)
        row = [f"`{name}`", f"{paper[0]} / {100 * model.fit(table.X, table.y).score(table.X, table.y):.1f}"]
        for claimed, share in zip(paper[1:], (50, 70, 80), strict=True):
            result = found[f"{name} @{share}%"]
            row.append(f"{claimed} / {accuracy(result)}, {result['fit_time_s']:.2f} s")
        rows.append(row)
    print_markdown(["Paper / here", "Training rows themselves", "50% train", "70% train", "80% train"], rows)

    rows = []
    for imputer, paper in published.BY_IMPUTER.items():
        found = scores(
            f"dtw {imputer}", table, named(["genetic", "c45", "naive-bayes"], imputer=imputer), repeats=3
        )
        cells = (f"{x} / {accuracy(found[name])}" for x, name in zip(paper, list(found)[1:], strict=True))
        rows.append([f"`{imputer}`", *cells])
    print_markdown(["Paper / leak-free", "`genetic`", "`c45`", "`naive-bayes`"], rows)


def threshold_partition_xgboost() -> None:
    for title, table in (("Ecoli", uci.ecoli()), ("SPECTF", uci.spectf())):
        paper = published.WITH_AND_WITHOUT_SMOTE[title]
        plain = scores(f"{title} plain", table, named([*paper, "threshold"]), repeats=2)
        models = named([*paper, "threshold-partition-xgboost"], resampler="smote-double")
        inside = scores(f"{title} smote", table, models, repeats=2)
        before = leaky_scores(f"{title} leaky", table, models["c45"], named(paper), repeats=2)
        rows = [
            [f"`{name}`", bare, accuracy(plain[name]), smote, accuracy(inside[name]), accuracy(before[name])]
            for name, (bare, smote) in paper.items()
        ]
        whole = accuracy(inside["threshold-partition-xgboost"])
        rows += [["`threshold`", "-", accuracy(plain["threshold"]), "-", "-", "-"]]
        rows += [["`threshold-partition-xgboost`", "-", "-", "-", whole, "-"]]
        rows += [["`majority`", "-", accuracy(plain["majority"]), "-", "-", "-"]]
        print_markdown(
            [title, "Paper", "Leak-free", "Paper, SMOTE", "SMOTE in the fold", "SMOTE first"], rows
        )


def smote_lasso_rfe() -> None:
    """Selecting in each fold is slow, so the leak-free runs have five folds. Forests have 100 trees."""

    def model(name: str, **steps: str) -> Any:
        method = make_classifier(name, **steps)
        forest = name in ("random-forest", "smote-lasso-rfe")
        return method.set_params(model__n_estimators=100) if forest else method

    def each(**steps: str) -> dict[str, Any]:
        return {name: model(name, **steps) for name in published.AFTER_SMOTE_AND_SELECTION}

    table, whole = uci.arrhythmia(), model("smote-lasso-rfe")
    start = {"imputer": "regression", "scaler": "min-max"}
    raw = scores("lasso raw", table, each(**start), folds=5)
    inside = scores(
        "lasso whole", table, each(**start, resampler="smote", selector="k-part-lasso,forest-rfe"), folds=5
    )
    before = leaky_scores("lasso leaky", table, whole, each(scaler="none"))
    rows = [
        [f"`{name}`", accuracy(raw[name]), paper, accuracy(inside[name]), accuracy(before[name])]
        for name, paper in published.AFTER_SMOTE_AND_SELECTION.items()
    ]
    print_markdown(["Model", "No SMOTE or selection", "Paper", "Steps in the fold", "Steps first"], rows)

    shuffled = replace(table, y=np.random.default_rng(0).permutation(table.y))
    leaky = leaky_scores("lasso leaky shuffled", shuffled, whole, {"forest": model("random-forest")})
    honest = scores("lasso shuffled", shuffled, {"forest": whole}, folds=2)
    cells = [accuracy(x) for x in (leaky["forest"], honest["forest"], honest["majority"])]
    print_markdown(["Labels", "Steps first", "Steps in the fold", "Majority"], [["shuffled", *cells]])

    ablation = {
        "SMOTE, Lasso, forest": model("smote-lasso-rfe", selector="k-part-lasso"),
        "SMOTE, elimination, forest": model("smote-lasso-rfe", selector="forest-rfe"),
        "PCA, SVM": model("svm-linear", selector="pca", **start),
        "mutual information, forest": model("random-forest", selector="mutual-information", **start),
    }
    found = {name: scores(f"lasso {name}", table, {name: x}, folds=5)[name] for name, x in ablation.items()}
    found |= {
        "forest alone": raw["random-forest"],
        "SMOTE, Lasso, elimination, forest": inside["random-forest"],
    }
    rows = []
    for name, paper in published.ABLATION.items():
        x = found[name]
        balanced = f"{100 * x['balanced_accuracy']:.1f}"
        rows.append([name, paper, accuracy(x), balanced, f"{x['columns']:.0f}", f"{x['fit_time_s']:.1f}"])
    print_markdown(["Steps", "Paper", "Leak-free", "Balanced", "Columns", "Fit s"], rows)


def wrapper_selection_svm() -> None:
    table, start = uci.arrhythmia(), {"imputer": "mean", "scaler": "z-score"}
    wrapper = {**start, "selector": "non-binary,boruta"}
    schemes = published.BY_SCHEME
    by_split = scores(
        "wrapper splits", table, named(schemes, **wrapper), train_shares=published.SHARES, repeats=2
    )
    rows = [
        [
            f"`{name}`",
            *(
                f"{x} / {accuracy(by_split[f'{name} @{share:.0%}'])}"
                for x, share in zip(paper, published.SHARES, strict=True)
            ),
        ]
        for name, paper in schemes.items()
    ]
    print_markdown(["Paper / leak-free", *(f"{share:.0%} train" for share in published.SHARES)], rows)

    split = {"train_shares": [0.8], "repeats": 6}
    models = published.WITH_AND_WITHOUT_WRAPPER
    chosen = scores("wrapper chosen", table, named(models, **wrapper), **split)
    every = scores("wrapper every", table, named(models, **start), **split)
    rows = [
        [
            f"`{name}`",
            selected,
            accuracy(x := chosen[name]),
            f"{x['kappa']:.2f}",
            f"{x['rmse']:.2f}",
            unselected,
            accuracy(every[name]),
        ]
        for name, (selected, unselected) in models.items()
    ]
    print_markdown(
        ["Model", "Paper", "Leak-free", "Kappa", "RMSE", "Paper, all columns", "Leak-free, all columns"], rows
    )

    selectors = {
        name: make_classifier("svm-poly", selector=name, **start) for name in list(published.BY_SELECTOR)[:-1]
    }
    found = scores("wrapper selectors", table, selectors, **split) | {"boruta": chosen["svm-poly"]}
    rows = [
        [f"`{name}`", paper, accuracy(found[name]), columns, f"{found[name]['columns']:.0f}"]
        for name, (paper, columns) in published.BY_SELECTOR.items()
    ]
    print_markdown(["Selector", "Paper", "Leak-free", "Paper's columns", "Columns"], rows)


def multi_tier_ensembles() -> None:
    bases = ["adtree", "c45", "svm", "nbtree", "random-forest", "svm-poly"]
    tiers = ["adaboost", "bagging", "multiboost"]
    ensembles = [*tiers, "dagging", "grading", "stacking"]
    ensembles += [f"{outer}:{inner}" for outer in tiers for inner in tiers if outer != inner]
    names = [*bases, *(f"{ensemble}:random-forest" for ensemble in ensembles)]
    # After its class, SPECTF has 22 regions, each counted at rest and then under stress.
    table = uci.spectf()
    subsets = {"all": table.columns, "stress": table.columns[1::2]}
    found = {name: scores(f"tiers {name}", table, named([name]), subsets=subsets, folds=5) for name in names}
    rows = [
        [f"`{name}`", *(accuracy(found[name][f"{name} [{subset}]"]) for subset in subsets)] for name in names
    ]
    rows.append(["`majority`", *[accuracy(found["c45"]["majority"])] * len(subsets)])
    print_markdown(["SPECTF", "All columns", "Stress only"], rows)


def nested_choice() -> None:
    rows = []
    for title, table in (("13 classes", uci.arrhythmia()), ("normal or not", uci.arrhythmia_binary())):
        runs = [
            scores(f"auto {title} {seed}", table, {"auto": make_classifier("auto", seed=seed)}, seed=seed)
            for seed in range(3)
        ]
        each = [100 * run["auto"]["accuracy"] for run in runs]
        balanced = np.mean([100 * run["auto"]["balanced_accuracy"] for run in runs])
        baseline = 100 * runs[0]["majority"]["accuracy"]
        rows.append(
            [
                title,
                f"{np.mean(each):.1f}",
                ", ".join(f"{x:.1f}" for x in each),
                f"{balanced:.1f}",
                f"{baseline:.1f}",
            ]
        )
    print_markdown(["Arrhythmia", "Accuracy", "Each repeat", "Balanced", "Majority"], rows)


def beats() -> None:
    """The paper recipe's beat table. Alternate records of DS1 give templates and train; the others test."""

    def measure() -> Scores:
        model = ecgsig.train(mitdb(), records=DS1[::2], recipe="paper")
        frame = ecgsig.beat_table(mitdb(), records=DS1, model=model)
        frame = frame[frame["reference"].isin(list("NSVF"))]
        trains = frame["template_source"].to_numpy()
        table = Table(frame.iloc[:, 5:], frame["reference"], groups=frame["record"], train_only=trains)
        models = named([*describe_names()["paper"], "xgboost"])
        return measured(table, models, splits=[(trains, ~trains)], max_train_rows=BEAT_TRAINING_ROWS)

    rows = []
    for name, x in remembered("papers beats", measure).items():
        confusion, classes = np.array(x["confusion"]), list(x["per_class"])
        f1 = 2 * confusion.diagonal() / (confusion.sum(axis=0) + confusion.sum(axis=1))
        figures = (x["accuracy"], x["balanced_accuracy"], f1[classes.index("V")], f1[classes.index("S")])
        rows.append([f"`{name}`", *(f"{100 * figure:.1f}" for figure in figures), f"{x['fit_time_s']:.1f}"])
    print_markdown([f"{confusion.sum():,} test beats", "Accuracy", "Balanced", "V F1", "S F1", "Fit s"], rows)


TABLES: dict[str, Callable[[], None]] = {
    build.__name__.replace("_", "-"): build
    for build in (
        nested_choice,
        dtw_template_matching,
        threshold_partition_xgboost,
        smote_lasso_rfe,
        wrapper_selection_svm,
        multi_tier_ensembles,
        beats,
    )
}


def main(names: list[str]) -> None:
    if set(names) - set(TABLES):
        sys.exit(f"usage: python -m benchmarks.papers [{' '.join(TABLES)}]")
    print(machine())
    with threadpool_limits(1):
        for name in names or TABLES:
            print(f"## {name}", flush=True)
            TABLES[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
