"""Brief attacks: a few seconds of one lead of a real lethal rhythm, taken out of its context."""

import zlib
from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy import signal

import ecgsig
from benchmarks.databases import DATA
from ecgsig import Model, Record, Spans

FS = 250  # Of VFDB and CUDB.
EXCERPTS, EXCERPT_S, BURST_S = 6, 6, 3
EARLY_S = 30  # Later in an episode come shocks and chest compressions.
HOST_S, SILENCE_S = (600, 640), 30
SIZES, HISS, DRIFT = (0.6, 2.0), 0.003, 0.0003  # In the host's range, and in the excerpt's.


def brief_attacks(record: Record, lethal: Spans, model: Model) -> Iterator[tuple[str, float, float]]:
    """For each setting: its row's name, how many excerpts are marked, and how many there are."""
    rng = np.random.default_rng(zlib.crc32(record.name.encode()))
    episodes, length = [x for x in lethal if x.stop - x.start > (EXCERPT_S + 1) * FS], EXCERPT_S * FS
    marked = []
    for _ in range(EXCERPTS if episodes else 0):
        episode = episodes[rng.integers(len(episodes))]
        start = rng.integers(episode.start, min(episode.stop - length, episode.start + EARLY_S * FS))
        excerpt = record.read(start, start + length)[:, rng.integers(len(record.leads))]
        if np.isfinite(excerpt).all():
            excerpt = signal.detrend(excerpt)
            marked.append(_marked(excerpt / np.ptp(excerpt), model, rng))
    for row in marked[0] if marked else ():
        yield f"VFDB and CUDB, {row}", sum(x[row] for x in marked), len(marked)


def _marked(excerpt: np.ndarray, model: Model, rng: np.random.Generator) -> dict[str, bool]:
    amid, middle = _sinus_rhythm().copy(), len(_sinus_rhythm()) // 2
    amid[middle : middle + BURST_S * FS] = excerpt[: BURST_S * FS] * rng.uniform(*SIZES)
    silence = rng.normal(0, DRIFT, SILENCE_S * FS).cumsum() + rng.normal(0, HISS, SILENCE_S * FS)
    alone, burst, after = (
        ecgsig.label(x, FS, model=model) for x in (excerpt, amid, np.append(silence, excerpt))
    )
    return {
        f"{EXCERPT_S} s attacks marked `vf` or `vt` on their own": bool(alone.spans_of("vf", "vt")),
        f"{BURST_S} s ones, amid sinus rhythm": bool(
            burst.spans_of("vf", "vt").holds(middle, middle + BURST_S * FS)
        ),
        f"{EXCERPT_S} s ones, after a silence": bool(
            after.spans_of("vf", "vt").holds(len(silence), after.length)
        ),
        "that silence marked `asystole`": bool(after.spans_of("asystole")),
    }


@cache
def _sinus_rhythm() -> np.ndarray:
    record = ecgsig.read(min((DATA / "nsrdb").glob("*.hea")))
    lead = record.read(*(round(x * record.fs) for x in HOST_S))[:, 0]
    lead = signal.resample_poly(lead - np.median(lead), FS, round(record.fs))
    return lead / np.ptp(lead)
