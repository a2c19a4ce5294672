"""Clock times, and the printed page that is signed."""

import re
from dataclasses import replace
from datetime import time

import pytest

from ecgsig import Corrections
from ecgsig.report import write_page
from ecgsig.report.signing import courses
from tests.report import drawn
from tests.report.driving import PRINTABLE_PX, go_to, press, printed, text, visit


@pytest.mark.parametrize("program", ["tab", "firefox"])
def test_with_a_clock_times_of_day_are_shown_and_accepted(request, program, tmp_path):
    tab, record = request.getfixturevalue(program), replace(drawn.record(400), start=time(23, 57))
    visit(tab, write_page(tmp_path / "p.html", record, drawn.beats(400), groups=1, clock=True))
    assert "From 23:57:00" in text(tab, "header") and "23:58:20" in text(tab, "#event-rows")
    for typed, shown in (("00:02", "00:02:00"), ("23:59:30", "23:59:30"), ("95", "23:58:35")):
        go_to(tab, typed)
        assert text(tab, "#selection") == f"The cursor at {shown}.00"
    go_to(tab, "3:00")
    assert text(tab, "#message") == "Type a time from 23:57:00 to 00:03:40."


def test_without_one_no_time_looks_like_a_time_of_day(tab, write):
    visit(tab, write())
    assert not re.search(r"(?<![+\d:])\d+:\d\d", tab.evaluate("document.querySelector('main').textContent"))
    press(tab, "g + 1 : 0 5 Enter")
    assert text(tab, "#selection") == "The cursor at +1:05.00"


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_first_page_stands_alone_with_the_gravest_finding_first(tab, tmp_path, case, paper):
    review = Corrections.for_record(case[0]).add_span("af", 10_000, 15_000)
    visit(tab, write_page(tmp_path / "p.html", *case, corrections=review, groups=3, name='a"}</style>'))
    assert not tab.locator("#signing").is_visible()
    printed(tab, paper)
    first, second, *_ = (" ".join(x.split()) for x in tab.locator("#findings tr").all_inner_texts())
    assert first == "Suspected ventricular flutter or fibrillation. 10 s, from +1:20. Not reviewed"
    assert second.startswith("Confirmed atrial fibrillation. 20 s") and second.endswith(" Reviewed")
    words = text(tab, "#signing")
    assert all(
        x in words for x in ('a"}</style>', "Readable for 2 min", "Conclusion", "Signature", "research")
    )
    assert tab.locator("#signing .paper").count() == 3 and tab.locator("#signing-trend .rate").count() == 1
    box = tab.locator(".conclusion").bounding_box()
    assert box["y"] + box["height"] - tab.locator("#signing").bounding_box()["y"] <= PRINTABLE_PX[paper][1]
    rules = "[...document.styleSheets[0].cssRules].filter(x => x instanceof CSSPageRule)"
    margins = f"{rules}.map(x => x.cssText).join()"
    assert 'a\\"}</style>' in tab.evaluate(margins) and "counter(page)" in tab.evaluate(margins)


def test_qt_and_st_are_followed_over_time(record, beats):
    qt, st = courses(record, beats)
    assert qt.title.startswith("QTc") and 300 <= int(qt.low) < int(qt.high) <= 600
    assert st.title == "ST level in MLII, mV" and len(st.points) == 10
    assert all(0 < x < 1 and 0 < y < 1 for x, y in qt.points + st.points)
