"""Adding, resizing and removing spans on the page."""

import numpy as np
import pytest
from playwright.sync_api import expect

from ecgsig import Span
from tests.report.driving import drag, go_to, press, save, text, visit

RIBBON = 0.98  # Of the viewer's height.


@pytest.fixture
def spans_s(tab, case):
    """Save and apply, and give the spans in seconds."""
    record, beats = case
    return lambda: [
        (x.kind, round(x.start / 250, 1), round(x.stop / 250, 1))
        for x in save(tab).apply(beats, record).spans
    ]


def open_span(tab, kind):
    tab.select_option("#event-kind", kind)
    tab.locator("#event-rows button").first.press("Enter")


def test_an_edge_moves_by_dragging_by_keys_and_by_typing(tab, write, spans_s):
    visit(tab, write())
    open_span(tab, "af")
    drag(tab, 40, 44, height=RIBBON)
    assert spans_s()[0] == ("af", 44, 60)
    press(tab, "ArrowDown Shift+ArrowRight Shift+ArrowRight")
    assert spans_s()[0] == ("af", 44, 60)  # Not until Enter.
    press(tab, "Enter")
    assert spans_s()[0] == ("af", 44, 60.8)
    press(tab, "t 0 : 1 0 Enter")
    assert spans_s()[0] == ("af", 10, 60.8)
    press(tab, "w")
    assert spans_s()[0] == ("af", 40, 60)


@pytest.mark.parametrize("program", ["tab", "firefox"])
def test_a_drag_on_the_signal_only_measures_even_from_the_edge_of_a_selected_span(request, program, write):
    tab = request.getfixturevalue(program)
    visit(tab, write())
    go_to(tab, "40")
    for height in (0.15, 0.5, 0.85):
        drag(tab, 42, height=RIBBON)
        assert "AF" in text(tab, "#selection")
        drag(tab, 40, 44, height=height)
        assert text(tab, "#selection").startswith("Calipers")
        press(tab, "Escape")
    press(tab, "u")
    assert text(tab, "#message") == "There is nothing to undo."


def test_an_end_typed_before_the_start_is_refused(tab, write, spans_s):
    visit(tab, write())
    open_span(tab, "af")
    press(tab, "t 1 : 1 0 Enter")
    assert "must come after" in text(tab, "#message") and spans_s()[0] == ("af", 40, 60)


def test_a_removed_span_comes_back(tab, write, spans_s):
    visit(tab, write())
    open_span(tab, "vf")
    press(tab, "Delete")
    assert "vf" not in [kind for kind, *_ in spans_s()]
    open_span(tab, "vf")
    assert text(tab, "#selection") == "VF (removed) at +1:20"
    press(tab, "w")
    assert spans_s() == [("af", 40, 60), ("vf", 80, 90)]


def test_fibrillation_that_was_noise_and_back(tab, write, case, spans_s):
    visit(tab, write())
    tab.get_by_role("button", name="Show").click()
    press(tab, "5")
    assert "takes the place of suspected VF" in text(tab, "#message")
    assert spans_s() == [("af", 40, 60), ("unreadable", 80, 90)]
    first = save(tab)
    tab.evaluate("localStorage.clear()")

    visit(tab, write(first))
    expect(tab.locator("main > .banner")).to_have_count(0)
    open_span(tab, "unreadable")
    press(tab, "w")
    expect(tab.locator("#viewer .span")).to_have_text(["suspected VF"])
    assert first.merge(save(tab)).apply(case[1], case[0]).spans == case[1].spans


def test_a_long_span_is_drawn_on_the_rr_plot_and_a_slip_is_none(tab, write, spans_s):
    visit(tab, write())
    go_to(tab, "7")
    drag(tab, 3, 3.1)
    press(tab, "3")
    assert "too short" in text(tab, "#message")
    box = tab.locator("#timeline canvas").bounding_box()
    tab.mouse.move(box["x"] + 1, box["y"] + 50)
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"] - 1, box["y"] + 50)
    tab.mouse.up()
    tab.click("[data-mark=af]")
    assert spans_s() == [("af", 0, 80), ("vf", 80, 90), ("af", 90, 120)]


def test_a_button_marks_the_times_that_are_typed_or_nothing(tab, write, spans_s):
    visit(tab, write())
    press(tab, "c t 1 : 4 0 Tab 1 : 5 0")
    tab.click("[data-mark=asystole]")
    assert spans_s() == [("af", 40, 60), ("vf", 80, 90), ("asystole", 100, 110)]
    press(tab, "Escape c t 9 : 0 0")
    box = tab.locator("[data-mark=vt]").bounding_box()
    tab.mouse.click(box["x"] + 9, box["y"] + 9)
    assert text(tab, "#message").startswith("Type a time") and len(spans_s()) == 3


def test_the_page_previews_the_labels_and_spans_that_applying_gives(tab, write, case):
    record, beats = case
    rng = np.random.default_rng(0)
    visit(tab, write())
    go_to(tab, "7")
    drag(tab, 2.0)
    press(tab, "Enter")
    for kind in "1523412":
        start_s = rng.integers(0, 60)
        press(tab, f"Escape c t {' '.join(str(start_s))} Tab {' '.join(str(start_s + 18))} Enter {kind}")
        corrected = save(tab).apply(beats, record)
        assert [int(text(tab, f"[data-count={x}]")) for x in "NSV"] == [
            np.sum(corrected.labels == x) for x in "NSV"
        ]
    assert Span("vf", 20_000, 22_500) in corrected.spans and 500 in corrected.samples
    press(tab, "u " * 8)
    undone = save(tab)
    assert not len(undone) and not undone.spans
