import numpy as np

from ecgsig.features import recurrence
from ecgsig.labelling.analysis import find_beats
from ecgsig.models import load_model
from tests.signals import FS


def test_distances_and_means_equal_the_obvious_ones():
    rng = np.random.default_rng(0)
    points, others = (rng.normal(0, 0.2, (9, count)).astype(np.float32) for count in (20, 50))
    series = rng.random((2, 50)).astype(np.float32)
    same_wave = np.arange(20)[:, None] + [0, 3]
    found = np.array(
        recurrence._among_alike(recurrence._squared_distances(points, others), same_wave, series)
    )
    for point, (start, stop), row in zip(points.T, same_wave, found.T, strict=True):
        squared = np.array([np.sum((point - other) ** 2) for other in others.T])
        squared[start:stop] = 4
        first, _, third = sorted(squared)[:3]
        means = np.average(series, axis=1, weights=np.exp(-2 * squared / (third + 0.01)))
        np.testing.assert_allclose(row, [first, third, squared[series[0] > 0.9].min(), *means], atol=1e-4)


def test_only_candidates_in_doubt_are_looked_at_again(sample_signal):
    piece = find_beats(sample_signal[:, None], FS, load_model())
    changed = np.flatnonzero(piece.candidates["beat_odds"] != piece.candidates["peak_odds"])
    assert np.array_equal(changed, piece.doubtful["row"])
    assert 0 < len(changed) < len(piece.candidates) / 2
    assert np.isfinite(piece.doubtful.stack(recurrence.RECURRENCE)).all()
