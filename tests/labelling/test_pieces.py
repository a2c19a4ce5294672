import threading
from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig.errors import InputError
from ecgsig.labelling import pieces
from tests.signals import FS, agreement, errors, normal_beat, sinus, steady


@pytest.fixture
def short_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_S", 20.0)
    monkeypatch.setattr(pieces, "_SHORTEST_S", 20.0)


@pytest.mark.parametrize("offset", [-2, -1, 0, 1, 2])
def test_a_beat_on_a_seam_is_neither_lost_nor_doubled(short_pieces, offset):
    times = np.arange(1, 120) + offset / FS
    assert errors(times, ecgsig.label(sinus(times, 120), fs=FS).times_s) == (0, 0)


@pytest.mark.parametrize(("seen_first", "seen_next"), [(999, 1001), (1001, 999)])
def test_two_pieces_may_disagree_on_which_side_of_the_seam_a_beat_lies(seen_first, seen_next):
    first, second = np.array([700, seen_first, 1300]), np.array([700, seen_next, 1300])
    kept = first[pieces.own_beats(first, 0, 1000, None, FS)]
    assert len(kept) + pieces.own_beats(second, 1000, 2000, kept[-1], FS).sum() == 3


def test_a_real_signal_in_pieces_gives_what_it_gives_whole(sample_signal, request):
    whole = ecgsig.label(sample_signal, fs=FS)
    request.getfixturevalue("short_pieces")
    found, alike = agreement(whole, ecgsig.label(sample_signal, fs=FS))
    assert found >= 0.99
    assert alike >= 0.95


def test_the_result_does_not_depend_on_the_threads(sample_signal, short_pieces):
    record, readers = ecgsig.Record.from_array(sample_signal, fs=FS), set()

    def source(start, stop):
        readers.add(threading.current_thread())
        return record.source(start, stop)

    alone, shared = ecgsig.label(record), ecgsig.label(replace(record, source=source), threads=3)
    np.testing.assert_equal(vars(shared), vars(alone))
    assert readers == {threading.current_thread()}
    assert np.array_equal(ecgsig.detect_peaks(record, threads=3), alone.samples)


@pytest.mark.parametrize("threads", [0, 1.5, None])
def test_threads_must_be_a_count(sample_signal, threads):
    with pytest.raises(InputError, match="threads must be"):
        ecgsig.label(sample_signal, fs=FS, threads=threads)


def test_a_gap_across_seams_is_one_span(short_pieces):
    signal = sinus(steady(70, 200), 200)
    signal[30 * FS : 170 * FS] = np.nan
    (span,) = ecgsig.label(signal, fs=FS).spans
    assert (span.start / FS, span.stop / FS) == pytest.approx((30, 170), abs=1)


def test_given_positions_are_each_labelled_once(short_pieces):
    at = np.arange(1, 120) * FS
    assert np.array_equal(ecgsig.label(sinus(at / FS, 120), fs=FS, at=at).samples, at)


def test_a_long_record_is_never_read_whole_and_its_normal_beat_may_drift():
    """Over two hours, the upright beat turns into a wider, inverted one."""
    rr, count, reads = 300, 8640, []
    upright = np.pad(normal_beat(), (0, rr - len(normal_beat())))
    inverted = -np.interp((np.arange(rr) - 72) / 1.25 + 78, np.arange(rr), upright)
    turn = np.linspace(0, np.pi / 2, count)[:, None]
    signal = (np.cos(turn) * upright + np.sin(turn) * inverted).ravel()
    record = ecgsig.Record.from_array(signal + np.random.default_rng(0).normal(0, 0.01, len(signal)), fs=FS)

    def source(start, stop):
        reads.append((stop - start) / FS)
        return record.source(start, stop)

    beats = ecgsig.label(replace(record, source=source))
    assert max(reads) <= pieces.PIECE_S + 2 * pieces.OVERLAP_S
    assert len(beats) == count
    assert np.mean(beats.labels == "N") > 0.999
