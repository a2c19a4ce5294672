from dataclasses import replace
from datetime import datetime, time

import numpy as np
import pandas as pd
import pytest

from ecgsig import Span, event_table, hourly_table, summarise
from ecgsig.rhythm import vt_spans


@pytest.fixture
def eventful(make_beats):
    parts = [
        ("NNNN", 800),
        ("VVVV", 400),
        ("NN", 800),
        ("VVV", 1000),
        ("NN", 800),
        ("SSSSS", 300),
        ("NN", 800),
        ("SSS", 700),
        ("N", 2500),
        ("NNVNVNVNNVVNN", 800),
        ("N" * 10, 1500),
    ]
    rr_ms = [rr for labels, rr in parts for _ in labels]
    beats = make_beats("".join(labels for labels, _ in parts), rr_ms[1:])
    return replace(beats, spans=vt_spans(beats))


def test_every_event_has_its_beats_and_rate(eventful):
    events = event_table(eventful)
    assert list(events)[:5] == ["kind", "start_s", "stop_s", "beats", "rate_bpm"]
    assert events.start_s.is_monotonic_increasing
    assert sorted(zip(events.kind, events.beats, events.rate_bpm.round(), strict=True)) == [
        ("bradycardia", 11, 40),
        ("pause", 2, 24),
        ("s_run", 3, 86),
        ("s_run", 5, 200),
        ("slow_v_run", 3, 60),
        ("svt", 5, 200),
        ("v_bigeminy", 5, 75),
        ("v_couplet", 2, 75),
        ("v_run", 3, 60),
        ("v_run", 4, 150),
        ("vt", 4, 150),
    ]
    summary = summarise(eventful)
    assert (summary.vt_longest_beats, summary.vt_longest_s, summary.vt_fastest_bpm) == (4, 1.2, 150)
    assert (summary.svt_episodes, summary.svt_longest_s, summary.svt_fastest_bpm) == (1, 1.2, 200)
    assert (summary.slow_v_runs, summary.bradycardia_episodes, summary.bradycardia_s) == (1, 1, 15)


def test_a_faster_heart_has_the_same_events_in_true_seconds(eventful):
    fast = replace(eventful, fs=8 * eventful.fs, time_scale=8)
    events, expected = event_table(replace(fast, spans=vt_spans(fast))), event_table(eventful)
    expected[["start_s", "stop_s", "duration_s"]] /= 8
    pd.testing.assert_frame_equal(events, expected.assign(rate_bpm=8 * expected.rate_bpm))


def test_spans_without_beats_are_events(make_beats):
    spans = [Span("vf", 0, 9000), Span("asystole", 9000, 15_000), Span("unreadable", 15_000, 20_000)]
    events = event_table(replace(make_beats(""), length=20_000, spans=spans)).set_index("kind")
    assert events.duration_s[["vf", "asystole", "unreadable"]].tolist() == [9, 6, 5]
    assert events.rate_bpm.dropna().to_dict() == {"asystole": 0, "pause": pytest.approx(0)}


@pytest.mark.parametrize(("seconds", "hours"), [(30, 1), (3659, 1), (3660, 2), (7200, 2), (7300, 3)])
def test_a_last_part_under_a_minute_joins_the_hour_before(make_beats, seconds, hours):
    table = hourly_table(make_beats("N" * seconds))
    assert (len(table), table.beats.sum(), table.readable_s.sum()) == (hours, seconds, seconds)


def test_each_hour_has_its_own_figures_and_they_add_up(make_beats):
    spans = [("af", 3_000_000, 4_000_000), ("unreadable", 3_700_000, 3_800_000)]
    beats = make_beats("N" * 3601 + "NNNV" * 1800, [1000] * 3600 + [500] * 7200, spans)
    table, summary = hourly_table(beats), summarise(beats)
    assert table[["af_s", "v_beats"]].to_numpy().tolist() == [[600, 0], [300, 1800]]
    assert table.readable_s.tolist() == [3600, 3501]
    assert table.hr_mean_bpm.tolist() == pytest.approx([60, 120], abs=0.01)
    assert (table.hr_min_bpm.tolist(), table.hr_max_bpm[1]) == ([60, 120], 120)
    assert (summary.af_longest_s, summary.af_burden_pct) == (1000, pytest.approx(900 / 71.01, abs=1e-3))
    assert (summary.hr_min_at_s, summary.hr_max_at_s) == (0.5, 3600.5)


def test_an_hour_of_asystole_has_a_rate_of_zero(make_beats):
    beats = replace(make_beats("N" * 3000), length=7_200_000, spans=[Span("asystole", 2_999_501, 7_200_000)])
    last = hourly_table(beats).iloc[1]
    assert (last.hr_min_bpm, last.hr_mean_bpm, last.asystole_s) == (0, 0, 3600)


def test_an_hour_that_opens_in_asystole_has_that_as_its_lowest_rate(make_beats):
    beats = make_beats("N" * 7200)
    silence = Span("asystole", 3_499_501, 3_700_500)
    beats = replace(beats, spans=[silence])[(beats.samples < silence.start) | (beats.samples >= silence.stop)]
    last = hourly_table(beats.as_complete()).iloc[1]
    assert last.hr_min_bpm < 1 and last.hr_mean_bpm > 55


@pytest.mark.parametrize("start", [time(23, 30, 5), datetime(1987, 6, 5, 23, 30, 5)])
def test_the_clock_passes_midnight_and_holds_no_date(make_beats, start):
    table = hourly_table(make_beats("N" * 4000), start=start)
    assert table.clock.tolist() == ["23:30:05", "00:30:05"]
    assert event_table(make_beats("NN"), start=start).clock.tolist() == []


def test_mean_rates_against_a_plain_count(make_beats):
    rr_ms = np.random.default_rng(0).integers(400, 1600, 9000)
    beats = make_beats("N" * 9001, rr_ms)
    plain = [60_000 / rr_ms[beats.samples[1:] // 3_600_000 == hour].mean() for hour in range(3)]
    assert hourly_table(beats).hr_mean_bpm.tolist() == pytest.approx(plain, abs=0.03)
