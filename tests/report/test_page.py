import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from ecgsig import Beats, Record, Span
from ecgsig.errors import InputError
from ecgsig.report import write_page
from ecgsig.review.corrections import Corrections
from ecgsig.rhythm import hourly_table
from tests.report import drawn
from tests.report.driving import go_to, press, printed, save, text, visit

MARKUP = "</script></title><img src=x onerror=alert(1)>{{7*7}}$(id)\"'"
TWELVE = ("I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6")


def test_markup_in_a_name_stays_text(tab, tmp_path, case):
    record, beats = case
    visit(tab, write_page(tmp_path / "p.html", replace(record, leads=(MARKUP, "II")), beats, name=MARKUP))
    assert tab.locator("h1").text_content() == MARKUP
    assert tab.title().startswith(MARKUP)
    assert tab.locator("#viewer .lead").first.text_content() == MARKUP
    assert tab.locator("img").count() == 0
    assert save(tab).record == MARKUP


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
    press(tab, "j ArrowRight ArrowRight o Escape u . , + - - l h c ArrowUp Escape a Escape")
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
    tab.select_option("#event-kind", "v_run")
    tab.select_option("#event-order", "length")
    tab.locator("#event-rows button").first.click()
    assert tab.locator("#viewer .extent").count() == 1
    assert tab.locator(".trace, .faint").evaluate_all(gaps) == 0


def test_the_trace_is_the_signal_and_marks_sit_on_their_beats(tab, tmp_path, record, sample_signal, beats):
    visit(tab, write_page(tmp_path / "p.html", record, replace(beats, spans=())))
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


def test_ten_seconds_of_twelve_leads_are_a_sheet(tab, tmp_path):
    record, beats = drawn.record(10, leads=TWELVE[::-1]), drawn.beats(10, spans=())
    visit(tab, write_page(tmp_path / "p.html", record, beats))
    assert tab.locator("#sheet .lead").all_text_contents() == [*TWELVE, "V6"]
    assert tab.locator(".group").count() == 0
    boxes = tab.locator("#sheet .trace").evaluate_all(
        "all => all.map(x => [x.getBBox().x, x.getBBox().width])"
    )
    assert np.array(boxes) == pytest.approx(
        np.array([*([250 * (i // 3), 250] for i in range(12)), [0, 1000]]), abs=1
    )
    tab.locator("#sheet .beat").nth(2).click()
    press(tab, "q")
    assert save(tab).samples.tolist() == [beats.samples[2]]
    assert printed(tab, "Letter")[0] == 1


def test_the_hours_the_trend_and_the_morphologies(tab, tmp_path):
    record = drawn.record(7200, fs=100)
    beats = drawn.beats(7200, fs=100)
    beats = replace(beats, morphology=(beats.labels == "V").astype(int))
    visit(tab, write_page(tmp_path / "p.html", record, beats, groups=2, clock=True))
    cells = [row.split() for row in tab.locator("#hours tbody tr").all_inner_texts()]
    assert [row[:3] for row in cells] == [
        [f"{23 + x.hour - 24 * x.hour:02}:30:00", f"{x.beats:,}", f"{x.v_beats:,}"]
        for x in hourly_table(beats).itertuples()
    ]
    tab.get_by_role("button", name="00:30:00").click()
    assert text(tab, "#viewer-time") == "00:29:53 to 00:30:07"

    levels = tab.locator("#trend-plot .level").evaluate_all(
        "all => all.map(x => [x.textContent, x.y.baseVal[0].value - 4])"
    )
    (low, low_y), (high, high_y) = np.array(levels[:2], float)
    y = np.median(np.array(re.findall(r" ([\d.]+)h", tab.get_attribute("#trend-plot .rate", "d")), float))
    assert low + (high - low) * (y - low_y) / (high_y - low_y) == pytest.approx(60 / drawn.RR_S, abs=0.1)

    expect(tab.locator("#morphologies figcaption")).to_have_text(
        [f"Shape 1 {np.sum(beats.labels == 'V'):,} beats"]
    )
    tab.get_by_role("button", name="Shape 1").click()
    expect(tab.locator("#viewer .beat.selected")).to_have_text("V")


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_on_paper_the_marker_is_on_the_rr_plot_and_nothing_is_cut_off(tab, write, paper):
    visit(tab, write())
    go_to(tab, "1:53")
    pages, boxes = printed(tab, paper, "#timeline canvas", "#window")
    (left, right), (marker_left, marker_right) = boxes
    assert 2 <= pages <= 4
    assert marker_right <= right and (marker_left - left) / (right - left) == pytest.approx(
        106 / 120, abs=0.02
    )


def test_paper_gets_the_longest_events_of_each_kind(tab, tmp_path):
    spans = [*(("af", 5 * n, 5 * n + 2 + n % 2) for n in range(70)), ("vf", 380, 390)]
    visit(tab, write_page(tmp_path / "p.html", drawn.record(400), drawn.beats(400, spans=spans), groups=1))
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    rows = text(tab, "#event-rows")
    assert "flutter" in rows and "3.0 s" in rows and "2.0 s" not in rows
    assert text(tab, "#event-page").startswith("The longest of each kind")
