"""The strips that one annotated record gives: itself, distortions, and rhythms played with its beats."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ecgsig.training import distortions
from ecgsig.training.noise import Recorded
from ecgsig.training.rhythms import SCRIPTS
from ecgsig.training.splicing import splice
from ecgsig.training.strips import Strip, log_uniform
from ecgsig.training.synthesis import synthesise
from ecgsig.training.waves import take_apart

# Those with the most variety are played more than once.
_SCRIPTS = (*SCRIPTS, "plain", "atrial", "tachycardic", "mostly_atrial", "fibrillating", *["paced"] * 4)
_SPLICED = ("mostly_atrial", "tachycardic", "plain")
_SYNTHETIC_S, _SPLICED_S = 160.0, 200.0
_SYNTHETIC_HZ = (128.0, 250.0, 360.0, 360.0)
_PACED_S = 70.0  # Paced beats are all alike, so many patients teach more than long strips.
_SHORT_EXCERPTS = 8
# Made-up rhythms are tidier than real ones, and count for less. Glimpses have few beats to make their point.
_WEIGHTS = dict.fromkeys(_SCRIPTS, 0.3) | {"real": 1.0, "glimpse": 3.0}


@dataclass(frozen=True)
class Example:
    """A strip, and what was done to it: ``real``, ``leads``, ``noise``, a rhythm's name, and so on."""

    kind: str
    strip: Strip

    @property
    def weight(self) -> float:
        """How much each of its beats teaches."""
        return _WEIGHTS.get(self.kind, 0.5)


def examples(strip: Strip, name: str, recorded: Recorded, *, augment: bool) -> Iterator[Example]:
    """The same examples on every call, so that training can go through them twice without keeping them."""
    yield Example("real", strip)
    if not augment:
        return
    rng = np.random.default_rng(zlib.crc32(name.encode()))

    def varied(seconds: float) -> Strip:
        part = distortions.excerpt(strip, seconds, rng)
        return distortions.perhaps_humming(
            distortions.other_leads(distortions.other_speed(part, rng), rng), rng
        )

    for _ in range(2):
        yield Example("leads", varied(500))
    for _ in range(2):
        yield Example("noise", distortions.noisy(varied(450), recorded, rng))
    yield Example("faults", distortions.faulty(varied(240), recorded, rng))
    yield Example("faults", distortions.only_noise(varied(120), recorded, rng))
    for _ in range(_SHORT_EXCERPTS):
        yield Example("short", varied(log_uniform(rng, 2, 25)))
        yield Example("glimpse", varied(log_uniform(rng, 0.9, 2.5)))
        yield Example("short", distortions.only_noise(varied(log_uniform(rng, 1.5, 15)), recorded, rng))

    for script in _SPLICED:
        if spliced := splice(strip, script, seconds=min(_SPLICED_S, strip.duration_s), rng=rng):
            yield Example(script, distortions.other_leads(distortions.other_speed(spliced, rng), rng))

    if (donor := take_apart(strip)) is None:
        return
    for script in _SCRIPTS:
        fs = rng.choice(_SYNTHETIC_HZ)
        seconds = min(_PACED_S if script == "paced" else _SYNTHETIC_S, strip.duration_s)
        made = synthesise(donor, script, seconds=seconds, fs=fs, recorded=recorded, rng=rng)
        made = distortions.perhaps_humming(distortions.other_leads(made, rng), rng)
        yield Example(script, distortions.noisy(made, recorded, rng) if rng.random() < 0.1 else made)
        yield Example("short", distortions.excerpt(made, log_uniform(rng, 5, 15), rng))
