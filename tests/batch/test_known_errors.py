"""`evaluate` counts errors that are planted in the sample's beats.

These are the twins of the tests in ``test_evaluation.py`` that read the folders ``ec57`` and ``ec57-runs``.
"""

from collections import Counter

import numpy as np
import pytest

import ecgsig
from ecgsig import Beats, Span
from ecgsig.io import find, write_annotations
from tests.signals import FS

FIVE_MINUTES = 300 * FS


@pytest.fixture(scope="module")
def peaks(sample_signal):
    """The sample's beats played twice, less those within 0.4 s of the last or a second of the join."""
    once = ecgsig.detect_peaks(sample_signal, fs=FS)
    once = once[(np.diff(once, prepend=0) > 0.4 * FS) & (once > FS) & (once < FIVE_MINUTES - FS)]
    return np.concatenate([once, once + FIVE_MINUTES])


@pytest.fixture
def score(tmp_path):
    """Each side is its beats' positions and labels, and its spans."""

    def score(reference, test, **options):
        for annotator, (samples, labels, spans) in {"atr": reference, "test": test}.items():
            beats = Beats(samples, list(labels), np.ones(len(samples)), FS, 2 * FIVE_MINUTES, spans)
            write_annotations(tmp_path / f"a.{annotator}", beats)
        assert not find(tmp_path)  # Annotation files alone are no recordings.
        (tmp_path / "a.hea").write_text(f"a 0 {FS} {2 * FIVE_MINUTES}\n")
        return ecgsig.evaluate(tmp_path, tmp_path, annotator="test", **options).to_dict()["records"]["a"]

    return score


@pytest.mark.parametrize("from_start", [False, True])
def test_every_cell_of_the_matrix(peaks, score, from_start):
    rng = np.random.default_rng(0)
    truth, answers = rng.choice(list("NSVFQO"), (2, len(peaks)))  # O is no beat on that side.
    moved = peaks + rng.integers(-FS // 10, FS // 10, len(peaks))
    found = score(
        (peaks[truth != "O"], truth[truth != "O"], ()),
        (moved[answers != "O"], answers[answers != "O"], ()),
        from_start=from_start,
    )
    scored = (from_start | (peaks > FIVE_MINUTES)) & ((truth != "O") | (answers != "O"))
    truth, answers = truth[scored], answers[scored]
    cells = {(row, column.upper()): n for row, ns in found["matrix"].items() for column, n in ns.items() if n}
    assert cells == Counter(zip(truth, answers, strict=True))
    assert [found["v"][count] for count in ("hits", "actual", "claimed")] == [
        np.sum((truth == "V") & (answers == "V")),
        np.sum(truth == "V"),
        np.sum((answers == "V") & ~np.isin(truth, ["F", "Q"])),
    ]


@pytest.mark.parametrize("kind", ["V", "S"])
def test_runs_of_each_size(peaks, score, kind):
    truth = "xx.xx.xxx.xxxx.xxxxxx.xxxxxxx....."
    given = "xx.x..xxx.xx...xxxxxx.xxxxx...xxx."

    def side(pattern):
        labels = pattern.replace("x", kind).replace(".", "N")
        return (
            peaks,
            (f"N{labels}".ljust(len(peaks) // 2, "N") * 2),
            (),
        )  # The first five minutes do not count.

    assert score(side(truth), side(given))[f"{kind.lower()}_runs"] == {
        "couplet": {"found": 1, "missed": 1, "true": 2, "false": 0},
        "short": {"found": 1, "missed": 1, "true": 2, "false": 1},
        "long": {"found": 1, "missed": 1, "true": 1, "false": 0},
    }


@pytest.mark.parametrize("kind", ["af", "vf"])
def test_episodes(peaks, score, kind):
    def side(*stretches_s):
        return peaks, "N" * len(peaks), [Span(kind, start * FS, stop * FS) for start, stop in stretches_s]

    found = score(
        side((100, 120), (320, 380), (500, 520)), side((10, 20), (330, 340), (370, 390), (550, 560))
    )
    assert found[f"{kind}_episodes"] == {"found": 1, "missed": 1, "true": 2, "false": 1}
    assert (found[kind]["se"], found[kind]["ppv"]) == pytest.approx((20 / 80, 20 / 40), abs=0.001)
