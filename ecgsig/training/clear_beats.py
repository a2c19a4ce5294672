"""Beats that can be found with no model: tall crests that match a template. Training starts from these."""

import numpy as np

from ecgsig.arrays import Floats, Ints, Positions
from ecgsig.detection.candidates import TICK, PeakSettings, find_candidates, strongest
from ecgsig.leads.conditioning import prepare
from ecgsig.leads.filters import WORK_HZ
from ecgsig.templates.alignment import line_up
from ecgsig.templates.matching import MatchSettings
from ecgsig.templates.placement import r_waves

_TALL, _SPACING_S = 0.5, 0.3  # Of the typical height; and the time in which a T wave could be as tall.


def tall_crests(samples: Floats, fs: float) -> tuple[Positions, Ints]:
    """Their R peaks, and each one's common shape: 0 for the commonest, and less for none."""
    if len(leads := prepare(samples, fs)):
        found = find_candidates(leads, PeakSettings(least_height=_TALL))
        at = found.positions[strongest(found.positions, found.fused[found.positions], _SPACING_S * WORK_HZ)]
        if len(at):
            weight = found.weight.take(at // TICK, axis=1)
            centres, shape = line_up(leads.signal, at.astype(float), weight, MatchSettings())
            tips = r_waves(leads.signal, at, weight, found.envelope.take(at, axis=1), centres, shape)
            return np.rint(tips * (fs / WORK_HZ)).clip(0, len(samples) - 1).astype(np.int64), shape
    return np.empty(0, np.int64), np.empty(0, np.int64)
