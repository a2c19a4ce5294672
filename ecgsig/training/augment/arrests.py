"""Real signal that is interrupted by made-up asystole, fibrillation or polymorphic tachycardia."""

from dataclasses import replace

import numpy as np
from scipy import signal

from ecgsig.arrays import Floats
from ecgsig.spans import Span, Spans
from ecgsig.training.augment.noise import Recorded, make_noise, steady_noise
from ecgsig.training.augment.other_signals import fibrillation, polymorphic_tachycardia
from ecgsig.training.augment.waves import Donor, taller_p
from ecgsig.training.strips import Strip, log_uniform

_AFTER_BEAT_S, _BEFORE_BEAT_S = 0.42, 0.25  # The signal is cut where it is near its baseline.
_LEAST_BEATS, _SHORTEST_S = 8, 1.4
_LOST_BEATS = {"asystole": (5, 300), "vf": (3, 60), "vt": (2, 12)}
_FADE_S = 0.1
_BORDERED_SHARE, _BORDERED_S = 0.25, (3, 12)


def arrested(
    strip: Strip, kind: str, donor: Donor | None, recorded: Recorded, rng: np.random.Generator
) -> Strip | None:
    """With ``asystole``, ``vf`` or ``vt`` for a few seconds or most of the time, perhaps at either end.

    With a ``donor``, the atria may go on beating in asystole. Either of the others may border on it.
    """
    truth, fs, (length, leads) = strip.truth, strip.fs, strip.samples.shape
    if len(truth.positions) < 2 * _LEAST_BEATS:
        return None
    bordered = kind != "asystole" and rng.random() < _BORDERED_SHARE
    lost = log_uniform(rng, *_LOST_BEATS["asystole" if bordered else kind])
    count = int(min(lost, len(truth.positions) - _LEAST_BEATS))
    room = len(truth.positions) - count
    first = int(rng.choice([0, room, *rng.integers(room, size=2).tolist()]))
    start = truth.positions[first - 1] + round(_AFTER_BEAT_S * fs) if first else 0
    stop = truth.positions[first + count] - round(_BEFORE_BEAT_S * fs) if first < room else length
    if stop - start < _SHORTEST_S * fs:
        return None

    size, samples = strip.qrs_size(), strip.samples.copy()
    made = (
        make_noise(stop - start, leads, fs, recorded, rng)
        if rng.random() < 0.6
        else rng.standard_normal((stop - start, leads))
        if rng.random() < 0.5
        else steady_noise(stop - start, leads, fs, rng)
    ) * (size * log_uniform(rng, 0.001, 0.015))
    attack = Span(kind, start, stop)
    if bordered:
        short = min(round(log_uniform(rng, *_BORDERED_S) * fs), stop - start)
        attack = Span(kind, start, start + short) if rng.random() < 0.5 else Span(kind, stop - short, stop)
    if kind != "asystole":
        made[attack.start - start : attack.stop - start] += size * _attack(attack, leads, fs, rng)
    elif donor is not None and rng.random() < 0.7:
        gain = log_uniform(rng, 0.7, 1.6)
        for number, at_s in enumerate(np.arange(0.5, (stop - start) / fs, log_uniform(rng, 0.5, 1.2))):
            donor.p.add_to(made, fs, at_s + rng.normal(0, 0.01), number * (gain < 1.2), gain=gain)
    ends = np.nan_to_num(samples[[max(start - 1, 0) if first else stop, stop if first < room else start - 1]])
    samples[start:stop] = made + np.linspace(ends[0], ends[1], stop - start)

    span = (Spans([Span("asystole", start, stop)]) - [attack]) | [attack]
    truth = replace(
        truth.keeping(~span.holds(truth.positions)),
        marked=truth.marked - span.of_kind("vf", "vt"),
        rhythms=(truth.rhythms - span) | span,
    )
    return Strip(samples, fs, truth)


def with_taller_p(strip: Strip, donor: Donor, rng: np.random.Generator) -> tuple[Strip, Donor]:
    """Both with P waves that could pass for beats."""
    samples, truth, (donor, more) = strip.samples.copy(), strip.truth, taller_p(donor, rng)
    for at in truth.positions[(truth.labels == "N") & ~truth.in_af]:
        more.add_to(samples, strip.fs, at / strip.fs, 0)
    return replace(strip, samples=samples), donor


def _attack(span: Span, leads: int, fs: float, rng: np.random.Generator) -> Floats:
    """``(samples, leads)`` in QRS heights. A tachycardia may be small in one lead and huge in another."""
    length = span.stop - span.start
    if span.kind == "vf":
        waves = fibrillation(length, leads, fs, rng) * log_uniform(rng, 0.08, 0.5)
    else:
        sizes = log_uniform(rng, 0.35, 1.3) * np.exp(rng.normal(0, 0.5, leads))
        waves = polymorphic_tachycardia(length, leads, fs, rng) * sizes
    return waves * signal.windows.tukey(length, 2 * _FADE_S * fs / length)[:, None]
