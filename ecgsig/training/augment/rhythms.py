"""Made-up rhythms: when each beat falls and where it comes from.

The public databases hold few patients with pacemakers, atrial fibrillation, long atrial runs, pauses, or very
slow or fast hearts. These scripts are played with a training patient's own beats, in `synthesis`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Literal, NamedTuple, cast

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.training.augment.episodes import NO_EPISODES, Episodes
from ecgsig.training.sequences import Atria as Recorded
from ecgsig.training.strips import log_uniform

Atria = Literal["sinus", "ectopic", "junctional", "paced", "silent", "fibrillating", "fluttering"]
Ventricles = Literal[
    "conducted", "blocked", "ectopic", "fused", "paced", "paced_fusion", "uncaptured", "none"
]


class Cycle(NamedTuple):
    """One cycle. ``blocked`` is a conducted beat with a bundle-branch block that the others lack.

    ``uncaptured`` is a pacemaker's spike that no beat follows. ``delay_s`` is how much longer than usual its
    P wave takes to reach the ventricles.
    """

    rr_s: float
    atria: Atria = "sinus"
    ventricles: Ventricles = "conducted"
    delay_s: float = 0.0

    @property
    def is_beat(self) -> bool:
        return self.ventricles not in ("uncaptured", "none")

    @property
    def label(self) -> str:
        if self.ventricles in ("conducted", "blocked"):
            return "S" if self.atria in ("ectopic", "junctional") else "N"
        return {"ectopic": "V", "fused": "F", "paced": "Q", "paced_fusion": "Q"}[self.ventricles]


@dataclass
class _Sinus:
    """A sinus node that drifts, follows the breath, and now and then speeds up for a while."""

    rng: np.random.Generator
    base_s: float
    breathing: float
    drift: float = 0.0
    phase: float = 0.0
    effort: float = 0.0
    aim: float = 0.0

    @classmethod
    def drawn(cls, rng: np.random.Generator, low_s: float, high_s: float) -> "_Sinus":
        base_s = log_uniform(rng, low_s, high_s)
        return cls(rng, base_s, log_uniform(rng, 0.004, 0.16) * min(base_s, 1) ** 1.5)

    def next_s(self) -> float:
        self.drift = 0.97 * self.drift + self.rng.normal(0, 0.003 + 0.15 * self.breathing)
        if self.rng.random() < (0.03 if self.aim else 0.003):
            self.aim = 0.0 if self.aim else self.rng.uniform(0.1, 0.5)
        self.effort += 0.1 * (self.aim - self.effort)
        self.phase += self.base_s * self.rng.uniform(0.9, 2.1)
        wobble = self.breathing * (np.sin(self.phase) + self.rng.normal(0, 0.35))
        return max(0.24, float(self.base_s * np.exp(self.drift + wobble - self.effort)))


def _plain(rng: np.random.Generator) -> Iterator[Cycle]:
    """Sinus rhythm from 25 to 250 a minute, perhaps with dropped beats and pauses."""
    sinus = _Sinus.drawn(rng, *((0.24, 2.4) if rng.random() < 0.6 else (0.6, 1.3)))
    dropping = rng.choice([0, 0, 0.01, 0.04, 0.12]) * (sinus.base_s > 0.5)
    spells = rng.random() < 0.4  # Whether a dropped beat starts a spell in which every second one is dropped.
    while True:
        yield Cycle(sinus.next_s())
        if rng.random() >= dropping:
            continue
        if spells or rng.random() < 0.4:
            for _ in range(rng.geometric(0.08 if spells else 1)):
                yield from (Cycle(sinus.next_s(), ventricles="none"), Cycle(sinus.next_s()))
        else:
            yield Cycle(sinus.next_s() * rng.uniform(1.4, 2.2) if rng.random() < 0.8 else rng.uniform(3, 10))


def _breathing(rng: np.random.Generator) -> Iterator[Cycle]:
    """The sinus arrhythmia of the young and fit. The heart speeds up by degrees and slows down at once."""
    base_s, depth, breath_s = log_uniform(rng, 0.6, 1.35), rng.uniform(0.06, 0.3), log_uniform(rng, 3, 12)
    skew, unevenness, phase, drift = rng.uniform(0, 0.9), rng.uniform(0.05, 0.4), 0.0, 0.0
    while True:
        length_s, swing = np.array([breath_s, depth]) * np.exp(rng.normal(0, unevenness, 2))
        while phase < 2 * np.pi:
            drift = 0.9 * drift + rng.normal(0, 0.12 * depth)
            wobble = min(swing, 0.35) * (np.sin(phase + skew * np.sin(phase)) + rng.normal(0, 0.12))
            yield Cycle(rr_s := float(base_s * np.exp(drift + wobble)))
            phase += 2 * np.pi * rr_s / length_s
        phase %= 2 * np.pi


def _wenckebach(rng: np.random.Generator) -> Iterator[Cycle]:
    """Each P wave takes longer than the last until one is blocked, so beats come in groups that speed up."""
    sinus, size, most_s = _Sinus.drawn(rng, 0.5, 1.0), log_uniform(rng, 1, 7), rng.uniform(0.1, 0.32)
    sinus.breathing, least_s, delay_s = min(sinus.breathing, 0.04), rng.uniform(0, 0.1), 0.0
    calm_mean = rng.choice([1, 1, 20])
    while True:
        count = 1 + rng.poisson(size)
        steps_s = least_s + most_s * (1 - rng.uniform(0.4, 0.8) ** np.arange(count))
        for next_s in (*[least_s] * (rng.geometric(1 / calm_mean) - 1), *steps_s):
            yield Cycle(sinus.next_s() + next_s - delay_s, delay_s=next_s)
            delay_s = next_s
        yield Cycle(sinus.next_s(), ventricles="none", delay_s=delay_s)


def _dropping(rng: np.random.Generator) -> Iterator[Cycle]:
    """P waves that are blocked without warning: singly, or every second one, or two of three."""
    sinus, delay_s = _Sinus.drawn(rng, 0.5, 1.1), rng.choice([0, rng.uniform(0, 0.15)])
    sinus.breathing, blocked = min(sinus.breathing, 0.05), 1 + (rng.random() < 0.12)
    spell_mean, between_mean = rng.choice([1, 6, 1000]), log_uniform(rng, 2, 20)
    while True:
        for _ in range(rng.geometric(1 / spell_mean)):
            hurry = rng.uniform(0.93, 1)  # The sinus node is a little quicker after a beat.
            for _ in range(blocked):
                yield Cycle(sinus.next_s() * hurry, ventricles="none", delay_s=delay_s)
            yield Cycle(sinus.next_s(), delay_s=delay_s)
        for _ in range(rng.geometric(1 / between_mean)):
            yield Cycle(sinus.next_s(), delay_s=delay_s)


def _pausing(rng: np.random.Generator) -> Iterator[Cycle]:
    """No block: the sinus node skips a beat, or an atrial one comes too early to be conducted."""
    sinus, between_mean, is_ectopic = _Sinus.drawn(rng, 0.6, 1.3), log_uniform(rng, 1, 12), rng.random() < 0.6
    coupling_s = sinus.base_s * rng.uniform(0.4, 0.65)
    while True:
        for _ in range(rng.geometric(1 / between_mean) - 1):
            yield Cycle(sinus.next_s())
        if is_ectopic:
            yield Cycle(coupling_s * np.exp(rng.normal(0, 0.05)), "ectopic", "none")
        yield Cycle(sinus.next_s() * (rng.uniform(1, 1.25) if is_ectopic else rng.uniform(1.6, 2.3)))


def _junctional(rng: np.random.Generator) -> Iterator[Cycle]:
    """The junction takes over, with no P wave before its beats: after a pause, or by outrunning the sinus."""
    sinus = _Sinus.drawn(rng, 0.65, 1.2)
    own_s = sinus.base_s * (rng.uniform(1.2, 1.7) if rng.random() < 0.65 else rng.uniform(0.65, 0.9))
    run_mean = log_uniform(rng, 1, 10)
    while True:
        for _ in range(rng.geometric(1 / (6 * run_mean))):
            yield Cycle(sinus.next_s())
        for _ in range(rng.geometric(1 / run_mean)):
            yield Cycle(own_s * np.exp(rng.normal(0, 0.025)), "junctional")


def _racing(rng: np.random.Generator) -> Iterator[Cycle]:
    """A narrow tachycardia that is all there is, which must pass neither for flutter nor for a machine."""
    return map(Cycle, iter(_Sinus.drawn(rng, 0.24, 0.5).next_s, None))


def _wide_at_times(rng: np.random.Generator) -> Iterator[Cycle]:
    """Sinus rhythm with spells of wide beats: a bundle-branch block, or the ventricles' own rhythm."""
    sinus, own_rhythm = _Sinus.drawn(rng, 0.6, 1.3), rng.random() < 0.5
    while True:
        for _ in range(round(log_uniform(rng, 30, 120))):
            yield Cycle(sinus.next_s())
        own_s = sinus.base_s * rng.uniform(0.7, 1.3)
        for _ in range(round(log_uniform(rng, 4, 40))):
            if own_rhythm:
                yield Cycle(own_s * np.exp(rng.normal(0, 0.03)), "silent", "ectopic")
            else:
                yield Cycle(sinus.next_s(), "sinus", "blocked")


