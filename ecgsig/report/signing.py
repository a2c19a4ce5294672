"""The first printed page: the findings in plain sentences, the gravest first, and QT and ST over time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.beats import Beats
from ecgsig.findings import findings_of
from ecgsig.measurement import dominant_median
from ecgsig.record import Record
from ecgsig.report.events import DANGEROUS, TITLES
from ecgsig.report.rendering import duration
from ecgsig.rhythm.figures import Summary
from ecgsig.rhythm.timeline import Event, Timeline
from ecgsig.spans import periods
from ecgsig.waves.figures import amplitudes_of, column_names, figures_of
from ecgsig.waves.median import MedianBeat

_BY_GRAVITY = (
    *("vf", "asystole", "vt", "av_block_3", "wide_tachycardia", "av_block_2", "pause", "af", "flutter"),
    *("svt", "slow_v_run", "junctional", "bradycardia"),
)
_IN_BEATS = ("vt", "svt", "slow_v_run")
_MOST_PERIODS, _SHORTEST_PERIOD_S = 24, 30.0
_OF_MEDIAN = {
    "lbbb": "left bundle branch block",
    "rbbb": "right bundle branch block",
    "av_block_1": "first-degree heart block",
}


class Finding(NamedTuple):
    """``at_s`` is the time with which the sentence ends, if it has one."""

    title: str
    text: str
    reviewed: str
    at_s: float | None = None
    is_grave: bool = False


class Course(NamedTuple):
    """A figure in each period, as shares of a plot's width and of its height from ``low`` to ``high``."""

    title: str
    low: str
    high: str
    points: list[tuple[float, float]]


def findings(timeline: Timeline, summary: Summary, median: MedianBeat | None) -> Iterator[Finding]:
    silences = [(x.start_s, x.stop_s) for x in timeline.of_kind("asystole")]
    for kind in _BY_GRAVITY:
        events = timeline.of_kind(kind)
        if kind == "pause":  # An asystole is one too, and is named once.
            events = [x for x in events if not any(a < x.stop_s and x.start_s < b for a, b in silences)]
        if events:
            yield _of_events(kind, events)
    yield from _of_median(median)
    for label, name in (("V", "Ventricular"), ("S", "Supraventricular")):
        if count := int(np.count_nonzero(own := timeline.beats.labels == label)):
            seen = 0 if timeline.beats.reviewed is None else np.count_nonzero(timeline.beats.reviewed & own)
            share = getattr(summary, f"{label.lower()}_burden_pct")
            yield Finding(
                f"{name} ectopy",
                f"{_counted(count, 'beat')}, {share:.1f}% of all",
                _reviewed(int(seen), count),
            )
    if summary.q_beats:
        yield Finding("Paced or unclassified beats", f"{summary.q_beats:,} of {summary.beats:,}", "")


def _of_events(kind: str, events: list[Event]) -> Finding:
    longest = max(events, key=lambda x: (x.beats * (kind in _IN_BEATS), x.duration_s))
    text = _counted(longest.beats, "beat") if kind in _IN_BEATS else duration(longest.duration_s)
    text += f" at {longest.rate_bpm:.0f} a minute" if longest.rate_bpm > 0 and kind != "pause" else ""
    if len(events) > 1:
        total = duration(sum(x.duration_s for x in events))
        text = f"{len(events):,} episodes, {total} in all. The longest: {text}"
    seen = sum(x.reviewed for x in events)
    title = TITLES[kind].replace("Suspected", "Confirmed") if seen == len(events) else TITLES[kind]
    return Finding(title, f"{text}, from", _reviewed(seen, len(events)), longest.start_s, kind in DANGEROUS)


def _of_median(median: MedianBeat | None) -> Iterator[Finding]:
    found = findings_of(median)
    named = {name: f"Suspected {words}" for name, words in _OF_MEDIAN.items() if found[name] == 1}
    if found["wide_qrs"] == 1 and not named.keys() & {"lbbb", "rbbb"}:
        named["wide_qrs"] = "Wide QRS complex"
    for name, title in named.items():
        assert median is not None
        interval = "pr" if name == "av_block_1" else "qrs"
        yield Finding(
            title, f"{interval.upper()} {median.intervals_ms[interval]:.0f} ms in the median beat", ""
        )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _reviewed(seen: int, count: int) -> str:
    return "Reviewed" if seen == count else f"{seen:,} of {count:,} reviewed" if seen else "Not reviewed"


def courses(record: Record, beats: Beats) -> list[Course]:
    """QTc, and ST in the lead where that is furthest from level. Neither, if it was never measured."""
    period = max(record.length / _MOST_PERIODS, _SHORTEST_PERIOD_S * record.fs / beats.time_scale)
    bounds, rows = np.array(periods(record.length, period)), []
    for first, stop in beats.samples.searchsorted(bounds).tolist():
        median = dominant_median(record, beats, slice(first, stop))
        rows.append(figures_of(median, np.empty(0)) | amplitudes_of(median, record.leads))
    middles = bounds.mean(axis=1) / record.length
    st = np.array([[row[f"{name}_st_mv"] for row in rows] for name in column_names(record.leads)])
    lead = int(np.nansum(np.abs(st), axis=1).argmax())
    found = (
        _course("QTc by Fridericia, ms", middles, np.array([x["qtc_fridericia_ms"] for x in rows]), 50, 0),
        _course(f"ST level in {record.leads[lead]}, mV", middles, st[lead], 0.1, 1),
    )
    return [x for x in found if x]


def _course(title: str, shares: Floats, values: Floats, step: float, decimals: int) -> Course | None:
    if not (known := ~np.isnan(values)).any():
        return None
    low, high = (
        step * np.floor(values[known].min() / step - 0.2),
        step * np.ceil(values[known].max() / step + 0.2),
    )
    points = zip(shares[known].tolist(), ((values[known] - low) / (high - low)).tolist(), strict=True)
    return Course(title, f"{low + 0:.{decimals}f}", f"{high + 0:.{decimals}f}", list(points))
