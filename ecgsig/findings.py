"""Findings that a median beat shows: bundle branch block, first-degree block, and swapped arm electrodes.

Each is decided by boosted trees, which `benchmarks.findings` fits. Every column is a time or a ratio within
one lead, so units and gain do not matter.
"""

from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.models.forest import Forest
from ecgsig.waves.figures import column_names
from ecgsig.waves.median import MedianBeat

SHIPPED = Path(__file__).parent / "data" / "findings.npz"

LEARNT = ("lbbb", "rbbb", "av_block_1", "arms_swapped")
FINDINGS = (*LEARNT[:3], "flutter", "wide_qrs", LEARNT[3])
"""The columns of `measure`."""

SWAPPED_ARMS = "The arm electrodes look swapped, which mirrors lead I and the axes; dextrocardia looks alike."

_WIDE_MS = 120  # The usual limit.
# Each view is the first of these leads that is live.
_VIEWS = {
    "right": ("v1", "v2"),
    "left": ("v6", "v5"),
    "lateral": ("i",),
    "inferior": ("ii",),
    "high": ("avl",),
}
_PARTS = 5  # Of the QRS complex.
_OF_A_LEAD = (*(f"qrs_{i}" for i in range(_PARTS)), "area", "top_ms", "bottom_ms", "top", "t", "p")
COLUMNS = (
    *("qrs_ms", "pr_ms", "p_ms", "rr_ms", "pr_spread_ms"),
    *(f"{view}_{name}" for view in _VIEWS for name in _OF_A_LEAD),
    *("qrs_like_left", "t_like_left"),
)
_NEEDS = {
    "lbbb": (("right_area",), ("left_area", "lateral_area")),
    "av_block_1": (("pr_ms",),),
    "arms_swapped": (("lateral_area",), ("left_area",)),
}
_NEEDS["rbbb"] = _NEEDS["lbbb"]
"""A finding is empty unless a column of each group is known."""


def findings_of(median: MedianBeat | None, trees: dict[str, Forest] | None = None) -> dict[str, float]:
    """``wide_qrs`` and those that are `LEARNT`: 1, 0, or NaN where the leads cannot tell.

    Only a conducted beat has any.
    """
    found = dict.fromkeys((*LEARNT, "wide_qrs"), np.nan)
    if median is None or median.label not in ("N", "S"):
        return found
    row = columns_of(median)
    known, found["wide_qrs"] = dict(zip(COLUMNS, ~np.isnan(row), strict=True)), float(row[0] >= _WIDE_MS)
    odds = {
        name: forest.log_odds(row[:, None])[0]
        for name, forest in (trees or load_trees()).items()
        if all(any(known[x] for x in group) for group in _NEEDS[name])
    }
    rivals = {"lbbb": "rbbb", "rbbb": "lbbb"}  # With both bundles blocked, nothing would be conducted.
    found |= {name: float(x > max(odds.get(rivals.get(name, ""), 0), 0)) for name, x in odds.items()}
    return found


def columns_of(median: MedianBeat) -> Floats:
    """The `COLUMNS`, with times as a human heart would have them."""
    intervals, names, marks = median.intervals_ms, column_names(median.leads), median.marks
    to_ms = 1000 * median.time_scale / median.fs
    times = [intervals["qrs"], intervals["pr"], intervals["p"], 1000 * median.rr / median.fs]
    row: list[Any] = [x * median.time_scale for x in (*times, median.spreads_ms["pr"])]
    live = {name: x for name, x in zip(names, median.signal.T, strict=True) if np.ptp(x) > 0}

    def wave(signal: Floats, first: str, last: str, points: int) -> Floats:
        return np.interp(np.linspace(marks[first], marks[last], points), np.arange(len(signal)), signal)

    waves, points = {}, 8 * _PARTS
    for view, leads in _VIEWS.items():
        signal = next((live[x] for x in leads if x in live), np.full(len(median.signal), np.nan))
        qrs = wave(signal, "qrs_onset", "qrs_offset", points)
        size = np.ptp(qrs) or np.nan
        qrs, t = waves[view] = qrs / size, wave(signal, "qrs_offset", "t_offset", points) / size
        p = wave(signal, "p_onset", "p_offset", points)
        step_ms = (marks["qrs_offset"] - marks["qrs_onset"]) / points * to_ms + 0 * size
        row += [*qrs.reshape(_PARTS, -1).mean(axis=1), qrs.mean(), qrs.argmax() * step_ms]
        row += [qrs.argmin() * step_ms, qrs.max(), t.mean(), (p.mean() - (p[0] + p[-1]) / 2) / size]
    for a, b in zip(waves["lateral"], waves["left"], strict=True):
        row.append(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-12))
    return np.array(row, np.float32)


@cache
def load_trees(path: Path = SHIPPED) -> dict[str, Forest]:
    with np.load(path) as arrays:
        return {name: Forest(*(arrays[f"{name}.{x.name}"] for x in fields(Forest))) for name in LEARNT}
