"""Heart block, and the pauses that are none, played with a drawn heart's waves."""

from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig.atria import BLOCK_2, BLOCK_3, FLUTTER

FS, SECONDS = 250, 90
BLOCKS = {"av_block_2", "av_block_3"}


def heart(p_s, qrs_s, early_p_s=()):
    times_s = np.arange(SECONDS * FS) / FS

    def waves(at_s, height, width_s):
        return height * np.exp(-0.5 * ((times_s[:, None] - np.asarray(at_s, float)) / width_s) ** 2).sum(
            axis=1
        )

    qrs_s = np.asarray(qrs_s)
    atria = waves(p_s, 0.15, 0.022) + waves(early_p_s, -0.1, 0.02)
    ventricles = (
        waves(qrs_s, 1.2, 0.011) + waves(qrs_s + 0.028, -0.25, 0.01) + waves(qrs_s + 0.26, 0.25, 0.045)
    )
    return atria + ventricles + np.random.default_rng(0).normal(0, 0.008, len(times_s))


P_S = 0.4 + np.cumsum(np.random.default_rng(1).normal(0.85, 0.012, 104))
NUMBER = np.arange(len(P_S))


def kinds_of(beats):
    return set(ecgsig.event_table(beats).kind)


def test_two_to_one_block_is_named_with_its_length_and_rate():
    conducted = (NUMBER < 30) | (NUMBER > 70) | (NUMBER % 2 == 0)
    beats = ecgsig.label(heart(P_S, P_S[conducted] + 0.17), FS)
    (event,) = ecgsig.event_table(beats).query("kind == 'av_block_2'").itertuples()
    assert (event.start_s, event.stop_s) == pytest.approx(P_S[[30, 70]] + 0.17, abs=2)
    length_s = f"{event.duration_s:.1f}".removesuffix(".0")
    assert beats.warnings == (
        f"Suspected second-degree heart block for {length_s} s, with as few as 35 beats a minute.",
    )
    summary = ecgsig.summarise(beats)
    assert summary.av_block_2_s == pytest.approx(event.duration_s, abs=0.01)
    assert round(summary.av_block_slowest_bpm) == 35
    assert not beats.crop(0, 20).warnings


def test_wenckebach_periods_are_one_episode_and_no_fibrillation():
    delay_s = np.array([0.16, 0.26, 0.31, 0])[NUMBER % 4]
    beats = ecgsig.label(heart(P_S, (P_S + delay_s)[NUMBER % 4 < 3]), FS)
    assert ecgsig.summarise(beats).av_block_2_s > 75 and "af" not in kinds_of(beats)


def test_p_waves_that_ignore_the_beats_are_complete_block():
    beats = ecgsig.label(heart(P_S, np.arange(0.7, 89, 1.83)), FS)
    assert ecgsig.summarise(beats).av_block_3_s > 75
    assert beats.warnings[0].startswith("Suspected complete heart block")


@pytest.mark.parametrize("cause", ["slow sinus rhythm", "sinus pauses", "blocked early P waves"])
def test_other_long_intervals_are_no_block(cause):
    kept = NUMBER % (2 if cause == "slow sinus rhythm" else 9) != 1
    early_s = P_S[~kept] - 0.38 if cause == "blocked early P waves" else ()
    assert not BLOCKS & kinds_of(ecgsig.label(heart(P_S[kept], P_S[kept] + 0.17, early_s), FS))


def test_a_beat_that_a_reviewer_adds_ends_a_block_and_rejected_af_takes_its_flutter():
    record = ecgsig.Record.from_array(np.arange(1000.0), fs=100)
    beats = ecgsig.Beats([100, 200, 400, 500, 600, 700], list("NNNNNN"), [1] * 6, fs=100, length=1000)
    beats = replace(
        beats, atria=np.array([0, 0, BLOCK_2, 0, FLUTTER, FLUTTER]), spans=[ecgsig.Span("af", 550, 750)]
    )
    assert kinds_of(beats) == {"av_block_2", "flutter", "af"}
    review = ecgsig.Corrections.for_record(record).relabel([300], "N").remove_span("af", 550, 750)
    assert not kinds_of(corrected := review.apply(beats, record)) and not corrected.warnings


@pytest.mark.parametrize("length", [1, 9, 10])
def test_flutter_must_last_as_long_as_fibrillation_to_be_an_episode(monkeypatch, length):
    def flutter(table):
        return np.where((np.arange(len(table)) - 40) % len(table) < length, FLUTTER, 0).astype(np.int8)

    monkeypatch.setattr("ecgsig.labelling.classes.atrial_rhythms", flutter)
    beats = ecgsig.label(heart(P_S, P_S + 0.17), FS)
    assert kinds_of(beats) == ({"af", "flutter"} if length == 10 else set())


@pytest.mark.parametrize("intervals", [3, 4])
def test_complete_block_takes_four_intervals_to_see(intervals):
    beats = ecgsig.Beats(np.arange(1, 9) * 100, ["N"] * 8, [1] * 8, fs=100, length=900)
    beats = replace(beats, atria=np.where((np.arange(8) - 2) % 8 < intervals, BLOCK_3, 0))
    assert ("av_block_3" in kinds_of(beats)) == bool(beats.warnings) == (intervals == 4)


def test_real_block_and_a_made_junctional_rhythm(database):
    assert ecgsig.summarise(ecgsig.label(ecgsig.read(database("mitdb") / "231"))).av_block_2_s > 500
    signals = database("faults") / "signals"
    assert ecgsig.summarise(ecgsig.label(ecgsig.read(signals / "complete-block"))).av_block_3_s > 110
    assert ecgsig.summarise(ecgsig.label(ecgsig.read(signals / "junctional-39"))).junctional_s > 150
