"""Real signal that is interrupted by made-up asystole or fibrillation."""

from dataclasses import replace

import numpy as np

from ecgsig.spans import Spans
from ecgsig.training.augment.noise import Recorded, make_noise, steady_noise
from ecgsig.training.augment.other_signals import fibrillation
from ecgsig.training.augment.waves import Donor
from ecgsig.training.strips import Strip, log_uniform

_AFTER_BEAT_S, _BEFORE_BEAT_S = 0.42, 0.25  # The signal is cut where it is near its baseline.
_LEAST_BEATS = 8


def arrested(
    strip: Strip, kind: str, donor: Donor | None, recorded: Recorded, rng: np.random.Generator
) -> Strip | None:
    """With ``asystole`` or ``vf`` for a few seconds or most of the time, perhaps at either end.

    With a ``donor``, the atria may go on beating.
    """
    truth, fs, (length, leads) = strip.truth, strip.fs, strip.samples.shape
    if len(truth.positions) < 2 * _LEAST_BEATS:
        return None
    count = int(
        min(log_uniform(rng, *((3, 60) if kind == "vf" else (5, 300))), len(truth.positions) - _LEAST_BEATS)
    )
    room = len(truth.positions) - count
    first = int(rng.choice([0, room, *rng.integers(room, size=2).tolist()]))
    start = truth.positions[first - 1] + round(_AFTER_BEAT_S * fs) if first else 0
    stop = truth.positions[first + count] - round(_BEFORE_BEAT_S * fs) if first < room else length
    if stop - start < 2 * fs:
        return None

    size = strip.qrs_size()
    made = (
        make_noise(stop - start, leads, fs, recorded, rng)
        if rng.random() < 0.6
        else rng.standard_normal((stop - start, leads))
        if rng.random() < 0.5
        else steady_noise(stop - start, leads, fs, rng)
    ) * (size * log_uniform(rng, 0.001, 0.015))
    if kind == "vf":
        made += fibrillation(stop - start, leads, fs, rng) * size * log_uniform(rng, 0.08, 0.5)
    elif donor is not None and rng.random() < 0.6:
        gain = log_uniform(rng, 0.7, 1.6)
        for number, at_s in enumerate(np.arange(0.5, (stop - start) / fs, log_uniform(rng, 0.5, 1.2))):
            donor.p.add_to(made, fs, at_s + rng.normal(0, 0.01), number * (gain < 1.2), gain=gain)
    samples = strip.samples.copy()
    ends = np.nan_to_num(samples[[max(start - 1, 0) if first else stop, stop if first < room else start - 1]])
    samples[start:stop] = made + np.linspace(ends[0], ends[1], stop - start)

    span = Spans.from_bounds(kind, [start, stop])
    marked = truth.marked - span if kind == "vf" else truth.marked
    truth = replace(
        truth.keeping(~span.holds(truth.positions)), marked=marked, rhythms=(truth.rhythms - span) | span
    )
    return Strip(samples, fs, truth)
