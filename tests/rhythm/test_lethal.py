import pytest

from ecgsig.rhythm import vt_spans


@pytest.mark.parametrize(
    ("labels", "rr_ms", "expected"),
    [
        ("", 400, []),
        ("VV", 400, []),
        ("NVVNVVN", 400, []),
        ("NVVVN", 600, [[1, 4]]),
        ("NVVVN", 601, []),
        ("NVFVN", 400, [[1, 4]]),
        ("FFFNFFV", 400, [[4, 7]]),
        ("VVVVSVVV", 400, [[0, 4], [5, 8]]),
        ("VVVVVVVV", [1000, 1000, 400, 400, 400, 1000, 1000], [[2, 6]]),
        ("VVVVVV", [300, 300, 700, 300, 300], [[0, 6]]),
    ],
)
def test_tachycardia_is_three_fast_ventricular_beats(make_beats, labels, rr_ms, expected):
    beats = make_beats(labels, rr_ms)
    assert vt_spans(beats).index_bounds(beats.samples).tolist() == expected


@pytest.mark.parametrize(("kind", "expected"), [("unreadable", 1301), ("vf", 1301), ("af", 2101)])
def test_tachycardia_crosses_no_unknown_beats(make_beats, kind, expected):
    assert vt_spans(make_beats("VVVVV", 400, [(kind, 1400, 1500)])).bounds.tolist() == [[500, expected]]
