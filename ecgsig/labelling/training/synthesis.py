"""Playing a made-up rhythm with a training patient's own waves."""

from dataclasses import replace

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.labelling.training import waves
from ecgsig.labelling.training.noise import Recorded, make_noise
from ecgsig.labelling.training.rhythms import SCRIPTS, Event
from ecgsig.labelling.training.strips import Strip, log_uniform


def synthesise(
    donor: waves.Donor,
    script: str,
    *,
    seconds: float,
    fs: float,
    recorded: Recorded,
    rng: np.random.Generator,
) -> Strip:
    """A strip in the rhythm ``script``. Some patients are also given a wide QRS or a tall T wave."""
    if script != "paced" and rng.random() < 0.2:
        donor = waves.bundle_branch_block(donor, rng)
    elif rng.random() < 0.15:
        tall = donor.qrst.hump(rng.uniform(0.2, 0.3), rng.uniform(0.03, 0.055))
        donor = replace(
            donor, qrst=donor.qrst.plus(tall, donor.size * rng.uniform(0.4, 1.6) * rng.choice([-1, 1]))
        )
    atrial = {"sinus": donor.p, "ectopic": waves.ectopic_p(donor, rng)}
    ventricular = {"conducted": donor.qrst, "ectopic": waves.ectopic_qrst(donor, rng)}
    if script == "paced":
        ventricular["paced"] = waves.paced_qrst(donor, rng)

    length, leads = round(seconds * fs), len(donor.size)
    samples = make_noise(length, leads, fs, recorded, rng) * donor.size * log_uniform(rng, 0.002, 0.015)
    fibrillating = np.zeros(length)
    beats: list[tuple[float, Event]] = []
    at_s, pace_s = rng.uniform(-0.5, 0), None
    for number, event in enumerate(SCRIPTS[script](rng)):
        if event.atria == "fibrillating":
            fibrillating[max(int(at_s * fs), 0) : max(int((at_s + event.rr_s) * fs), 0)] = 1
        at_s += event.rr_s
        if at_s >= seconds - 0.01:
            break
        pace_s = event.rr_s if pace_s is None else 0.8 * pace_s + 0.2 * min(event.rr_s, 1.5)
        if event.atria in atrial:
            atrial[event.atria].add_to(samples, fs, at_s, number)
        if event.ventricles in ventricular:
            repolarisation = float(np.clip((pace_s / donor.rr_s) ** 0.6, 0.4, 1.25))
            ventricular[event.ventricles].add_to(samples, fs, at_s, number, repolarisation)
            if at_s >= 0:
                beats.append((at_s, event))
    if script == "paced" and not fibrillating.any() and all(e.atria != "sinus" for _, e in beats[:3]):
        for number, p_s in enumerate(np.arange(0, seconds, rng.uniform(0.55, 1.0))):  # Complete heart block.
            donor.p.add_to(samples, fs, p_s + rng.normal(0, 0.01), number)
    samples += (
        fibrillating[:, None] * _f_waves(length, fs, rng) * donor.size * rng.uniform(0.003, 0.05, leads)
    )

    return Strip(
        samples=samples,
        fs=fs,
        positions=np.array([int(at_s * fs + 0.5) for at_s, _ in beats], np.int64),
        labels=np.array([event.label for _, event in beats], "<U1"),
        in_af=np.array([event.atria == "fibrillating" and script != "paced" for _, event in beats], np.int64),
        unmarked=np.zeros(length, bool),
    )


def _f_waves(length: int, fs: float, rng: np.random.Generator) -> Floats:
    """``(length, 1)`` ripple of fibrillating atria: 4 to 8 Hz, wandering in rate and size."""
    knots = 2 + int(3 * length / fs)
    place = np.linspace(0, knots - 1, length)
    hz = np.interp(place, np.arange(knots), rng.normal(rng.uniform(4.5, 7.5), 1, knots))
    phase = np.cumsum(2 * np.pi * hz / fs)
    size = np.interp(place, np.arange(knots), rng.uniform(0.3, 1.3, knots))
    return (size * (np.sin(phase) + 0.3 * np.sin(2 * phase)))[:, None]