def _intermittent(rng: np.random.Generator) -> Iterator[Cycle]:
    """A bundle-branch block that lets up now and then: as the heart slows, or in 2:1 block."""
    sinus, slowing, halved = _Sinus.drawn(rng, 0.55, 1.1), rng.uniform(1, 1.3), rng.random() < 0.3
    while True:
        for _ in range(round(log_uniform(rng, 15, 200))):
            yield Cycle(sinus.next_s(), "sinus", "blocked")
        for _ in range(round(log_uniform(rng, 3, 60))):
            yield from [Cycle(sinus.next_s(), ventricles="none")] * halved
            yield Cycle(sinus.next_s() * (1 if halved else slowing))


def _atrial(rng: np.random.Generator) -> Iterator[Cycle]:
    """Premature atrial beats: single, in bigeminy that is barely early, and in runs."""
    sinus = _Sinus.drawn(rng, 0.6, 1.4)
    run_mean, between_mean = ((1, 1.02), (1, 2), (1.3, 12), (3, 20))[rng.integers(4)]
    share = rng.uniform(0.55, 0.92) if run_mean == 1 else rng.uniform(0.42, 0.78)
    if share > 0.8:
        sinus.breathing = min(sinus.breathing, 0.02)
    return _atrial_runs(rng, sinus, max(0.3, sinus.base_s * share), run_mean, between_mean)


