import sys

import pytest
from dtaidistance import dtw as peer

from ecgsig import dtw
from ecgsig.bench import Case, Plan, Results, Timing, contenders, run
from ecgsig.errors import EcgsigError

SIZES = {"beats": 50, "templates": 3, "queries": 45, "candidates": 20, "windows": 300}
SMALL = Plan(**SIZES, lengths=(20,), pair_lengths=(40,), radii=(3, None), threads=(1, 2))


def test_every_case_is_checked_and_timed():
    results = run(SMALL, peers=["dtaidistance"], rounds=1, round_s=0)
    assert results.disagreements == []
    own = [timing for timing in results.timings if timing.library == "ecgsig float64"]
    assert [timing.case for timing in own] == SMALL.cases()
    assert all(timing.beats_timed == timing.case.beats for timing in own)
    compared = {timing.case.call for timing in own if results.against_baseline(timing)}
    assert compared == {"matrix", "pair", "unequal", "nearest", "barycenter"}
    assert any(timing.library == "ecgsig float32" for timing in results.timings)


def test_wildboar_agrees_on_each_of_its_tasks():
    pytest.importorskip("wildboar")
    results = run(SMALL, peers=["wildboar"], rounds=1, round_s=0)
    assert results.disagreements == []
    compared = {
        timing.case.call for timing in results.timings if results.against_baseline(timing, "wildboar")
    }
    assert compared == {"matrix", "pair", "nearest", "search", "barycenter"}


def test_a_wrong_answer_is_reported_and_not_timed(monkeypatch):
    right = dtw.distance_matrix
    monkeypatch.setattr(dtw, "distance_matrix", lambda x, y, **_: right(x, y, radius=0))
    results = run(SMALL, peers=["dtaidistance"], rounds=1, round_s=0)
    assert results.disagreements[0].startswith("dtaidistance differs from ecgsig float64")
    timed = {timing.case.call for timing in results.timings if timing.library == "dtaidistance"}
    assert timed == {"pair", "nearest", "barycenter"}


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
    for name in ("wildboar", "aeon", "tslearn"):
        monkeypatch.setitem(sys.modules, name, None)
    chosen, notes = contenders.choose(None)
    assert {contender.package for contender in chosen} == {"ecgsig", "dtaidistance"}
    assert [note.split(";")[0] for note in notes] == [
        f"{name} is not installed" for name in ("wildboar", "aeon", "tslearn")
    ]
    with pytest.raises(EcgsigError, match="aeon is not installed"):
        contenders.choose(["aeon"])
