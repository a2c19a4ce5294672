"""Work out the figures that describe one recording."""

import math
from typing import Any

import numpy as np

from ecgsig.atria import ATRIAL_RHYTHMS, BLOCK_NAMES
from ecgsig.beats import CLASSES, LETHAL, OBSCURED, Beats
from ecgsig.checked import checked
from ecgsig.rhythm.episodes import PERIODS
from ecgsig.rhythm.figures import Summary
from ecgsig.rhythm.settings import DEFAULTS, RhythmSettings
from ecgsig.rhythm.timeline import Timeline
from ecgsig.variability.series import Series, time_measures


@checked
def summarise(beats: Beats, settings: RhythmSettings = DEFAULTS) -> Summary:
    """Work out a recording's counts, heart rates, episodes and variability.

    Parameters
    ----------
    beats
        All the beats of one recording.
    settings
        The thresholds, such as the length of a pause.

    Returns
    -------
    Summary
        An attribute for each figure of ``summary.csv``, rounded to three decimals, or None if it cannot be
        measured.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> summary = ecgsig.summarise(beats)
    >>> summary.duration_s, round(summary.hr_mean_bpm, -1)
    (300.0, 100.0)
    """
    return summary_of(Timeline(beats, settings))


def summary_of(timeline: Timeline) -> Summary:
    beats = timeline.beats
    figures: dict[str, Any] = {
        "duration_s": beats.length / beats.fs,
        **_counts(beats, timeline.settings),
        **_rates(timeline),
        **_episodes(timeline),
        **_variability(timeline),
        **_rhythms(timeline),
        "warnings": beats.warnings,
    }
    for name, value in figures.items():
        if isinstance(value, float):
            figures[name] = None if math.isnan(value) else round(float(value), 3)
    return Summary(**figures)


def _counts(beats: Beats, settings: RhythmSettings) -> dict[str, float | None]:
    def percent(count: int) -> float | None:
        return 100 * count / len(beats) if len(beats) else None

    groups = beats.morphology
    counts = {f"{label.lower()}_beats": int(np.count_nonzero(beats.labels == label)) for label in CLASSES}
    return {
        "beats": len(beats),
        **counts,
        "s_burden_pct": percent(counts["s_beats"]),
        "v_burden_pct": percent(counts["v_beats"]),
        "doubtful_pct": percent(int(np.count_nonzero(beats.confidence < settings.doubt_below))),
        "reviewed_beats": 0 if beats.reviewed is None else int(np.count_nonzero(beats.reviewed)),
        "v_morphologies": None if groups is None else len(set(groups[groups > 0].tolist())),
    }


def _rates(timeline: Timeline) -> dict[str, float | None]:
    beats, rates = timeline.beats, timeline.rates
    figures = {
        **dict.fromkeys(("hr_min_bpm", "hr_max_bpm")),
        "hr_mean_bpm": rates.means(np.array([[0, beats.samples.max(initial=beats.length)]]))[0],
        "longest_rr_s": rates.longest_s,
    }
    for span, rate in rates.extremes(0, beats.length).items():
        name = "hr_min" if span.kind == "lowest" else "hr_max"
        figures |= {f"{name}_bpm": rate, f"{name}_at_s": span.start / beats.fs}
    return figures


def _episodes(timeline: Timeline) -> dict[str, float]:
    figures: dict[str, float] = {
        f"{kind}s": len(timeline.of_kind(kind))
        for kind in ("pause", "v_couplet", "s_couplet", "v_run", "s_run", "slow_v_run")
    }
    for prefix in "vs":
        runs = timeline.of_kind(f"{prefix}_run")
        figures[f"{prefix}_longest_run"] = max((run.beats for run in runs), default=0)
    for kind in ("bradycardia", *(f"{prefix}_{pattern}" for prefix in "vs" for pattern in PERIODS)):
        events = timeline.of_kind(kind)
        figures[f"{kind}_episodes"] = len(events)
        figures[f"{kind}_s"] = math.fsum(event.duration_s for event in events)
    return figures


def _variability(timeline: Timeline) -> dict[str, float | None]:
    beats, series = timeline.beats, Series.of(timeline.beats, timeline.columns["is_nn"])
    measures, count = time_measures(series, timeline.settings.fewest_nn), len(series.known_ms)
    return {
        **{name: measures.get(name) for name in ("sdnn_ms", "rmssd_ms")},
        "nn_intervals": count,
        "nn_left_out_pct": 100 - 100 * count / (len(beats) - 1) if len(beats) > 1 else None,
        "nn_covered_pct": 100 * series.covered,
    }


def _rhythms(timeline: Timeline) -> dict[str, float | None]:
    beats = timeline.beats
    seconds = {kind: timeline.seconds_of(kind, 0, beats.length) for kind in ("unreadable", "af", *LETHAL)}
    seen_s = (beats.length - timeline.spans.of_kind(*OBSCURED).covered) / beats.fs
    figures: dict[str, float | None] = {
        **{f"{kind}_s": value for kind, value in seconds.items()},
        **{f"{kind}_spans": len(timeline.of_kind(kind)) for kind in ("af", *LETHAL)},
        "af_burden_pct": 100 * seconds["af"] / seen_s if seen_s else None,
        "af_longest_s": max((event.duration_s for event in timeline.of_kind("af")), default=0.0),
        "svt_episodes": len(timeline.of_kind("svt")),
        **{f"{kind}_s": math.fsum(x.duration_s for x in timeline.of_kind(kind)) for kind in ATRIAL_RHYTHMS},
        "av_block_slowest_bpm": min(
            (x.rate_bpm for x in timeline.events if x.kind in BLOCK_NAMES), default=None
        ),
    }
    for kind in ("vt", "svt"):
        if events := timeline.of_kind(kind):
            longest = max(events, key=lambda event: (event.beats, event.duration_s))
            figures[f"{kind}_longest_beats"], figures[f"{kind}_longest_s"] = longest.beats, longest.duration_s
            figures[f"{kind}_fastest_bpm"] = np.fmax.reduce([event.rate_bpm for event in events])
    return figures
