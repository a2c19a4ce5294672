"""Real RR intervals of atrial fibrillation and flutter, to drive made-up rhythms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecgsig import io
from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.paths import PathLike, as_path

_NOTES = {"(AFIB": False, "(AFL": True}
_POSSIBLE_S = (0.25, 2.5)  # Beyond these, the detector added or lost a beat.
_LEAST_BEATS = 30
_UNSTATED_FS = 250.0  # WFDB's rate for a record that states none.


class Episode(NamedTuple):
    rr_s: Floats
    flutter: bool


Episodes = Sequence[Episode]


def read_episodes(folder: PathLike) -> list[Episode]:
    """Each record's fibrillation, and its flutter, from beats in ``.qrs`` and rhythms in ``.atr`` files."""
    episodes = []
    for path in sorted(as_path(folder).glob("*.qrs")):
        beats, rhythms = (
            io.read_annotations(path.with_suffix(""), x, fs=_UNSTATED_FS) for x in ("qrs", "atr")
        )
        notes = np.array(["", *(note.strip("\0 ") for note in rhythms.notes)])
        rhythm = notes[np.searchsorted(rhythms.samples, beats.samples[:-1], side="right")]
        rr_s = np.diff(beats.samples) / _UNSTATED_FS
        possible = (rr_s > _POSSIBLE_S[0]) & (rr_s < _POSSIBLE_S[1])
        episodes += [Episode(rr_s[possible & (rhythm == note)], flutter) for note, flutter in _NOTES.items()]
    if not (episodes := [x for x in episodes if len(x.rr_s) >= _LEAST_BEATS]):
        raise ReadError(f"{folder} holds no .qrs file of beats whose .atr file marks atrial fibrillation")
    return episodes
