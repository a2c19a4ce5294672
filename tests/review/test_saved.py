from dataclasses import replace
from pathlib import Path

import pytest

from ecgsig import Corrections
from ecgsig.review.saved import SavedFile, merge_saved

EMPTY = Corrections("a", "0" * 64, 250.0, 10_000)
FIRST = EMPTY.relabel([500, 1000, 1500], "V").add_span("af", 2000, 4000).remove_span("vt", 6000, 7000)
OTHER = EMPTY.relabel([502, 1000], "S").relabel(1500, "V").remove_span("af", 3000, 3500)


def messages(*files):
    said = []
    saved = [SavedFile(Path(name), replace(x, saves=saves), saves[-1], True) for name, x, saves in files]
    merge_saved(None, saved, said.append)
    return said


def test_two_reviewers_disagreements_are_counted():
    assert messages(("b.json", OTHER, (2,)), ("a.json", FIRST, (1,))) == [
        "a.json and b.json disagree on 2 of the beats and 1 of the spans; the latter wins"
    ]


@pytest.mark.parametrize(
    ("later", "saves"), [(OTHER, (1, 2)), (FIRST.relabel(3000, "N").add_span("af", 1000, 5000), (2,))]
)
def test_a_second_thought_or_an_agreement_is_no_disagreement(later, saves):
    assert messages(("a.json", FIRST, (1,)), ("b.json", later, saves)) == []
