import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from ecgsig import SAMPLE, Beats, Record, Span
from ecgsig.cli import main
from ecgsig.errors import InputError
from ecgsig.report import write_page
from ecgsig.review.corrections import Corrections
from ecgsig.review.groups import group_beats

MARKUP = "</script></title><img src=x onerror=alert(1)>{{7*7}}$(id)\"'"


@pytest.fixture(scope="module")
def page(tmp_path_factory, record, beats):
    return write_page(tmp_path_factory.mktemp("report") / "page.html", record, beats, name=MARKUP)


@pytest.fixture(scope="module")
def groups(beats):
    return group_beats(beats)


def visit(tab, path):
    tab.goto("about:blank")
    tab.goto(path.as_uri())
    tab.wait_for_selector("body[data-ready]")


def press(tab, keys):
    for key in keys.split():
        tab.keyboard.press(key)


def save(tab):
    with tab.expect_download() as saving:
        press(tab, "Control+s")
    assert re.fullmatch(r"\w[\w.-]*\.corrections\.json", saving.value.suggested_filename)
    return Corrections.load(saving.value.path())


def listed(decided):
    return dict(zip(decided.samples.tolist(), decided.labels.tolist(), strict=True))


def labelled(beats, indices, label):
    return dict.fromkeys(np.atleast_1d(beats.samples[indices]).tolist(), label)


def test_from_key_press_to_saved_file_to_changed_labels(tab, page, record, beats, groups):
    visit(tab, page)
    press(tab, "v")  # Nothing is selected yet.
    press(tab, "j q x Enter j ArrowRight s")
    decisions = (
        labelled(beats, groups[0].members, "Q")
        | labelled(beats, groups[1].members, "X")
        | labelled(beats, groups[2].members, groups[2].label)
        | labelled(beats, groups[4].typical, "S")
    )
    expect(tab.locator("#progress")).to_have_text("3 of 12 groups · not saved")

    corrected = save(tab).apply(beats, record)

    assert listed(corrected) == {
        at: label for at, label in (listed(beats) | decisions).items() if label != "X"
    }
    assert corrected.reviewed.sum() == len(decisions) - len(groups[1])
    expect(tab.locator("#progress")).to_have_text("3 of 12 groups")
    for label in "NSVFQ":
        expect(tab.locator(f"[data-count={label}]")).to_have_text(str(np.sum(corrected.labels == label)))


def test_markup_in_a_name_stays_text(tab, page):
    visit(tab, page)
    assert tab.locator("h1").text_content() == MARKUP
    assert tab.title().startswith(MARKUP)
    assert tab.locator("img").count() == 0
    assert save(tab).record == MARKUP


def test_work_and_its_undo_survive_a_reload(tab, page, beats, groups):
    visit(tab, page)
    press(tab, "j q x f u")
    visit(tab, page)
    expect(tab.locator("#progress")).to_have_text("2 of 12 groups · not saved")
    press(tab, "Control+z")
    assert listed(save(tab)) == labelled(beats, groups[0].members, "Q")


def test_two_tabs_share_their_decisions(tab, page):
    other = tab.context.new_page()
    visit(tab, page)
    visit(other, page)
    press(tab, "j q")
    expect(other.locator("#progress")).to_contain_text("1 of 12")


def test_says_so_when_the_browser_stores_nothing(tab, page, beats, groups):
    tab.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    visit(tab, page)
    press(tab, "j q")
    expect(tab.locator("#no-storage")).to_be_visible()
    assert listed(save(tab)) == labelled(beats, groups[0].members, "Q")


def test_by_mouse_a_single_beat_stands_against_its_group(tab, page, beats, groups):
    number = int(np.argmax([len(group) for group in groups]))
    card, members = tab.locator(".group").nth(number), groups[number].members
    visit(tab, page)
    card.locator(".beat.example").last.click()
    tab.click("[data-label=X]")
    card.locator("h3").click()
    tab.click("[data-label=Q]")
    expect(card.locator(".verdict")).to_contain_text("to Q, except 1 beat")
    assert listed(save(tab)) == labelled(beats, members, "Q") | labelled(beats, members[-1], "X")


def test_a_click_on_the_rr_plot_opens_a_beat_to_relabel(tab, page, beats):
    visit(tab, page)
    tab.click("#timeline canvas")
    beat = int(tab.locator("#viewer .selected").get_attribute("data-index"))
    assert beats.times_s[beat] == pytest.approx(148, abs=5)
    press(tab, "ArrowRight " * 30 + "q")
    assert listed(save(tab)) == labelled(beats, beat + 30, "Q")


def test_a_second_round_keeps_and_can_change_the_first(tab, tmp_path, record, beats, groups):
    number = max(range(1, len(groups)), key=lambda number: len(groups[number]))
    large = groups[number]
    visit(tab, write_page(tmp_path / "page.html", record, beats))
    press(tab, "j x " + "j " * (number - 1) + "ArrowRight q")
    gone = int(beats.samples[np.argmax(np.diff(beats.samples))] + 100)
    first = save(tab).relabel(gone, "X")

    visit(tab, write_page(tmp_path / "page.html", record, beats, corrections=first))

    expect(tab.locator("#progress")).to_have_text("1 of 12 groups")
    expect(tab.locator("#undo")).to_be_disabled()
    press(tab, "j k " + "n " + "j " * (number - 1) + "Enter")
    assert listed(save(tab)) == (
        labelled(beats, groups[0].members, "N")
        | labelled(beats, large.members, large.label)
        | labelled(beats, large.typical, "Q")
        | {gone: "X"}
    )


