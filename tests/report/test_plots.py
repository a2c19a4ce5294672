import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot as plt

import ecgsig
from ecgsig import Record, Span, scoring
from ecgsig.beats import SPAN_NAMES
from ecgsig.errors import InputError
from ecgsig.features.class_templates import template_distances
from ecgsig.labelling.pieces import beat_tables, pieces
from ecgsig.report import plot_confusion, plot_emd, plot_match, plot_strip, plot_templates


@pytest.fixture(autouse=True)
def every_figure_renders():
    plt.switch_backend("agg")
    yield
    try:
        for number in plt.get_fignums():
            plt.figure(number).savefig(io.BytesIO(), dpi=40)
    finally:
        plt.close("all")


def texts(ax):
    return [(*text.get_position(), text.get_text()) for text in ax.texts]


def test_strip_has_labels_above_and_the_reference_below(record, beats, sample_signal):
    reference = replace(beats, labels=np.full(len(beats), "Q"))
    ax = plot_strip(record, beats, start_s=20, duration_s=5, reference=reference, lead="mlii")
    shown = (beats.times_s >= 20) & (beats.times_s < 25)
    above, below = (
        sorted((x, text) for x, y, text in texts(ax) if len(text) == 1 and (y > 0.5) == top)
        for top in (True, False)
    )
    assert above == list(zip(beats.times_s[shown], beats.labels[shown], strict=True))
    assert below == [(time_s, "Q") for time_s in beats.times_s[shown]]
    assert ax.lines[0].get_ydata() == pytest.approx(sample_signal[7200:9000])


def test_a_long_strip_uses_shapes_and_names_its_spans(record, beats):
    given = plt.subplots()[1]
    marked = replace(beats, spans=(Span("vf", 360, 3600),))
    assert plot_strip(replace(record, leads=("$x^$",)), marked, duration_s=np.inf, ax=given) is given
    marks = given.lines[1:]
    assert sum(len(line.get_xdata()) for line in marks) == len(beats)
    assert len({line.get_marker() for line in marks}) == len(set(beats.labels))
    assert "ventricular flutter" in given.texts[0].get_text()


def test_the_captions_of_close_spans_are_apart_and_whole(record, beats):
    kinds = ["unreadable", "vt", "unreadable", "asystole", "vf", "vt", "vf"]
    close = [Span(kind, 2900 + 100 * i, 2990 + 100 * i) for i, kind in enumerate(kinds)]
    ax = plot_strip(record, replace(beats, spans=(Span("af", 0, 3000), *close)), reference=beats)
    ax.figure.draw_without_rendering()
    captions = [text for text in ax.texts if text.get_text().strip() in SPAN_NAMES.values()]
    assert len(captions) == len(SPAN_NAMES)
    for caption in captions:
        box = caption.get_window_extent()
        assert box.count_overlaps([text.get_window_extent() for text in ax.texts]) == 1
        assert ax.bbox.x0 - 1 <= box.x0 and box.x1 <= ax.bbox.x1 + 1


def test_emd_marks_the_pipelines_peaks_in_a_later_piece(sample_signal):
    record = Record.from_array(np.tile(sample_signal, 7), fs=360)
    peaks_s = ecgsig.detect_peaks(record) / 360
    expected = peaks_s[(peaks_s >= 1820) & (peaks_s < 1824)]
    axes = plot_emd(record, start_s=1820)
    assert len(expected) > 4
    assert [line[0, 0] for line in axes[3].collections[0].get_segments()] == pytest.approx(expected)
    crests_s = axes[3].lines[1].get_xdata()
    assert np.abs(crests_s[:, None] - expected).min(axis=0).max() < 0.1


def test_match_shows_the_distance_that_the_pipeline_used(record, beats):
    model, index = ecgsig.load_model(), int(np.argmax(beats.labels == "V"))
    windows = next(beat_tables(pieces(record, model, beats.samples), model))[1]["windows"]
    distances = template_distances(windows, model.templates, model.settings.templates.radius)[:, 0, index]
    ax = plot_match(record, beats, index)
    assert f"{distances.min():.3f}" in ax.get_title()
    assert ax.lines[1].get_ydata() == pytest.approx(model.templates.shapes[distances.argmin()])
    links = np.array(ax.collections[0].get_segments())
    lift = ax.lines[0].get_ydata().min()
    cost = np.square(links[:, 0, 1] - lift - links[:, 1, 1]).sum()
    assert np.sqrt(cost / windows.shape[1]) == pytest.approx(
        distances.min(), abs=5e-4
    )  # As the title rounds.


def test_bank_names_every_template():
    assert [text for *_, text in texts(plot_templates())] == ecgsig.load_model().templates.names


def test_confusion_has_the_reference_in_rows_and_joins_the_missed():
    counts = np.zeros((7, 7), int)
    counts[0, 0], counts[2, 0], counts[1, 5], counts[1, 6], counts[6, 2] = 1200, 3, 4, 5, 6
    assert set(texts(plot_confusion(scoring.Confusion(counts)))) == {
        (0, 0, "1,200"),
        (0, 2, "3"),
        (5, 1, "9"),
        (2, 5, "6"),
    }


def test_what_cannot_be_drawn_is_explained(record, beats):
    with pytest.raises(InputError, match="in seconds"):
        plot_strip(record, start_s=7200)
    with pytest.raises(InputError, match="MLII"):
        plot_strip(record, lead="V5")
    with pytest.raises(InputError, match="not a sample position"):
        plot_match(record, beats, 50_000)
    with pytest.raises(InputError, match="no live lead"):
        plot_emd(Record.from_array(np.zeros(3600), fs=360))


def test_the_patients_templates_are_drawn_with_their_numbers_and_counts(beats):
    ax = ecgsig.report.plot_patient_templates(beats, 4)
    assert [text.get_text() for text in ax.texts] == [
        f"{number}: {np.sum(beats.template == number)} {beats.templates.labels[number - 1]}"
        for number in (1, 2, 3, 4)
    ]
    assert np.corrcoef(ax.lines[0].get_ydata(), beats.templates.signal[0, :, 0])[0, 1] == pytest.approx(1)
    with pytest.raises(ecgsig.EcgsigError, match="no templates"):
        ecgsig.report.plot_patient_templates(ecgsig.label(np.zeros(3600), fs=360))
