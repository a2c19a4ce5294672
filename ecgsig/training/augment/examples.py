"""The strips that one annotated record gives: itself, distortions, and rhythms played with its beats."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ecgsig.beats import CLASSES
from ecgsig.training.augment import distortions
from ecgsig.training.augment.arrests import arrested, with_taller_p
from ecgsig.training.augment.artefacts import ARTEFACTS, interrupted, jolted, trembling
from ecgsig.training.augment.episodes import Episodes
from ecgsig.training.augment.healthy import from_block, from_sinus_rhythm
from ecgsig.training.augment.noise import Recorded
from ecgsig.training.augment.other_signals import other_signal
from ecgsig.training.augment.rhythms import SCRIPTS
from ecgsig.training.augment.splicing import splice
from ecgsig.training.augment.synthesis import synthesise
from ecgsig.training.augment.takeover import taken_over
from ecgsig.training.augment.waves import take_apart
from ecgsig.training.strips import GIVEN, Example, Strip, log_uniform, without_ecg

# Those with the most variety are played more than once.
_SCRIPTS = (
    *(x for x in SCRIPTS if x not in ("idioventricular", "losing_capture")),
    "plain",
    *["recorded"] * 3,
    *["intermittent"] * 2,
    *["complete_block"] * 2,
    "tachycardic",
    "mostly_atrial",
    "paroxysmal",
    "wenckebach",
    *["paced"] * 6,
    "atrial_paced",
    *["sustained"] * 2,
    "bursts",
    *["racing"] * 4,
    *["septal"] * 3,
)
_SPLICED = ("mostly_atrial", "tachycardic", "plain", "breathing")
_SYNTHETIC_S, _SPLICED_S = 160.0, 200.0
_SYNTHETIC_HZ = (128.0, 250.0, 360.0, 360.0)
_STEADY_S = 70.0  # The beats of these are all alike, so many patients teach more than long strips.
_STEADY = ("paced", "racing", "block", "standstill")
_SHORT_EXCERPTS, _LETHAL_EXCERPTS, _OTHER_SIGNALS, _TAKEOVERS, _GAIN_STEPS = 8, 16, 22, 3, 3
_EACH_ARTEFACT, _VENTRICLES_ALONE, _LOST_CAPTURES, _SINGLE_LEADS, _JOLTED = 4, 8, 3, 3, 12
_DROWNING = 3.0  # Times the usual noise, so that much of it cannot be read.
# Ventricular rhythms this long are also shown with nothing around them, and more often if marked.
_ALONE_S, _ALONE_SPANS, _ALONE_COPIES = 8.0, 4, 4
_SHORTENED_SHARE = 0.3  # Of the records that have only a diagnosis.
_AMPLIFIED_SHARE = 0.3  # Of the lethal excerpts.
_MOST_FAINT, _MANY_V = 6, 0.25  # Further excerpts, for a patient with that share of V beats or more.
_TALL_P_SHARE = 0.4  # Of the asystoles.
_ARRESTS = ("asystole",) * 4 + ("vf",) * 2 + ("vt",) * 3
# Made-up rhythms are tidier than real ones, and count for less. Glimpses have few beats to make their point.
_WEIGHTS = dict.fromkeys(_SCRIPTS, 0.3) | {
    "amplifier": 0.3,  # It blurs the P waves, and S beats suffer if it counts for more.
    "glimpse": 3.0,
    "gain": 1.5,
    **dict.fromkeys((*ARTEFACTS, "trembling", "jolted", "standstill", "complete_block"), 1.0),
    "losing_capture": 1.0,
    "vf": 0.25,
    "vt": 0.5,
    "hurried": 1.0,
    "faint": 0.7,
    "ectopy": 0.3,
    "paroxysmal": 0.5,
    "fibrillating": 0.5,
}
_DISTORTED_WEIGHT = 0.5


def augmented(
    strip: Strip, others: Iterable[Strip], recorded: Recorded, episodes: Episodes, rng: np.random.Generator
) -> Iterator[Example]:
    """The examples made from a strip, and from the ``others`` among its record's signals that are no ECG."""
    classified = np.isin(strip.truth.labels, CLASSES).any()
    for kind, made in chain(
        _from_beats(strip, recorded, episodes, rng) if classified else (),
        from_sinus_rhythm(strip, recorded, episodes, rng),
        from_block(strip, recorded, episodes, rng),
        _from_rhythms(strip, rng),
        _from_others(others, rng),
    ):
        compact = replace(made, samples=made.samples.astype(np.float32))
        yield Example(kind, _WEIGHTS.get(kind, _DISTORTED_WEIGHT), compact)


