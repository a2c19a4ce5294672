"""Columns for the second look at each beat: what the first look made of it, its neighbours and lookalikes."""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.beats import CLASSES
from ecgsig.detection.running import running_mean, running_quantile, shifted
from ecgsig.features.description import Description
from ecgsig.features.table import Table, by_quality

_FROM_EACH_LEAD = (
    *("qrs_dtw", "qrs_change", "qrs_residue_vs_usual", "slope_residue_vs_usual", "t_residue_vs_usual"),
    *("qrs_steepness_vs_usual", "qrs_size_vs_usual", "usual_qrs_width", "noise"),
)
_FROM_CLEARER_P = (
    *("p_fit", "p_gain", "p_residue", "usual_p_clarity", "p_steadiness", "p_steadiness_before"),
    *("p_steadiness_after", "sinus_p_residue", "peers_p_fit", "peers_p_change", "peers_p_residue"),
)


def fuse(beats: Description, first: Floats) -> Floats:
    """``(classes, beats)`` mean of the ``(classes, leads, beats)`` probabilities, by each lead's quality."""
    return (first * beats.weight).sum(axis=1) / beats.weight.sum(axis=0)


def context_columns(beats: Description, first: Floats) -> Table:
    """``(beats,)`` columns from the ``(classes, leads, beats)`` probabilities of the first look."""
    live = beats.weight > 0
    chances = dict(zip((label.lower() for label in CLASSES), fuse(beats, first), strict=True))
    table = beats.per_beat | {"leads": live.sum(axis=0)}
    for (label, chance), each in zip(chances.items(), first, strict=True):
        table |= {
            f"first_{label}": chance,
            f"first_{label}_most": np.where(live, each, 0).max(axis=0),
            f"first_{label}_least": np.where(live, each, 1).min(axis=0),
            f"lookalikes_{label}": beats.same_shape.mean(chance),
            f"nearby_{label}": running_mean(chance, 20, 20),
        }
    for label in "sv":
        for name, by in (("second_previous", -2), ("previous", -1), ("next", 1), ("second_next", 2)):
            table[f"{name}_{label}"] = shifted(chances[label], by)
    table |= {
        "overall_q": chances["q"].mean(keepdims=True),
        "same_p_s": beats.same_p.mean(chances["s"]),
        "lookalikes_lookalikes_v": beats.same_shape.mean(table["lookalikes_v"]),
        **_sinus_columns(beats.per_beat["rr_s"], chances["n"], chances["v"] + chances["f"]),
    }
    for quality, names in (
        (-beats.per_lead["noise"], _FROM_EACH_LEAD),
        (beats.per_lead["usual_p_clarity"], _FROM_CLEARER_P),
    ):
        ranking = np.where(live, np.nan_to_num(quality), np.nan)
        table |= by_quality({name: beats.per_lead[name] for name in names}, ranking)
    return table


def _sinus_columns(rr_s: Floats, normal: Floats, ventricular: Floats) -> Table:
    """Timing against the intervals between beats judged normal, however few of them there are."""
    rr = np.log(rr_s)
    ends_normal = normal > 0.5
    sinus = _carried(rr, ends_normal & np.roll(ends_normal, 1))
    conducted = np.where((ventricular < 0.5) & (np.roll(ventricular, 1) < 0.5), rr, np.nan)
    step = np.abs(conducted - shifted(conducted, -1))
    normal_step = np.where(ends_normal & np.roll(ends_normal, 1) & np.roll(ends_normal, 2), step, np.nan)
    jitter = running_quantile(normal_step, 24, 24, 0.75)
    return {
        "rr_vs_sinus": rr - sinus,
        "next_rr_vs_sinus": shifted(rr, 1) - sinus,
        "previous_rr_vs_sinus": shifted(rr, -1) - sinus,
        "rr_vs_before_normal": rr - _carried(rr, ends_normal),
        "sinus_jitter": jitter,
        "sinus_prematurity": (rr - sinus) / (jitter + np.float32(0.01)),
        "conducted_jitter_before": running_quantile(step, 16, 0, 0.4),
        "conducted_jitter_after": running_quantile(step, 0, 16, 0.4),
    }


def _carried(rr: Floats, chosen: np.ndarray) -> Floats:
    """The median of the nearest seven chosen intervals, for every beat."""
    chosen = chosen & ~np.isnan(rr)
    if not chosen.any():
        return np.full(len(rr), np.nan, np.float32)
    return np.interp(np.arange(len(rr)), np.flatnonzero(chosen), running_quantile(rr[chosen], 3, 3))
