import numpy as np
import pytest

import ecgsig
from ecgsig.labelling import pieces
from ecgsig.templates import bank
from tests.signals import FS, median_pvc, normal_beat, sinus, steady, with_beats


@pytest.fixture
def short_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_S", 120.0)


def test_a_template_is_the_mean_beat_in_the_records_unit():
    beats = ecgsig.label(1000 * sinus(steady(60, 60), 60), fs=FS)
    assert (set(beats.template), beats.templates.counts.tolist()) == ({1}, [len(beats)])
    signal, times_s = beats.templates.signal[0, :, 0], beats.templates.times_s
    assert np.ptp(signal) == pytest.approx(1000 * np.ptp(normal_beat()), rel=0.15)
    assert abs(times_s[signal.argmax()]) < 0.03


def test_the_table_numbers_the_templates_from_the_commonest(sample_signal):
    beats = ecgsig.label(sample_signal, fs=FS)
    counts = beats.to_frame()["template"].value_counts().sort_index()
    assert counts.tolist() == beats.templates.counts.tolist() == sorted(counts, reverse=True)
    assert np.mean(beats.templates.labels[beats.template - 1] == beats.labels) > 0.95


def test_a_shape_keeps_its_number_from_piece_to_piece_even_if_it_comes_once_in_each(short_pieces):
    times = steady(60, 1200)
    early = np.arange(len(times)) % 300 == 50
    beats = ecgsig.label(with_beats(sinus(times[~early], 1200), median_pvc(), times[early] - 0.4), fs=FS)
    assert beats.template.tolist() == (1 + early).tolist()
    assert beats.templates.labels.tolist() == ["N", "V"]


def test_one_template_follows_a_slow_change_of_posture(short_pieces):
    times = steady(60, 2400)
    upright, turn = sinus(times, 2400), np.linspace(0, np.pi / 5, 2400 * FS)
    turned = np.roll(upright, 20) - np.roll(upright, -20)
    signal = np.cos(turn) * upright + np.sin(turn) * turned
    beats = ecgsig.label(signal, fs=FS)
    first, last = (signal[at - 40 : at + 40] for at in beats.samples[[5, -5]])
    assert np.corrcoef(first, last)[0, 1] < 0.85
    assert np.mean(beats.template == 1) > 0.99


def test_the_bank_is_bounded_and_keeps_the_common_shapes(sample_signal, short_pieces, monkeypatch):
    monkeypatch.setattr(bank, "MOST_KEPT", bank.MOST_ACTIVE)
    signal = np.tile(sample_signal, 4) + np.random.default_rng(0).normal(0, 0.15, 4 * len(sample_signal))
    beats = ecgsig.label(signal, fs=FS)
    assert len(beats.templates) <= bank.MOST_ACTIVE
    assert 0.8 < np.mean(beats.template > 0) < 1


def test_a_lead_that_comes_and_goes_does_not_split_a_template(short_pieces):
    signal = sinus(steady(60, 720), 720)[:, None] * [1, -0.5]
    signal[: 250 * FS, 0] = signal[500 * FS :, 1] = np.nan
    beats = ecgsig.label(signal, fs=FS)
    assert np.mean(beats.template == 1) > 0.99
    assert np.ptp(beats.templates.signal[0], axis=0) == pytest.approx(
        np.ptp(normal_beat()) * np.array([1, 0.5]), rel=0.15
    )
