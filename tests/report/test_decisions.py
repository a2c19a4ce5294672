"""Decisions that must do no harm, and how the page shows them."""

from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig import Corrections
from ecgsig.report import write_page
from tests.report import drawn
from tests.report.driving import drag, go_to, press, save, text, visit

FS = 250


@pytest.fixture(scope="module")
def runs():
    """Tachycardias of four and six beats from about 10 and 30 s, fibrillation, and silences of 5 and 15 s."""
    beats = drawn.beats(spans=[("af", 40, 60)])
    beats = beats[
        ~((beats.times_s > 70) & (beats.times_s < 74.5) | (beats.times_s > 90) & (beats.times_s < 105))
    ]
    first = np.searchsorted(beats.times_s, [10, 30])
    samples, labels = beats.samples.copy(), np.full(len(beats), "N")
    for at, count in zip(first, (4, 6), strict=True):
        samples[at : at + count], labels[at : at + count] = samples[at] + 100 * np.arange(count), "V"
    premature = (np.arange(len(beats)) % 5 == 0) & beats.spans_of("af").holds(samples)
    beats = replace(beats.as_complete(), samples=samples, labels=labels, premature=premature)
    return replace(
        beats, spans=beats.spans | ecgsig.rhythm.vt_spans(beats) | ecgsig.rhythm.lethal.silences(beats)
    )


@pytest.fixture
def page(tab, tmp_path, case, runs):
    """Opens the page, and gives what saves and applies its decisions."""
    visit(tab, write_page(tmp_path / "p.html", case[0], runs, groups=3))
    return lambda: save(tab).apply(runs, case[0])


def open_span(tab, kind):
    tab.select_option("#event-kind", kind)
    tab.locator("#event-rows button").first.press("Enter")


def test_a_rejected_asystole_stays_a_pause_unless_it_is_too_long_for_one(tab, page):
    open_span(tab, "asystole")
    press(tab, "Delete")
    assert text(tab, "#message").endswith("It stays a pause.")
    press(tab, ". . Delete")
    events = ecgsig.event_table(page()).query("kind in ('pause', 'asystole', 'unreadable')")
    events = events[events.start_s > 60]
    assert list(zip(events.kind, events.duration_s.round(), strict=True)) == [
        ("pause", 5),
        ("unreadable", 15),
    ]


def test_removing_af_makes_its_early_beats_s_again(tab, page, runs):
    open_span(tab, "af")
    press(tab, "Delete")
    assert np.array_equal(page().labels == "S", runs.premature)
    assert int(text(tab, "[data-count=S]")) == runs.premature.sum() > 0
    assert "Suspected atrial fibrillation (0)" in text(tab, "#event-kind")


@pytest.mark.parametrize("kind", ["af", "vt", "asystole"])
def test_resizing_one_end_changes_no_beat_at_the_other(tab, page, runs, kind):
    open_span(tab, kind)
    press(tab, "ArrowDown ArrowLeft Enter")
    start, corrected = runs.spans_of(kind)[0].start, page()
    before, after = (x[np.abs(x.samples - start) < FS] for x in (runs, corrected))
    assert corrected.spans_of(kind)[0].start == start
    assert (before.samples.tolist(), before.labels.tolist()) == (
        after.samples.tolist(),
        after.labels.tolist(),
    )


def test_show_opens_the_longest_episode_whose_beats_are_relabelled_together_once_rejected(tab, page, runs):
    tab.click("[data-kind=vt]")
    assert "6 beats at 150 bpm" in text(tab, "#event-rows [aria-current=true]")
    press(tab, "Delete s")
    corrected = page()
    assert np.sum(corrected.labels == "S") == 6 and corrected.spans_of("vt") == runs.spans_of("vt")[:1]


def test_a_confirmed_episode_is_counted_and_no_longer_suspected(tab, page):
    open_span(tab, "vt")
    press(tab, "Enter")
    assert text(tab, "#event-progress").startswith("1 of 5 episodes reviewed")
    assert ecgsig.event_table(page()).query("kind == 'vt'").reviewed.tolist() == [True, False]
    assert page().warnings[1].startswith("Suspected ventricular tachycardia")
    press(tab, ". Enter")
    assert page().warnings[1].startswith("Confirmed ventricular tachycardia")


def test_a_confirmed_tachycardia_goes_with_its_false_beats(case, runs):
    span = runs.spans_of("vt")[0]
    review = Corrections.for_record(case[0]).add_span("vt", span.start, span.stop)
    corrected = review.relabel([span.start, span.start + 100], "X").apply(runs, case[0])
    assert corrected.spans_of("vt") == runs.spans_of("vt")[1:]


@pytest.mark.parametrize("program", ["tab", "firefox"])
def test_a_beat_is_added_beside_a_false_one(request, program, tmp_path, case):
    tab, (record, beats) = request.getfixturevalue(program), case
    true = int(beats.samples[5])
    off = replace(beats, samples=np.where(beats.samples == true, true + 25, beats.samples))
    visit(tab, write_page(tmp_path / "p.html", record, off, groups=3))
    go_to(tab, "7")
    drag(tab, (true + 25) / FS)
    press(tab, "x")
    go_to(tab, f"{true / FS:.2f}")
    press(tab, "a")
    assert text(tab, "#message").startswith("Added a beat")
    assert save(tab).apply(off, record).samples == pytest.approx(beats.samples, abs=2)


def test_the_calipers_read_the_lead_under_the_pointer_and_the_buttons_stay_put(tab, tmp_path):
    visit(
        tab,
        write_page(
            tmp_path / "p.html", drawn.record(60, leads=("II", "V1")), drawn.beats(60, spans=()), groups=1
        ),
    )
    go_to(tab, "7")
    names = tab.locator("#viewer .lead").all_text_contents()
    for name, height in zip(names, (0.3, 0.7), strict=True):
        drag(tab, 3, 4.1, height=height)
        assert text(tab, "#detail").endswith(f"mV in {name}")
        press(tab, "Escape")
    box = tab.locator("#zoom-in").bounding_box()
    for _ in range(2):
        tab.click("#zoom-in")
        assert tab.locator("#zoom-in").bounding_box()["x"] == box["x"]
        assert tab.locator("#viewing").bounding_box()["y"] - tab.locator("#zoom-in").bounding_box()["y"] > -8
