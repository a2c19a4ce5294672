"""The model card's tables, from the tallies."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from benchmarks.card.tallies import CONFIDENCE_EDGES, Tallies
from benchmarks.measuring import markdown
from ecgsig.scoring import Confusion, Score
from ecgsig.scoring.splits import DS2, PACED_TEST

RESAMPLES = 2000

PUBLISHED = (  # Se and +P for V, then for S, as quoted in reviews.
    ("de Chazal 2004", 77.7, 81.9, 75.9, 38.5),
    ("Mondéjar-Guerra 2019", 94.7, 93.9, 78.1, 49.7),
    ("Teijeiro 2018", 94.6, 96.8, 87.2, 84.0),
)


def card(results: dict[str, Any]) -> dict[str, str]:
    """Each table's Markdown, by the name of its place in the page."""
    nested = results["held out"]
    shipped, ds2 = results["shipped"], only(results["shipped"]["mitdb"], DS2)
    return {
        "beats": _beats(shipped, nested),
        "lethal": _lethal(nested["shares"]),
        "more": _more(shipped, nested),
        "recipes": _recipes(shipped, results["paper"]),
        "literature": _literature(results["literature"]),
        "confidence": _confidence(
            {"Held-out training records": nested["mitdb"] | nested["svdb"], "DS2": ds2}
        ),
    }


def only(tallies: Tallies, names: Iterable[str]) -> Tallies:
    return {name: tallies[name] for name in names}


def scores(tallies: Tallies, kind: str, matrix: str = "matrix") -> list[Score]:
    if kind in ("af", "vf"):
        return [Score(*tally[kind]) for tally in tallies.values()]
    return [Confusion(np.array(tally[matrix])).score(kind) for tally in tallies.values()]


def figure(each: Sequence[Score], statistic: str, digits: int = 1, *, interval: bool = True) -> str:
    """A gross percentage, with the 95% interval from resampling records."""
    value = 100 * getattr(sum(each, Score()), statistic)
    if np.isnan(value) or not interval:
        return "-" if np.isnan(value) else f"{value:.{digits}f}"
    counts = np.array([astuple(score) for score in each], float)
    draws = np.random.default_rng(0).integers(len(each), size=(RESAMPLES, len(each)))
    low, high = np.nanpercentile(
        [100 * getattr(Score(*s), statistic) for s in counts[draws].sum(axis=1)], (2.5, 97.5)
    )
    return f"{value:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def _beats(shipped: dict[str, Tallies], nested: dict[str, Tallies]) -> str:
    all48, ds2 = shipped["mitdb"], only(shipped["mitdb"], DS2)
    called_q = [
        Score(m[:4, 4].sum(), m[:4].sum()) for m in (np.array(tally["matrix"]) for tally in ds2.values())
    ]
    wanted = (
        ("QRS Se, all 48 MIT-BIH records", scores(all48, "QRS"), "se", "99.77"),
        ("QRS +P, all 48", scores(all48, "QRS"), "ppv", "99.80"),
        ("QRS Se, DS2", scores(ds2, "QRS"), "se", "99.85"),
        ("QRS +P, DS2", scores(ds2, "QRS"), "ppv", "99.82"),
        ("QRS F1, all 48, 50 ms window", scores(all48, "QRS", "matrix_50ms"), "f1", "about 98.4"),
        ("QRS F1, NSTDB", scores(nested["nstdb"], "QRS"), "f1", "89.0"),
        ("QRS F1, LUDB", scores(shipped["ludb"], "QRS"), "f1", ""),
        ("V F1, DS2", scores(ds2, "V"), "f1", "96.2"),
        ("S F1, DS2", scores(ds2, "S"), "f1", ""),
        ("V F1, SVDB, cross-validated (tuned)", scores(nested["svdb"], "V"), "f1", "78.8"),
        ("S F1, SVDB, cross-validated (tuned)", scores(nested["svdb"], "S"), "f1", ""),
        ("V F1, INCART, cross-validated (tuned)", scores(nested["incartdb"], "V"), "f1", ""),
        ("S F1, INCART, cross-validated (tuned)", scores(nested["incartdb"], "S"), "f1", ""),
        ("V F1, NSTDB", scores(nested["nstdb"], "V"), "f1", "50.3"),
        ("Paced beats of 107 and 217 labelled Q", scores(shipped["paced"], "Q"), "se", ""),
    )
    rows = [(x, figure(each, how, 2 if "QRS" in x else 1), peer) for x, each, how, peer in wanted]
    rows.append(("Unpaced DS2 beats labelled Q", figure(called_q, "se", 2), ""))
    rows += [
        (f"{x} F1, DS2, first lead alone", figure(scores(shipped["first lead"], x), "f1"), "") for x in "VS"
    ]
    return markdown(("Test", "Result, % (95% interval)", "Best open peer"), rows)


