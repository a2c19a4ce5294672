from dataclasses import replace

import pytest

from ecgsig import Span
from ecgsig.report import IndexRow, write_index, write_page
from ecgsig.rhythm import summarise
from tests.report.driving import printed

AWKWARD = "<b>bé #1? 100%"


def test_orders_sorts_and_links(tab, tmp_path, record, beats):
    calm = replace(
        summarise(replace(beats, spans=(), notices=())), v_burden_pct=0.0, s_burden_pct=0.0, doubtful_pct=0.0
    )
    index = tmp_path / "index.html"
    page = write_page(tmp_path / "sub" / "bé #1 100%.html", record, beats, name=AWKWARD, index=index)
    rows = [
        IndexRow("no ecg", "skipped", reason="holds only ABP"),
        IndexRow("calm", "ok", calm),
        IndexRow("unsure", "ok", replace(calm, doubtful_pct=9.0)),
        IndexRow(AWKWARD, "ok", replace(calm, v_burden_pct=30.0, doubtful_pct=1.0), page=page),
        IndexRow("flutter", "ok", replace(calm, vf_spans=1, vf_s=5.0, v_burden_pct=4.0)),
        IndexRow("broken", "failed", reason="<i>truncated</i>"),
    ]
    tab.goto(write_index(index, rows).as_uri())
    names = tab.locator("tbody th").all_text_contents

    assert names() == ["broken", "flutter", AWKWARD, "unsure", "calm", "no ecg"]
    assert tab.get_by_text("<i>truncated</i>").count() == 1
    tab.get_by_role("button", name="V burden").click()
    assert names()[:2] == [AWKWARD, "flutter"]
    tab.get_by_role("button", name="Doubtful").click()
    assert names()[:2] == ["unsure", AWKWARD]
    tab.get_by_role("button", name="Doubtful").click()
    assert names()[2:] == [AWKWARD, "unsure", "broken", "no ecg"]
    order = names()

    tab.get_by_role("link", name=AWKWARD).click()
    tab.wait_for_selector("body[data-ready]")
    assert tab.locator("h1").text_content() == AWKWARD
    tab.get_by_role("link", name="All records").click()
    tab.wait_for_url("**/index.html")  # And until it has loaded, so that its script has sorted it.
    assert tab.locator("h1").text_content() == "6 records"
    assert (names(), tab.inner_text("#order").strip()) == (order, "Sorted by Doubtful, ascending.")
    tab.go_back()
    tab.wait_for_selector("body[data-ready]")
    tab.go_back()
    tab.wait_for_selector("#by-column")  # The script shows it once it has sorted.
    assert names() == order
    tab.click("#unsort")
    assert names()[:2] == ["broken", "flutter"] and tab.inner_text("#order").startswith("In order of urgency")


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_every_column_is_printed(tab, tmp_path, case, paper):
    summary = summarise(
        replace(case[1], spans=[Span(x, 0, 40_000) for x in ("vf", "af", "vt", "unreadable")])
    )
    rows = [IndexRow("a-long-study/site_12/recording_0001", "ok", replace(summary, beats=1_234_567))]
    tab.goto(write_index(tmp_path / "index.html", rows).as_uri())
    pages, ((_, panel_right), (_, right)) = printed(tab, paper, ".panel", "td:last-child")
    assert pages == 1 and right <= panel_right


@pytest.mark.parametrize("width", [1280, 1440])
def test_it_fits_a_laptop(tab, tmp_path, case, width):
    spans = [Span(x, 0, 20_000) for x in ("vf", "af", "vt", "asystole", "unreadable")]
    summary = replace(summarise(replace(case[1], spans=spans)), beats=1_234_567, duration_s=86_000)
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(
        write_index(tmp_path / "index.html", [IndexRow("site_12/recording_0001", "ok", summary)]).as_uri()
    )
    panel, table = (tab.locator(x).bounding_box() for x in (".panel", "table"))
    assert table["width"] <= panel["width"] < width


def test_warnings_head_the_index_and_the_page(tab, tmp_path, record, beats):
    calm = replace(beats, spans=(), notices=())
    cases = {kind: replace(calm, spans=[Span(kind, 0, 1800)]) for kind in ("vt", "af", "asystole", "vf")}
    cases["lead"] = replace(calm, notices=("<b>V1</b> is no ECG.",))
    rows = [IndexRow(name, "ok", summarise(case)) for name, case in cases.items()]
    tab.goto(write_index(tmp_path / "index.html", rows).as_uri())
    assert tab.locator("tbody th").all_text_contents() == ["vf", "asystole", "vt", "lead", "af"]
    assert tab.locator("td p").all_text_contents() == [
        cases[x].warnings[0] for x in ("vf", "asystole", "vt", "lead")
    ]
    assert tab.locator(".banner").all_text_contents()[1] == "Suspected asystole in 1 record."

    both = replace(cases["lead"], spans=[Span("asystole", 0, 1800), Span("vt", 1800, 3600)])
    tab.goto(write_page(tmp_path / "page.html", record, both).as_uri())
    banners = tab.locator("main > .banner").all_text_contents()
    assert tuple(text.removesuffix(" Show") for text in banners) == both.warnings
    tab.locator("#legend").get_by_text("asystole").wait_for()
    assert tab.locator("#events .alarm").first.text_content() == "Suspected asystole"
