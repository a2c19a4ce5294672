import sys

import pytest
from dtaidistance import dtw as peer

from ecgsig import dtw
from ecgsig.bench import Case, Plan, Results, Timing, contenders, run
from ecgsig.errors import EcgsigError

SMALL = Plan(beats=50, templates=3, lengths=(20,), pair_lengths=(40,), radii=(3, None), threads=(1, 2))


def test_every_case_is_checked_and_timed():
    results = run(SMALL, peers=["dtaidistance"], rounds=1, round_s=0)
    assert results.disagreements == []
    for library in ("ecgsig float64", "ecgsig float32"):
        own = [timing for timing in results.timings if timing.library == library]
        assert [timing.case for timing in own] == SMALL.cases()
        assert all(timing.beats_timed == timing.case.beats for timing in own)
        assert all(results.against_baseline(timing) for timing in own if timing.case.threads == 1)


def test_a_wrong_answer_is_reported_and_not_timed(monkeypatch):
    right = dtw.distance_matrix
    monkeypatch.setattr(dtw, "distance_matrix", lambda x, y, **_: right(x, y, radius=0))
    results = run(SMALL, peers=["dtaidistance"], rounds=1, round_s=0)
    assert results.disagreements[0].startswith("dtaidistance differs from ecgsig float64")
    assert {timing.case.call for timing in results.timings if timing.library == "dtaidistance"} == {"pair"}


def test_ratios_compare_rates_on_the_same_case():
    one, two = (Case("matrix", 100, 2, 10, 0, threads) for threads in (1, 2))
    rows = [(one, "dtaidistance", 10, 4), (one, "ours", 100, 2), (two, "ours", 100, 1.25)]
    slow, single, double = timings = [Timing(*row, 0, 0) for row in rows]
    results = Results({}, timings, [], [])
    assert (slow.cells_per_s, slow.call_s) == (50, 40)
    assert (results.against_baseline(single), results.against_one_thread(single)) == (20, None)
    assert (results.against_baseline(double), results.against_one_thread(double)) == (None, 1.6)


def test_dtaidistance_without_its_c_code_is_refused(monkeypatch):
    monkeypatch.setattr(peer, "dtw_cc", None)
    with pytest.raises(EcgsigError, match="not using its C code"):
        contenders.choose(["dtaidistance"])


def test_a_missing_peer_is_noted_unless_it_was_asked_for(monkeypatch):
    for name in ("aeon", "tslearn"):
        monkeypatch.setitem(sys.modules, name, None)
    chosen, notes = contenders.choose(None)
    assert {contender.package for contender in chosen} == {"ecgsig", "dtaidistance"}
    assert [note.split(";")[0] for note in notes] == ["aeon is not installed", "tslearn is not installed"]
    with pytest.raises(EcgsigError, match="aeon is not installed"):
        contenders.choose(["aeon"])
