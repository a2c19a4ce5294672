from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import ecgsig
from ecgsig.report import plot_median_beat, write_page
from ecgsig.report.median import lay_out


@pytest.fixture(scope="module")
def median(record, beats):
    return ecgsig.median_beat(record, beats=beats)


def test_the_plot_is_to_scale_and_shades_the_waves(median):
    ax = plot_median_beat(median, ax=Figure().subplots())
    assert 0.5 * np.ptp(ax.lines[0].get_ydata()) == pytest.approx(np.ptp(median.signal))
    p, qrs, _ = (200 * patch.get_width() for patch in ax.patches)
    assert (p, qrs) == pytest.approx((median.intervals_ms["p"], median.intervals_ms["qrs"]))
    assert ax.get_xlabel() == "Large squares are 0.2 s and 0.5 mV."


def test_leads_are_in_printed_order_and_raw_numbers_are_fitted(median):
    signal = median.signal * [200, np.nan, 200]
    marks = median.marks | dict.fromkeys(("p_onset", "p_peak", "p_offset"), np.nan)
    sheet = lay_out(replace(median, signal=signal, leads=("V1", "II", "I"), units=("mV",) * 3, marks=marks))
    assert [trace.name for trace in sheet.traces] == ["I", "V1"]
    assert sheet.height < 7 and "not calibrated" in sheet.scale
    assert {band.name for band in sheet.bands} == {"QRS", "ST-T"}


def test_the_page_shows_it_unless_there_is_none(tab, tmp_path, record, beats, median):
    tab.goto(write_page(tmp_path / "a.html", replace(record, leads=("<b>II",)), beats).as_uri())
    assert f"QT {median.intervals_ms['qt']:.0f} ms" in " ".join(tab.inner_text("#median dl").split())
    assert tab.locator("#median svg text").all_text_contents() == ["P", "QRS", "ST-T", "<b>II"]
    assert 'id="median"' not in write_page(tmp_path / "b.html", record, beats[:0].as_complete()).read_text(
        encoding="utf-8"
    )