def _tachycardic(rng: np.random.Generator) -> Iterator[Cycle]:
    """Attacks of supraventricular tachycardia, which start and stop at once, as the sinus node never does."""
    sinus, run_mean = _Sinus.drawn(rng, 0.55, 1.2), log_uniform(rng, 12, 70)
    coupling_s = np.clip(sinus.base_s * rng.uniform(0.45, 0.72), 0.3, 0.6)
    return _atrial_runs(rng, sinus, coupling_s, run_mean, run_mean * log_uniform(rng, 0.8, 2.5))


def _mostly_atrial(rng: np.random.Generator) -> Iterator[Cycle]:
    """A slow or sick sinus node, whose beats are outnumbered by short atrial runs."""
    sinus = _Sinus.drawn(rng, 0.9, 2.4)
    coupling_s = min(sinus.base_s * rng.uniform(0.45, 0.75), rng.uniform(0.5, 1.0))
    return _atrial_runs(rng, sinus, coupling_s, log_uniform(rng, 1.5, 10), log_uniform(rng, 1, 2.5))


def _atrial_runs(
    rng: np.random.Generator, sinus: _Sinus, coupling_s: float, run_mean: float, between_mean: float
) -> Iterator[Cycle]:
    jitter = log_uniform(rng, 0.012, 0.08) * min(1, 4 * (1 - coupling_s / sinus.base_s))
    recovery = rng.uniform(1.0, 1.25)
    while True:
        for _ in range(rng.geometric(1 / between_mean) - 1):
            yield Cycle(sinus.next_s())
        pace = np.exp(sinus.drift - sinus.effort)
        for _ in range(rng.geometric(1 / run_mean)):
            yield Cycle(max(0.27, coupling_s * pace * np.exp(rng.normal(0, jitter))), "ectopic")
        yield Cycle(sinus.next_s() * recovery * (rng.uniform(1.2, 2.5) if rng.random() < 0.03 else 1))


