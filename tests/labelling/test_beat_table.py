import numpy as np
import pytest

import ecgsig
from ecgsig.columns import ColumnTable, Registry
from ecgsig.labelling import beat_table, pieces
from tests.signals import FS, sinus, steady


def test_rhythm_context_spans_the_pieces(monkeypatch):
    """Two thirds of the record beat slowly, so the fast third is fast overall, even in a piece of its own."""
    monkeypatch.setattr(pieces, "PIECE_S", 120.0)
    times = np.concatenate((steady(60, 480), 480 + steady(100, 120)))
    record = ecgsig.Record.from_array(sinus(times, 600), fs=FS)
    ((block, _),) = pieces.detect(record, ecgsig.load_model(), ["rr_vs_overall"]).table.blocks()
    assert block.signal is None
    assert block["rr_vs_overall"][[100, -50]] == pytest.approx([0, np.log(0.6)], abs=0.03)


def test_blocks_give_what_the_whole_table_gives(sample_signal, monkeypatch):
    signal = np.concatenate([sample_signal * gain for gain in np.linspace(1, 1.3, 8)])
    signal += np.random.default_rng(0).normal(0, 0.02, len(signal))
    whole = ecgsig.label(signal, fs=FS)
    monkeypatch.setattr(beat_table, "BLOCK_BEATS", 720)
    in_blocks = ecgsig.label(signal, fs=FS)
    assert np.array_equal(whole.labels, in_blocks.labels)
    assert np.isclose(whole.probabilities, in_blocks.probabilities, atol=0.01).mean() > 0.995


def test_rows_that_wait_in_a_file_give_the_same_result(sample_signal, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_S", 60.0)
    monkeypatch.setattr(pieces, "_SHORTEST_S", 60.0)
    held = ecgsig.label(sample_signal, fs=FS)
    monkeypatch.setattr(beat_table, "HELD_BEATS", 150)
    np.testing.assert_equal(vars(ecgsig.label(sample_signal, fs=FS)), vars(held))


def test_pieces_with_different_leads_join_lead_by_lead():
    first = ColumnTable(Registry(), {"x": np.array([[1.0], [2]]), "y": np.array([5])}, (0, 3), 1)
    second = ColumnTable(Registry(), {"x": np.array([[3.0], [4]]), "y": np.array([6])}, (3, 7), 1)
    joined = ColumnTable.join([first, second])
    assert joined.leads == (0, 3, 7)
    assert joined["x"].tolist() == [[1, 0], [2, 3], [0, 4]]
    assert joined["y"].tolist() == [5, 6]
