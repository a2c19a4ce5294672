"""The figures that describe one recording."""

from dataclasses import dataclass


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
    af_burden_pct: float | None = None
    af_longest_s: float = 0.0
    vt_longest_beats: int = 0
    vt_longest_s: float = 0.0
    vt_fastest_bpm: float | None = None
    svt_episodes: int = 0
    svt_longest_beats: int = 0
    svt_longest_s: float = 0.0
    svt_fastest_bpm: float | None = None
    slow_v_runs: int = 0
    bradycardia_episodes: int = 0
    bradycardia_s: float = 0.0
    hr_min_at_s: float | None = None
    hr_max_at_s: float | None = None
    v_morphologies: int | None = None
    nn_intervals: int = 0
    nn_left_out_pct: float | None = None
    nn_covered_pct: float | None = None
    av_block_2_s: float = 0.0
    av_block_3_s: float = 0.0
    av_block_slowest_bpm: float | None = None
    junctional_s: float = 0.0
    flutter_s: float = 0.0