def _ventricular(rng: np.random.Generator) -> Iterator[Cycle]:
    """Premature ventricular beats: single, interpolated, in long bigeminy, and in runs."""
    sinus = _Sinus.drawn(rng, 0.5, 1.5)
    coupling_s = max(0.36, min(sinus.base_s * rng.uniform(0.45, 0.85), 0.8))
    run_mean = rng.choice([1, 1, 1, 1.5, 6, 15])
    run_s = coupling_s * rng.uniform(0.6, 1)
    between_mean = rng.choice([1, 1.05, 2, 10]) if run_mean == 1 else run_mean * rng.uniform(2, 6)
    interpolated = run_mean == 1 and sinus.base_s > 0.95 and rng.random() < 0.4
    fusing = rng.choice([0, 0, 0.25])
    while True:
        if rng.random() < fusing:
            yield from (Cycle(sinus.next_s() * rng.uniform(0.92, 1), "sinus", "fused"), Cycle(sinus.next_s()))
            continue
        early_s = min(coupling_s, 0.5 * sinus.base_s) if interpolated else coupling_s
        yield Cycle(early_s * np.exp(rng.normal(0, 0.04)), "silent", "ectopic")
        for _ in range(rng.geometric(1 / run_mean) - 1):
            yield Cycle(max(0.29, run_s) * np.exp(rng.normal(0, 0.05)), "silent", "ectopic")
        yield Cycle(max(0.35, (1.08 if interpolated else 2) * sinus.next_s() - early_s))
        for _ in range(rng.geometric(1 / between_mean) - 1 + interpolated):
            yield Cycle(sinus.next_s())


def _fusing(rng: np.random.Generator) -> Iterator[Cycle]:
    """A ventricular focus that fires about when the sinus beat is due, and so often merges with it."""
    sinus, between_mean = _Sinus.drawn(rng, 0.5, 1.0), log_uniform(rng, 1.2, 10)
    while True:
        for _ in range(rng.geometric(1 / between_mean) - 1):
            yield Cycle(sinus.next_s())
        fused = rng.random() < 0.65
        early_s = rng.uniform(0, 0.04) if fused else rng.uniform(0.05, 0.14)
        yield Cycle(sinus.next_s() - early_s, *(("sinus", "fused") if fused else ("silent", "ectopic")))
        yield Cycle(sinus.next_s() + early_s)


def _sustained(rng: np.random.Generator) -> Iterator[Cycle]:
    """A ventricular tachycardia or escape rhythm that outnumbers the sinus beats, or is all there is."""
    sinus, jitter = _Sinus.drawn(rng, 0.55, 1.2), log_uniform(rng, 0.005, 0.05)
    own_s = log_uniform(rng, 0.28, 0.6) if rng.random() < 0.7 else log_uniform(rng, 0.6, 2.0)
    alone = rng.random() < 0.35
    while True:
        for _ in range(0 if alone else round(log_uniform(rng, 5, 80))):
            yield Cycle(sinus.next_s())
        for _ in range(round(log_uniform(rng, 40, 500) * min(1, 0.5 / own_s))):
            yield Cycle(own_s * np.exp(rng.normal(0, jitter)), "silent", "ectopic")


def _idioventricular(rng: np.random.Generator) -> Iterator[Cycle]:
    """One ventricular focus at any rate, with no other beat to compare it with."""
    own_s, jitter = log_uniform(rng, 0.3, 1.7), log_uniform(rng, 0.002, 0.04)
    while True:
        yield Cycle(own_s * np.exp(rng.normal(0, jitter)), "silent", "ectopic")


def _recurring(rng: np.random.Generator) -> Iterator[Cycle]:
    """Lone premature beats, and then their focus takes over for good."""
    own_s, jitter = log_uniform(rng, 0.3, 0.62), log_uniform(rng, 0.002, 0.04)
    yield from islice(_ventricular(rng), round(log_uniform(rng, 20, 120)))
    while True:
        yield Cycle(own_s * np.exp(rng.normal(0, jitter)), "silent", "ectopic")