def _from_rhythms(strip: Strip, rng: np.random.Generator) -> Iterator[tuple[str, Strip]]:
    """Excerpts of the lethal rhythms, with little or nothing else to compare them with, and of any others."""
    lethal = strip.truth.rhythms.of_kind("vt", "vf", "idioventricular", "vt_within")
    lengths = np.diff(lethal.bounds)[:, 0] ** 0.5
    for _ in range(min(_LETHAL_EXCERPTS, 3 * len(lethal) + int(lethal.covered / strip.fs / 10))):
        span, length = (
            lethal[rng.choice(len(lethal), p=lengths / lengths.sum())],
            log_uniform(rng, 5, 90) * strip.fs,
        )
        start = max(round(rng.uniform(span.start, span.stop) - length / 2), 0)
        if span.kind == "vt_within":  # It must be whole to be sure to hold the tachycardia.
            start, length = min(start, span.start), len(strip.samples)
        part = distortions.other_leads(strip.excerpt(start, start + round(length)), rng)
        yield "lethal", replace(part, fs=part.fs * log_uniform(rng, 0.7, 1.25))
        if rng.random() < _AMPLIFIED_SHARE:
            yield "amplifier", distortions.other_amplifier(part, rng)
    sustained = [x for x in lethal.of_kind("vt", "idioventricular") if x.stop - x.start > _ALONE_S * strip.fs]
    for span in sustained[:_ALONE_SPANS] * (_ALONE_COPIES if len(strip.truth.positions) else 1):
        part = distortions.excerpt(strip.excerpt(span.start, span.stop), log_uniform(rng, 10, 120), rng)
        yield "alone", distortions.other_leads(distortions.other_speed(part, rng), rng)
    if strip.truth.rhythms.of_kind("not_lethal").covered == len(strip.samples):
        # An electrode's fault is most like a lethal rhythm where no other lead shows the beats.
        for lead in rng.permutation(strip.samples.shape[1])[:_SINGLE_LEADS]:
            yield "short", replace(strip, samples=strip.samples[:, [lead]])
    if strip.truth.rhythms and not len(strip.truth.positions) and rng.random() < _SHORTENED_SHARE:
        yield (
            "short",
            distortions.other_leads(distortions.excerpt(strip, log_uniform(rng, 1.5, 10), rng), rng),
        )


def _from_others(others: Iterable[Strip], rng: np.random.Generator) -> Iterator[tuple[str, Strip]]:
    for other in others:
        yield "other_signal", other
        yield (
            "other_signal",
            distortions.other_speed(distortions.excerpt(other, log_uniform(rng, 2, 20), rng), rng),
        )


