import json
import statistics
from collections import Counter
from dataclasses import asdict, replace
from itertools import pairwise

import numpy as np
import pytest
import wfdb

from ecgsig import Span, io, read_beats
from ecgsig.rhythm import RhythmSettings, find_episodes, summarise


def test_counts_and_burden(make_beats):
    beats = replace(
        make_beats("NNNNSVVFQN"), confidence=np.r_[0.5, 0.79, 0.8, np.ones(7)], reviewed=np.arange(10) > 6
    )
    summary = summarise(beats)
    assert (summary.n_beats, summary.s_beats, summary.v_beats, summary.f_beats) == (5, 1, 2, 1)
    assert (summary.beats, summary.q_beats, summary.s_burden_pct, summary.v_burden_pct) == (10, 1, 10, 20)
    assert (summary.v_runs, summary.v_longest_run, summary.v_couplets) == (1, 3, 0)
    assert (summary.doubtful_pct, summary.reviewed_beats) == (20, 3)


def test_extreme_rates_are_averages_over_a_minute(make_beats):
    rr_ms = [1200] * 100 + [300] * 3 + [1000] * 100 + [500] * 200
    summary = summarise(make_beats("N" * 404, rr_ms))
    assert (summary.hr_min_bpm, summary.hr_max_bpm) == (50, 120)
    assert summary.hr_mean_bpm == pytest.approx(60_000 / np.mean(rr_ms), abs=1e-3)


def test_unreadable_time_changes_no_rate(make_beats):
    spans = [("unreadable", 100_600, 150_000), ("unreadable", 140_000, 190_000)]
    summary = summarise(make_beats("N" * 202, [1000] * 100 + [90_000] + [1000] * 100, spans))
    assert (summary.hr_min_bpm, summary.hr_mean_bpm, summary.hr_max_bpm) == (60, 60, 60)
    assert (summary.pauses, summary.longest_rr_s, summary.sdnn_ms, summary.unreadable_s) == (0, 1, 0, 89.4)


def test_variability_skips_ectopic_beats_and_fibrillation(make_beats):
    rr_ms = [800, 820, 400, 1200, 900, 860, 500, 1100]
    summary = summarise(make_beats("NNNVNNNNN", rr_ms, [("af", 5500, 7500)]), RhythmSettings(fewest_nn=2))
    assert summary.sdnn_ms == pytest.approx(statistics.stdev([800, 820, 900, 860]), abs=1e-3)
    assert summary.rmssd_ms == pytest.approx(((20**2 + 40**2) / 2) ** 0.5, abs=1e-3)
    assert (summary.af_spans, summary.af_s) == (1, 2)


@pytest.mark.parametrize("count", range(4))
def test_few_beats_give_plain_numbers_or_none(make_beats, count):
    summary = summarise(make_beats("N" * count))
    assert summary.hr_mean_bpm == (60 if count > 1 else None)
    assert summary.hr_min_bpm is None
    assert (summary.sdnn_ms, summary.rmssd_ms, summary.nn_intervals) == (None, None, max(count - 1, 0))
    assert json.loads(json.dumps(asdict(summary), allow_nan=False))["beats"] == count


