"""Premature beats put into a real sinus rhythm, which keeps its device's noise and its own variability."""

from dataclasses import replace

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.spans import Spans
from ecgsig.training.augment import waves
from ecgsig.training.strips import Strip, Truth, log_uniform

_QRS_REACH_S = 0.07  # What is left of a complex when the mean one is taken away is wiped this far.
_SHORTEST_RR_S = 0.36


def with_ectopy(strip: Strip, donor: waves.Donor, rng: np.random.Generator) -> Strip:
    """A strip of N beats, of which some become atrial, ventricular or fusion beats."""
    samples, fs = np.nan_to_num(strip.samples), strip.fs
    positions, labels = strip.truth.positions.copy(), strip.truth.labels.copy()
    sinus_p, conducted = (replace(x, copies=x.copies.mean(axis=0)[None]) for x in (donor.p, donor.qrst))
    ectopic_p, wide = waves.ectopic_p(replace(donor, p=sinus_p), rng), waves.ectopic_qrst(donor, rng)
    kinds, coupling = rng.choice(["S", "S", "V", "VVVVF", "SV"]), rng.uniform(0.55, 0.85)
    between, beat = log_uniform(rng, 1, 15), int(rng.integers(1, 8))
    while beat < len(positions) - 1:
        rr, at_s = positions[beat] - positions[beat - 1], positions[beat] / fs
        labels[beat] = rng.choice(list(kinds))
        early = max(round(rr - max(rr * coupling * rng.normal(1, 0.04), _SHORTEST_RR_S * fs)), 0)
        if labels[beat] == "S":  # It resets the sinus node, so all that follows comes earlier too.
            sinus_p.add_to(samples, fs, at_s, 0, gain=-1)
            samples = _overlapped(samples, positions[beat] + round(donor.p.times_s[0] * fs), early)
            positions[beat:] -= early
            ectopic_p.add_to(samples, fs, positions[beat] / fs, 0)
        elif labels[beat] == "V":  # The sinus node keeps time, and its next beat is blocked.
            conducted.add_to(samples, fs, at_s, 0, gain=-1)
            wiped = samples[max(round((at_s - _QRS_REACH_S) * fs), 0) : round((at_s + _QRS_REACH_S) * fs)]
            wiped[:] = np.linspace(wiped[0], wiped[-1], len(wiped))
            positions[beat] -= early
            wide.add_to(samples, fs, positions[beat] / fs, beat)
        else:
            share = rng.uniform(0.3, 0.6)
            conducted.add_to(samples, fs, at_s, 0, gain=-share)
            wide.add_to(samples, fs, at_s, beat, gain=share)
        beat += 1 + rng.geometric(1 / between)
    whole = Spans.from_bounds("marked", [0, len(samples)])
    return Strip(samples, fs, Truth(positions, labels, whole, whole.renamed("other")))


def _overlapped(samples: Floats, seam: int, by: int) -> Floats:
    """With all after ``seam`` earlier ``by`` that many samples, on top of what was there."""
    seam = max(seam, by)
    later = samples[seam:].copy()
    later[:by] += (samples[seam - by : seam] - samples[seam])[: len(later)]
    return np.concatenate((samples[: seam - by], later))