def _escaping(rng: np.random.Generator) -> Iterator[Cycle]:
    """The sinus node stops for good, and the junction keeps a slow rhythm with the patient's own complex."""
    sinus, own_s, jitter = (
        _Sinus.drawn(rng, 0.6, 1.2),
        log_uniform(rng, 1.05, 2.1),
        log_uniform(rng, 0.002, 0.04),
    )
    for _ in range(round(log_uniform(rng, 8, 70))):
        yield Cycle(sinus.next_s())
    while True:
        yield Cycle(own_s * np.exp(rng.normal(0, jitter)), "junctional")


def _speeding(rng: np.random.Generator) -> Iterator[Cycle]:
    """From rest to a lasting tachycardia with the same complex, by degrees or at once."""
    sinus, fast_s, pace = _Sinus.drawn(rng, 0.6, 1.1), log_uniform(rng, 0.33, 0.52), log_uniform(rng, 0.03, 1)
    for _ in range(round(log_uniform(rng, 10, 70))):
        yield Cycle(rr_s := sinus.next_s())
    while True:
        rr_s += pace * (fast_s - rr_s)
        yield Cycle(rr_s * np.exp(rng.normal(0, 0.008)), "ectopic" if pace > 0.5 else "sinus")


def _bursts(rng: np.random.Generator) -> Iterator[Cycle]:
    """Short, fast ventricular runs amid sinus rhythm or atrial fibrillation."""
    between = (
        _fibrillating(rng, NO_EPISODES, 0)
        if rng.random() < 0.3
        else map(Cycle, iter(_Sinus.drawn(rng, 0.5, 1.1).next_s, None))
    )
    while True:
        yield from islice(between, round(log_uniform(rng, 8, 60)))
        run_s, jitter = log_uniform(rng, 0.24, 0.52), log_uniform(rng, 0.02, 0.12)
        yield Cycle(max(run_s, rng.uniform(0.35, 0.55)), "silent", "ectopic")
        for _ in range(round(log_uniform(rng, 2, 14))):
            yield Cycle(max(0.22, run_s * np.exp(rng.normal(0, jitter))), "silent", "ectopic")
        after = next(between)
        yield after._replace(rr_s=after.rr_s * rng.uniform(1, 1.6))


def _fibrillating(
    rng: np.random.Generator, episodes: Episodes, flutter_share: float = 0.3
) -> Iterator[Cycle]:
    """Atrial fibrillation or flutter throughout, perhaps with ventricular beats."""
    flutter, ventricular = rng.random() < flutter_share, rng.choice([0, 0.02, 0.15])
    atria: Atria = "fluttering" if flutter else "fibrillating"
    for rr_s in _conducted_s(rng, episodes.flutter if flutter else episodes.fibrillation, flutter):
        if rng.random() < ventricular:
            yield Cycle(float(np.clip(rr_s * rng.uniform(0.55, 0.8), 0.3, 0.7)), atria, "ectopic")
        yield Cycle(rr_s, atria)


def _conducted_s(rng: np.random.Generator, recorded: Sequence[Floats], flutter: bool) -> Iterator[float]:
    """The intervals of a real patient, a little faster or slower, or else made-up ones."""
    if recorded and rng.random() < (0.4 if flutter else 0.85):
        rr_s = recorded[int(rng.integers(len(recorded)))]
        yield from cycle(np.roll(rr_s, -rng.integers(len(rr_s))) * log_uniform(rng, 0.9, 1.3))
    wave_s, conduction = rng.uniform(0.19, 0.26), rng.dirichlet([0.6, 0.3, 0.6])
    mean_s, scatter = log_uniform(rng, 0.42, 1.4), rng.uniform(0.14, 0.42)
    while flutter:  # Every second, third or fourth wave gets through.
        yield wave_s * rng.choice([2, 3, 4], p=conduction) + rng.normal(0, 0.012)
    while True:
        yield 0.25 + (mean_s - 0.25) * np.exp(rng.normal(0, scatter))


