"""The figures that describe one recording."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.beats import CLASSES, LETHAL, OBSCURED, Beats
from ecgsig.rhythm.episodes import PERIODS, episode_spans
from ecgsig.rhythm.intervals import extreme_rates, open_asystoles, rr_intervals
from ecgsig.rhythm.settings import DEFAULTS, RhythmSettings


@dataclass(frozen=True)
class Summary:
    """One row of ``summary.csv``; docs/summary.md defines each figure.

    A figure that cannot be measured, such as the heart rate of a recording with one beat, is ``None``.
    """

    duration_s: float
    unreadable_s: float
    beats: int
    n_beats: int
    s_beats: int
    v_beats: int
    f_beats: int
    q_beats: int
    s_burden_pct: float | None
    v_burden_pct: float | None
    hr_min_bpm: float | None
    hr_mean_bpm: float | None
    hr_max_bpm: float | None
    pauses: int
    longest_rr_s: float | None
    v_couplets: int
    v_runs: int
    v_longest_run: int
    v_bigeminy_episodes: int
    v_bigeminy_s: float
    v_trigeminy_episodes: int
    v_trigeminy_s: float
    s_couplets: int
    s_runs: int
    s_longest_run: int
    s_bigeminy_episodes: int
    s_bigeminy_s: float
    s_trigeminy_episodes: int
    s_trigeminy_s: float
    sdnn_ms: float | None
    rmssd_ms: float | None
    af_spans: int
    af_s: float
    vf_spans: int
    vf_s: float
    doubtful_pct: float | None
    reviewed_beats: int
    warnings: tuple[str, ...] = ()
    vt_spans: int = 0
    vt_s: float = 0.0
    asystole_spans: int = 0
    asystole_s: float = 0.0


def summarise(beats: Beats, settings: RhythmSettings = DEFAULTS) -> Summary:
    """Counts, rates, episodes and variability, as plain numbers rounded to three decimals."""
    rr_s = rr_intervals(beats)
    figures: dict[str, Any] = {
        "duration_s": beats.length / beats.fs,
        **_counts(beats, settings),
        **_rates(beats, rr_s, settings),
        **_episodes(beats, settings),
        **_variability(beats, rr_s),
        **_spans(beats),
        "warnings": beats.warnings,
    }
    figures |= {name: round(float(value), 3) for name, value in figures.items() if isinstance(value, float)}
    return Summary(**figures)


def _counts(beats: Beats, settings: RhythmSettings) -> dict[str, float | None]:
    def percent(count: int) -> float | None:
        return 100 * count / len(beats) if len(beats) else None

    counts = {f"{label.lower()}_beats": int(np.count_nonzero(beats.labels == label)) for label in CLASSES}
    return {
        "beats": len(beats),
        **counts,
        "s_burden_pct": percent(counts["s_beats"]),
        "v_burden_pct": percent(counts["v_beats"]),
        "doubtful_pct": percent(int(np.count_nonzero(beats.confidence < settings.doubt_below))),
        "reviewed_beats": 0 if beats.reviewed is None else int(np.count_nonzero(beats.reviewed)),
    }


def _rates(beats: Beats, rr_s: Floats, settings: RhythmSettings) -> dict[str, float | None]:
    known_s = rr_s[rr_s > 0]
    intervals_s = np.append(known_s, np.diff(open_asystoles(beats).bounds) / beats.fs)
    extremes = {
        span.kind: rate for span, rate in extreme_rates(beats, window_s=settings.rate_window_s).items()
    }
    return {
        "hr_min_bpm": extremes.get("lowest"),
        "hr_mean_bpm": 60 * known_s.size / intervals_s.sum() if intervals_s.size else None,
        "hr_max_bpm": extremes.get("highest"),
        "longest_rr_s": intervals_s.max() if intervals_s.size else None,
    }


def _episodes(beats: Beats, settings: RhythmSettings) -> dict[str, float]:
    episodes = episode_spans(beats, settings)
    figures: dict[str, float] = {"pauses": len(episodes.of_kind("pause"))}
    for prefix in "vs":
        runs = episodes.of_kind(f"{prefix}_run")
        figures[f"{prefix}_couplets"] = len(episodes.of_kind(f"{prefix}_couplet"))
        figures[f"{prefix}_runs"] = len(runs)
        figures[f"{prefix}_longest_run"] = int(np.diff(runs.index_bounds(beats.samples)).max()) if runs else 0
        for kind in (f"{prefix}_{pattern}" for pattern in PERIODS):
            patterns = episodes.of_kind(kind)
            figures[f"{kind}_episodes"] = len(patterns)
            figures[f"{kind}_s"] = sum(span.stop - 1 - span.start for span in patterns) / beats.fs
    return figures


def _variability(beats: Beats, rr_s: Floats) -> dict[str, float | None]:
    normal = beats.labels == "N"
    in_af = beats.spans_of("af").holds(beats.samples[:-1], beats.samples[1:])
    nn_ms = np.where(normal[:-1] & normal[1:] & ~in_af, 1000 * rr_s[1:], np.nan)
    steps_ms = np.diff(nn_ms)  # NaN unless the two intervals share a beat
    nn_ms, steps_ms = nn_ms[~np.isnan(nn_ms)], steps_ms[~np.isnan(steps_ms)]
    return {
        "sdnn_ms": nn_ms.std(ddof=1) if nn_ms.size > 1 else None,
        "rmssd_ms": np.sqrt(np.mean(steps_ms**2)) if steps_ms.size else None,
    }


def _spans(beats: Beats) -> dict[str, float]:
    spans = beats.spans.crop(0, beats.length)
    figures = {"unreadable_s": spans.of_kind("unreadable").covered / beats.fs}
    for kind in ("af", *LETHAL):
        alike = spans.of_kind(kind)
        # An episode of atrial fibrillation goes on through time in which it cannot be seen.
        seen = alike - spans.of_kind(*OBSCURED) if kind == "af" else alike
        figures |= {f"{kind}_spans": len(alike), f"{kind}_s": seen.covered / beats.fs}
    return figures
