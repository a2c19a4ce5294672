"""``ecgsig compare``."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ecgsig.cli.console import fail, print_json, print_table, say
from ecgsig.cli.options import Json, Overwrite
from ecgsig.cli.progress import announce_compiling, progress
from ecgsig.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ecgsig.tabular import Comparison

READING, METHODS, TESTING = "Reading the table", "Methods", "Testing"
PLOTTER = "ecgsig compare"  # In a plot's metadata, by which a later run knows the file for its own.
SAVED = rb'"__loader__"|\x93NUMPY'  # A skops archive starts with its schema or an array.

FIGURES = {
    "accuracy": ("Accuracy %", 100, 1),
    "balanced_accuracy": ("Balanced %", 100, 1),
    "kappa": ("Kappa", 1, 2),
    "mae": ("MAE", 1, 3),
    "rmse": ("RMSE", 1, 3),
    "roc_area": ("ROC area", 1, 2),
    "fit_time_s": ("Fit s", 1, 2),
}
"""Each figure's heading, scale and decimals."""


def _option(panel: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, **more)


def _print_names(wanted: bool) -> None:
    if wanted:
        from ecgsig.tabular import describe_names

        headings = {
            "model": "--models",
            "tier": "--models, as TIER:MODEL or TIER:TIER:MODEL",
            "paper": "--models, a paper's whole method",
        }
        for kind, names in describe_names().items():
            print(headings.get(kind, f"--{kind}"))
            print("".join(f"  {name:<29}{words}\n" for name, words in names.items()))
        raise typer.Exit


def compare(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV or other delimited text file.")],
    target: Annotated[
        str | None, _option(READING, "COLUMN", "The classes: a name, a number, first or last.")
    ] = None,
    groups: Annotated[
        str | None,
        _option(READING, "COLUMN", "Split by this column, or none. A patient or record column is found."),
    ] = None,
    against_rest: Annotated[
        str | None, _option(READING, "CLASS", "Merge all other classes into one.")
    ] = None,
    ignore: Annotated[str, _option(READING, "LIST", "Columns that are not features.")] = "",
    keep: Annotated[str, _option(READING, "LIST", "Features that look like identifiers.")] = "",
    header: Annotated[
        bool | None, typer.Option(help="Whether the first row names the columns.", rich_help_panel=READING)
    ] = None,
    decimal: Annotated[
        str | None, _option(READING, "MARK", "The decimal mark, where it is ambiguous.")
    ] = None,
    models: Annotated[str, _option(METHODS, "LIST", "The models; see --list.")] = "c45,logistic,xgboost",
    outliers: Annotated[str | None, _option(METHODS, "NAME", "What to do with outliers.")] = None,
    imputer: Annotated[str | None, _option(METHODS, "NAME", "How to fill missing values.")] = None,
    scaler: Annotated[str | None, _option(METHODS, "NAME", "How to scale columns.")] = None,
    resampler: Annotated[str | None, _option(METHODS, "NAME", "How to enlarge small classes.")] = None,
    selector: Annotated[str | None, _option(METHODS, "LIST", "How to choose columns, in order.")] = None,
    subset: Annotated[
        list[str] | None, _option(METHODS, "NAME=LIST", "Try the models on these columns. May be repeated.")
    ] = None,
    folds: Annotated[int, _option(TESTING, "N", "Folds of cross-validation.", min=2)] = 10,
    repeats: Annotated[int, _option(TESTING, "N", "Repeat with other random splits.", min=1)] = 1,
    split: Annotated[
        str, _option(TESTING, "LIST", "Instead of folds, train on these percentages of the rows.")
    ] = "",
    max_train_rows: Annotated[
        int | None, _option(TESTING, "N", "Train on a sample of this size.", min=10)
    ] = None,
    allow_slow: Annotated[
        bool,
        typer.Option("--allow-slow", help="Also run models that need over an hour.", rich_help_panel=TESTING),
    ] = False,
    seed: Annotated[int, _option(TESTING, "N", "For the splits and the models.", min=0, max=2**32 - 1)] = 0,
    rank: Annotated[bool, typer.Option("--rank", help="Also rank the columns by information gain.")] = False,
    plots: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save confusion, ROC and importance plots here.", file_okay=False),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Fit the best model on all rows, and save it for 'ecgsig predict'."
        ),
    ] = None,
    force: Overwrite = False,
    as_json: Json = False,
    names: Annotated[
        bool, typer.Option("--list", help="List the methods' names.", callback=_print_names, is_eager=True)
    ] = False,
) -> None:
    """Compare classifiers on a table, fitting every step inside the fold."""
    from ecgsig import tabular
    from ecgsig.io.output import atomic, check_replaceable

    if save:
        if save.resolve() == table.resolve():
            raise InputError(f"{save} is the table; save the classifier elsewhere")
        check_replaceable(save, SAVED, force=force)
    steps = {
        "outliers": outliers,
        "imputer": imputer,
        "scaler": scaler,
        "resampler": resampler,
        "selector": selector,
    }
    estimators = {name: tabular.make_classifier(name, seed=seed, **steps) for name in _items(models.lower())}
    subsets, shares = _subsets(subset or []), _shares(split)
    rows = tabular.read_table(
        table,
        target=target,
        groups=groups,
        ignore=_items(ignore),
        keep=_items(keep),
        header=header,
        decimal=decimal,
    )
    if against_rest is not None:
        rows = rows.against_rest(against_rest)
    say(f"{table}: {len(rows.y):,} rows, {len(rows.columns)} features, {len(set(rows.y))} classes.")
    for note in rows.notes:
        say(note)

    with announce_compiling(), progress("Fitting") as advance:
        comparison = tabular.compare(
            rows,
            estimators,
            folds=folds,
            repeats=repeats,
            train_shares=shares,
            subsets=subsets,
            max_train_rows=max_train_rows,
            limit_s=None if allow_slow else 3600,
            seed=seed,
            say=say,
            progress=advance,
        )
        ranking = rows.ranking() if rank or plots else []

    if as_json:
        about = {"rows": len(rows.y), "features": rows.columns, "notes": rows.notes}
        print_json({**comparison.to_dict(), **about, **({"information_gain": dict(ranking)} if rank else {})})
    else:
        _print_results(comparison, ranking if rank else [])
    for name, reason in comparison.failures.items():
        fail(f"{name}: {reason}")
    if plots:
        _save_plots(tabular.draw_plots(comparison, ranking=ranking), plots, force=force)
    if save:
        with announce_compiling():
            best = tabular.Predictor.fit(rows, comparison, max_train_rows=max_train_rows, seed=seed)
        with atomic(save) as partial:
            partial.write_bytes(best.dumps())
        say(f"Saved {best.name}, which has the best balanced accuracy, as {save}.")
    if comparison.failures:
        raise typer.Exit(1)


