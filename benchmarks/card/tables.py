"""The model card's tables, from the tallies."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from benchmarks.card.tallies import CONFIDENCE_EDGES, HURRIED_BPM, STRAP_HZ, Tallies
from benchmarks.measuring import markdown
from ecgsig.scoring import Confusion, Events, Score
from ecgsig.scoring.splits import DS2, PACED_TEST

RESAMPLES = 2000
LEAST_S_BEATS = 10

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
        "holter": _holter(shipped, nested),
        "diagnoses": _diagnoses(nested["diagnoses"] | shipped["diagnoses"]),
        "peaks": _peaks(shipped, nested),
        "lethal": _shares(nested["shares"]),
        "artefacts": _shares(nested["artefacts"]),
        "atria": _shares(nested["atria"] | shipped["block"]),
        "dry": _shares(shipped["dry"], heading="Dry electrodes"),
        "steadiness": _shares(nested["steadiness"], digits=2),
        "more": _more(shipped),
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


def _holter(shipped: dict[str, Tallies], nested: dict[str, Tallies]) -> str:
    ds2 = only(shipped["mitdb"], DS2)
    sets = (
        ("Two-lead tape, 360 Hz", "DS2", ds2, "96.2"),
        ("Its first lead alone", "DS2", shipped["first lead"], ""),
        ("That lead filtered to {} to {} Hz".format(*STRAP_HZ), "DS2", shipped["narrow band"], ""),
        ("Two-lead tape, 360 Hz", "MIT-BIH's training records (tuned)", nested["mitdb"], ""),
        ("Two-lead Holter, 128 Hz", "SVDB (tuned)", nested["svdb"], "78.8"),
        ("Lead II of a 12-lead Holter, 128 Hz", "INCART (tuned)", nested["incartdb"], ""),
        ("Tape with electrode motion, 24 to -6 dB", "NSTDB", nested["nstdb"], "50.3"),
    )
    rows = []
    for device, name, tallies, peer in sets:
        v, s = (scores(tallies, kind) for kind in "VS")
        mean = np.mean([x.f1 for x in s if x.actual >= LEAST_S_BEATS])
        rows.append((device, name, figure(v, "f1"), peer, figure(s, "f1"), f"{100 * mean:.1f}"))
    return markdown(("Device", "Records", "V F1", "OSEA's", "S F1", "S F1, mean of records"), rows)


def _diagnoses(databases: dict[str, list[dict[str, Any]]]) -> str:
    devices = {
        "challenge-2017": ("Handheld, one lead, 30 s", "Challenge 2017 (tuned)"),
        "chapman": ("Resting 12-lead, 10 s", "Chapman (tuned)"),
        "ptbxl": ("Resting 12-lead, 10 s", "PTB-XL, folds 9 and 10"),
        "ludb-waves": ("Resting 12-lead, 10 s", "LUDB"),
        "aftdb": ("Two-lead Holter, 1 min", "AFTDB"),
        "nsrdb": ("Two-lead Holter, 1 h", "NSRDB (tuned)"),
    }
    rows = []
    for database, (device, name) in devices.items():
        records, cells = databases[database], []
        for finding in ("af", "V", "S"):
            pairs = [(x["stated"][finding], x["found"][finding]) for x in records if finding in x["stated"]]
            total = sum((Score(a and b, a, b) for a, b in pairs), Score())
            cells.append(f"{100 * total.f1:.1f} ({total.actual})" if total.actual else "")
        normal = [x for x in records if x["normal"]]
        if database == "nsrdb":
            shares = [100 * x["s_share"] for x in normal]
            cells.append(f"{np.mean(shares):.3f}% of beats are S; {max(shares):.2f}% in the worst")
        else:
            cells.append(
                f"{100 * np.mean([x['not_n'] for x in normal]):.1f}% of {len(normal)}" if normal else ""
            )
        rows.append((device, f"{len(records):,} of {name}", *cells))
    return markdown(("Device", "Records", "AF F1", "PVC F1", "PAC F1", "Normal, with a beat not N"), rows)


def _peaks(shipped: dict[str, Tallies], nested: dict[str, Tallies]) -> str:
    all48, ds2 = shipped["mitdb"], only(shipped["mitdb"], DS2)
    wanted = (
        ("Se, all 48 MIT-BIH records", scores(all48, "QRS"), "se", "99.77"),
        ("+P, all 48", scores(all48, "QRS"), "ppv", "99.80"),
        ("Se, DS2", scores(ds2, "QRS"), "se", "99.85"),
        ("+P, DS2", scores(ds2, "QRS"), "ppv", "99.82"),
        ("F1, all 48, 50 ms window", scores(all48, "QRS", "matrix_50ms"), "f1", "about 98.4"),
        ("F1, NSTDB", scores(nested["nstdb"], "QRS"), "f1", "89.0"),
        ("F1, LUDB", scores(shipped["ludb"], "QRS"), "f1", ""),
        (
            f"Se, training records 119 and 208 at {HURRIED_BPM} a minute",
            scores(shipped["hurried"], "QRS"),
            "se",
            "",
        ),
    )
    rows = [(x, figure(each, how, 2), peer) for x, each, how, peer in wanted]
    return markdown(("QRS", "% (95% interval)", "Best open peer"), rows)


def _shares(
    shares: dict[str, dict[str, list[float]]], digits: int = 1, heading: str = "Held out by patient (tuned)"
) -> str:
    rows = [
        (name, figure([Score(part, whole) for part, whole in each.values()], "se", digits), len(each))
        for name, each in sorted(shares.items(), key=lambda row: row[0].split(",")[0], reverse=True)
    ]
    return markdown((heading, "% (95% interval)", "Records"), rows)


def _more(shipped: dict[str, Tallies]) -> str:
    mitdb, ds2 = shipped["mitdb"], only(shipped["mitdb"], DS2)
    rows = (
        ("S, DS2 without record 232", scores(only(ds2, (name for name in DS2 if name != "232")), "S")),
        ("F, DS2", scores(ds2, "F")),
        ("Q, 107 and 217, paced fusion beats included", scores(only(mitdb, PACED_TEST), "Q")),
        ("Atrial fibrillation by duration, whole DS2 records", scores(ds2, "af")),
        ("Ventricular flutter by duration, all 48 (it is in training record 207)", scores(mitdb, "vf")),
    )
    episodes = sum((Events(*tally["af_episodes"]) for tally in mitdb.values()), Events())
    unpaced = sum(np.array(tally["matrix"])[:4] for tally in ds2.values())
    cells = [
        *((f"{kind}, DS2", *_three(scores(ds2, kind))[:2], "") for kind in "VS"),
        *((name, *_three(each)) for name, each in rows),
        ("Atrial fibrillation episodes, all 48", f"{100 * episodes.se:.1f}", f"{100 * episodes.ppv:.1f}", ""),
        ("Paced beats of 107 and 217 labelled Q", _three(scores(shipped["paced"], "Q"))[0], "", ""),
        ("Unpaced DS2 beats labelled Q", f"{100 * np.sum(unpaced, axis=0)[4] / np.sum(unpaced):.2f}", "", ""),
    ]
    return markdown(("", "Se", "+P", "F1"), cells)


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
        rows.append((name, qrs, *(_three(scores(tallies, kind))[2] for kind in "VSFQ")))
    return markdown(("F1", "QRS", "V", "S", "F", "Q"), rows)


def _three(each: Sequence[Score]) -> list[str]:
    return [figure(each, statistic, interval=False) for statistic in ("se", "ppv", "f1")]
