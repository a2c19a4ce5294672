"""Everything that is measured on the beats of one piece. After this step no samples are held."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.detection.candidates import TICK, Candidates
from ecgsig.features.alignment import align
from ecgsig.features.atrial import atrial_columns
from ecgsig.features.neighbours import Lookalikes, find_lookalikes
from ecgsig.features.shape import shape_columns, upright
from ecgsig.features.spikes import spike_columns
from ecgsig.features.table import Table
from ecgsig.features.templates import TemplateSettings
from ecgsig.features.timing import timing_columns
from ecgsig.features.windows import adaptive_windows, half_widths
from ecgsig.leads.conditioning import Leads
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import running_quantile

TRAITS: dict[str, Callable[[Floats], Floats]] = {
    "qrs_change": lambda x: 3 * x,
    "qrs_residue_vs_usual": np.log1p,
    "qrs_steepness_vs_usual": lambda x: 4 * (x - 1),
    "qrs_size_vs_usual": lambda x: 2 * np.log(x + 0.01),
    "t_residue_vs_usual": np.log1p,
    "p_fit": lambda x: x,
    "peers_p_change": lambda x: 2 * x,
    "rr_vs_ordinary": lambda x: 5 * x,
    "rr_vs_longer": lambda x: 5 * x,
    "rr_vs_next": lambda x: 3 * x,
    "rr_jitter": lambda x: 8 * x,
}
"""The columns that `Beats.traits` starts with, and how each is scaled."""

_SHAPE_TRAITS = 7
TRAIT_COUNT = len(TRAITS) + 2 * _SHAPE_TRAITS


@dataclass(frozen=True)
class Description:
    """The measurements of a piece's beats. None of them depends on a label.

    Attributes
    ----------
    windows
        ``(leads, samples, beats)`` RR-adaptive windows, to be matched with templates.
    weight
        ``(leads, beats)`` each lead's say; zero where it is dead.
    per_lead, per_beat
        ``(leads, beats)`` and ``(beats,)`` columns.
    coordinates
        ``(leads, k, beats)`` in which beats of one shape lie close, the coarsest first.
    same_shape, same_timing
        Lookalikes by QRS complex and T wave, and by RR intervals and P wave.
    """

    windows: Floats
    weight: Floats
    per_lead: Table
    per_beat: Table
    coordinates: Floats
    same_shape: Lookalikes
    same_timing: Lookalikes

    def traits(self) -> Floats:
        """``(beats, TRAIT_COUNT)`` of about unit spread: `TRAITS`, then the coarse shape in each lead."""
        traits = np.zeros((TRAIT_COUNT, self.weight.shape[1]), np.float32)
        for row, (name, scale) in zip(traits, TRAITS.items(), strict=False):
            row[:] = scale(
                self.per_beat[name] if name in self.per_beat else _fused(self.per_lead[name], self.weight)
            )
        shape = 3 * np.concatenate(self.coordinates[:, :_SHAPE_TRAITS])
        traits[len(TRAITS) : len(TRAITS) + len(shape)] = shape
        return np.clip(np.nan_to_num(traits), -8, 8).T


def describe(
    leads: Leads,
    found: Candidates,
    peaks: Positions,
    chance: Floats,
    broken: Mask,
    settings: TemplateSettings,
) -> Description:
    """Measure at least one beat.

    Parameters
    ----------
    peaks
        R peaks, in samples of the recording.
    chance
        That each is a beat at all.
    broken
        True where the time since the beat before is no RR interval.
    """
    at = peaks * (WORK_HZ / leads.fs)
    ticks = np.minimum(at.astype(int) // TICK, found.weight.shape[1] - 1)
    weight = found.weight[:, ticks]
    weight[:, weight.sum(axis=0) == 0] = 1 / len(leads)
    beats = align(leads.signal, at, weight, _intervals_s(at, broken))
    rr_s = _intervals_s(beats.centres, broken)
    warp = settings.radius

    half_width = half_widths(rr_s, neighbours=settings.neighbours)
    windows = adaptive_windows(
        leads.signal * upright(beats)[:, 0], beats.centres, half_width, settings.length
    )
    shape, coordinates = shape_columns(leads.signal, beats, warp=warp)
    atrial = atrial_columns(leads.signal, beats, rr_s, warp=warp)
    timing = timing_columns(rr_s, np.any(beats.ordinary, axis=0))
    same_shape = find_lookalikes(np.concatenate(coordinates))
    # The factors make a step of about 1 the least that matters in each.
    rhythm = (10 * np.log(rr_s), 5 * timing["rr_vs_longer"], 3 * timing["rr_vs_previous"])
    waves = (_fused(atrial["sinus_p_fit"], weight), 3 * _fused(shape["qrs_change"], weight))
    same_timing = find_lookalikes(np.nan_to_num(np.array([*rhythm, *waves])))

    noise = found.noise[:, ticks]
    per_lead = shape | atrial | spike_columns(leads, beats.centres, same_shape) | {"noise": noise}
    for name in ("p_fit", "qrs_change"):
        per_lead[f"lookalikes_{name}"] = same_shape.mean(per_lead[name])
    per_beat = timing | {
        "beat_chance": chance,
        "shape_rarity": same_shape.distance[:, 2],
        "shape_rarity_vs_usual": same_shape.distance[:, 2]
        / (running_quantile(same_shape.distance[:, 2], 12, 12) + 1e-3),
        "lookalikes_rr_vs_local": same_shape.mean(timing["rr_vs_local"]),
        "lookalikes_rr_vs_next": same_shape.mean(timing["rr_vs_next"]),
        "lookalikes_rr_jitter": same_shape.mean(np.abs(timing["rr_vs_previous"])),
        "lookalikes_coupling_spread": same_shape.mean(np.abs(np.log(rr_s / same_shape.mean(rr_s)))),
    }
    return Description(windows, weight, per_lead, per_beat, coordinates, same_shape, same_timing)


def _fused(column: Floats, weight: Floats) -> Floats:
    return np.nansum(column * weight, axis=0)


def _intervals_s(at: Floats, broken: Mask) -> Floats:
    intervals = np.maximum(np.diff(at, prepend=np.nan) / WORK_HZ, 0.05)
    return np.where(broken, np.nan, intervals).astype(np.float32)
