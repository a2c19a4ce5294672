"""The strips that a record in sinus rhythm gives, at model-labelled beats.

Without these, a device whose records have only a diagnosis would never show an ectopic beat.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ecgsig.labelling import label
from ecgsig.spans import Spans
from ecgsig.training.augment import distortions
from ecgsig.training.augment.ectopy import with_ectopy
from ecgsig.training.augment.intervals import Episodes
from ecgsig.training.augment.noise import Recorded
from ecgsig.training.augment.synthesis import synthesise
from ecgsig.training.augment.waves import take_apart
from ecgsig.training.strips import Strip

_SCRIPTS = ("breathing", "breathing", "wenckebach", "fibrillating", "paroxysmal", "atrial", "ventricular")
_SHARE = 0.5  # Of the excerpts, for each of ectopy and a made-up rhythm.
_EXCERPT_S, _MOST_EXCERPTS = 90.0, 6
_CLEAR = 0.9  # The mean confidence of beats that are taken as they were found.


def from_sinus_rhythm(
    strip: Strip, recorded: Recorded, episodes: Episodes, rng: np.random.Generator
) -> Iterator[tuple[str, Strip]]:
    """Each strip with its kind. There are none unless the record is diagnosed as normal and has no marks."""
    if len(strip.truth.positions) or strip.truth.rhythms.of_kind("normal").covered < len(strip.samples):
        return
    for _ in range(min(1 + int(strip.duration_s / _EXCERPT_S), _MOST_EXCERPTS)):
        spoilt, played = rng.random(2) < _SHARE
        if not (spoilt or played):
            continue
        part = _marked(distortions.other_leads(distortions.excerpt(strip, _EXCERPT_S, rng), rng))
        if part is None or (donor := take_apart(part)) is None:
            continue
        if spoilt:
            yield "ectopy", with_ectopy(part, donor, rng)
        if played:
            script, seconds = str(rng.choice(_SCRIPTS)), part.duration_s
            made = synthesise(
                donor, script, seconds=seconds, fs=part.fs, recorded=recorded, rng=rng, episodes=episodes
            )
            yield script, made


def _marked(strip: Strip) -> Strip | None:
    """With the shipped model's beats, if it finds them all clearly normal."""
    beats = label(strip.samples, strip.fs)
    if beats.spans or not len(beats) or np.any(beats.labels != "N") or beats.confidence.mean() < _CLEAR:
        return None
    whole = Spans.from_bounds("marked", [0, len(strip.samples)])
    truth = replace(strip.truth, positions=beats.samples, labels=beats.labels, marked=whole)
    return replace(strip, truth=truth)