def _paroxysmal(rng: np.random.Generator, episodes: Episodes) -> Iterator[Cycle]:
    """Attacks of fibrillation from ten beats long, which start early and end in a pause."""
    attack, between = _fibrillating(rng, episodes, 0.1), (_atrial if rng.random() < 0.3 else _breathing)(rng)
    if rng.random() < 0.5:
        between = map(Cycle, iter(_Sinus.drawn(rng, 0.65, 1.2).next_s, None))
    while True:
        yield from islice(between, round(log_uniform(rng, 6, 50)))
        first = next(attack)
        yield first._replace(rr_s=min(first.rr_s, rng.uniform(0.4, 0.6)))
        yield from islice(attack, round(log_uniform(rng, 10, 70)))
        yield Cycle(rng.uniform(0.9, 1.8))


def _recorded(rng: np.random.Generator, episodes: Episodes) -> Iterator[Cycle]:
    """A real patient's ectopy, beat for beat."""
    if not episodes.ectopy:
        yield from _atrial(rng)
    excerpt = episodes.ectopy[int(rng.integers(len(episodes.ectopy)))]
    for rr_s, label, state in cycle(zip(*excerpt, strict=True)):
        atria: Atria = "silent" if label == "V" else "ectopic" if label == "S" else "sinus"
        atria = "fibrillating" if state >= Recorded.FIBRILLATING else atria
        yield Cycle(float(rr_s + rng.normal(0, 0.002)), atria, "ectopic" if label == "V" else "conducted")


def _standstill(rng: np.random.Generator) -> Iterator[Cycle]:
    """For seconds at a time no P wave is conducted, and nothing escapes."""
    sinus = _Sinus.drawn(rng, 0.55, 1.1)
    while True:
        for ventricles, least, most in (("conducted", 10, 45), ("none", 5, 35)):
            for _ in range(round(log_uniform(rng, least, most))):
                yield Cycle(sinus.next_s(), "sinus", cast(Ventricles, ventricles))


def _complete_block(rng: np.random.Generator) -> Iterator[Cycle]:
    """A slow escape rhythm, narrow or wide, which the P waves outnumber."""
    own_s, jitter = log_uniform(rng, 1.2, 2.7), log_uniform(rng, 0.002, 0.03)
    ventricles: Ventricles = "ectopic" if rng.random() < 0.6 else "conducted"
    while True:
        yield Cycle(own_s * np.exp(rng.normal(0, jitter)), "silent", ventricles)


def _paced(rng: np.random.Generator) -> Iterator[Cycle]:
    """A pacemaker at a fixed rate or following the atria, which stands by when the heart beats first."""
    escape_s, jitter = rng.uniform(0.66, 1.1), log_uniform(rng, 0.003, 0.04)
    sinus = _Sinus.drawn(rng, 0.65, 1.1) if rng.random() < 0.12 else None
    atria: Atria = "fibrillating" if sinus is None and rng.random() < 0.4 else "silent"
    atria = "paced" if sinus is None and rng.random() < 0.4 else atria
    own, ventricular, failing = rng.choice([0, 0.02, 0.1]), rng.choice([0, 0.02, 0.08]), rng.random() < 0.3
    run_mean = rng.choice([1, 5])
    while True:
        if failing and rng.random() < 0.04:
            yield from [Cycle(escape_s, atria, "uncaptured")] * round(log_uniform(rng, 1, 20))
        if sinus is None:
            yield Cycle(escape_s * np.exp(rng.normal(0, jitter)), atria, "paced")
        else:
            yield Cycle(sinus.next_s(), "sinus", "paced")
        if rng.random() < ventricular:
            yield Cycle(escape_s * rng.uniform(0.5, 0.8), atria, "ectopic")
            yield from [Cycle(rng.uniform(0.3, 0.55), atria, "ectopic")] * (rng.geometric(1 / run_mean) - 1)
        elif rng.random() < own:
            for _ in range(rng.geometric(0.3)):
                share = rng.uniform(0.6 if atria == "fibrillating" else 0.9, 0.98)
                yield Cycle(escape_s * share, atria if atria == "fibrillating" else "sinus")


