import pickle

import numpy as np
import pytest

from ecgsig import Span, Spans

LENGTH = 60


def drawn(rng):
    return Spans(
        Span(str(rng.choice(["af", "vf"])), int(start), int(start + rng.integers(12)))
        for start in rng.integers(LENGTH - 12, size=rng.integers(7))
    )


def samples(spans, *kinds):
    return {i for x in spans if not kinds or x.kind in kinds for i in range(x.start, x.stop)}


@pytest.mark.parametrize("seed", range(50))
def test_spans_behave_as_sets_of_samples(seed):
    rng = np.random.default_rng(seed)
    a, b, at = drawn(rng), drawn(rng), np.arange(LENGTH)
    for kind in ("af", "vf"):
        assert samples(a | b, kind) == samples(a, kind) | samples(b, kind)
        assert np.all(np.diff((a | b).of_kind(kind).bounds.ravel()) > 0)
        assert samples(a - b, kind) == samples(a, kind) - samples(b)
        assert samples(a & b, kind) == samples(a, kind) & samples(b)
        assert samples(a.crop(10, 30), kind) == samples(a, kind) & set(range(10, 30))
    assert a.covered == len(samples(a))
    assert set(at[a.holds(at)]) == samples(a) == samples(Spans.from_mask("x", a.holds(at)))
    assert a.holds(at, at + 3).tolist() == [bool(samples(a) & set(range(i, i + 4))) for i in at]
    for span, (first, stop) in zip(a, a.index_bounds(at[::3]), strict=True):
        assert set(at[::3][first:stop]) == samples([span]) & set(at[::3])


def test_spans_are_a_sorted_tuple_without_empty_ones():
    spans = Spans([Span("vf", 8, 9), Span("af", 5, 5), Span("af", 1, 4)])
    assert spans == (Span("af", 1, 4), Span("vf", 8, 9)) == pickle.loads(pickle.dumps(spans))
    assert spans.shift(2).scale(2) == (Span("af", 6, 12), Span("vf", 20, 22))
    assert len(spans.renamed("x").merged(gap=4)) == 1
    assert len(spans.renamed("x").merged(gap=3)) == 2