def test_unsaved_work_survives_a_new_model(tab, tmp_path, record, beats, groups):
    visit(tab, write_page(tmp_path / "page.html", record, beats))
    press(tab, "j q")
    missed = groups[0].typical
    moved = np.delete(beats.samples, missed) + 3
    other = Beats(moved, np.full(len(moved), "N"), np.ones(len(moved)), beats.fs, beats.length)
    visit(tab, write_page(tmp_path / "page.html", record, other))
    expected = [*(beats.samples[groups[0].members[1:]] + 3), beats.samples[missed]]
    assert listed(save(tab)) == dict.fromkeys(expected, "Q")


def test_dangerous_rhythms_and_gaps_are_shown(tab, tmp_path, sample_signal, beats):
    signal = sample_signal.copy()
    signal[36_000:40_000] = np.nan
    spans = (Span("vf", 7200, 14_400), Span("unreadable", 36_000, 40_000), Span("af", 50_000, 70_000))
    visit(
        tab, write_page(tmp_path / "p.html", Record.from_array(signal, fs=360), replace(beats, spans=spans))
    )
    expect(tab.locator("main > .banner")).to_contain_text("ventricular flutter or fibrillation for 20 s")
    titles = tab.locator("#events figcaption b").all_text_contents()
    assert titles[0].startswith("Suspected ventricular")
    assert {"Unreadable", "Suspected atrial fibrillation", "Highest heart rate"} <= set(titles)


@pytest.mark.parametrize(("count", "level"), [(0, 0.0), (0, np.nan), (1, 1.0), (2, 1.0)])
def test_two_seconds_with_few_or_no_beats(tab, tmp_path, sample_signal, count, level):
    record = Record.from_array(level * sample_signal[:720], fs=360)
    few = Beats(np.array([125, 342])[:count], np.full(count, "N"), np.ones(count), 360, 720)
    visit(tab, write_page(tmp_path / "p.html", record, few))
    press(tab, "j ArrowRight ArrowRight Escape u")
    tab.click("#timeline canvas")
    assert tab.locator("#viewer .beat").count() == count
    assert tab.locator("main > .banner").count() == (count == 0)


def test_a_day_of_noise_stays_under_10_mb_with_signal_on_every_strip(tab, tmp_path):
    rng = np.random.default_rng(0)
    noise, length = rng.normal(size=(2**16 + 1, 2)), 86_400 * 250
    day = Record("day", 250.0, length, ("I", "II"), lambda a, b: noise.take(np.arange(a, b), 0, mode="wrap"))
    samples = np.arange(100, length - 100, 200) + rng.integers(-40, 40, length // 200 - 1)
    labels = rng.choice(list("NNNNNNSV"), len(samples))
    path = write_page(
        tmp_path / "p.html", day, Beats(samples, labels, rng.random(len(samples)), 250.0, length)
    )
    assert path.stat().st_size < 10e6
    visit(tab, path)
    tab.click("#timeline canvas", position={"x": 1280, "y": 100})
    tab.click("#earlier")
    assert tab.locator(".group").count() == 40
    # Each trace is one unbroken line across the whole of its paper.
    gaps = """traces => traces.filter(trace => trace.getAttribute("d").lastIndexOf("M") !== 0
        || trace.getBBox().width < trace.ownerSVGElement.viewBox.baseVal.width - 2).length"""
    assert tab.locator(".trace").count() > 400
    assert tab.locator(".trace, .faint").evaluate_all(gaps) == 0


def test_the_trace_is_the_signal_and_marks_sit_on_their_beats(tab, page, sample_signal, beats):
    visit(tab, page)
    path = tab.locator("#viewer .trace").get_attribute("d")
    x, y = np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", path), float).T
    assert np.corrcoef(-y, np.interp(x / 100 * 360, np.arange(6000), sample_signal[:6000]))[0, 1] > 0.99
    shifts = tab.locator("#viewer .beat").evaluate_all(
        "marks => marks.map(mark => mark.transform.baseVal[0].matrix.e)"
    )
    assert shifts == pytest.approx(100 * beats.times_s[beats.times_s < 14], abs=0.1)


def test_corrections_of_another_recording_are_refused(tmp_path, record, beats, sample_signal):
    foreign = Corrections.for_record(Record.from_array(-sample_signal, fs=360))
    with pytest.raises(InputError, match="another signal"):
        write_page(tmp_path / "p.html", record, beats, corrections=foreign)
    assert not list(tmp_path.iterdir())


def test_pages_need_no_plotting_library():
    code = "import sys; from ecgsig.report import write_index, write_page; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_command_applies_what_the_page_saves_and_keeps_it(tab, tmp_path, beats, groups):
    def label(*options):
        with pytest.raises(SystemExit) as stop:
            main(["label", str(SAMPLE), "-o", str(tmp_path / "out"), "--report", *options])
        assert not stop.value.code
        table = pd.read_csv(tmp_path / "out" / "sample.beats.csv")
        return table[table["reviewed"].astype(bool)].set_index("sample")["label"].to_dict()

    assert label() == {}
    visit(tab, tmp_path / "out" / "sample.report.html")
    with tab.expect_download() as saving:
        press(tab, "j q Control+s")
    decided = labelled(beats, groups[0].members, "Q")
    assert label("--corrections", str(saving.value.path())) == decided
    assert label("--force") == decided
    visit(tab, tmp_path / "out" / "sample.report.html")
    expect(tab.locator(".verdict").first).to_contain_text("to Q")
