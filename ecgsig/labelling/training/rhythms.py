"""Made-up rhythms: when each beat falls and where it comes from.

The public databases hold few patients with pacemakers, atrial fibrillation, long atrial runs, pauses, or very
slow or fast hearts. These scripts are played with a training patient's own beats, in `synthesis`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ecgsig.labelling.training.strips import log_uniform

Atria = Literal["sinus", "ectopic", "silent", "fibrillating"]
Ventricles = Literal["conducted", "ectopic", "paced", "none"]


class Event(NamedTuple):
    rr_s: float
    atria: Atria = "sinus"
    ventricles: Ventricles = "conducted"

    @property
    def label(self) -> str:
        if self.ventricles == "conducted":
            return "S" if self.atria == "ectopic" else "N"
        return "V" if self.ventricles == "ectopic" else "Q"


@dataclass
class _Sinus:
    """A sinus node that drifts slowly and follows the breath."""

    rng: np.random.Generator
    base_s: float
    breathing: float
    drift: float = 0.0
    phase: float = 0.0

    @classmethod
    def drawn(cls, rng: np.random.Generator, low_s: float, high_s: float) -> "_Sinus":
        base_s = log_uniform(rng, low_s, high_s)
        return cls(rng, base_s, log_uniform(rng, 0.004, 0.16) * min(base_s, 1) ** 1.5)

    def next_s(self) -> float:
        self.drift = 0.97 * self.drift + self.rng.normal(0, 0.003 + 0.15 * self.breathing)
        self.phase += self.base_s * self.rng.uniform(0.9, 2.1)
        wobble = self.breathing * (np.sin(self.phase) + self.rng.normal(0, 0.35))
        return max(0.24, float(self.base_s * np.exp(self.drift + wobble)))


def _plain(rng: np.random.Generator) -> Iterator[Event]:
    """Sinus rhythm from 25 to 250 a minute, perhaps with dropped beats and pauses."""
    sinus = _Sinus.drawn(rng, *((0.24, 2.4) if rng.random() < 0.6 else (0.6, 1.3)))
    dropping = rng.choice([0, 0, 0.01, 0.06, 0.25]) * (sinus.base_s > 0.5)
    while True:
        yield Event(sinus.next_s())
        if rng.random() < dropping:
            kind = rng.random()
            if kind < 0.5:
                yield Event(sinus.next_s(), ventricles="none")
            else:
                yield Event(sinus.next_s() * rng.uniform(1.4, 2.2) if kind < 0.9 else rng.uniform(3, 10))


def _atrial(rng: np.random.Generator) -> Iterator[Event]:
    """Premature atrial beats, from a few single ones to runs that outnumber the sinus beats."""
    sinus = _Sinus.drawn(rng, 0.6, 2.2)
    coupling_s = max(0.3, min(sinus.base_s * rng.uniform(0.4, 0.8), rng.uniform(0.6, 1.0)))
    run_mean = rng.choice([1, 1, 1.5, 2.5, 4, 8, 30])
    between_mean = rng.choice([1, 1.3, 2, 5, 15]) * max(1, run_mean / 8)
    jitter, recovery = log_uniform(rng, 0.015, 0.08), rng.uniform(1.0, 1.3)
    while True:
        for _ in range(rng.geometric(1 / run_mean)):
            yield Event(coupling_s * np.exp(rng.normal(0, jitter)), "ectopic")
        yield Event(sinus.next_s() * recovery * (rng.uniform(1.2, 2.5) if rng.random() < 0.03 else 1))
        for _ in range(rng.geometric(1 / between_mean) - 1):
            yield Event(sinus.next_s())


def _ventricular(rng: np.random.Generator) -> Iterator[Event]:
    """Premature ventricular beats: single, interpolated, in long bigeminy, and in runs."""
    sinus = _Sinus.drawn(rng, 0.5, 1.5)
    coupling_s = max(0.3, min(sinus.base_s * rng.uniform(0.45, 0.85), 0.8))
    run_mean = rng.choice([1, 1, 1, 1.5, 10])
    between_mean = rng.choice([1, 1.05, 2, 10]) if run_mean == 1 else run_mean * rng.uniform(2, 6)
    interpolated = run_mean == 1 and sinus.base_s > 0.95 and rng.random() < 0.4
    while True:
        early_s = min(coupling_s, 0.5 * sinus.base_s) if interpolated else coupling_s
        for _ in range(rng.geometric(1 / run_mean)):
            yield Event(early_s * np.exp(rng.normal(0, 0.04)), "silent", "ectopic")
        yield Event(max(0.35, (1.08 if interpolated else 2) * sinus.next_s() - early_s))
        for _ in range(rng.geometric(1 / between_mean) - 1 + interpolated):
            yield Event(sinus.next_s())


def _fibrillating(rng: np.random.Generator) -> Iterator[Event]:
    """Atrial fibrillation, throughout or in attacks, perhaps with ventricular beats."""
    sinus, mean_s = _Sinus.drawn(rng, 0.65, 1.2), log_uniform(rng, 0.42, 1.2)
    scatter, ventricular = rng.uniform(0.1, 0.3), rng.choice([0, 0.02, 0.15])
    lasting = rng.random() < 0.6
    while True:
        for _ in range(round(log_uniform(rng, 40, 300))):
            if rng.random() < ventricular:
                yield Event(max(0.3, mean_s * rng.uniform(0.55, 0.8)), "fibrillating", "ectopic")
            yield Event(0.25 + (mean_s - 0.25) * np.exp(rng.normal(0, 1.4 * scatter)), "fibrillating")
        for _ in range(0 if lasting else round(log_uniform(rng, 30, 200))):
            yield Event(sinus.next_s())


def _paced(rng: np.random.Generator) -> Iterator[Event]:
    """A pacemaker at a fixed rate or following the atria, which stands by when the heart beats first."""
    escape_s, jitter = rng.uniform(0.66, 1.1), log_uniform(rng, 0.002, 0.025)
    sinus = _Sinus.drawn(rng, 0.65, 1.1) if rng.random() < 0.2 else None
    atria: Atria = "fibrillating" if sinus is None and rng.random() < 0.4 else "silent"
    own, ventricular = rng.choice([0, 0.02, 0.1]), rng.choice([0, 0.02, 0.08])
    while True:
        if sinus is None:
            yield Event(escape_s * np.exp(rng.normal(0, jitter)), atria, "paced")
        else:
            yield Event(sinus.next_s(), "sinus", "paced")
        if rng.random() < ventricular:
            yield Event(escape_s * rng.uniform(0.5, 0.8), atria, "ectopic")
        elif rng.random() < own:
            for _ in range(rng.geometric(0.3)):
                share = rng.uniform(0.6 if atria == "fibrillating" else 0.9, 0.98)
                yield Event(escape_s * share, atria if atria == "fibrillating" else "sinus")


SCRIPTS: dict[str, Callable[[np.random.Generator], Iterator[Event]]] = {
    "plain": _plain,
    "atrial": _atrial,
    "ventricular": _ventricular,
    "fibrillating": _fibrillating,
    "paced": _paced,
}