def _lethal(shares: dict[str, dict[str, list[float]]]) -> str:
    rows = [
        (name, figure([Score(part, whole) for part, whole in each.values()], "se"), len(each))
        for name, each in sorted(shares.items(), key=lambda row: row[0].split(",")[0], reverse=True)
    ]
    return markdown(("Held out by patient (tuned)", "% (95% interval)", "Records"), rows)


def _more(shipped: dict[str, Tallies], nested: dict[str, Tallies]) -> str:
    mitdb, ds2 = shipped["mitdb"], only(shipped["mitdb"], DS2)
    rows = (
        ("V, DS2", scores(ds2, "V")),
        ("S, DS2", scores(ds2, "S")),
        ("S, DS2 without record 232", scores(only(ds2, (name for name in DS2 if name != "232")), "S")),
        ("F, DS2", scores(ds2, "F")),
        ("Q, 107 and 217, paced fusion beats included", scores(only(mitdb, PACED_TEST), "Q")),
        ("V, MIT-BIH training records, cross-validated (tuned)", scores(nested["mitdb"], "V")),
        ("S, MIT-BIH training records, cross-validated (tuned)", scores(nested["mitdb"], "S")),
        ("Atrial fibrillation by duration, whole DS2 records", scores(ds2, "af")),
        ("Ventricular flutter by duration, all 48 (it is in training record 207)", scores(mitdb, "vf")),
    )
    return markdown(("", "Se", "+P", "F1"), [(name, *_three(each)) for name, each in rows])


def _recipes(default: dict[str, Tallies], paper: dict[str, Tallies]) -> str:
    rows = []
    for name, results in (("`default`", default), ("`paper`", paper)):
        qrs, ds2 = scores(results["mitdb"], "QRS"), only(results["mitdb"], DS2)
        cells = [figure(qrs, statistic, 2, interval=False) for statistic in ("se", "ppv")]
        rows.append((name, *cells, *(_three(scores(ds2, kind))[2] for kind in "VS")))
    return markdown(("Recipe", "QRS Se, all 48", "QRS +P, all 48", "V F1, DS2", "S F1, DS2"), rows)


def _literature(tallies: Tallies) -> str:
    rows = [("ecgsig", *_three(scores(tallies, "V")), *_three(scores(tallies, "S")))]
    for name, *values in PUBLISHED:
        triples = [(se, ppv, f"{2 * se * ppv / (se + ppv):.1f}") for se, ppv in (values[:2], values[2:])]
        rows.append((name, *triples[0], *triples[1]))
    return markdown(("", "V Se", "V +P", "V F1", "S Se", "S +P", "S F1"), rows)


def _confidence(sets: dict[str, Tallies]) -> str:
    rows = []
    for name, tallies in sets.items():
        for label in "NVS":
            counts, right = np.sum([tally["confidence"][label] for tally in tallies.values()], axis=0)
            cells = (
                f"{100 * r / n:.1f} ({n:,.0f})" if n else "-" for n, r in zip(counts, right, strict=True)
            )
            rows.append((f"{name}, {label}", *cells))
    bands = (
        f"{low:g} to {high:g}" for low, high in zip(CONFIDENCE_EDGES, (*CONFIDENCE_EDGES[1:], 1), strict=True)
    )
    return markdown(("Confidence", *bands), rows)


def ablation(variants: dict[str, Tallies]) -> str:
    rows = []
    for name, tallies in variants.items():
        qrs = figure(scores(tallies, "QRS"), "f1", 3, interval=False)
        rows.append((name, qrs, *(_three(scores(tallies, kind))[2] for kind in "VSQ")))
    return markdown(("F1", "QRS", "V", "S", "Q"), rows)


def _three(each: Sequence[Score]) -> list[str]:
    return [figure(each, statistic, interval=False) for statistic in ("se", "ppv", "f1")]
