"""Deciding on beats and groups, and keeping those decisions. The three groups are the S, V and N beats."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from ecgsig import SAMPLE, Beats, Corrections, Span, io, label_folder
from ecgsig.report import write_page
from tests.report import drawn
from tests.report.driving import download, drag, go_to, listed, press, save, text, visit


@pytest.fixture
def labelled(case):
    """``labelled("S", "Q")`` is every S beat as Q, by position."""
    return lambda old, new: dict.fromkeys(case[1].samples[case[1].labels == old].tolist(), new)


@pytest.mark.parametrize("browser_tab", ["tab", "firefox"])
def test_a_whole_review(request, browser_tab, write, case, labelled):
    tab, (record, beats) = request.getfixturevalue(browser_tab), case
    visit(tab, write())
    press(tab, "v j q x f u Escape")
    go_to(tab, "7")
    drag(tab, drawn.MISSED_S + 0.03)
    press(tab, "a s")
    go_to(tab, "25")
    drag(tab, 20.2, 22.2)
    press(tab, "5")
    go_to(tab, "50")
    drag(tab, 50, height=0.97)
    press(tab, "Delete")
    visit(tab, write())
    assert text(tab, "#progress") == "2 of 3 groups · not saved"

    saved = save(tab)
    corrected = saved.apply(beats, record)

    expected = listed(beats) | labelled("S", "Q") | labelled("V", "X") | {1500: "S"}
    assert listed(corrected) == {at: x for at, x in expected.items() if x != "X" and not 5050 < at < 5550}
    unreadable, vf = corrected.spans
    assert (unreadable.kind, vf) == ("unreadable", Span("vf", 20_000, 22_500))
    assert (unreadable.start, unreadable.stop) == pytest.approx((5050, 5550), abs=5)
    counts = [str(np.sum(corrected.labels == label)) for label in "NSVFQ"]
    assert [text(tab, f"[data-count={label}]") for label in "NSVFQ"] == counts
    assert text(tab, "#progress") == "2 of 3 groups · saved, not yet applied"
    visit(tab, write(saved))
    assert text(tab, "#progress") == "2 of 3 groups"
    assert [text(tab, f"[data-count={label}]") for label in "NSVFQ"] == counts
    assert save(tab).to_document() | {"saves": []} == saved.to_document() | {"saves": []}


def test_a_click_beside_a_beat_or_on_a_span_leaves_no_beat_or_group_selected(tab, write):
    visit(tab, write())
    for moment, beat_s, beside_s, height in [
        ("7", 2.0, 2.4, 0.5),
        ("47", 42.0, 42.0, 0.97),
        ("80", 78.0, 83, 0.5),
    ]:
        go_to(tab, moment)
        drag(tab, beat_s)
        assert text(tab, "#selection").startswith("The beat")
        drag(tab, beside_s, height=height)
        press(tab, "v x")
    for figure in (".examples figure", "#events figure"):
        tab.locator(".about").first.click()
        mark = tab.locator(f"{figure} .beat .column").nth(2)
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        tab.mouse.click(box["x"] + box["width"] + 4, box["y"] + 50)
        press(tab, "x")
        assert tab.locator(".selected").count() == 0
    expect(tab.locator("#undo")).to_be_disabled()


@pytest.mark.parametrize(("selecting", "key"), [("j", "x"), ("ArrowRight", "v"), ("c", "5"), (".", "Delete")])
def test_a_key_shows_a_selection_that_is_out_of_sight_and_changes_nothing(tab, write, selecting, key):
    visit(tab, write())
    tab.select_option("#event-kind", "af")
    press(tab, selecting)
    tab.evaluate(f"scrollTo(0, {0 if selecting == 'j' else 2000})")
    press(tab, key)
    expect(tab.locator("#message")).to_contain_text("out of sight")
    expect(tab.locator("#undo")).to_be_disabled()
    press(tab, key)
    expect(tab.locator("#undo")).to_be_enabled()


def test_slips_of_the_hand_decide_nothing_more(tab, write, labelled):
    visit(tab, write())
    press(tab, "j")
    tab.dblclick("[data-label=Q]")
    tab.keyboard.down("f")
    tab.keyboard.down("f")  # Held.
    tab.keyboard.up("f")
    press(tab, "ArrowRight ArrowLeft ArrowLeft")
    assert text(tab, "#selection").startswith("The beat")
    press(tab, "g x v Escape ? x Escape Escape x u r")
    assert listed(save(tab)) == labelled("S", "Q") | labelled("V", "F")


@pytest.mark.parametrize("reloaded", [False, True])
def test_an_applied_decision_can_be_undone(tab, write, case, reloaded):
    visit(tab, write())
    press(tab, "j q")
    first = save(tab)
    if reloaded:
        visit(tab, write(first))
    press(tab, "u")
    assert len(first) and listed(first.merge(save(tab)).apply(case[1], case[0])) == listed(case[1])


@pytest.mark.parametrize("reloaded", [False, True])
@pytest.mark.parametrize(
    "slip", ["j q u", "j q k w", "j q u r u", "c t 1 0 Tab 3 0 Enter 5 u", "c t 1 0 Tab 3 0 Enter 5 w"]
)
def test_a_slip_that_was_never_saved_leaves_another_reviewers_work_alone(tab, write, case, slip, reloaded):
    record, beats = case
    other = Corrections.for_record(record).relabel(beats.samples, "V").add_span("unreadable", 3000, 5000)
    visit(tab, write())
    press(tab, slip)
    assert re.search("Undone|withdrawn", text(tab, "#message"))
    if reloaded:
        save(tab)
        visit(tab, write())
    merged = other.merge(save(tab))
    assert (listed(merged), merged.spans) == (listed(other), other.spans)


def test_a_saved_decision_is_withdrawn_after_a_reload_too(tab, write):
    visit(tab, write())
    press(tab, "j q Escape c t 1 0 Tab 3 0 Enter 5")
    first = save(tab)
    press(tab, "u u")
    visit(tab, write())
    merged = first.merge(save(tab))
    assert len(first) and first.spans and not len(merged) and not merged.spans


def test_applied_decisions_can_be_withdrawn_in_another_browser(tab, write, case):
    record, beats = case
    first = Corrections.for_record(record).relabel(beats.samples[beats.labels == "S"], "X").relabel(1500, "V")
    visit(tab, write(first))
    press(tab, "j k w")
    expect(tab.locator(".verdict").first).to_have_text("Not reviewed · withdrawal not yet applied")
    go_to(tab, "7")
    drag(tab, drawn.MISSED_S)
    press(tab, "w")
    assert not len(first.merge(save(tab)))


def test_later_decisions_stay_when_an_earlier_file_is_applied(tab, write, labelled):
    visit(tab, write())
    press(tab, "j q")
    first = save(tab)
    press(tab, "f")
    second = save(tab)
    visit(tab, write(first))
    assert tab.locator(".verdict").all_text_contents()[:2] == [
        "✓ Changed from S to Q",
        "✓ Changed from V to F · not yet applied",
    ]
    expect(tab.locator("#stale")).to_contain_text(f"{len(labelled('V', 'F'))} beats are not yet applied")
    assert listed(save(tab)) == listed(second) == labelled("S", "Q") | labelled("V", "F")


def test_what_was_applied_is_not_played_over_a_colleagues_later_decision(tab, write, case, labelled):
    visit(tab, write())
    press(tab, "j q")
    theirs = Corrections.for_record(case[0]).relabel(list(labelled("S", "F")), "F")
    visit(tab, write(save(tab).merge(theirs)))
    assert listed(save(tab)) == labelled("S", "F")


@pytest.mark.parametrize("single", "sx")
def test_a_beat_decided_singly_stands_against_its_group_after_applying(tab, write, labelled, single):
    visit(tab, write())
    press(tab, f"j ArrowRight {single} k Enter")
    first = save(tab)
    tab.evaluate("localStorage.clear()")
    visit(tab, write(first))
    tab.locator(".about").first.click()
    tab.click("[data-label=Q]")
    expect(tab.locator(".verdict").first).to_contain_text("to Q, except 1 beat")
    assert listed(save(tab)) == labelled("S", "Q") | {first.singly.item(): single.upper()}


def test_in_a_version_1_file_a_beat_that_differs_from_its_group_stands(tab, tmp_path, write, case, labelled):
    odd, *rest = labelled("S", "S")
    document = Corrections.for_record(case[0]).to_document()
    document |= {"version": 1, "labels": {"N": rest, "F": [odd], "X": [1500]}}
    (tmp_path / "old.json").write_text(json.dumps(document))
    visit(tab, write(Corrections.load(tmp_path / "old.json")))
    press(tab, "j k q")
    assert listed(save(tab)) == labelled("S", "Q") | {odd: "F", 1500: "X"}


def test_unsaved_work_from_a_page_of_the_first_release_is_taken_over(tab, write, case):
    visit(tab, write())
    history = [{"label": x, "group": False, "steps": [at]} for x, at in (("V", 100), ("Q", 300))]
    kept = [f"ecgsig-review-1:{io.fingerprint(case[0])}", json.dumps({"history": history, "saved": 1})]
    tab.evaluate("([key, text]) => localStorage.setItem(key, text)", kept)
    visit(tab, write())
    assert listed(save(tab)) == {300: "Q"}


def test_two_tabs_share_their_decisions(tab, write):
    other, page = tab.context.new_page(), write()
    visit(tab, page)
    visit(other, page)
    press(tab, "j q")
    expect(other.locator("#progress")).to_contain_text("1 of 3")


def test_says_so_when_the_browser_stores_nothing(tab, write, labelled):
    tab.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    visit(tab, write())
    press(tab, "j q")
    expect(tab.locator("#no-storage")).to_be_visible()
    assert listed(save(tab)) == labelled("S", "Q")


def test_full_storage_gives_up_only_other_reviews_that_are_saved(tab, write):
    visit(tab, write())
    tab.evaluate(
        """() => {
            localStorage["ecgsig-review-2:unsaved"] = '[{"save": 1}, {}]';
            localStorage["ecgsig-review-2:saved"] = JSON.stringify([{ save: 1, text: "x".repeat(1000) }]);
            for (let size = 2 ** 23; size >= 1; size /= 2) {
                try { localStorage[size] = "x".repeat(size); } catch {}
            }
        }"""
    )
    press(tab, "j q")
    expect(tab.locator("#no-storage")).to_be_hidden()
    assert tab.evaluate("['saved', 'unsaved'].map(x => `ecgsig-review-2:${x}` in localStorage)") == [
        False,
        True,
    ]


def test_unsaved_work_survives_a_new_model(tab, write, case, labelled):
    record, beats = case
    visit(tab, page := write())
    press(tab, "j q")
    missed, *others = labelled("S", "Q")
    moved = beats.samples[beats.samples != missed] + 3
    visit(
        tab,
        write_page(page, record, Beats(moved, np.full(len(moved), "N"), np.ones(len(moved)), 250, 30_000)),
    )
    assert listed(save(tab)) == dict.fromkeys([missed, *np.add(others, 3)], "Q")


def test_a_missed_beat_is_added_on_its_peak_by_mouse_or_keys_and_only_once(tab, write, case):
    visit(tab, write())
    go_to(tab, "7")
    tab.click("#add-beats")
    for time_s in (drawn.MISSED_S - 0.04, drawn.MISSED_S + 0.1, 2.05):
        drag(tab, time_s)
    assert text(tab, "#message") == "There is a beat here already."
    assert listed(save(tab)) == {1500: "N"}
    press(tab, "u Escape a ArrowRight a v")
    assert text(tab, "#detail") == "RR 800 ms before, 800 ms after · added"
    assert listed(save(tab)) == {1500: "V"}
    press(tab, "x")
    assert not len(save(tab)) and tab.locator("[data-sample='1500']").count() == 0


def test_the_command_takes_a_folder_of_downloads_in_the_order_of_saving(tab, tmp_path):
    out, downloads = tmp_path / "out", tmp_path / "Downloads"
    downloads.mkdir()

    def label(**options):
        assert label_folder(SAMPLE, out, report=True, **options).succeeded
        table = pd.read_csv(out / "sample.beats.csv")
        return table[table["reviewed"].astype(bool)].set_index("sample")["label"].to_dict()

    assert label() == {}
    visit(tab, out / "sample.report.html")
    press(tab, "j q")
    first = download(tab)
    assert label(corrections=first) == listed(Corrections.load(first)) != {}
    press(tab, "u j f")
    second = shutil.copy(download(tab), downloads / "sample.corrections (1).json")
    first = shutil.copy(first, downloads / "sample.corrections.json")
    decided = listed(Corrections.load(second))
    assert set(decided.values()) == {"F"}
    assert label(corrections=downloads) == label(corrections=first) == decided
    visit(tab, out / "sample.report.html")
    assert text(tab, "#progress") == "1 of 12 groups"