def _save_plots(figures: dict[str, "Figure"], folder: Path, *, force: bool) -> None:
    """All of them, or none if one would replace somebody else's file."""
    from ecgsig.io.output import atomic, check_replaceable

    paths = [folder / f"{stem}.png" for stem in figures]
    for path in paths:
        check_replaceable(path, f"Software\0{PLOTTER}".encode(), force=force)
    for path, figure in zip(paths, figures.values(), strict=True):
        with atomic(path) as partial:
            figure.savefig(partial, format="png", dpi=120, metadata={"Software": PLOTTER})
    say(f"Saved {len(paths)} plots in {folder}.")


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _subsets(options: list[str]) -> dict[str, list[str]]:
    subsets = {
        name.strip(): _items(columns) for name, _, columns in (option.partition("=") for option in options)
    }
    if len(subsets) < len(options) or not all(subsets) or not all(subsets.values()):
        raise InputError(
            "each --subset needs its own name and some columns, as in --subset timing=rr_*,qrs_width"
        )
    return subsets


def _shares(text: str) -> list[float]:
    percentages = [item.removesuffix("%") for item in _items(text)]
    if not all(item.isdecimal() and 0 < int(item) < 100 for item in percentages):
        raise InputError(f"--split takes whole percentages from 1 to 99, as in 50,70,80, not {text!r}")
    return [int(item) / 100 for item in percentages]


def _cell(figure: tuple[float, float], scale: float = 100, decimals: int = 1) -> str:
    value, sd = ("-" if math.isnan(x) else f"{round(scale * x, decimals) + 0:.{decimals}f}" for x in figure)
    return value if sd == "-" else f"{value} ({sd})"


def _print_results(comparison: "Comparison", ranking: list[tuple[str, float]]) -> None:
    results = comparison.results
    print_table(
        ["Model", *(heading for heading, _, _ in FIGURES.values()), "Columns"],
        [
            [
                name,
                *(_cell(x.figures[key], *form[1:]) for key, form in FIGURES.items()),
                f"{x.figures['columns'].value:.0f}",
            ]
            for name, x in results.items()
        ],
        title="Scores on unseen rows (standard deviation between test sets)",
    )
    for key in ("sensitivity", "specificity"):
        print()
        rows = [
            [label, *(_cell(getattr(x, key)[label]) for x in results.values())]
            for label in comparison.classes
        ]
        print_table(["Class", *results], rows, title=f"{key.capitalize()} %")
    if ranking:
        print()
        print_table(
            ["Column", "Bits"], [[name, f"{bits:.3f}"] for name, bits in ranking], title="Information gain"
        )
