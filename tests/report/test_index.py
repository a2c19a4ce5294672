from dataclasses import replace

from ecgsig.report import IndexRow, write_index, write_page
from ecgsig.rhythm import summarise

AWKWARD = "<b>bé #1? 100%"


def test_orders_sorts_and_links(tab, tmp_path, record, beats):
    calm = replace(summarise(beats), v_burden_pct=0.0, s_burden_pct=0.0, doubtful_pct=0.0, vf_spans=0)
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

    tab.get_by_role("link", name=AWKWARD).click()
    assert tab.locator("h1").text_content() == AWKWARD
    tab.get_by_role("link", name="All records").click()
    assert tab.locator("h1").text_content() == "6 records"