@pytest.mark.parametrize("record", ["106", "119", "209", "220"])
def test_real_records_against_a_plain_reading_of_the_reference(database, record):
    path = database("mitdb") / record
    marks = wfdb.rdann(str(path), "atr")
    plain = [(at / 360, mark) for at, mark in zip(marks.sample, marks.symbol, strict=True) if mark in "NAV"]
    steps = [(b - a, first + second) for (a, first), (b, second) in pairwise(plain)]
    rates = []
    for start, (time_s, _) in enumerate(plain):
        if time_s + 60 <= 650_000 / 360:
            ahead = range(start, min(start + 300, len(steps)))
            rates.append(
                60 / statistics.fmean(steps[i][0] for i in ahead if plain[i][0] < time_s + 60 - 1e-9)
            )
    changes = [b - a for (a, first), (b, second) in pairwise(steps) if first == second == "NN"]

    beats = read_beats(path, "atr")
    summary, rr_ms = summarise(beats), np.where(beats.is_nn(clean=False), 1000 * beats.rr_s, np.nan)
    variability = [np.nanstd(rr_ms, ddof=1), np.nanmean(np.diff(rr_ms) ** 2) ** 0.5]

    counts = Counter(marks.symbol)
    assert (summary.n_beats, summary.s_beats, summary.v_beats) == (counts["N"], counts["A"], counts["V"])
    assert [summary.hr_min_bpm, summary.hr_max_bpm, *variability] == pytest.approx(
        [
            min(rates),
            max(rates),
            1000 * statistics.stdev(rr for rr, pair in steps if pair == "NN"),
            1000 * statistics.fmean(change**2 for change in changes) ** 0.5,
        ],
        abs=1e-3,
    )


def test_flutter_in_record_207_is_no_pause(database):
    beats = io.annotations_to_beats(
        io.read_annotations(database("mitdb") / "207", "atr"), fs=360, length=650_000
    )
    summary = summarise(beats)
    assert np.diff(beats.times_s).max() > 90
    assert summary.longest_rr_s < 3
    assert (summary.vf_spans, summary.vf_s) == (6, pytest.approx(143, abs=2))


def with_asystole(make_beats, place, before, silent_s):
    """Beats a second apart, `before` of them, with one silence at the start, in the middle or at the end."""
    beats, silence = make_beats("N" * before), 1000 * silent_s
    split = {"start": 0, "middle": before // 2, "end": before}[place]
    samples = beats.samples + np.where(np.arange(before) >= split, silence - (1000 if split else 500), 0)
    length = int(samples[-1]) + (silence if place == "end" else 500)
    span = Span("asystole", int(np.append(-1, samples)[split]) + 1, int(np.append(samples, length)[split]))
    return replace(beats, samples=samples, length=length, spans=[span])


@pytest.mark.parametrize("place", ["start", "middle", "end"])
@pytest.mark.parametrize(("count", "silent_s", "lowest"), [(200, 20, 40), (200, 90, 0), (11, 20, 20)])
def test_asystole_is_a_pause_and_lowers_the_lowest_rate(make_beats, place, count, silent_s, lowest):
    beats = with_asystole(make_beats, place, count, silent_s)
    summary = summarise(beats)
    assert (summary.pauses, summary.asystole_spans, len(find_episodes(beats))) == (1, 1, 1)
    assert [summary.longest_rr_s, summary.asystole_s] == pytest.approx([silent_s] * 2, abs=0.01)
    assert summary.hr_min_bpm <= min(lowest + 1, summary.hr_mean_bpm) and summary.hr_min_bpm > lowest - 12
    assert summary.hr_max_bpm == (60 if count > 60 else None)
    assert summary.warnings == (f"Suspected asystole for {silent_s} s.",)


def test_asystole_counts_with_no_beat_beside_it(make_beats):
    spans = [Span("vf", 0, 100_000), Span("asystole", 100_000, 110_000), Span("unreadable", 110_000, 200_000)]
    summary = summarise(replace(make_beats(""), length=200_000, spans=spans))
    assert (summary.pauses, summary.longest_rr_s, summary.hr_min_bpm, summary.hr_max_bpm) == (1, 10, 0, None)


def test_atrial_fibrillation_across_a_gap_is_one_episode_without_that_time(make_beats):
    spans = [("af", 0, 9000), ("unreadable", 2000, 5000), ("vt", 5500, 6301)]
    summary = summarise(make_beats("NNVVVN", [1000, 4000, 400, 400, 2200], spans))
    assert (summary.af_spans, summary.af_s, summary.vt_spans, summary.vt_s) == (1, 6, 1, 0.801)
