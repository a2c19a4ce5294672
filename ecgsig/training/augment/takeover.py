"""A real rhythm that one of the patient's own complexes takes over for minutes."""

import numpy as np

from ecgsig.spans import Spans
from ecgsig.training.augment.noise import Recorded, make_noise
from ecgsig.training.augment.waves import Donor
from ecgsig.training.strips import Strip, Truth, log_uniform

_AFTER_BEAT_S = 0.45  # The signal is cut where it is near its baseline.


def taken_over(strip: Strip, donor: Donor, recorded: Recorded, rng: np.random.Generator) -> Strip | None:
    """By a tachycardia of the patient's PVC, or by their conducted complex, slowly and with no P wave."""
    truth, fs = strip.truth, strip.fs
    if len(truth.positions) < 2:
        return None
    pvc = donor.ectopic if rng.random() < 0.7 else None
    rr_s = log_uniform(rng, 1.1, 2.0) if pvc is None else log_uniform(rng, 0.3, 0.6)
    before = strip.excerpt(0, min(truth.positions[-2] + round(_AFTER_BEAT_S * fs), truth.positions[-1]))
    seconds, seam = log_uniform(rng, 60, 240), len(before.samples)
    made = make_noise(round(seconds * fs), len(donor.size), fs, recorded, rng)
    made *= donor.size * log_uniform(rng, 0.001, 0.015)
    steps_s = rr_s * np.exp(rng.normal(0, log_uniform(rng, 0.002, 0.04), int(seconds / rr_s)))
    times_s = (times_s := np.cumsum(steps_s) - rr_s / 2)[times_s < seconds]
    repolarisation = rng.choice([1, min(max((rr_s / donor.rr_s) ** 0.5, 0.5), 1.25)])
    for number, at_s in enumerate(times_s):
        (pvc or donor.qrst).add_to(made, fs, at_s, number, repolarisation)
    after = Spans.from_bounds("marked", [seam, seam + len(made)])
    truth = Truth(
        np.append(before.truth.positions, seam + (times_s * fs).astype(np.int64)),
        np.append(before.truth.labels, np.full(len(times_s), "NS" if pvc is None else "V")),
        before.truth.marked | after,
        before.truth.rhythms | after.renamed("other"),
    )
    return Strip(np.concatenate((before.samples, made + np.nan_to_num(before.samples[-1]))), fs, truth)
