"""Playing a made-up rhythm with a training patient's own waves."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.spans import Span, Spans
from ecgsig.training.augment import waves
from ecgsig.training.augment.episodes import NO_EPISODES, Episodes
from ecgsig.training.augment.noise import Recorded, make_noise
from ecgsig.training.augment.rhythms import Cycle, play
from ecgsig.training.strips import Strip, Truth, log_uniform

_CHAOTIC = ("fibrillating", "fluttering")
_TACHYCARDIAS = ("sustained", "bursts")
_BLOCKS = ("standstill", "complete_block")
_FUSED_WITH = {"fused": "ectopic", "paced_fusion": "paced"}
_FASTEST_ESCAPE_S = 1.1
_FLUTTER_WAVE_S = 0.225
_FASTEST_BLOCK_BPM = 118  # A faster wide rhythm with no other beats to compare must count as ventricular.

Timeline = list[tuple[float, Cycle]]


def synthesise(
    donor: waves.Donor,
    script: str,
    *,
    seconds: float,
    fs: float,
    recorded: Recorded,
    rng: np.random.Generator,
    episodes: Episodes = NO_EPISODES,
) -> Strip:
    """A strip in the rhythm ``script``. Some patients are also given a wide QRS, or a tall T or P wave."""
    own, timeline = donor, _timeline(play(script, rng, episodes), seconds, rng)
    if rng.random() < (0.75 if script in _BLOCKS else 0.06):
        donor, _ = waves.taller_p(donor, rng)
    ordinary_rate = len(timeline) < _FASTEST_BLOCK_BPM / 60 * seconds or script not in ("plain", "racing")
    if (
        script not in ("paced", "competing", "losing_capture", "wide_at_times", "intermittent")
        and not waves.is_wide(donor)
        and ordinary_rate
        and rng.random() < (0.45 if script in ("plain", "speeding", "septal") else 0.2)
    ):
        donor = waves.bundle_branch_block(donor, rng)
    elif rng.random() < 0.12:
        tall = donor.qrst.hump(rng.uniform(0.2, 0.3), rng.uniform(0.035, 0.06))
        heights = donor.size * rng.uniform(0.4, 1.4) * rng.choice([-1, 1])
        donor = replace(donor, qrst=donor.qrst.plus(tall, heights))

    samples = make_noise(round(seconds * fs), len(donor.size), fs, recorded, rng)
    samples *= donor.size * log_uniform(rng, 0.002, 0.015)
    samples += rng.standard_normal(samples.shape) * donor.size * rng.choice([0, 0.003, 0.01])
    _add_beats(samples, fs, timeline, donor, own, script, rng)
    _add_f_waves(samples, fs, timeline, donor, rng)
    dissociated = script in ("paced", "complete_block") or (script == "sustained" and rng.random() < 0.5)
    dissociated &= all(cycle.atria == "silent" for _, cycle in timeline[:3])
    if dissociated:
        for number, p_s in enumerate(np.arange(0, seconds, rng.uniform(0.55, 1.0))):  # Complete heart block.
            donor.p.add_to(samples, fs, p_s + rng.normal(0, 0.01), number)

    beats = [(at_s, cycle) for at_s, cycle in timeline if at_s >= 0 and cycle.is_beat]
    rhythms = Spans(
        Span(kind, round((at_s - cycle.rr_s) * fs) + 1, round(at_s * fs) + 1)
        for (at_s, cycle), (_, before) in zip(timeline, timeline[:1] + timeline, strict=False)
        for kind in (_rhythm(cycle, script), _atrial_rhythm(cycle, before, script, dissociated))
        if kind
    )
    truth = Truth(
        np.array([int(at_s * fs + 0.5) for at_s, _ in beats], np.int64),
        np.array([cycle.label for _, cycle in beats], "<U1"),
        marked=Spans.from_bounds("marked", [0, len(samples)]),
        rhythms=rhythms.merged(gap=1).crop(0, len(samples)),
    )
    return Strip(samples, fs, truth)


def _rhythm(cycle: Cycle, script: str) -> str:
    if cycle.ventricles == "uncaptured" or (script == "standstill" and not cycle.is_beat):
        return "asystole"
    return "af" if cycle.atria in _CHAOTIC and script != "paced" else "other"


def _atrial_rhythm(cycle: Cycle, before: Cycle, script: str, dissociated: bool) -> str:
    if dissociated:
        return "av_block_3" if script != "paced" and cycle.rr_s > _FASTEST_ESCAPE_S else ""
    if cycle.is_beat and before.ventricles == "none" and before.atria == "sinus":
        return "av_block_2"
    return {"junctional": "junctional", "fluttering": "flutter"}.get(cycle.atria, "")


def _timeline(cycles: Iterable[Cycle], seconds: float, rng: np.random.Generator) -> Timeline:
    timeline, at_s = [], rng.uniform(-0.5, 0)
    for cycle in cycles:
        at_s += cycle.rr_s
        if at_s >= seconds - 0.02:
            break
        timeline.append((at_s, cycle))
    return timeline


def _add_beats(
    samples: Floats,
    fs: float,
    timeline: Timeline,
    donor: waves.Donor,
    own: waves.Donor,
    script: str,
    rng: np.random.Generator,
) -> None:
    """Conducted beats come from ``donor``, and the others from the patient's ``own`` unaltered waves."""
    tachycardia, blocked = script in _TACHYCARDIAS, waves.bundle_branch_block(donor, rng)
    if script == "intermittent" and waves.is_wide(donor):
        blocked, donor = donor, waves.unblocked(donor, rng)
    atrial = {"sinus": donor.p, "ectopic": waves.ectopic_p(donor, rng)}
    ventricular = {
        "conducted": donor.qrst,
        "blocked": blocked.qrst,
        "ectopic": (waves.tachycardia_qrst if tachycardia else waves.ectopic_qrst)(own, rng),
        "paced": waves.paced_qrst(own, rng),
    }
    if script in ("idioventricular", "complete_block"):
        ventricular["ectopic"] = waves.escape_qrst(own, rng)
    if script == "septal":
        ventricular["ectopic"] = waves.septal_qrst(donor.qrst, own, rng)
    atrial_spike, ventricular_spike = waves.pacing_spikes(ventricular["paced"], rng)
    atrial["paced"] = atrial["ectopic"]
    # A run may wax and wane, and twist about its axis.
    pace_s, twisting, turn = None, tachycardia * rng.choice([0, 0.15, 0.45, 0.7]), log_uniform(rng, 0.4, 3)
    turned = ventricular["ectopic"].turned()
    for number, (at_s, cycle) in enumerate(timeline):
        pace_s = 0.8 * (pace_s or cycle.rr_s) + 0.2 * min(cycle.rr_s, 1.5)
        repolarisation = min(max((pace_s / donor.rr_s) ** 0.5, 0.5), 1.25)
        if cycle.atria in atrial:
            lateness_s = rng.uniform(0, 0.03) * (cycle.ventricles == "fused")
            p_wave = blocked.p if cycle.ventricles == "blocked" else atrial[cycle.atria]
            p_wave.add_to(samples, fs, at_s + lateness_s - cycle.delay_s, number)
        if cycle.atria == "paced":
            atrial_spike.add_to(samples, fs, at_s, 0)
        if cycle.ventricles in ("paced", "paced_fusion", "uncaptured"):
            ventricular_spike.add_to(samples, fs, at_s, 0)
        if cycle.ventricles in _FUSED_WITH:
            share = rng.uniform(0.2 * (cycle.ventricles == "fused"), 0.65)
            ventricular[_FUSED_WITH[cycle.ventricles]].add_to(
                samples, fs, at_s, number, repolarisation, share
            )
            ventricular["conducted"].add_to(samples, fs, at_s, number, repolarisation, 1 - share)
        elif cycle.is_beat:
            twist = twisting * (cycle.ventricles == "ectopic") * np.exp(1j * turn * number)
            ventricular[cycle.ventricles].add_to(samples, fs, at_s, number, repolarisation, 1 + twist.imag)
            if twist:
                turned.add_to(samples, fs, at_s, number, repolarisation, twist.real)


