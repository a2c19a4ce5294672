import math

import numpy as np
import pytest

from ecgsig import Beats, Span
from ecgsig.errors import InputError
from ecgsig.scoring import Confusion, Score, compare, compare_spans


def beats(labels, *spans, fs=100, first_s=1):
    """One beat a second; a dot is a second with none."""
    kept = [(second, label) for second, label in enumerate(labels, first_s) if label != "."]
    samples = np.array([second * fs for second, _ in kept], np.int64)
    return Beats(samples, np.array([label for _, label in kept]), np.ones(len(kept)), fs, 400 * fs, spans)


def cells(confusion):
    rows = confusion.to_dict()
    return {row + column: count for row in rows for column, count in rows[row].items() if count}


def test_pairs_misses_and_extras():
    confusion = compare(beats("NVS.N"), beats("NN.VN"), from_start=True)
    assert cells(confusion) == {"Nn": 2, "Vn": 1, "So": 1, "Ov": 1}
    assert confusion.score("QRS") == Score(3, 4, 4)


def test_the_first_five_minutes_are_left_out():
    assert cells(compare(beats("VVNN", first_s=298), beats("NNNN", first_s=298))) == {"Nn": 2}


def test_unreadable_spans_have_their_own_row_and_column():
    reference, test = beats("N.N", Span("unreadable", 150, 250)), beats("NV.", Span("unreadable", 250, 301))
    assert cells(compare(reference, test, from_start=True)) == {"Nn": 1, "Xv": 1, "Nx": 1}


def test_ventricular_fibrillation_is_not_scored():
    reference = beats("NV.N", Span("vf", 150, 350))
    assert cells(compare(reference, beats("N.VN"), from_start=True)) == {"Nn": 2}


def test_beats_inside_the_tests_own_fibrillation_are_discarded():
    test = beats("NVVN", Span("vf", 150, 350))
    assert cells(compare(beats("NV.N"), test, from_start=True)) == {"Nn": 2, "Vo": 1}


def test_fusion_and_unknown_beats_called_v_are_excused():
    confusion = compare(beats("VFQNFQS"), beats("VVVVSSS"), from_start=True)
    assert (confusion.score("V"), confusion.score("S")) == (Score(1, 1, 2), Score(1, 1, 2))


def test_the_test_may_have_another_rate():
    assert cells(compare(beats("NVN"), beats("NVN", fs=257), from_start=True)) == {"Nn": 2, "Vv": 1}


def test_no_beats_at_all():
    confusion = compare(beats(""), beats(""))
    assert confusion == Confusion()
    assert math.isnan(confusion.score("V").f1)


def test_matrices_add_up_to_gross_figures():
    parts = [compare(beats("VVV"), beats(labels), from_start=True) for labels in ("VVV", "VNN")]
    gross = sum(parts, Confusion()).score("V")
    assert (gross.se, gross.ppv, gross.f1) == pytest.approx((4 / 6, 1, 0.8))


def test_a_foreign_label_is_refused():
    with pytest.raises(InputError, match="'L'"):
        compare(beats("L"), beats("N"))


def test_spans_agree_by_duration():
    reference = beats("", Span("af", 0, 31_000), Span("vf", 35_000, 36_000))
    test = beats("", Span("af", 59_000, 61_000), Span("af", 60_000, 64_000), fs=200)
    assert compare_spans(reference, test, "af") == Score(10, 10, 20)
    assert compare_spans(reference, test, "af", from_start=True) == Score(15, 310, 25)
    assert compare_spans(reference, test, "vf") == Score(0, 10, 0)
