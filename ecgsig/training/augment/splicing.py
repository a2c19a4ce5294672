"""Playing a made-up rhythm by rearranging a training patient's real cycles.

Unlike `synthesis`, this keeps real ectopic P waves and real noise, so a classifier cannot learn that the
rhythm occurs only in signals that look made up.
"""

from itertools import cycle

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.leads.running import running_quantile
from ecgsig.spans import Spans
from ecgsig.training.augment.rhythms import play
from ecgsig.training.strips import Strip, Truth

_SEAM_S = 0.11  # After the R peak, where the ST segment is level.
_T_END_S, _P_START_S = 0.45, 0.32  # After one peak and before the next. A cycle stretches between them.
_LEAST_CYCLES = 8
_CLEARLY_EARLY = 0.85


def splice(strip: Strip, script: str, *, seconds: float, rng: np.random.Generator) -> Strip | None:
    """The N and S beats of ``script``, or None if the strip has too few. Only sinus cycles stretch."""
    seams = strip.truth.positions + round(_SEAM_S * strip.fs)
    rr_s = np.diff(strip.truth.positions) / strip.fs
    damaged = np.cumsum(np.isnan(strip.samples).any(axis=1))[np.minimum(seams, len(strip.samples) - 1)]
    usable = np.isin(strip.truth.labels[:-1], ("N", "S")) & ~strip.truth.in_af[1:] & (np.diff(damaged) == 0)
    usable &= (seams[1:] < len(strip.samples)) & (rr_s > 0.3) & (rr_s < 2.5)
    early = rr_s < _CLEARLY_EARLY * running_quantile(rr_s, 100, 100, 0.75)
    ectopic = script not in ("plain", "breathing")
    pools = {
        "N": np.flatnonzero(usable & (strip.truth.labels[1:] == "N") & ~early),
        "S": np.flatnonzero(usable & (strip.truth.labels[1:] == "S") & early),
    }
    if len(pools["N"]) < _LEAST_CYCLES or (ectopic and len(pools["S"]) < _LEAST_CYCLES):
        return None
    if ectopic:  # The cycles of one focus come about equally early.
        pools["S"] = pools["S"][np.abs(np.log(rr_s[pools["S"]] / rr_s[rng.choice(pools["S"])])) < 0.12]
    turns = {label: cycle(np.roll(pool, -rng.integers(len(pool) + 1))) for label, pool in pools.items()}

    cycles, labels, length, waiting_s = [], [], 0, 0.0
    for event in play(script, rng):
        waiting_s += event.rr_s
        if event.ventricles == "none":
            continue
        number = next(turns[event.label])
        samples = strip.samples[seams[number] : seams[number + 1]]
        cycles.append(_stretched(samples, waiting_s, strip.fs) if event.label == "N" else samples)
        labels.append(event.label)
        length, waiting_s = length + len(cycles[-1]), 0.0
        if length > seconds * strip.fs:
            break
    positions: Positions = np.cumsum([len(samples) for samples in cycles]) - round(_SEAM_S * strip.fs)
    joined = np.concatenate(
        [samples - np.linspace(samples[0], samples[-1], len(samples)) for samples in cycles]
    )
    whole = Spans.from_bounds("marked", [0, length])
    return Strip(joined, strip.fs, Truth(positions, np.array(labels), whole, whole.renamed("other")))


def _stretched(samples: Floats, rr_s: float, fs: float) -> Floats:
    """Lengthened to ``rr_s`` by running back and forth over its quietest part, to keep the noise alive."""
    extra = round(rr_s * fs) - len(samples)
    if extra <= 0:
        return samples
    stop = max(len(samples) - round((_P_START_S + _SEAM_S) * fs), len(samples) // 3)
    reach = int(np.clip(stop - (_T_END_S - _SEAM_S) * fs, 2, 0.15 * fs))
    to_and_fro = stop - np.abs((np.arange(extra) + reach) % (2 * reach) - reach)
    return np.concatenate((samples[:stop], samples[to_and_fro], samples[stop:]))