def _add_f_waves(
    samples: Floats, fs: float, timeline: Timeline, donor: waves.Donor, rng: np.random.Generator
) -> None:
    """The ripple of the atria: 4 to 8 Hz, wandering in rate and size unless they flutter."""
    active = np.zeros(len(samples))
    for at_s, cycle in timeline:
        active[max(int((at_s - cycle.rr_s) * fs), 0) : max(int(at_s * fs), 0)] = cycle.atria in _CHAOTIC
    if not active.any() or len(timeline) < 2:
        return
    times_s = np.arange(len(samples)) / fs
    if any(cycle.atria == "fluttering" for _, cycle in timeline):
        # A sawtooth, of which a whole number of teeth lies between two beats.
        beats_s = np.array([timeline[0][0] - timeline[0][1].rr_s, *(at_s for at_s, _ in timeline)])
        teeth = np.cumsum(np.maximum(np.rint(np.diff(beats_s, prepend=beats_s[0]) / _FLUTTER_WAVE_S), 1))
        phase, size = 2 * np.pi * (np.interp(times_s, beats_s, teeth) + rng.random()), (0.025, 0.13)
        strength: Floats | float = 1.0
    else:
        knots_s = np.linspace(0, times_s[-1], 2 + int(3 * times_s[-1]))
        hz = np.interp(times_s, knots_s, rng.normal(rng.uniform(4.5, 7.5), 1, len(knots_s)))
        phase, size = np.cumsum(2 * np.pi / fs * hz), (0.003, 0.05)
        strength = np.interp(times_s, knots_s, rng.uniform(0.3, 1.3, len(knots_s)))
    for lead, height in zip(samples.T, donor.size, strict=True):
        own = phase + rng.uniform(0, 2 * np.pi)
        ripple = np.sin(own) + rng.uniform(-0.45, 0.45) * np.sin(2 * own)
        lead += active * strength * ripple * height * rng.uniform(*size)
