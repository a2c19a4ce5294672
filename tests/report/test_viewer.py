"""Finding, showing and measuring the signal."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from ecgsig.report import write_page
from ecgsig.rhythm import event_table
from tests.report import drawn
from tests.report.driving import drag, go_to, listed, press, save, text, visit

LEADS = ("I", "II", "V1", "V5")


def heights_mv(tab):
    """Of the viewer's traces, as their calibration bars have it."""
    traces, bars = (
        tab.locator(f"#viewer {x}").evaluate_all("all => all.map(x => x.getBBox().height)")
        for x in (".trace", ".calibration")
    )
    voltages = [float(x.removesuffix(" mV")) for x in tab.locator("#viewer .voltage").all_text_contents()]
    return [trace / bar * mv for trace, bar, mv in zip(traces, bars, voltages, strict=True)]


def test_every_event_is_listed_and_opens_whole(tab, tmp_path):
    spans = [("vf", 500, 598), *(("af", 30 * n, 30 * n + 9) for n in range(1, 15))]
    beats = drawn.beats(600, spans=spans)
    visit(tab, write_page(tmp_path / "p.html", drawn.record(600), beats, groups=1))
    expect(tab.locator("#event-page")).to_have_text(f"1 to 12 of {len(event_table(beats)) + 2}")

    tab.select_option("#event-kind", "af")
    opened = [(press(tab, "."), text(tab, "#selection"))[1] for _ in range(15)]
    assert opened[:14] == [f"Suspected AF at +{n // 2}:{n % 2 * 30:02}" for n in range(1, 15)]
    assert "no further event" in text(tab, "#message") and text(tab, "#event-page") == "13 to 14 of 14"
    press(tab, ",")
    assert text(tab, "#selection") == opened[12]

    tab.get_by_role("button", name="Show").click()
    widths = tab.locator("#viewer .is-vf .ribbon").evaluate_all("all => all.map(x => x.width.baseVal.value)")
    assert (len(widths), sum(widths) / 50) == (4, pytest.approx(98))


def test_going_to_a_time_zooming_and_measuring(tab, write):
    visit(tab, write())
    go_to(tab, "9:00")
    assert text(tab, "#message").startswith("Type a time from +0:00 to +2:00")
    press(tab, "Escape")
    go_to(tab, "1:10")
    assert text(tab, "#viewer-time") == "+1:03 to +1:17"
    press(tab, "+")
    assert (text(tab, "#viewer-time"), text(tab, "#viewer-scale")) == (
        "+1:06.5 to +1:13.5",
        "Large squares are 0.1 s and 0.5 mV.",
    )
    drag(tab, 69.6, 70.0)
    length, rate, voltage = (float(part.split()[0]) for part in text(tab, "#detail").split("·"))
    assert (length, rate, voltage) == pytest.approx((400, 150, drawn.HEIGHT_MV), rel=0.03)
    drag(tab, 70.8)
    assert text(tab, "#detail") == "RR 800 ms before, 800 ms after · model: V, 70%"
    press(tab, "c")
    assert text(tab, "#detail").startswith("800 ms · 75 bpm")


def test_a_faster_heart_gets_faster_paper_and_true_times(tab, tmp_path, case):
    record, beats = replace(case[0], fs=2000), replace(case[1], fs=2000, time_scale=8)
    visit(tab, write_page(tmp_path / "p.html", record, beats, groups=3))
    assert text(tab, "#viewer-scale") == "Large squares are 0.025 s and 0.5 mV."
    assert heights_mv(tab)[0] == pytest.approx(drawn.HEIGHT_MV, rel=0.01)
    press(tab, "j ArrowRight q")
    assert text(tab, "#detail").startswith("RR 100 ms before")
    assert listed(save(tab).apply(beats, record)).items() - listed(beats).items() == listed(save(tab)).items()


def test_a_click_on_the_rr_plot_opens_a_beat_to_relabel(tab, write, case):
    visit(tab, write())
    tab.click("#timeline canvas", position={"x": 355, "y": 80})
    sample = int(tab.locator("#viewer .selected").get_attribute("data-sample"))
    assert sample / 250 == pytest.approx(30, abs=1.5)
    press(tab, "ArrowRight " * 20 + "q")
    assert listed(save(tab)) == {sample + 20 * 200: "Q"}


def test_any_leads_are_shown_in_true_millivolts_or_said_not_to_be(tab, tmp_path, case):
    record = drawn.record(leads=LEADS)
    in_microvolts = replace(record, source=lambda *ends: 1000 * record.source(*ends), units=("uV",) * 4)
    visit(tab, write_page(tmp_path / "p.html", in_microvolts, case[1], groups=1))
    tab.click("#leads summary")
    tab.get_by_label("V5").check()
    tab.get_by_label("I", exact=True).uncheck()
    assert tab.locator("#viewer .lead").all_text_contents() == ["II", "V5"]
    for height in ("Fit height", "5 mm/mV"):
        tab.select_option("#height", label=height)
        assert heights_mv(tab) == pytest.approx([drawn.HEIGHT_MV * 0.9, drawn.HEIGHT_MV * 0.9**3], rel=0.01)
    assert text(tab, "#viewer-scale") == "Large squares are 0.2 s and 1 mV."

    for units in (("",) * 4, ("mV",) * 4):  # No heart gives 1.5 V.
        visit(tab, write_page(tmp_path / "p.html", replace(in_microvolts, units=units), case[1], groups=1))
        assert "not calibrated" in text(tab, "#viewer-scale") and not tab.locator(".voltage").count()


def test_full_disclosure_reaches_all_of_a_long_recording(tab, tmp_path):
    record, beats = drawn.record(15_000, fs=100, leads=LEADS), drawn.beats(15_000, fs=100)
    visit(tab, page := write_page(tmp_path / "a #1.html", record, beats, groups=1))
    go_to(tab, "2:54:46")  # The first file ends here.
    press(tab, "a Escape ArrowRight v")
    assert tab.locator("#viewer .absent").count() == 1 and not len(save(tab))

    visit(tab, write_page(page, record, beats, groups=1, full_disclosure=True))
    go_to(tab, "2:54:46")
    expect(tab.locator("#viewer")).to_have_attribute("aria-busy", "false")
    assert tab.locator("#viewer .absent").count() == 0
    tab.click("#leads summary")
    tab.click("#all-leads")
    assert heights_mv(tab) == pytest.approx([drawn.HEIGHT_MV * 0.9**n for n in range(4)], rel=0.02)
    assert all(x.get_attribute("d").count("M") == 1 for x in tab.locator("#viewer .trace").all())

    first, last = sorted(tmp_path.glob("*.js"))
    last.write_text(first.read_text().replace('"fingerprint": "', '"fingerprint": "0'))
    visit(tab, page)
    go_to(tab, "4:00:00")
    expect(tab.locator("#viewer-fault")).to_have_text("a #1.signal-0002.js is of another recording.")
