import numpy as np
import pytest
from dtaidistance import dtw as peer

from ecgsig.dtw import distance_matrix
from ecgsig.templates.distances import distances_to, lead_distances
from ecgsig.templates.matching import SHAPE_LENGTH, UNMATCHED, MatchSettings, match
from ecgsig.templates.windows import centred, sums_by, unit

X = np.linspace(-1, 1, SHAPE_LENGTH)
FORMS = np.array([np.exp(-((X / 0.1) ** 2)), -np.exp(-((X / 0.35) ** 2)), np.sin(4 * X), np.cos(9 * X)])


def shapes_of(kinds, noise=0.01):
    beats = FORMS[kinds].T + np.random.default_rng(0).normal(0, noise, (SHAPE_LENGTH, len(kinds)))
    return unit(centred(beats[None].astype(np.float32)))


def matched(kinds, **options):
    return match(shapes_of(kinds), np.ones((1, len(kinds)), np.float32), MatchSettings(), **options)


def test_each_recurring_shape_has_one_template_and_a_lone_one_has_none():
    kinds = np.random.default_rng(0).permutation([0] * 2000 + [1] * 200 + [2] * 2 + [3])
    assert matched(kinds).nearest.tolist() == np.where(kinds == 3, UNMATCHED, kinds).tolist()


def test_known_templates_are_joined_even_by_a_lone_beat():
    found = matched(np.array([0, 0, 3, 0]), known=shapes_of([3, 1]))
    assert (found.nearest.tolist(), found.shapes.shape[2]) == ([2, 2, 0, 2], 3)


def test_noise_raises_the_threshold():
    shapes, weight = shapes_of([0] * 200, noise=0.06), np.ones((1, 200), np.float32)
    found = match(shapes, weight, MatchSettings())
    nearest = found.distances.min(axis=0)
    assert np.array_equal(found.nearest != UNMATCHED, nearest <= found.threshold)
    assert np.mean(nearest <= found.threshold) > 0.5 > np.mean(nearest <= MatchSettings().threshold)


def test_the_distance_is_dtaidistances_weighted_over_the_leads_that_both_show():
    rng = np.random.default_rng(0)
    shapes, templates = (unit(rng.normal(size=(2, SHAPE_LENGTH, n)).astype(np.float32)) for n in (4, 3))
    weight, templates[1, :, 2] = np.array([[0.2, 1, 0, 0.5], [0.8, 0, 1, 0.5]], np.float32), 0
    found = distances_to(templates, shapes, weight, 2)
    for template, beat in np.ndindex(3, 4):
        pairs = zip(shapes[..., beat].astype(float), templates[..., template].astype(float), strict=True)
        squared, shown = (
            [peer.distance(*x, window=3) ** 2 for x in pairs],
            weight[:, beat] * [1, template < 2],
        )
        expected = np.sqrt(np.average(squared, weights=shown)) if shown.any() else np.inf
        assert found[template, beat] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("beats", "radius"), [(1, 0), (16, 2), (71, 4), (5, 100)])
def test_the_distances_in_each_lead_are_the_librarys(beats, radius):
    rng = np.random.default_rng(0)
    shapes, templates = (rng.normal(size=(2, 27, n)).astype(np.float32) for n in (beats, 3))
    for others in (templates, shapes):
        expected = [distance_matrix(y.T, x.T, radius=radius) for x, y in zip(shapes, others, strict=True)]
        assert np.array_equal(lead_distances(shapes, others, radius), expected)


def test_sums_by_group_equal_the_obvious_ones():
    rng = np.random.default_rng(0)
    values, group = rng.normal(size=(2, 3, 40)), rng.integers(5, size=40)
    assert sums_by(values, group, 6) == pytest.approx(values @ (group[:, None] == range(6)), abs=1e-5)
