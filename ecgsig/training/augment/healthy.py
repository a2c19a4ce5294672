"""The strips that a record in sinus rhythm gives, at the beats that need no model to find.

Without these, a device whose records have only a diagnosis would never show an ectopic beat.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ecgsig.spans import Spans
from ecgsig.training.augment import distortions
from ecgsig.training.augment.ectopy import with_ectopy
from ecgsig.training.augment.episodes import Episodes
from ecgsig.training.augment.noise import Recorded
from ecgsig.training.augment.synthesis import synthesise
from ecgsig.training.augment.waves import is_wide, take_apart
from ecgsig.training.clear_beats import tall_crests
from ecgsig.training.strips import Strip, log_uniform

_SCRIPTS = (
    *("breathing", "breathing", "wenckebach", "fibrillating", "paroxysmal", "atrial", "ventricular"),
    *("recorded", "recorded", "complete_block", "dropping", "pausing"),
)
_BLOCK_SCRIPTS = (
    "plain",
    "intermittent",
    "intermittent",
    "mostly_atrial",
    "recorded",
    "fibrillating",
    "speeding",
)
_BLOCK_COPIES = 10
_SHARE = 0.5  # Of the excerpts, for each of ectopy and a made-up rhythm.
_EXCERPT_S, _MOST_EXCERPTS = 90.0, 6
_FEWEST_BEATS, _LARGEST_STEP = 6, 0.25  # In log RR. Sinus arrhythmia rarely takes a larger one.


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


def from_block(
    strip: Strip, recorded: Recorded, episodes: Episodes, rng: np.random.Generator
) -> Iterator[tuple[str, Strip]]:
    """Minutes of rhythm from a resting ECG whose conducted beat is wide. Few Holter patients have one."""
    if len(strip.truth.positions) or strip.truth.rhythms.of_kind("conducted").covered < len(strip.samples):
        return
    leads = strip.samples.shape[1]
    for _ in range(_BLOCK_COPIES):  # Each in other leads, and a little wider.
        some = replace(strip, samples=strip.samples[:, rng.permutation(leads)[: rng.integers(1, 3)]])
        yield "short", replace(some, fs=some.fs * rng.uniform(0.8, 1))
        if (part := _marked(some)) is None or (donor := take_apart(part)) is None or not is_wide(donor):
            return
        donor = replace(donor, qrst=donor.qrst.stretched(rng.uniform(1, 1.2)))
        script, seconds = str(rng.choice(_BLOCK_SCRIPTS)), log_uniform(rng, 40, 240)
        made = synthesise(
            donor, script, seconds=seconds, fs=250, recorded=recorded, rng=rng, episodes=episodes
        )
        yield "block", made


def _marked(strip: Strip) -> Strip | None:
    """With its beats, if they are all of one shape and none can have been missed or invented."""
    peaks, shape = tall_crests(strip.samples, strip.fs)
    if len(peaks) < _FEWEST_BEATS or np.any(shape != 0):
        return None
    rr, ends = np.diff(peaks), (peaks[0], len(strip.samples) - peaks[-1])
    if np.abs(np.diff(np.log(rr))).max() > _LARGEST_STEP or max(ends) > rr.max() * np.exp(_LARGEST_STEP):
        return None
    whole = Spans.from_bounds("marked", [0, len(strip.samples)])
    return replace(
        strip, truth=replace(strip.truth, positions=peaks, labels=np.full(len(peaks), "N"), marked=whole)
    )
