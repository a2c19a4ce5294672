import numpy as np
from dtaidistance import dtw as peer

from ecgsig.features.class_templates import TemplateSettings, learn_templates, scaled
from tests.features.tables import table_of

SETTINGS = TemplateSettings(per_class=2)
X = np.linspace(-1, 1, SETTINGS.length)
SHAPES = scaled(
    np.array([np.exp(-((X / 0.1) ** 2)), -np.exp(-((X / 0.1) ** 2)), np.cos(3 * X), np.sin(3 * X)])
)


def noisy_beats():
    rng = np.random.default_rng(0)
    return (SHAPES.repeat(30, axis=0) + rng.normal(0, 0.04, (120, len(X)))).astype(np.float32)


def test_templates_recover_the_shapes_of_each_class():
    templates = learn_templates(noisy_beats(), np.repeat(["N", "V"], 60), SETTINGS)
    assert templates.names == ["n1", "n2", "v1", "v2"]
    apart = np.sqrt(((templates.shapes[:, None] - SHAPES) ** 2).mean(axis=2))
    assert sorted(apart.argmin(axis=1)[:2]) == [0, 1]
    assert sorted(apart.argmin(axis=1)[2:]) == [2, 3]
    assert apart.min(axis=1).max() < SETTINGS.threshold


def test_the_similarity_vector_is_dtaidistances_distance_thresholded():
    beats = noisy_beats()
    templates = learn_templates(beats, np.repeat(["N", "V"], 60), SETTINGS)
    columns = table_of(windows=beats.T[None], templates=templates, template_settings=SETTINGS)
    expected = np.array(
        [
            [
                peer.distance_fast(x, y, window=SETTINGS.radius + 1, use_pruning=False)
                for x in beats.astype(float)
            ]
            for y in templates.shapes.astype(float)
        ]
    ) / np.sqrt(len(X))
    bits = np.array([columns[f"matches_{name}"][0] for name in templates.names])
    assert np.array_equal(bits, expected <= 0.06)
    assert 0.1 < bits.mean() < 0.5
    assert np.allclose(columns["nearest_pvc"][0], expected[2:].min(axis=0), rtol=1e-4)