def _from_beats(
    strip: Strip, recorded: Recorded, episodes: Episodes, rng: np.random.Generator
) -> Iterator[tuple[str, Strip]]:
    strip = replace(strip, samples=strip.samples - np.nanmedian(strip.samples[::97], axis=0))

    def varied(seconds: float) -> Strip:
        part = distortions.excerpt(strip, seconds, rng)
        return distortions.perhaps_humming(
            distortions.other_leads(distortions.other_speed(part, rng), rng), rng
        )

    for _ in range(2):
        yield "leads", varied(500)
        yield "amplifier", distortions.other_amplifier(varied(80), rng)
    for _ in range(2):
        yield "noise", distortions.noisy(varied(450), recorded, rng)
    yield "hurried", distortions.hurried(varied(200), rng)
    # Where ventricular beats are many, the others are easily taken for P waves between them.
    for _ in range(1 + round(_MOST_FAINT * min(np.mean(strip.truth.labels == "V") / _MANY_V, 1))):
        yield "hurried", distortions.hurried(distortions.excerpt(strip, 150, rng), rng)
        faint = distortions.faint_in_one_lead(distortions.excerpt(strip, 100, rng), rng)
        yield "faint", distortions.hurried(faint, rng) if rng.random() < 0.5 else faint
    yield "faults", distortions.faulty(varied(240), recorded, rng)
    yield "faults", distortions.only_noise(varied(120), recorded, rng)
    for _ in range(_GAIN_STEPS):
        yield "gain", distortions.other_gain(varied(log_uniform(rng, 20, 60)), rng)
    for kind in (*ARTEFACTS, "trembling", "drowned") * _EACH_ARTEFACT:
        if not len((part := varied(log_uniform(rng, 15, 80))).truth.positions):
            continue
        if kind == "drowned":
            yield kind, distortions.noisy(part, recorded, rng, louder=_DROWNING)
        else:
            yield kind, interrupted(part, kind, recorded, rng) if kind in ARTEFACTS else trembling(part, rng)
    for _ in range(_JOLTED):
        if len((part := varied(log_uniform(rng, 30, 120))).truth.positions):
            yield "jolted", jolted(part, recorded, rng)
    yield GIVEN, varied(60)
    for kind in ("overloaded", "overloaded", "overloaded", "detached"):
        if len((part := varied(30)).truth.positions):
            yield GIVEN, interrupted(part, kind, recorded, rng)
    for _ in range(_SHORT_EXCERPTS):
        yield "short", varied(log_uniform(rng, 2, 25))
        yield "glimpse", varied(log_uniform(rng, 0.9, 2.5))
        yield "short", distortions.only_noise(varied(log_uniform(rng, 1.5, 15)), recorded, rng)

    for script in _SPLICED:
        if spliced := splice(strip, script, seconds=min(_SPLICED_S, strip.duration_s), rng=rng):
            yield script, distortions.other_leads(distortions.other_speed(spliced, rng), rng)

    for _ in range(_OTHER_SIGNALS):
        fs = rng.choice(_SYNTHETIC_HZ)
        yield (
            "other_signal",
            without_ecg(other_signal(round(log_uniform(rng, 3, 60) * fs), fs, rng)[:, None], fs),
        )

    donor = take_apart(strip)
    for kind in _ARRESTS:
        part = distortions.excerpt(strip, log_uniform(rng, 20, 60 if kind == "vt" else 240), rng)
        own = donor
        if donor and kind == "asystole" and rng.random() < _TALL_P_SHARE:
            part, own = with_taller_p(part, donor, rng)
        if made := arrested(part, kind, own, recorded, rng):
            part = distortions.other_leads(distortions.other_speed(made, rng), rng)
            yield kind, distortions.perhaps_humming(distortions.perhaps_wandering(part, rng), rng)
            if kind == "asystole":
                yield GIVEN, distortions.excerpt(made, 60, rng)
    if donor is None:
        return
    for _ in range(_TAKEOVERS):
        if made := taken_over(
            distortions.excerpt(strip, log_uniform(rng, 30, 200), rng), donor, recorded, rng
        ):
            yield "takeover", distortions.other_leads(distortions.other_speed(made, rng), rng)
    for _ in range(_VENTRICLES_ALONE):
        seconds, fs = log_uniform(rng, 10, 50), rng.choice(_SYNTHETIC_HZ)
        made = synthesise(donor, "idioventricular", seconds=seconds, fs=fs, recorded=recorded, rng=rng)
        yield "alone", distortions.other_leads(made, rng)
    for script in _SCRIPTS:
        fs = rng.choice(_SYNTHETIC_HZ)
        seconds = min(_STEADY_S if script.endswith(_STEADY) else _SYNTHETIC_S, strip.duration_s)
        made = synthesise(
            donor, script, seconds=seconds, fs=fs, recorded=recorded, rng=rng, episodes=episodes
        )
        made = distortions.perhaps_humming(distortions.other_leads(made, rng), rng)
        yield script, distortions.noisy(made, recorded, rng) if rng.random() < 0.1 else made
        yield "short", distortions.excerpt(made, log_uniform(rng, 5, 15), rng)
    for _ in range(_LOST_CAPTURES):
        made = synthesise(
            donor, "losing_capture", seconds=60, fs=rng.choice(_SYNTHETIC_HZ), recorded=recorded, rng=rng
        )
        yield "losing_capture", distortions.other_leads(made, rng)
