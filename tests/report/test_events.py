from dataclasses import replace

import numpy as np
import pytest

from ecgsig import Beats, Span
from ecgsig.report.cards import describe_groups
from ecgsig.report.events import notable_events
from ecgsig.report.rendering import duration, moment
from ecgsig.review.groups import Group
from ecgsig.rhythm import RhythmSettings, vt_spans


def rhythm(labels, rr_ms):
    samples = np.cumsum(rr_ms)
    return Beats(samples, np.array(list(labels)), np.ones(len(samples)), 1000, samples[-1] + 500)


def test_the_longest_pauses_and_the_fastest_couplet_are_shown_whole():
    beats = rhythm("NNNNNVVNVVN", [1000, 2500, 9000, 2100, 4000, 600, 500, 1000, 600, 400, 1000])
    strips = notable_events(beats, RhythmSettings())
    assert [(strip.title, strip.detail, strip.total) for strip in strips] == [
        ("Pause", "9.0 s", 4),
        ("Pause", "4.0 s", 4),
        ("Pause", "2.5 s", 4),
        ("Ventricular couplet", "2 beats at 150 bpm", 2),
    ]
    for strip in strips:
        assert (
            strip.start_s < strip.span.start / 1000 < strip.span.stop / 1000 < strip.start_s + strip.length_s
        )


def test_lethal_rhythms_come_first_and_once():
    beats = rhythm("NVVVNNNVVVN", [1000, 400, 400, 400, 6000, 3000, 1000, 900, 900, 900, 1000])
    beats = replace(beats, spans=[*vt_spans(beats), Span("asystole", 2201, 8200)])
    assert [(strip.title, strip.detail) for strip in notable_events(beats, RhythmSettings())][:4] == [
        ("Suspected asystole", "6.0 s"),
        ("Suspected ventricular tachycardia", "3 beats at 150 bpm"),
        ("Pause", "3.0 s"),
        ("Ventricular run", "3 beats at 67 bpm"),
    ]


def test_a_groups_rhythm_context():
    beats = rhythm("NNNV" * 5 + "N", [1400, 1000, 1000, 600] * 5 + [1400])
    (card,) = describe_groups(beats, [Group("V", np.flatnonzero(beats.labels == "V"), 1.0)])
    assert dict(card.context) == {
        "RR before": "0.60 s, 40% early",
        "RR after": "1.40 s, 40% longer",
        "Beside another V": "0%",
    }


@pytest.mark.parametrize(
    ("time_s", "elapsed", "length"),
    [
        (2.44, "0:02", "2.4 s"),
        (59.7, "0:59", "1 min"),
        (1805.6, "30:05", "30 min 6 s"),
        (86_280, "23:58:00", "23 h 58 min"),
    ],
)
def test_times_in_words(time_s, elapsed, length):
    assert (moment(time_s, of_s=0, start=None), duration(time_s)) == (f"+{elapsed}", length)