def _losing_capture(rng: np.random.Generator) -> Iterator[Cycle]:
    """A heart that depends on its pacemaker, whose spikes go on in vain for seconds at a time."""
    escape_s, atria = rng.uniform(0.66, 1.1), rng.choice(["silent", "silent", "paced"])
    while True:
        yield from [Cycle(escape_s, atria, "paced")] * round(log_uniform(rng, 6, 30))
        yield from [Cycle(escape_s, atria, "uncaptured")] * round(log_uniform(rng, 3, 25))


def _competing(rng: np.random.Generator) -> Iterator[Cycle]:
    """A pacemaker at about the sinus rate. Spells of its beats, the heart's own, and their fusions."""
    escape_s, spell_mean = rng.uniform(0.7, 1.05), log_uniform(rng, 2, 15)
    spells = (
        Cycle(escape_s, "silent", "paced"),
        Cycle(escape_s, "sinus", "paced_fusion"),
        Cycle(0.95 * escape_s),
    )
    while True:
        cycle = spells[rng.choice(len(spells), p=(0.5, 0.3, 0.2))]
        for _ in range(rng.geometric(1 / spell_mean)):
            yield cycle._replace(rr_s=cycle.rr_s * np.exp(rng.normal(0, 0.01)))


def _atrial_paced(rng: np.random.Generator) -> Iterator[Cycle]:
    """A pacemaker in the atria alone, whose beats are conducted and so count as normal."""
    escape_s, ventricular = rng.uniform(0.66, 1.1), rng.choice([0, 0.05])
    while True:
        yield Cycle(escape_s * np.exp(rng.normal(0, 0.004)), "paced")
        if rng.random() < ventricular:
            yield Cycle(escape_s * rng.uniform(0.5, 0.8), "silent", "ectopic")


def _vainly_paced(rng: np.random.Generator) -> Iterator[Cycle]:
    """A slow heart, and a pacemaker that neither senses nor captures it."""
    sinus, escape_s = _Sinus.drawn(rng, 0.8, 1.8), rng.uniform(0.66, 1.1)
    beat_s, spike_s = sinus.next_s(), rng.uniform(0, escape_s)
    while True:
        yield Cycle(beat_s) if beat_s < spike_s else Cycle(spike_s, "silent", "uncaptured")
        ahead_s = spike_s - beat_s
        beat_s, spike_s = (sinus.next_s(), ahead_s) if ahead_s > 0 else (-ahead_s, escape_s)


_WITHOUT_EPISODES: dict[str, Callable[[np.random.Generator], Iterator[Cycle]]] = {
    "plain": _plain,
    "breathing": _breathing,
    "wenckebach": _wenckebach,
    "dropping": _dropping,
    "pausing": _pausing,
    "junctional": _junctional,
    "fusing": _fusing,
    "racing": _racing,
    "wide_at_times": _wide_at_times,
    "intermittent": _intermittent,
    "atrial": _atrial,
    "tachycardic": _tachycardic,
    "mostly_atrial": _mostly_atrial,
    "ventricular": _ventricular,
    "septal": _ventricular,
    "bursts": _bursts,
    "sustained": _sustained,
    "idioventricular": _idioventricular,
    "recurring": _recurring,
    "escaping": _escaping,
    "speeding": _speeding,
    "standstill": _standstill,
    "complete_block": _complete_block,
    "paced": _paced,
    "competing": _competing,
    "losing_capture": _losing_capture,
    "atrial_paced": _atrial_paced,
    "vainly_paced": _vainly_paced,
}
_WITH_EPISODES = {"fibrillating": _fibrillating, "paroxysmal": _paroxysmal, "recorded": _recorded}
SCRIPTS = (*_WITHOUT_EPISODES, *_WITH_EPISODES)


def play(script: str, rng: np.random.Generator, episodes: Episodes = NO_EPISODES) -> Iterator[Cycle]:
    """The endless cycles of one of `SCRIPTS`. Some take their intervals from any ``episodes``."""
    if script in _WITH_EPISODES:
        return _WITH_EPISODES[script](rng, episodes)
    return _WITHOUT_EPISODES[script](rng)
