"""Excerpts of real sequences of beats, to drive a training patient's waves."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.leads.running import running_mean, shifted
from ecgsig.training.sequences import Atria, BeatSequence

_CONDUCTED_S = (0.25, 2.5)  # Beyond these, the detector added or lost a beat.
_LEAST_BEATS, _MOST_BEATS, _EXCERPT_BEATS = 30, 2000, 240
_BEATS_PER_EXCERPT, _MOST_EXCERPTS = 600, 12


class Episodes(NamedTuple):
    """Each patient's intervals in ``fibrillation`` and in ``flutter``, and excerpts that hold ``ectopy``."""

    fibrillation: Sequence[Floats] = ()
    flutter: Sequence[Floats] = ()
    ectopy: Sequence[BeatSequence] = ()


NO_EPISODES = Episodes()


def episodes_of(sequences: Iterable[BeatSequence]) -> Episodes:
    fibrillation, flutter, ectopy = list[Floats](), list[Floats](), list[BeatSequence]()
    rng = np.random.default_rng(0)
    for sequence in sequences:
        rr_s, labels, atria = sequence
        conducted = (rr_s > _CONDUCTED_S[0]) & (rr_s < _CONDUCTED_S[1])
        conducted &= (labels != "V") & (np.roll(labels, 1) != "V")
        for kind, found in ((Atria.FIBRILLATING, fibrillation), (Atria.FLUTTERING, flutter)):
            if len(some := rr_s[conducted & (atria == kind)]) >= _LEAST_BEATS:
                found.append(np.roll(some, -rng.integers(len(some)))[:_MOST_BEATS].copy())
        known = (labels != "") & (atria != Atria.UNKNOWN) & (rr_s > _CONDUCTED_S[0])
        whole = running_mean(known, 0, _EXCERPT_BEATS) == 1
        whole[-_EXCERPT_BEATS:] = False
        events = (labels != "N") + 8 * (atria != np.roll(atria, 1))  # Changes of rhythm are far rarer.
        merit = whole * np.sqrt(
            np.nan_to_num(running_mean(shifted(events, 2), 0, _EXCERPT_BEATS // 4)).clip(0)
        )
        if merit.any():
            count = min(1 + len(rr_s) // _BEATS_PER_EXCERPT, _MOST_EXCERPTS)
            starts = rng.choice(len(merit), count, p=merit / merit.sum(dtype=float))
            ectopy += [sequence.excerpt(start, start + _EXCERPT_BEATS) for start in starts]
    return Episodes(fibrillation, flutter, ectopy)
